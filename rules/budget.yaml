# Each entry of `budgets` in proflint.yaml runs a copy of one of these, with its own `limit` and
# `name`. The worst rank of each phase counts. What cannot be measured fails, so that a gate never
# rots unseen. checkers/budget/budget.cc says what a `measure` reads and gives.
pack: budget

x-budget: &budget
  severity: error
  checker: budget
  scope: job
  fix:
    missing: &record Record what the budget needs, correct its name, or take it out of proflint.yaml.
    cut: *record
    uncounted:
      pytorch: Record with record_shapes=True, in PyTorch 2.1 or later.
      default: Record the operators' shapes, or cap step_time in place of float_ops.
    untraced:
      pytorch: Record with ProfilerActivity.CUDA, and check that CUPTI loads.
      default: Record the accelerator's activity too, and check that CUPTI loads.
    no_loader: >-
      Put the wait for each batch in a range named "data_loading", with record_function or NVTX, and record the host's
      ranges. If the job loads no data, take the budget out of proflint.yaml.
    cut_off: Copy or record the profile again, and let the profiler finish writing it.
    partial: Check the whole run. To judge one rank alone, name its file.
    snapshot: Check the profile itself, or take a new snapshot.
    default: Find what grew with "proflint diff OLD NEW", or raise the budget in proflint.yaml.
x-unchecked: &unchecked
  cut: The budget for {name} cannot be checked, since only the 1,000 costliest operators and ranges are kept.
  partial: &partial "The budget for {name} cannot be checked, since the run is partial: {partial}."
  cut_off: *partial
  snapshot: The budget for {name} cannot be checked, since the snapshot is too old to hold the data; take a new snapshot.
  untraced: The budget for {name} cannot be checked, since the profile lacks the accelerator's kernels.
x-steps: &steps [{dur_ns: 100ms, input_ns: 10ms, ops: 50, kernels: 50, launches: 50, syncs: 2, compiles: 1, repeat: 2}]
x-device: &device {steps: *steps, profile: [{format: pytorch, has_device: 1}]}

# A name that only other ranks or phases have costs nothing here, as in a pipeline's stages. Where some steps lack its
# kernels, it must fit the budget even if the other steps took all of its time.
x-cost-of-name: &cost_of_name |
  WITH costs AS (
    SELECT rank, phase, name, max(host_ns, device_ns) AS ns, device_ns, traced_share FROM step_costs WHERE what = :what
    UNION ALL
    SELECT rank, phase, name,
           iif(steady_calls = 0, NULL, 1.0 * max(steady_host_ns, coalesce(steady_device_ns, 0)) / steady_steps), NULL, NULL
    FROM ranges JOIN phases USING (rank) JOIN profile USING (rank)
    WHERE :what = 'range' AND steady AND rank NOT IN (SELECT rank FROM step_costs)),
  found AS (
    SELECT rank, phase, count(*) AS names, max(iif(name = :name, ns, NULL)) AS ns,
           max(iif(name = :name, device_ns, NULL)) AS device_ns, max(iif(name = :name, traced_share, NULL)) AS traced_share
    FROM costs GROUP BY rank, phase),
  -- A recording of the host alone has no launches, so only these names show that a GPU ran.
  on_gpu AS (
    SELECT rank FROM op
    WHERE name REGEXP '^(aten::_?(cudnn|miopen)_(conv|batch_norm|rnn)|aten::_(flash|efficient)_attention_|triton_|nccl:)'),
  capped AS (SELECT *, iif(:relative, step_ns, 1) * :limit AS cap_ns FROM phases)
  SELECT coalesce(ns, 0) AS time_ns, capped.rank, capped.phase, step_ns,
         CASE WHEN names IS NULL AND capped.rank NOT IN (SELECT rank FROM step_costs) THEN 'snapshot'
              WHEN untraced OR NOT has_device AND capped.rank IN on_gpu THEN 'untraced'
              WHEN ns <= cap_ns AND (traced_share * device_ns = 0 OR device_ns > traced_share * cap_ns) THEN 'untraced'
              WHEN ns IS NOT NULL THEN NULL
              WHEN names >= 1000 THEN 'cut'
              WHEN (SELECT max(ns) FROM found) IS NULL OR capped.rank NOT IN (SELECT rank FROM found)
                OR :what = 'op' AND ops = 0 THEN 'missing' END AS lacks
  FROM capped LEFT JOIN found ON found.rank = capped.rank AND found.phase IS capped.phase

rules:
  - <<: *budget
    id: budget/step-time
    summary: The step takes longer than its budget
    why: "The key step_time caps the mean step."
    params:
      name: step time
      limit: 100ms
      # The host's step is the true one only if it waits for the kernels that were not traced.
      measure: SELECT step_ns, rank, phase, iif(untraced AND launches > 0 AND syncs = 0, 'untraced', NULL) AS lacks FROM phases
    message:
      <<: *unchecked
      missing: The budget for step time cannot be checked, since the profile has no steady step.
      default: Each {step} takes {step_ns}, which is over the budget of {limit}.
    cases:
      - {name: over, params: {limit: 99ms}, tables: {steps: *steps}, expect: [{message: takes 100 ms}]}
      - {name: just within, tables: {steps: *steps}, expect: []}
      - {name: no steps, expect: [{severity: error, message: cannot be checked}]}
      - name: one slow rank
        tables: {steps: [{dur_ns: 90ms}, {rank: 1, dur_ns: 105ms}, {rank: 2, dur_ns: 101ms}]}
        expect: [{message: takes 105 ms, values: {rank: 1}}]
      - name: one rank has no step
        tables: {steps: *steps, profile: [{rank: 0}, {rank: 1}]}
        expect: [{message: cannot, values: {rank: 1}}]
      - name: a slow phase beside the steady one
        tables: {steps: [{dur_ns: 50ms, phase: decode, repeat: 9}, {dur_ns: 200ms, phase: prefill, steady: 0}]}
        expect: [{scope: prefill, message: Each prefill step takes 200 ms}]
      - name: a partial run
        tables: {steps: *steps, profile: [{partial: rank 7 of 8 is missing}]}
        expect: [{message: "partial: rank 7 of 8 is missing.", fix: name its file}]
      - name: a file that is cut
        tables: {steps: *steps, profile: [{partial: a.json is cut short, cut_off: 1}]}
        expect: [{message: "partial: a.json is cut short.", fix: record the profile again}]
      - name: warm-up does not count
        tables: {steps: [{dur_ns: 1s, steady: 0, warmup: 1}, {dur_ns: 50ms}]}
        expect: []
      - name: the host never waits for kernels that were not traced
        tables: {steps: [{dur_ns: 1ms, launches: 9, kernels: 0, syncs: 0}]}
        expect: [{message: lacks the accelerator's kernels}]
      - {name: it does wait, tables: {steps: [{dur_ns: 1ms, launches: 9, kernels: 0, syncs: 1}]}, expect: []}

  - <<: *budget
    id: budget/cause
    summary: One cause takes more of the step than its budget
    why: >-
      The key causes caps the time, or the share of the step, of a cause such as input. No time passes only if the
      profile could have shown some. Where no data loader was recorded, time with no cause may be input, so it must
      fit the budget for input, or be within the 1 ms that Python itself may take.
    params:
      name: input
      limit: 10ms
      relative: false
      measure: |
        SELECT ns AS time_ns, rank, phase, step_ns,
               CASE WHEN untraced AND :name IN ('device_compute', 'device_copy', 'launch', 'collective', 'output')
                      THEN 'untraced'
                    WHEN ns > 0 THEN NULL
                    WHEN NOT coalesce(CASE :name
                      WHEN 'device_compute' THEN has_device
                      WHEN 'device_copy' THEN has_device
                      WHEN 'launch' THEN launches > 0
                      WHEN 'collective' THEN shows_waits AND (has_device OR backend IS NOT 'nccl')
                      WHEN 'input' THEN has_loader OR shows_waits
                      WHEN 'output' THEN has_device OR shows_waits
                      WHEN 'compile' THEN format IN ('pytorch', 'xspace', 'tfprof') AND shows_host
                      WHEN 'host_compute' THEN shows_host
                      ELSE 1 END, 0) THEN 'missing'
                    WHEN :name = 'input' AND NOT has_loader
                      AND (shows_host IS NOT 1 OR other_ns > max(1e6, iif(:relative, step_ns, 1) * :limit))
                      THEN 'no_loader' END AS lacks
        FROM (
          SELECT *,
                 CASE :name WHEN 'device_compute' THEN device_compute_ns WHEN 'collective' THEN collective_ns
                            WHEN 'device_copy' THEN device_copy_ns WHEN 'input' THEN input_ns
                            WHEN 'output' THEN output_ns WHEN 'compile' THEN compile_ns
                            WHEN 'launch' THEN launch_ns WHEN 'host_compute' THEN host_compute_ns
                            ELSE other_ns END AS ns,
                 rank IN (SELECT rank FROM input_stages WHERE role = 'input') AS has_loader,
                 format IN ('pytorch', 'xspace', 'nsys', 'tfprof') AS shows_waits,
                 ops > 0 OR format = 'xspace' AS shows_host
          FROM phases)
    message:
      <<: *unchecked
      missing: The budget for {name} cannot be checked, since the profile does not record that cause.
      no_loader: >-
        The budget for input cannot be checked, since the profile shows no data loader, and more than {limit} of the
        step may be a wait for one.
      default: "{name} takes {time_ns} of each {step} ({step_share}), which is over the budget of {limit}."
    cases:
      - {name: over, params: {limit: 9ms}, tables: {steps: *steps}, expect: [{subject: input, message: (10%)}]}
      - {name: just within, tables: {steps: *steps}, expect: []}
      - {name: not measured, params: {name: launch}, tables: {steps: *steps}, expect: [{message: cannot}]}
      - name: the loader never holds the step up
        tables:
          steps: &idle [{dur_ns: 100ms, ops: 9, input_ns: 0, compile_ns: 0, collective_ns: 0, other_ns: 40ms}]
          profile: [{format: pytorch}]
          input_stages: [{role: input}]
        expect: []
      - name: a loader that was not recorded may be what the step waits for
        tables: {steps: *idle, profile: [{format: pytorch}]}
        expect: [{message: no data loader}]
      - name: no loader, and no room for one
        params: {limit: 40ms}
        tables: {steps: *idle, profile: [{format: pytorch}]}
        expect: []
      - name: no loader, and only Python's own time between operators
        params: {limit: 0}
        tables: {steps: [{dur_ns: 2ms, ops: 9, input_ns: 0, other_ns: 1ms}], profile: [{format: pytorch}]}
        expect: []
      - name: no loader, and no operators to rule one out
        tables: {steps: [{dur_ns: 100ms, ops: 0, input_ns: 0, other_ns: 1ms}], profile: [{format: nsys}]}
        expect: [{message: no data loader, fix: data_loading}]
      - name: a format without input
        params: {limit: 1s}
        tables: {steps: *idle, profile: [{format: onnxruntime}]}
        expect: [{message: does not record}]
      - {name: nothing compiles, params: {name: compile}, tables: {steps: *idle, profile: [{format: pytorch}]}, expect: []}
      - name: a format without compilations
        params: {name: compile}
        tables: {steps: *idle, profile: [{format: nsys}]}
        expect: [{message: does not record}]
      - name: one process communicates with none
        params: {name: collective}
        tables: {steps: *idle, profile: [{format: pytorch, has_device: 0}]}
        expect: []
      - name: NCCL with no kernels
        params: {name: collective}
        tables: {steps: *idle, profile: [{format: pytorch, has_device: 0, backend: nccl}]}
        expect: [{message: does not record}]

  - <<: *budget
    id: budget/op
    summary: An operator takes longer than its budget
    why: >-
      The key ops caps an operator type's time in each step, or its share, with the operators that it calls: their
      time on the host or that of their kernels, whichever is longer.
    params: {name: "aten::mm", limit: 10ms, relative: false, what: op, measure: *cost_of_name}
    message:
      <<: *unchecked
      missing: The budget for {name} cannot be checked, since no step after warm-up records an operator of that name.
      default: "{name} takes {time_ns} of each {step} ({step_share}), which is over the budget of {limit}."
    cases:
      - name: its kernels are over
        tables: {steps: *steps, step_costs: [{what: op, name: "aten::mm", host_ns: 1ms, device_ns: 11ms}]}
        expect: [{subject: "aten::mm", message: takes 11 ms}]
      - name: just within
        tables: {steps: *steps, step_costs: [&mm {what: op, name: "aten::mm", host_ns: 10ms, device_ns: 0}]}
        expect: []
      - name: misspelt
        tables: {steps: *steps, step_costs: [{<<: *mm, name: "aten::bmm"}]}
        expect: [{message: of that name}]
      - name: another stage of a pipeline does not call it
        tables:
          steps: &stages [{dur_ns: 100ms, ops: 1}, {rank: 1, dur_ns: 100ms, ops: 1}]
          step_costs: [*mm, {<<: *mm, rank: 1, name: "aten::bmm"}]
        expect: []
      - name: it may be among those that a rank left out
        tables: {steps: *stages, step_costs: [*mm, {<<: *mm, rank: 1, name: "aten::bmm", repeat: 1000}]}
        expect: [{message: "1,000 costliest"}]

  - <<: *budget
    id: budget/range
    summary: A named range takes longer than its budget
    why: >-
      The key ranges caps the time of a record_function or NVTX range in each step, or its share: its time
      on the host or that of the device work launched inside it, whichever is longer.
    params: {name: forward, limit: 10ms, relative: false, what: range, measure: *cost_of_name}
    message:
      <<: *unchecked
      missing: The budget for {name} cannot be checked, since no step after warm-up records a range of that name.
      default: "{name} takes {time_ns} of each {step} ({step_share}), which is over the budget of {limit}."
    cases:
      - name: over
        tables: {steps: *steps, step_costs: [&forward {what: range, name: forward, host_ns: 11ms, device_ns: 0}]}
        expect: [{subject: forward, message: takes 11 ms}]
      - {name: just within, tables: {steps: *steps, step_costs: [{<<: *forward, host_ns: 10ms}]}, expect: []}
      - {name: renamed, tables: {steps: *steps, step_costs: [{<<: *forward, name: fwd}]}, expect: [{message: cannot}]}
      - name: a snapshot that has only the steady ranges
        tables: {steps: *steps, ranges: [{name: forward, steady_calls: 2, steady_host_ns: 22ms}]}
        expect: [{message: takes 11 ms}]

  - <<: *budget
    id: budget/peak-memory
    summary: Peak memory is over its budget
    why: "The key peak_memory caps the most memory in use on any accelerator; in a job with none, on the host."
    params:
      name: peak memory
      limit: 1GiB
      measure: |
        SELECT max(allocated_bytes) AS peak_bytes, rank FROM memory_peaks
        WHERE device IS NOT NULL OR NOT EXISTS (SELECT 1 FROM profile WHERE has_device OR device_time_unknown)
        GROUP BY rank
    message:
      <<: *unchecked
      missing:
        pytorch: The budget for peak memory cannot be checked; record with profile_memory=True.
        default: The budget for peak memory cannot be checked, since the profile has no allocations.
      default: Memory in use peaks at {peak_bytes}, which is over the budget of {limit}.
    cases:
      - {name: over, tables: {memory_peaks: [{allocated_bytes: 1.5GiB}]}, expect: [{message: at 1.5 GiB}]}
      - name: only the device counts
        tables: {<<: *device, memory_peaks: [{allocated_bytes: 2GiB}, {device: 0, allocated_bytes: 1GiB}]}
        expect: []
      - {name: not recorded, tables: *device, expect: [{message: profile_memory=True}]}
      - name: not recorded on one rank
        tables: {steps: *stages, memory_peaks: [{allocated_bytes: 1GiB}]}
        expect: [{message: cannot, values: {rank: 1}}]

  - <<: *budget
    id: budget/parameters
    summary: The model has more parameters than its budget
    why: "The key parameters caps the elements of a graph's variables. Only tfprof's inputs have them."
    params:
      name: parameters
      limit: 1000
      measure: SELECT nullif(sum(parameters), 0) AS parameters, rank FROM scope GROUP BY rank
    message:
      <<: *unchecked
      missing: The budget for parameters cannot be checked, since the profile has no graph with variables.
      default: The model has {parameters} parameters, which is over the budget of {limit}.
    cases:
      - {name: over, tables: {scope: [{parameters: 501, repeat: 2}]}, expect: [{message: "has 1,002"}]}
      - {name: just within, tables: {scope: [{parameters: 500, repeat: 2}]}, expect: []}
      - {name: no variables, tables: {scope: [{name: model}]}, expect: [{message: cannot}]}

  - <<: *budget
    id: budget/float-ops
    summary: A step does more arithmetic than its budget
    why: >-
      The key float_ops caps the floating-point operations of a step; for a graph that never ran, of one run. It cannot
      be checked if matmuls and convolutions with no count take over a tenth of the step.
    params:
      name: FLOPs
      limit: 1000
      measure: |
        SELECT float_ops, phases.rank, phases.phase,
               CASE WHEN what IS NULL THEN 'snapshot'
                    WHEN float_ops IS NULL THEN 'missing'
                    WHEN float_ops > :limit THEN NULL
                    WHEN untraced AND format = 'xspace' THEN 'untraced'
                    WHEN uncounted_ns > 0.1 * step_ns THEN 'uncounted' END AS lacks
        FROM phases LEFT JOIN (SELECT * FROM step_costs WHERE what = 'step') AS costs
          ON costs.rank = phases.rank AND costs.phase IS phases.phase
        UNION ALL
        SELECT sum(float_ops), rank, NULL, NULL FROM op WHERE rank NOT IN (SELECT rank FROM steps) GROUP BY rank
    message:
      <<: *unchecked
      missing:
        pytorch: The budget for FLOPs cannot be checked; record with record_shapes=True.
        default: The budget for FLOPs cannot be checked, since the profile counts none.
      uncounted: The budget for FLOPs cannot be checked, since some matmuls or convolutions lack the shapes to count them by.
      default: Each {step} does {float_ops} FLOPs, which is over the budget of {limit}.
    cases:
      - {name: over, tables: {steps: *steps, step_costs: [{what: step, float_ops: 1100}]}, expect: [{message: "does 1,100"}]}
      - {name: just within, tables: {steps: *steps, step_costs: [{what: step, float_ops: 1000}]}, expect: []}
      - {name: a graph that never ran, tables: {op: [{float_ops: 1001}]}, expect: [{message: "does 1,001"}]}
      - {name: not counted, tables: {steps: *steps, step_costs: [{what: step}]}, expect: [{message: counts none}]}
      - name: counted in part
        tables: {steps: *steps, step_costs: [{what: step, float_ops: 10, uncounted_ns: 11ms}]}
        expect: [{message: lack the shapes}]

  - <<: *budget
    id: budget/launches
    summary: A step launches more kernels than its budget
    why: "The key launches caps the calls that launch a kernel or a captured graph, as a mean over the steps."
    params:
      name: launches
      limit: 50
      measure: SELECT launches, rank, phase FROM phases WHERE rank IN (SELECT rank FROM phases WHERE launches > 0)
    message:
      <<: *unchecked
      missing: The budget for launches cannot be checked, since no steady step records a call to a device.
      default: "Launches in each {step}: {launches}, which is over the budget of {limit}."
    cases:
      - {name: over, params: {limit: 49}, tables: *device, expect: [{message: "step: 50"}]}
      - {name: just within, tables: *device, expect: []}
      - {name: not traced, tables: {steps: [{dur_ns: 1ms, launches: 0}]}, expect: [{message: cannot}]}
      - name: not traced on one rank
        tables: {steps: [{dur_ns: 1ms, launches: 1}, {rank: 1, dur_ns: 1ms, launches: 0}]}
        expect: [{message: cannot, values: {rank: 1}}]

  - <<: *budget
    id: budget/syncs
    summary: A step waits for the device more often than its budget
    why: "The key syncs caps the calls in which the host waits for the device, as a mean over the steps."
    params:
      name: syncs
      limit: 2
      measure: SELECT syncs, rank, phase FROM phases WHERE rank IN (SELECT rank FROM phases WHERE launches + syncs > 0)
    message:
      <<: *unchecked
      missing: The budget for syncs cannot be checked, since no steady step records a call to a device.
      default: "Waits for the device in each {step}: {syncs}, which is over the budget of {limit}."
    cases:
      - {name: over, params: {limit: 0}, tables: *device, expect: [{message: "step: 2"}]}
      - {name: just within, tables: *device, expect: []}
      - {name: not traced, tables: {steps: [{dur_ns: 1ms, launches: 0, syncs: 0}]}, expect: [{message: cannot}]}

  - <<: *budget
    id: budget/recompiles
    summary: Steps compile more often than their budget
    why: >-
      The key recompiles caps the compilations in a step, as a mean over all steps but the first. A step that compiles
      is slow, and so is often not counted as steady. PyTorch and XSpace profiles record compilations.
    params:
      name: recompiles
      limit: 1
      measure: |
        SELECT avg(compiles) AS recompiles, rank FROM steps JOIN profile USING (rank) WHERE step > 0
        GROUP BY rank HAVING format = 'xspace' OR format = 'pytorch' AND max(ops + compiles) > 0
    message:
      <<: *unchecked
      missing: >-
        The budget for recompiles cannot be checked; it takes a PyTorch or XSpace profile of the host's activity in two
        or more steps.
      default: "Compilations in each step after the first: {recompiles}, which is over the budget of {limit}."
    cases:
      - {name: over, params: {limit: 0}, tables: *device, expect: [{message: "first: 1"}]}
      - name: only the first step compiles
        params: {limit: 0}
        tables: {<<: *device, steps: [{dur_ns: 1s, ops: 9, compiles: 3}, {dur_ns: 1ms, ops: 9, compiles: 0}]}
        expect: []
      - {name: a format without them, tables: {steps: *steps, profile: [{format: nsys}]}, expect: [{message: cannot}]}
      - name: only the GPU was recorded
        tables: {<<: *device, steps: [{dur_ns: 1ms, ops: 0, compiles: 0, repeat: 2}]}
        expect: [{message: cannot}]

  - <<: *budget
    id: budget/graph-breaks
    summary: torch.compile splits the step more often than its budget
    why: "The key graph_breaks caps the distinct regions of torch.compile that run in steady steps, less one."
    params:
      name: graph breaks
      limit: 1
      measure: |
        SELECT nullif(count(DISTINCT region), 0) - 1 AS graph_breaks, rank, iif(count(*) >= 1000, 'cut', NULL) AS lacks
        FROM (
          SELECT rank, iif(name GLOB 'Torch-Compiled Region: [0-9]*' AND steady_calls > 0,
                           CAST(substr(name, instr(name, ':') + 1) AS INTEGER), NULL) AS region
          FROM op)
        GROUP BY rank
    message:
      <<: *unchecked
      missing: The budget for graph breaks cannot be checked, since no numbered region of torch.compile ran in a steady step.
      default: "Graph breaks: {graph_breaks}, which is over the budget of {limit}."
    cases:
      - name: three regions
        tables:
          op:
            - &first {name: "Torch-Compiled Region: 0/0", steady_calls: 2}
            - &second {name: "Torch-Compiled Region: 1/0", steady_calls: 2}
            - {name: "Torch-Compiled Region: 12/0", steady_calls: 2}
        expect: [{message: "breaks: 2"}]
      - name: two regions, one of them recompiled
        tables: {op: [*first, *second, {name: "Torch-Compiled Region: 1/1", steady_calls: 1}]}
        expect: []
      - {name: nothing is compiled, expect: [{message: cannot}]}
      - name: further regions may have been left out
        tables: {op: [*first, {name: "aten::mm", repeat: 999}]}
        expect: [{message: "1,000 costliest"}]
