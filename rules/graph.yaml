x-step: &step {name: step, role: step, kind: annotation, start_ns: 0, dur_ns: 10ms}
x-scopes: &scopes [{name: batch_normalization, path: batch_normalization}, {name: Rsqrt, parent: 0}, {name: mul, parent: 0}]
x-conv: &conv
  - {name: "aten::conv2d", start_ns: 0, dur_ns: 4ms, shapes: "[[8,3,32,32],[16,3,3,3],[16]]"}
  - {name: "aten::add_", start_ns: 3ms, dur_ns: 1ms}
  - {name: Backward, role: backward, start_ns: 6ms, dur_ns: 4ms}
x-norm: &norm {name: "aten::batch_norm", start_ns: 5ms, dur_ns: 1ms, shapes: "[[8,16,32,32]]"}

rules:
  - id: graph/unfused-batch-norm
    summary: Batch normalization runs as separate operators
    why: >-
      Built from Mean, Rsqrt, Mul and Add, the layer reads and writes its activations several times;
      the fused operator, or XLA, does so once or twice. Only inputs of rank 4 and 5 have a fused kernel.
    severity: auto
    checker: graph/unfused-batch-norm
    advice_key: OperationChecker
    formats: [tfprof, xspace]
    folds: [compute/unfused-elementwise]
    params:
      fraction: {value: 50%, doc: Part of the layers' time that fusing is assumed to remove.}
    message:
      untimed: "{layers} batch normalization layer(s) are built from separate operators."
      default: "{layers} batch normalization layer(s) run as separate operators, which take {work_ns} a step. Fusing them is assumed to remove {assumed_share} of that."
    fix: |-
      Let XLA fuse them, which changes rounding and random numbers. Only TensorFlow 1 and Keras 2 also have BatchNormalization(fused=True).
        model.compile(..., jit_compile=True)
    cases:
      - name: a graph with no steps
        tables:
          profile: [{format: tfprof}]
          scope: *scopes
          nodes: [{op: Mean, scope: 0}, {op: Rsqrt, scope: 1}, {op: Mul, scope: 2, shapes: "[[8,32,32,16],[16]]"}]
        expect: [{severity: note, scope: batch_normalization, saving: null}]
      - name: after a dense layer, where there is no fused kernel
        tables:
          profile: [{format: tfprof}]
          scope: *scopes
          nodes: [{op: Mean, scope: 0}, {op: Rsqrt, scope: 1}, {op: Mul, scope: 2, shapes: "[[8,16],[16]]"}]
        expect: []

  - id: graph/data-format
    summary: Convolutions use the layout that is slower on this GPU
    why: >-
      Tensor Cores want NHWC in 16 bits; GPUs without them want NCHW in float32. TensorFlow's run
      metadata does not name the GPU, so the rule is silent until `tensor_cores` is set.
    severity: note
    checker: sql
    advice_key: OperationChecker
    formats: [tfprof]
    params:
      tensor_cores: {value: unknown, doc: "Whether the GPU has Tensor Cores: present, absent or unknown."}
    query: |
      SELECT count(*) AS convolutions, data_format, iif(data_format = 'NHWC', 'NCHW', 'NHWC') AS better,
             min(name) AS scope
      FROM nodes
      WHERE :tensor_cores != 'unknown' AND op LIKE '%Conv2D%' AND device LIKE '%gpu%'
        AND (:tensor_cores = 'absent' AND data_format = 'NHWC' AND dtypes LIKE '%float32%'
          OR :tensor_cores = 'present' AND data_format = 'NCHW' AND dtypes LIKE '%float16%')
      GROUP BY data_format
    message: "{convolutions} convolution(s) on the GPU use {data_format}, which cuDNN converts to {better} and back."
    fix: >-
      Build the model with data_format {better}: channels_last is NHWC, channels_first is NCHW. Transpose its
      inputs, and move each axis argument that means the channels.
    cases:
      - name: NCHW in 16 bits on Tensor Cores
        params: {tensor_cores: present}
        tables: &half
          profile: [{format: tfprof}]
          nodes: [{name: conv, op: Conv2D, device: "/device:GPU:0", data_format: NCHW, dtypes: "float16,float16"}]
        expect: [{message: converts to NHWC}]
      - name: an unknown GPU
        tables: *half
        expect: []

  - id: graph/bias-before-norm
    summary: A bias is added just before batch normalization, which removes it again
    why: >-
      Batch normalization subtracts the mean, so a bias in front of it has no effect; adding it and
      summing its gradient is wasted. The rule needs shapes in PyTorch, and the graph in TensorFlow.
    severity: auto
    most_severity: warning
    checker: graph/bias-before-norm
    advice_key: OperationChecker
    formats: [pytorch, tfprof]
    needs: [steps]
    message: "{calls} convolution(s) add a bias that the next layer cancels. With their gradients that takes {work_ns} a step."
    fix:
      pytorch: |-
        Leave the bias out. To load an older checkpoint, subtract the bias from the next layer's running_mean, or results in eval mode change.
          nn.Conv2d(..., bias=False)
      default: |-
        Leave the bias out. To load an older checkpoint, subtract the bias from the next layer's moving_mean, or results in inference change.
          Conv2D(..., use_bias=False)
    cases:
      - name: a bias, then batch normalization
        tables: {profile: [{format: pytorch, framework: pytorch}]}
        events: [*step, {repeat: 1, events: *conv}, *norm]
        expect: [{saving: 1ms, fix: bias=False}]
      - name: an activation lies between
        tables: {profile: [{format: pytorch, framework: pytorch}]}
        events: [*step, {repeat: 1, events: *conv}, *norm,
                 {name: "aten::relu", start_ns: 4ms, dur_ns: 1ms, shapes: "[[8,16,32,32]]"}]
        expect: []
