# ONNX Runtime's providers and operators.
names:
  # With these providers, a node's time is only that of launching its work.
  - framework: onnxruntime
    kind: annotation
    match: [CUDAExecutionProvider, ROCMExecutionProvider, TensorrtExecutionProvider,
            NvTensorRTRTXExecutionProvider, MIGraphXExecutionProvider, DmlExecutionProvider,
            WebGpuExecutionProvider, JsExecutionProvider]
    tags: asynchronous
  # On such a provider. A device-to-host copy waits for all the work that was launched before it.
  - {framework: onnxruntime, kind: op, match: MemcpyToHost, role: sync}
  - {framework: onnxruntime, kind: op, match: MemcpyFromHost, role: copy_call}
  # Constant folding leaves these: quantized weights stay packed on purpose, and the others differ
  # from run to run or change the device.
  - {framework: onnxruntime, kind: op, match: [DequantizeLinear, Loop, If, Scan, Random*, Memcpy*], tags: never_folded}
