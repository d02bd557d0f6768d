x-step: &step {name: step, role: step, kind: annotation, start_ns: 0, dur_ns: 10ms}
x-scopes: &scopes [{name: batch_normalization, path: batch_normalization}, {name: Rsqrt, parent: 0}, {name: mul, parent: 0}]
x-conv: &conv
  - {name: "aten::conv2d", start_ns: 0, dur_ns: 4ms, shapes: "[[8,3,32,32],[16,3,3,3],[16]]"}
  - {name: "aten::add_", start_ns: 3ms, dur_ns: 1ms}
  - {name: Backward, role: backward, start_ns: 6ms, dur_ns: 4ms}
x-norm: &norm {name: "aten::batch_norm", start_ns: 5ms, dur_ns: 1ms, shapes: "[[8,16,32,32]]"}

graph/unfused-batch-norm:
  - name: a graph with no steps
    tables:
      profile: [{format: tfprof}]
      scope: *scopes
      nodes: [{op: Mean, tags: mean, scope: 0}, {op: Rsqrt, tags: rsqrt, scope: 1},
              {op: Mul, scope: 2, shapes: "[[8,32,32,16],[16]]"}]
    expect: [{severity: note, scope: batch_normalization, saving: null}]
  - name: after a dense layer, where there is no fused kernel
    tables:
      profile: [{format: tfprof}]
      scope: *scopes
      nodes: [{op: Mean, tags: mean, scope: 0}, {op: Rsqrt, tags: rsqrt, scope: 1},
              {op: Mul, scope: 2, shapes: "[[8,16],[16]]"}]
    expect: []

graph/data-format:
  - name: NCHW in 16 bits on Tensor Cores
    params: {tensor_cores: present}
    tables: &half
      profile: [{format: tfprof}]
      nodes: [{name: conv, op: Conv2D, device: "/device:GPU:0", data_format: NCHW, dtypes: "float16,float16"}]
    expect: [{message: converts to NHWC}]
  - name: an unknown GPU
    tables: *half
    expect: []

graph/bias-before-norm:
  - name: a bias, then batch normalization
    tables: {profile: [{format: pytorch, framework: pytorch}]}
    events: [*step, {repeat: 1, events: *conv}, *norm]
    expect: [{saving: 1ms, fix: bias=False}]
  - name: an activation lies between
    tables: {profile: [{format: pytorch, framework: pytorch}]}
    events: [*step, {repeat: 1, events: *conv}, *norm,
             {name: "aten::relu", start_ns: 4ms, dur_ns: 1ms, shapes: "[[8,16,32,32]]"}]
    expect: []
