x-step: &step {name: step, role: step, kind: annotation, start_ns: 0, dur_ns: 1ms}
x-kernel: &kernel {name: sgemm, kind: kernel, launch_ns: 0, start_ns: 10us, dur_ns: 980us}

profile/overhead:
  - name: Python calls follow each other within 0.25 us
    events: [*step, &calls {name: "a.py(1): f", kind: python, start_ns: 20us, dur_ns: 50ns, repeat: 480, every: 250ns}]
    expect: [{severity: note, values: {cost_ns: 120000}}]
  - name: an operator that only changes a shape takes 10 us
    events: [*step, {name: "aten::view", start_ns: 0, dur_ns: 10us, repeat: 40, every: 20us},
        {name: "aten::add", start_ns: 900us, dur_ns: 12us}]
    expect: [{severity: warning, values: {cost_ns: 420000}}]
  - name: zeroing a gradient takes far longer than adding to it
    tables: {profile: [{has_shapes: 1}]}
    events:
      - *step
      - repeat: 20
        every: 50us
        events:
          - {name: SelectBackward0, role: backward, start_ns: 0, dur_ns: 50us}
          - {name: "aten::fill_", category: fill, shapes: "[[64,96,256]]", start_ns: 0, dur_ns: 40us}
          - {name: "aten::add_", category: elementwise, shapes: "[[64,96,256]]", start_ns: 40us, dur_ns: 5us}
    expect: [{message: new memory, values: {cost_ns: 700000}}]
  - name: the Python calls do work of their own
    events: [*step, {<<: *calls, every: 2us}]
    expect: []
  - name: the device is the limit
    events: [*step, *calls, *kernel]
    expect: []

profile/warmup-included:
  - name: a slow first step
    tables: {steps: [{dur_ns: 900ms, warmup: 1, steady: 0}, {dur_ns: 100ms, warmup: 0, repeat: 3}]}
    expect: [{severity: note, message: 900 ms against a median of 100 ms}]
  - name: PyTorch under Nsight Systems
    tables:
      profile: [{format: nsys, framework: pytorch}]
      steps: [{dur_ns: 900ms, warmup: 1, steady: 0}, {dur_ns: 100ms, warmup: 0, repeat: 3}]
    expect: [{fix: --capture-range}]
  - name: nothing but start-up
    tables: {steps: [{dur_ns: 900ms, compile_ns: 800ms, warmup: 0}]}
    expect: [{severity: warning}]
  - name: even steps
    tables: {steps: [{dur_ns: 100ms, compile_ns: 0, warmup: 0, repeat: 3}]}
    expect: []

profile/incomplete:
  - name: the launches are not those of a step
    tables:
      steps: [{start_ns: 0, dur_ns: 10ms, launches: 0}]
      lost_kernels: [{start_ns: 1ms, dur_ns: 5ms, launches: 10, at_end: 0}]
    expect: [{message: "10 launches (100%)"}]
  - name: kernels stop halfway
    events:
      - {<<: *step, repeat: 30, every: 1ms}
      - {repeat: 15, every: 1ms, events: [*kernel]}
      - &launches {name: cudaLaunchKernel, kind: runtime, role: launch, start_ns: 15.1ms, dur_ns: 5us, repeat: 15, every: 1ms}
    expect: [{severity: warning, subject: stops_early}]
  - name: kernels are missing in the middle
    events:
      - {<<: *step, repeat: 40, every: 1ms}
      - {repeat: 15, every: 1ms, events: [*kernel]}
      - *launches
      - {repeat: 10, every: 1ms, events: [{<<: *kernel, launch_ns: 30ms, start_ns: 30.01ms}]}
    expect: [{subject: lost, values: {lost: 15}}]
  - name: only the last launch has no kernel
    events: [{<<: *step, repeat: 16, every: 1ms}, {repeat: 15, every: 1ms, events: [*kernel]}, {<<: *launches, repeat: 1}]
    expect: []

profile/missing-ranks:
  - name: one rank of eight
    tables: {profile: [{world_size: 8}]}
    expect: [{message: 1 of the job's 8}]
  - name: both ranks
    tables: {profile: [{rank: 0, world_size: 2}, {rank: 1, world_size: 2}]}
    expect: []

profile/too-few-steps:
  - name: two steps
    events: [{<<: *step, repeat: 2, every: 1ms}]
    expect: [{severity: note, message: too few}]
  - name: PyTorch under Nsight Systems
    tables: {profile: [{format: nsys, framework: pytorch, steps: 1, steady_steps: 1, step_origin: whole}]}
    expect: [{fix: NVTX}]
  - name: three marked steps
    events: [{<<: *step, repeat: 3, every: 1ms}]
    expect: []
