x-step: &step {name: step, role: step, kind: annotation, start_ns: 0, dur_ns: 100ms}
x-op: &op {name: "aten::mm", start_ns: 0, dur_ns: 100ms}

steps/outlier:
  - name: every fourth step stalls
    events:
      - {repeat: 2, every: 500ms, events: [{repeat: 3, every: 100ms, events: [*step, *op]},
          {<<: *step, start_ns: 300ms, dur_ns: 200ms}, {<<: *op, start_ns: 300ms}]}
    expect: [{severity: error, saving: 25ms, message: one in every 4}]
  - name: the runtime's threads stall in a queued run
    events:
      - {repeat: 6, every: 100ms, events: [*step, *op]}
      - {<<: *step, start_ns: 600ms, dur_ns: 200ms}
      - {<<: *op, start_ns: 600ms}
      - {name: Pending, kind: annotation, role: wrapper, start_ns: 700ms, dur_ns: 100ms}
    expect: [{severity: note}]
  - name: one long stall and a slight one
    events:
      - {repeat: 6, every: 100ms, events: [*step, *op]}
      - {<<: *step, start_ns: 600ms, dur_ns: 2000ms}
      - {<<: *step, start_ns: 2600ms, dur_ns: 160ms}
      - {<<: *op, start_ns: 600ms, repeat: 2, every: 2000ms}
    expect: [{severity: warning, message: 2 of 8 steps}]
  - name: the optimizer of an accumulation takes long
    events:
      - {repeat: 2, every: 500ms, events: [{repeat: 3, every: 100ms, events: [*step, *op]},
          {<<: *step, start_ns: 300ms, dur_ns: 200ms}, {<<: *op, start_ns: 300ms},
          {name: update, kind: annotation, role: optimizer, start_ns: 400ms, dur_ns: 100ms}]}
    expect: []
  - name: the profiler stops inside the last step
    events:
      - {repeat: 6, every: 100ms, events: [*step, *op]}
      - {<<: *step, start_ns: 600ms, dur_ns: 900ms}
      - {<<: *op, start_ns: 600ms}
    expect: []
  - name: every fourth step has more work
    events:
      - {repeat: 2, every: 500ms, events: [{repeat: 3, every: 100ms, events: [*step, *op]},
          {<<: *step, start_ns: 300ms, dur_ns: 200ms}, {<<: *op, start_ns: 300ms, repeat: 2, every: 100ms}]}
    expect: []

steps/slowdown:
  - name: each step has more operators
    tables:
      steps: [{dur_ns: 100ms, ops: 100, repeat: 4}, {dur_ns: 120ms, ops: 120, repeat: 4}, {dur_ns: 140ms, ops: 140, repeat: 4}]
    expect: [{severity: warning, saving: 20ms, message: from 100 operators to 140}]
  - name: one jump is no trend
    tables:
      steps: [{dur_ns: 100ms, repeat: 8}, {dur_ns: 140ms, repeat: 4}]
    expect: []
