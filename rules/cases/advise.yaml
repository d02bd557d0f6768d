advise/accelerator-utilization:
  - name: a mostly idle GPU
    tables: {steps: [{dur_ns: 10ms}], devices: [{name: "/gpu:0", busy_ns: 3ms}]}
    expect: [{message: "/gpu:0 low utilization: 0.30"}]
  - name: no GPU
    tables: {steps: [{dur_ns: 10ms}]}
    expect: []

advise/operation:
  - name: an unfused batch norm
    tables: {nodes: [{name: BatchNorm/mul, op: Mul}]}
    expect: [{message: FusedBatchNorm}]
  - name: a fused one, and NHWC on a CPU
    tables: {nodes: [{name: BatchNorm, op: FusedBatchNorm, device: "/cpu:0", data_format: NHWC}]}
    expect: []

advise/expensive-operation:
  - name: one operation type
    tables: {op: [{name: MatMul, host_ns: 2ms, device_ns: 1ms}]}
    expect: [{message: "top 1 operation type: MatMul, cpu: 2.00ms"}]
  - name: nothing took time
    tables: {op: [{name: Const, host_ns: 0}], scope: [{name: a, total_host_ns: 99us}]}
    expect: []
