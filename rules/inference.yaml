x-run: &run {name: model_run, role: step, kind: annotation, start_ns: 0, dur_ns: 100ms}
x-cpu: &cpu {provider: CPUExecutionProvider}
x-ort: &ort {profile: [{format: onnxruntime, framework: onnxruntime}]}
x-tflite: &tflite {profile: [{format: tflite, framework: tflite, averaged: 1}]}

rules:
  - id: inference/provider-fallback
    summary: Operators fall back from the delegate or provider to the CPU
    why: >-
      A delegate or execution provider takes the operators that it supports and leaves the rest to the
      runtime's own CPU kernels. Those are slower, and each change of hands costs a copy or a wait.
      Arithmetic on shapes, which ONNX Runtime keeps on the CPU on purpose, does not count.
    severity: auto
    most_severity: warning
    checker: inference/provider-fallback
    formats: [onnxruntime, tflite]
    needs: [steps]
    folds: [host/device-idle, transfer/exposed-copy, transfer/many-small-copies, sync/blocking-copy, sync/explicit-wait]
    params:
      share: {value: 10%, doc: Least part of the run in such operators and their copies.}
      max_partitions: {value: 3, doc: "With more partitions it is a finding, whatever the share."}
      faster: {value: 50%, doc: Assumed part of those operators' time that the delegate would save.}
    message:
      no_delegate: >-
        No delegate is in use; try XNNPACK. TFLite's slower built-in kernels take {time_share} of the
        inference for {types}.
      flex: >-
        {time_share} of the inference goes to operators that fall back to TensorFlow's kernels (Flex) or
        TFLite's own: {types}. The saving assumes that delegated ones take {faster} less time.
      copies: >-
        {provider} leaves {types} to the CPU. With {copy_ns} of copies there and back, that is
        {time_share} of the run. The saving is the copies and an assumed {faster} of the operators' time.
      partitions: >-
        {provider} runs the model in {partitions} partitions and leaves {types} to the CPU, for
        {time_share} of the inference. The saving assumes that delegated ones take {faster} less time.
      default: >-
        {provider} leaves {types} to the runtime's own CPU kernels, for {time_share} of the inference.
        The saving assumes that delegated ones take {faster} less time.
    fix:
      no_delegate: |-
        Time XNNPACK on the CPU, and then the GPU, and add the faster delegate to your app. The GPU computes in fp16 by default, so check accuracy.
          benchmark_model --graph=model.tflite --use_xnnpack=true
          benchmark_model --graph=model.tflite --use_gpu=true
      flex: |-
        Write them with operators that TFLite has. Allowing only those makes the converter name each that it lacks:
          converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS]
      onnxruntime: |-
        Give the model fixed shapes, export it with an operator set and types that the provider implements, or replace those operators. This logs why each node was placed where it is:
          session_options.log_severity_level = 0
      default: >-
        Replace those operators with ones that the delegate supports, and give the model fixed shapes.
        If they only prepare the input or the result, move them out of the model.
    cases:
      - name: pooling on the CPU between two GPU partitions
        tables: *ort
        events:
          - *run
          - {name: Conv, provider: CUDAExecutionProvider, start_ns: 0, dur_ns: 70ms}
          - {name: MemcpyToHost, provider: CUDAExecutionProvider, start_ns: 70ms, dur_ns: 5ms}
          - {<<: *cpu, name: MaxPool, dtypes: float32, start_ns: 75ms, dur_ns: 20ms}
          - {name: MemcpyFromHost, provider: CUDAExecutionProvider, start_ns: 95ms, dur_ns: 5ms}
        expect: [{severity: warning, saving: 20ms, message: leaves MaxPool to the CPU}]
      - name: shapes are computed on the CPU
        tables: *ort
        events:
          - *run
          - {name: Conv, provider: CUDAExecutionProvider, start_ns: 0, dur_ns: 70ms}
          - {<<: *cpu, name: Gather, dtypes: "int64,int64", bytes: 48, start_ns: 75ms, dur_ns: 20ms}
        expect: []
      - name: a session with no other provider
        tables: *ort
        events: [*run, {<<: *cpu, name: Conv, category: convolution, start_ns: 0, dur_ns: 90ms}]
        expect: []
      - name: an operator that XNNPACK lacks
        tables: *tflite
        events:
          - *run
          - &xnnpack {name: "Convolution (NHWC, F32) IGEMM", provider: XNNPACK, start_ns: 0, dur_ns: 70ms}
          - {name: SIN, provider: CPU, start_ns: 70ms, dur_ns: 30ms}
        expect: [{saving: 15ms, message: XNNPACK leaves SIN}]
      - name: a cheap one
        tables: *tflite
        events: [*run, *xnnpack, {name: SIN, provider: CPU, start_ns: 70ms, dur_ns: 9ms}]
        expect: []
      - name: a TensorFlow operator
        tables: *tflite
        events: [*run, *xnnpack, {name: Erf, provider: Flex, start_ns: 70ms, dur_ns: 30ms}]
        expect: [{fix: TFLITE_BUILTINS}]
      - name: a cheap one, which still needs TensorFlow's runtime
        tables: *tflite
        events: [*run, *xnnpack, {name: Erf, provider: Flex, start_ns: 70ms, dur_ns: 3ms}]
        expect: [{severity: note}]
      - name: no delegate
        tables: *tflite
        events: [*run, {name: CONV_2D, category: convolution, provider: CPU, start_ns: 0, dur_ns: 100ms}]
        expect: [{severity: note, saving: null, fix: use_xnnpack}]

  - id: inference/unoptimized-graph
    summary: The graph runs without ONNX Runtime's optimisations
    why: >-
      The optimizer folds batch normalisation into the convolution before it, fuses activations, layer
      normalisation and GELU, computes constants once, and drops Identity and Dropout. The rule finds
      such nodes. If fused nodes show that the optimizer ran, it reports only what weights among the
      graph's inputs kept it from folding.
    severity: auto
    checker: inference/unoptimized-graph
    formats: [onnxruntime]
    needs: [steps]
    folds: [compute/unfused-elementwise, compute/layout-conversion, precision/cast-churn]
    params:
      min_places: {value: 3, doc: Least places in the graph that the optimizer would change.}
      fused_faster: {value: 60%, doc: "Assumed part of an activation, or a spelt-out normalisation or GELU, that fusing removes."}
    message:
      weights: >-
        {calls} nodes that the optimizer could fuse or remove if the weights were constants take
        {time_share} of the run: {types}.
      fusable: >-
        {calls} nodes that the optimizer would fuse or remove take {time_share} of the run: {types}.
        The saving assumes that fused ones take {fused_faster} less time.
      default: "{calls} nodes that the optimizer would fuse or remove take {time_share} of the run: {types}."
    fix:
      weights: |-
        The weights are among the graph's inputs, so the optimizer must leave them as they are. Export them as constants, in eval mode; a run can then no longer override them:
          torch.onnx.export(model.eval(), inputs, "model.onnx", keep_initializers_as_inputs=False)
      default: |-
        Export the model in eval mode, which turns dropout off, and turn the optimizer on. Rounding changes.
          session_options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    cases:
      - name: convolution, normalisation and activation apart
        tables: *ort
        events:
          - &unfused
            repeat: 2
            every: 100ms
            events:
              - *run
              - repeat: 2
                every: 40ms
                events:
                  - {<<: *cpu, name: Conv, start_ns: 0, dur_ns: 25ms}
                  - {<<: *cpu, name: BatchNormalization, start_ns: 25ms, dur_ns: 10ms}
                  - {<<: *cpu, name: Relu, start_ns: 35ms, dur_ns: 5ms}
        expect: [{severity: error, saving: 26ms, message: BatchNormalization and Relu}]
      - name: fused nodes show that the optimizer ran
        tables: *ort
        events: [*unfused, {<<: *cpu, name: FusedConv, start_ns: 85ms, dur_ns: 5ms}]
        expect: []
      - name: it ran, but the weights are inputs
        tables: *ort
        events:
          - *run
          - {<<: *cpu, name: QuickGelu, start_ns: 90ms, dur_ns: 5ms}
          - repeat: 3
            every: 30ms
            events:
              - {<<: *cpu, name: Conv, start_ns: 0, dur_ns: 25ms}
              - {<<: *cpu, name: BatchNormalization, note: weights are inputs, start_ns: 25ms, dur_ns: 5ms}
        expect: [{saving: 15ms, fix: keep_initializers_as_inputs=False}]
      - name: a branch hands its input on, in every turn of a loop
        tables: *ort
        events:
          - *run
          - {<<: *cpu, name: Loop, start_ns: 0, dur_ns: 90ms}
          - {<<: *cpu, name: Identity, start_ns: 1ms, dur_ns: 5ms, repeat: 8, every: 10ms}
        expect: []
      - name: a product and its bias stay apart in any graph
        tables: *ort
        events:
          - *run
          - repeat: 4
            every: 25ms
            events:
              - {<<: *cpu, name: MatMul, start_ns: 0, dur_ns: 15ms}
              - {<<: *cpu, name: Add, start_ns: 15ms, dur_ns: 5ms}
              - {<<: *cpu, name: Relu, start_ns: 20ms, dur_ns: 5ms}
        expect: []
      - name: GELU spelt out
        tables: *ort
        events:
          - *run
          - repeat: 3
            every: 30ms
            events:
              - {<<: *cpu, name: Div, start_ns: 0, dur_ns: 2ms}
              - {<<: *cpu, name: Erf, start_ns: 2ms, dur_ns: 2ms}
              - {<<: *cpu, name: Add, start_ns: 4ms, dur_ns: 2ms}
              - {<<: *cpu, name: Mul, start_ns: 6ms, dur_ns: 2ms, repeat: 2, every: 2ms}
        expect: [{severity: warning, saving: 18ms}]

  - id: inference/quantize-churn
    summary: A quantized model keeps converting to float and back
    why: >-
      An operator with no integer kernel runs in float, so its input is dequantized and its output
      quantized again. The conversions can cost more than quantizing saves. The pair at the model's ends
      does not count, nor does a model that only dequantizes its weights.
    severity: auto
    checker: inference/quantize-churn
    formats: [onnxruntime, tflite]
    needs: [steps]
    folds: [compute/unfused-elementwise, precision/cast-churn, inference/provider-fallback]
    params:
      share: {value: 10%, doc: Least part of the run in conversions.}
    message: "{calls} conversions to float and back take {time_share} of the run. Between them, {types} ran in float."
    fix:
      unfused: |-
        ONNX Runtime turns these pairs into integer kernels only when its optimizer is on. They round differently, so check accuracy.
          session_options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
        If it is on, quantize with types that the provider has kernels for, such as uint8 activations and int8 weights.
      tflite: |-
        Replace the operators that have no integer kernel, and check accuracy. Allowing only integer ones makes the converter name them:
          converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
      default: >-
        Replace the operators that have no integer kernel, or leave the nodes around them in float with
        quantize_static(..., nodes_to_exclude=names). Check accuracy.
    cases:
      - name: a float operator in the middle
        tables: *tflite
        events:
          - *run
          - &first {name: QUANTIZE, provider: CPU, start_ns: 0, dur_ns: 10ms}
          - &conv {name: CONV_2D, provider: CPU, start_ns: 10ms, dur_ns: 50ms}
          - {name: DEQUANTIZE, provider: CPU, start_ns: 60ms, dur_ns: 6ms}
          - {name: SIN, provider: CPU, start_ns: 66ms, dur_ns: 15ms}
          - {name: QUANTIZE, provider: CPU, start_ns: 81ms, dur_ns: 9ms}
          - &last {name: DEQUANTIZE, provider: CPU, start_ns: 90ms, dur_ns: 10ms}
        expect: [{saving: 15ms, message: SIN ran in float}]
      - name: one pair at the ends
        tables: *tflite
        events: [*run, *first, *conv, *last]
        expect: []
      - name: float16 weights
        tables: *tflite
        events: [*run, *conv, {name: DEQUANTIZE, provider: CPU, start_ns: 60ms, dur_ns: 5ms, repeat: 8, every: 5ms}]
        expect: []

  - id: inference/single-thread
    summary: Heavy operators run on one thread
    why: >-
      Large convolutions and matrix products split well over cores. The profile does not say how many
      are free, so there is no saving. With several runs at once, one thread each is right.
    severity: note
    checker: inference/single-thread
    formats: [onnxruntime, tflite]
    needs: [steps]
    params:
      heavy: {value: 1ms, doc: Least time of one call.}
      share: {value: 50%, doc: Least part of the run in such calls.}
    message: "Calls of {types} that last over {heavy} take {time_share} of the run, on one thread."
    fix:
      tflite: |-
        If cores are free, time it with more threads, and give your interpreter as many:
          benchmark_model --graph=model.tflite --num_threads=4
      default: |-
        If cores are free, use them; 0 means all:
          session_options.intra_op_num_threads = 0
    cases:
      - name: long convolutions on one thread
        tables: *ort
        events:
          - *run
          - &long {<<: *cpu, name: Conv, category: convolution, threads: 1, start_ns: 0, dur_ns: 20ms, repeat: 4, every: 20ms}
        expect: [{message: take 80%, saving: null}]
      - name: two threads
        tables: *ort
        events: [*run, {<<: *long, threads: 2}]
        expect: []
      - name: two runs at once
        tables: *ort
        events: [*run, *long, {<<: *long, track: other}]
        expect: []
