x-step: &step {name: step, role: step, kind: annotation, start_ns: 0, dur_ns: 10ms, repeat: 2, every: 10ms}

inference/autograd-on:
  - name: sequence numbers rise
    events:
      - *step
      - {name: "aten::linear", start_ns: 0, dur_ns: 4ms, sequence: 1}
      - {name: "aten::relu", start_ns: 5ms, dur_ns: 4ms, sequence: 5}
      - {name: "aten::linear", start_ns: 10ms, dur_ns: 4ms, sequence: 6}
      - {name: "aten::relu", start_ns: 15ms, dur_ns: 4ms, sequence: 10}
    expect: [{severity: warning, values: {nodes: 5}}]
  - name: frozen weights keep one number
    events: [*step, {name: "aten::linear", start_ns: 0, dur_ns: 4ms, sequence: 1, repeat: 4, every: 5ms}]
    expect: []
