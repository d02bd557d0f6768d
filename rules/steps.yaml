x-step: &step {name: step, role: step, kind: annotation, start_ns: 0, dur_ns: 100ms}
x-op: &op {name: "aten::mm", start_ns: 0, dur_ns: 100ms}

rules:
  - id: steps/outlier
    summary: Some steps are far slower than the rest
    why: >-
      A stall that comes only now and then hides in the mean. The finding names the cause that grew.
      Steps that do more work, as with longer inputs or an optimizer step after accumulation, are no
      fault; evaluation that keeps coming between training steps is a note. A lone slow step stops at warning.
    severity: auto
    checker: steps/outlier
    needs: [steps, timeline]
    skips: {few_steps: record more steady steps}
    folds: [host/device-idle]
    params:
      min_steps: {value: 5, doc: Fewest steady steps to judge by.}
      ratio: {value: 1.5, doc: A slow step takes more than this many times the median.}
      mads: {value: 5, doc: And it is more than this many median absolute deviations above it.}
    message:
      evaluation: "{slow} of {steps} steps{rhythm} took up to {longest_ns} against a median of {median_ns}. They run more forward passes but no more backward ones, as evaluation does."
      other: "{slow} of {steps} steps{rhythm} took up to {longest_ns} against a median of {median_ns}. No operator ran in the extra time."
      default: "{slow} of {steps} steps{rhythm} took up to {longest_ns} against a median of {median_ns}. The extra time went to {cause}."
    fix:
      evaluation: Evaluate less often, or on fewer samples, which makes the metrics noisier. The saving is that of not evaluating at all.
      input: Prefetch more batches, and look for unusually large samples.
      output: Save checkpoints and copy results to the host less often, or write a copy of them from a background thread.
      compile: Pad inputs to a few fixed shapes, so that nothing compiles again. Mask the padding in the model and the loss.
      collective: Another rank was late in those steps. Check the profiles of all ranks together.
      host_compute: If those steps had no larger inputs, look for other programs on the same cores.
      other: Look for work that runs every N steps, such as logging or garbage collection. Do it less often, or in another thread on a copy of its data.
      default: Compare a slow step with a usual one in `proflint show steps`.
    cases:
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
          - {<<: *step, start_ns: 600ms, dur_ns: 160ms}
          - {<<: *step, start_ns: 760ms, dur_ns: 2000ms}
          - {<<: *op, start_ns: 600ms, repeat: 2, every: 160ms}
        expect: [{severity: warning, message: 2 of 8 steps}]
      - name: every fourth step has more work
        events:
          - {repeat: 2, every: 500ms, events: [{repeat: 3, every: 100ms, events: [*step, *op]},
              {<<: *step, start_ns: 300ms, dur_ns: 200ms}, {<<: *op, start_ns: 300ms, repeat: 2, every: 100ms}]}
        expect: []

  - id: steps/slowdown
    summary: Steps keep getting slower
    why: >-
      More operators in each step mean a graph or list that grows. The same work running slower means
      throttling or a machine that is filling up. The saving is what the mean step has lost so far.
      Decoding, and a model whose recorded inputs grow, are left alone.
    severity: auto
    checker: steps/slowdown
    needs: [steps, timeline]
    params:
      min_steps: {value: 10, doc: Fewest steady steps to judge by.}
      min_growth: {value: 10%, doc: Least growth from the first third of the steps to the last.}
    message:
      more_work: Steps grow from {first_ns} to {last_ns}, and from {first_ops} operators to {last_ops}.
      default: Steps grow from {first_ns} to {last_ns} with the same operators. Most of the growth is in {cause}.
    fix:
      more_work: Create no operators or history in the loop. Detach what you keep and need no gradient through, and bound lists that each step walks.
      no_device: Unless the inputs grow, look for other programs on the same cores, and check the machine's clocks and free memory.
      default: Unless the inputs grow, check clocks, power and cooling (nvidia-smi -q -d PERFORMANCE), and the machine's free memory.
    cases:
      - name: each step has more operators
        tables:
          steps: [{dur_ns: 100ms, ops: 100, repeat: 4}, {dur_ns: 120ms, ops: 120, repeat: 4}, {dur_ns: 140ms, ops: 140, repeat: 4}]
        expect: [{severity: warning, saving: 20ms, message: from 100 operators to 140}]
      - name: one jump is no trend
        tables:
          steps: [{dur_ns: 100ms, repeat: 8}, {dur_ns: 140ms, repeat: 4}]
        expect: []
