# Intel's GPUs, through the Unified Runtime (ur), its forerunner (pi) and Level Zero (ze).
names:
  - kind: runtime
    match: [urEnqueue*KernelLaunch*, pi*Enqueue*KernelLaunch*, zeCommandListAppendLaunch*Kernel]
    role: launch
  - kind: runtime
    match: ["*USM*Memcpy*", "*USM*Memset*", urEnqueueUSMFill*, urEnqueueMemBufferRead*,
            urEnqueueMemBufferWrite*, zeCommandListAppendMemoryCopy*, zeCommandListAppendMemoryFill]
    role: copy_call
  - {kind: runtime, match: [urEventWait, urQueueFinish, piEventsWait, piQueueFinish, ze*Synchronize], role: sync}
  - {kind: runtime, match: [urUSM*Alloc, piextUSM*Alloc, zeMemAlloc*], role: allocate}
  - {kind: runtime, match: [urUSMFree, piextUSMFree, zeMemFree], role: free}

  # M is memory that the runtime did not allocate, H its pinned host memory, and S shared memory.
  - {kind: memcpy, match: [Memcpy M2D*, Memcpy M2S*], role: host_to_device, host_memory: pageable}
  - {kind: memcpy, match: [Memcpy D2M*, Memcpy S2M*], role: device_to_host, host_memory: pageable}
  - {kind: memcpy, match: ["Memcpy H2D (HOST*", Memcpy H2S*], role: host_to_device, host_memory: pinned}
  - {kind: memcpy, match: ["Memcpy D2H (DEVICE*", Memcpy S2H*], role: device_to_host, host_memory: pinned}
  - {kind: memcpy, match: [Memcpy S2D*, Memcpy D2S*], role: device_to_device}
