# tfprof's summaries, with right numbers. Its OperationChecker is the rules graph/*.
x-step: &step {name: step, role: step, kind: annotation, start_ns: 0, dur_ns: 10ms}

tfprof/accelerator-utilization:
  - name: a mostly idle GPU
    tables:
      profile: [{format: tfprof, has_device: 1}]
      steps: [{dur_ns: 10ms, repeat: 2}]
      devices: [{number: 1, events: 4, busy_ns: 6ms}]
    expect: [{message: "GPU 1 is underused: it is busy for 30%"}]
  - name: a GPU that the run does not use
    tables:
      profile: [{format: tfprof, has_device: 1}]
      steps: [{dur_ns: 10ms, repeat: 2}]
      devices: [{number: 1, events: 0, busy_ns: 0}]
    expect: []

tfprof/expensive-operation:
  - name: the costliest first
    tables: {profile: [{format: tfprof}]}
    params: {top: 2}
    events:
      - *step
      - {name: Relu, start_ns: 0, dur_ns: 1ms}
      - {name: Conv2D, start_ns: 1ms, dur_ns: 6ms}
      - {name: MatMul, start_ns: 7ms, dur_ns: 3ms}
    expect: [{message: "90% of the operators' time goes to Conv2D, MatMul."}]
  - name: no operator ran
    tables: {profile: [{format: tfprof}]}
    events: [*step]
    expect: []
