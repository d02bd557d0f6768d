# NVIDIA's runtime and driver, cuBLAS, cuDNN and CUTLASS. Calls come without `_v2` or `_ptsz`.
names:
  - {kind: runtime, match: [cudaGraphLaunch, cuGraphLaunch], role: graph_launch}
  - kind: runtime
    match: [cudaLaunch, cuLaunch, cudaLaunchKernel*, cuLaunchKernel*, cudaLaunchCooperativeKernel*,
            cuLaunchCooperativeKernel*]
    role: launch
  - {kind: runtime, match: [cudaMemcpy*, cuMemcpy*, cudaMemset*, cuMemset*], role: copy_call}
  - {kind: runtime, match: cu*Synchronize, role: sync}
  # Those that end in Async take from a pool in stream order, and do not stall.
  - kind: runtime
    match: [cudaMalloc*, cudaHostAlloc*, cuMemAlloc*, cuMemHostAlloc*, cuMemCreate*]
    unless: "*Async"
    role: allocate
  - {kind: runtime, match: [cudaFree*, cuMemFree*, cuMemRelease*], unless: "*Async", role: free}

  # The driver's own kernels for a graph's small copies and fills.
  - {kind: kernel, match: [memcpy32_post, memcpy128], is: memcpy, role: device_to_device}
  - {kind: kernel, match: memset32, is: memset}

  # cuBLAS. The letters of an nvjet kernel are the types of its input, accumulator and output.
  - {kind: kernel, contains: [nvjet, splitkreduce], category: matmul}
  - {kind: kernel, contains: nvjet, tensor_cores: true}
  - {kind: kernel, only: "*nvjet*", contains: [_qqt, _qqh, _qqs], precision: float8}
  - {kind: kernel, only: "*nvjet*", contains: [_tst_, _tss_], precision: bfloat16}
  - {kind: kernel, only: "*nvjet*", contains: [_hsh_, _hss_], precision: float16}

  # cuDNN.
  - kind: kernel
    contains: [^scudnn, ^hcudnn, ^dcudnn, 884cudnn, 1688cudnn, 16816cudnn, cudnn-conv, _convFwd_]
    category: convolution
  - {kind: kernel, contains: [bn_fw, bn_bw], category: normalization}

  - framework: c++
    match: ["cutlass*::Kernel", "cutlass*::Kernel2", "*::device_kernel", "*::enable_sm*", "gemm::kernel",
            "implicit_gemm::kernel"]
    tags: plumbing
