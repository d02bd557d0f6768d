# TFLite's operators and delegates.
names:
  # XNNPACK's, where XLA's `copy` changes the layout.
  - {kind: op, match: Copy (*, category: copy}
  - {kind: op, match: Convert (*, category: quantize}
  - framework: tflite
    kind: op
    match: [WHILE, IF, CALL, CALL_ONCE, STABLEHLO_WHILE, STABLEHLO_CASE, STABLEHLO_COMPOSITE]
    tags: container

  # A `partition` is the part of the graph that a delegate runs. A vendor's compiler leaves a custom
  # operator in its place.
  - {framework: tflite, kind: op, contains: delegate, unless: ModifyGraphWithDelegate, tags: partition}
  - framework: tflite
    kind: op
    match: [edgetpu-custom-op, ethos-u, vsi-npu, NeutronGraph]
    tags: partition
  # Where a delegate runs. Others run on the CPU, or, like Arm NN, do not say.
  - {framework: tflite, kind: op, contains: [gpu, metal, opencl, vulkan], tags: on_gpu}
  - framework: tflite
    kind: op
    contains: [nnapi, hexagon, coreml, edgetpu, darwinn, qnn, neuron, neutron, ethos, teflon, tidl, rknn,
               ^vx, ^timvx, ^vsi, ^npu, ^apu, ^dsp, ^htp, ^tpu]
    tags: on_npu
