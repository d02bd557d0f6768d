x-step: &step {name: step, role: step, kind: annotation, start_ns: 0, dur_ns: 100ms}
x-wait: &wait {name: IteratorGetNext, role: input, start_ns: 1ms, dur_ns: 30ms}
x-stage: &stage {role: input_stage, kind: annotation, start_ns: 1ms, dur_ns: 29ms}

input/no-prefetch:
  - name: a map inside the wait
    events:
      - {repeat: 2, every: 100ms, events: [*step, *wait, {<<: *stage, name: "Iterator::Root", function: Root},
          {<<: *stage, name: "Iterator::Root::Batch::Map", function: "Root::Batch::Map"}]}
    expect: [{severity: error, saving: 30ms, message: Map > Batch makes}]
  - name: the last stage works ahead
    events: [*step, *wait, {<<: *stage, name: "Iterator::Root::FiniteTake::ParallelMapV2", function: "Root::FiniteTake::ParallelMapV2"}]
    expect: []

input/slow-stage:
  - name: a serial map behind a prefetch
    events:
      - repeat: 2
        every: 100ms
        events:
          - *step
          - *wait
          - {<<: *stage, name: "Iterator::Root::Prefetch", function: "Root::Prefetch"}
          - {<<: *stage, name: "Iterator::Root::Prefetch::Map", function: "Root::Prefetch::Map", track: producer, start_ns: 0, dur_ns: 99ms}
    expect: [{severity: error, saving: 29ms, fix: num_parallel_calls}]
  - name: the first batch was begun before the recording
    events:
      - {repeat: 2, every: 100ms, events: [*step, *wait, {<<: *stage, name: "Iterator::Root::Prefetch", function: "Root::Prefetch"}]}
      - {<<: *stage, name: "Iterator::Root::Prefetch::Map", function: "Root::Prefetch::Map", track: producer, start_ns: 31ms, dur_ns: 99ms}
    expect: [{saving: 29ms}]
  - name: the prefetch hides it
    events:
      - *step
      - {<<: *wait, dur_ns: 1ms}
      - {<<: *stage, name: "Iterator::Root::Prefetch::Map", function: "Root::Prefetch::Map", track: producer, start_ns: 0, dur_ns: 90ms}
    expect: []
  - name: a function under a loader with no workers
    events:
      - *step
      - {name: _SingleProcessDataLoaderIter, kind: annotation, role: input, start_ns: 1ms, dur_ns: 30ms}
      - {name: decode, kind: python, file: data.py, line: 7, start_ns: 2ms, dur_ns: 25ms}
    expect: [{saving: 25ms, file: data.py, line: 7}]
