rules:
  - id: profile/overhead
    summary: The profiler itself slows the step
    why: >-
      Recording an operator or a Python call takes time, which is measured from the profile's cheapest
      ones. It matters only while the device has nothing queued. The estimate is taken off the savings
      of the rules on idle time, Python and small kernels.
    severity: auto
    most_severity: warning
    informational: true
    checker: profile/overhead
    needs: [steps, timeline]
    params:
      note_from: {value: 10%, doc: Part of the step from which this is a note.}
      warning_from: {value: 30%, doc: Part from which it is a warning.}
    message:
      memory: >-
        The profiler probably inflates the step by {cost_ns} ({cost_share}): while it records, large temporary
        tensors get new memory in place of reusing freed memory.
      default: Recording takes an estimated {cost_share} of the step ({cost_ns}), so host times here are too long.
    fix:
      stacks:
        pytorch: Record once with with_stack=False for times, and once with stacks for locations.
        default: Record once with python_tracer_level=0 for times, and once with the Python tracer for locations.
      shapes:
        pytorch: Record with record_shapes=False for times.
      default: Confirm a gain by timing the job without the profiler.

  - id: profile/warmup-included
    summary: The profile includes warm-up
    why: >-
      First steps compile, allocate, tune and start workers. Leading steps that are slow with such a sign,
      or that a range names as warm-up, are left out of every other rule. If nothing else was recorded,
      the advice is about start-up.
    severity: note
    informational: true
    checker: sql
    params:
      start_up: {value: 50%, doc: "A profile of one step, with this much of it compiling, is mostly start-up."}
    query: |
      SELECT iif(sum(warmup) = 1, 'first', 'left_out') AS variant, 'note' AS severity, sum(warmup) AS steps, max(dur_ns * warmup) AS longest_ns,
             median(iif(steady, dur_ns, NULL)) AS steady_ns, NULL AS compile_share,
             coalesce(phase || ' step', 'step') AS unit
      FROM steps WHERE phase IS (SELECT phase FROM steps WHERE steady) HAVING sum(warmup) > 0 AND sum(steady) > 0
      UNION ALL
      SELECT 'start_up', 'warning', NULL, NULL, NULL, 1.0 * sum(compile_ns) / sum(dur_ns), NULL
      FROM steps WHERE steady HAVING count(*) = 1 AND sum(compile_ns) >= :start_up * sum(dur_ns) AND sum(dur_ns) > 0
    message:
      start_up: The profile is mostly start-up, with {compile_share} of it compiling. It says little about steady work.
      default: "The first {steps} {unit}s are left out as warm-up: they took up to {longest_ns} against a median of {steady_ns}."
      first: "The first {unit} is left out as warm-up: it took {longest_ns} against a median of {steady_ns}."
    fix:
      nsys: &capture Start later, with nsys profile --capture-range=cudaProfilerApi and a call of cudaProfilerStart after a few steps.
      default: &later Run a few steps before you start to record.
      vllm: *later
      sglang: *later
      pytorch:
        nsys: *capture
        xspace: *later
        default: Skip the first steps with schedule=torch.profiler.schedule(wait=3, warmup=2, active=5).

  - id: profile/incomplete
    summary: Part of the recording is missing
    why: >-
      A device looks idle where its kernels were not recorded. That time never counts as idle, and the
      verdict is taken from the steps that have their kernels. Launches at the end of the recording
      may well lack theirs.
    severity: warning
    informational: true
    checker: sql
    params:
      max_lost: {value: 5%, doc: "Largest part of the launches that may lack a kernel, and of the steps' time that may follow the last one."}
    query: |
      WITH whole AS (SELECT sum(launches) AS launches, sum(dur_ns) AS dur_ns, max(start_ns + dur_ns) AS end_ns FROM steps),
      faults AS (
        SELECT iif(cut_off, 'cut_off', 'untraced') AS variant, events, NULL AS missing_ns, NULL AS lost, NULL AS lost_share
        FROM profile WHERE cut_off OR device_time_unknown
        UNION ALL
        SELECT 'stops_early', NULL, end_ns - start_ns, NULL, NULL
        FROM lost_kernels, whole WHERE at_end AND end_ns - start_ns > :max_lost * whole.dur_ns
        UNION ALL
        SELECT 'lost_at_end', NULL, NULL, run.launches, min(1, 1.0 * run.launches / (run.launches + (SELECT total(calls) FROM kernels)))
        FROM lost_kernels AS run, whole
        WHERE at_end AND end_ns - start_ns <= :max_lost * whole.dur_ns AND run.launches > 1.0 * whole.launches / (SELECT count(*) FROM steps)
          AND run.launches > :max_lost * whole.launches
        UNION ALL
        SELECT 'lost', NULL, NULL, sum(run.launches), 1.0 * sum(run.launches) / max(whole.launches, sum(run.launches))
        FROM lost_kernels AS run, whole
        WHERE NOT at_end AND start_ns < end_ns AND start_ns + run.dur_ns >= (SELECT min(start_ns) FROM steps)
        HAVING sum(run.launches) > :max_lost * whole.launches OR sum(run.dur_ns) > :max_lost * whole.dur_ns)
      SELECT *, variant AS subject FROM faults
    message:
      cut_off: The profile is cut off. Only the {events} events before the cut were read.
      untraced: An accelerator ran, but its work was not recorded. Time on the host may only be time spent waiting for it.
      lost_at_end: The last {lost} launches ({lost_share}) have no kernel in the profile.
      stops_early: The device's events stop {missing_ns} before the last step ends, though the host goes on launching.
      default: "{lost} launches ({lost_share}) have no kernel in the profile."
    fix:
      cut_off: Record fewer steps, and let the job finish writing the file.
      untraced:
        nsys: &trace_cuda Record with nsys profile --trace=cuda,nvtx.
        pytorch:
          nsys: *trace_cuda
          default: Record with activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA], and check that CUPTI loads.
        onnxruntime: Record with Nsight Systems, or with a build of ONNX Runtime made with --enable_cuda_profiling.
        default: Turn on device tracing, and check that the job can load CUPTI.
      default: Record fewer steps, so that the profiler's buffer holds them all.

  - id: profile/missing-ranks
    summary: Some ranks of the job have no profile
    why: A rank that waits in a collective looks the same whichever other rank is late. Only all ranks together show which.
    severity: note
    informational: true
    scope: job
    checker: sql
    advice_key: JobChecker
    query: SELECT count(*) AS ranks, max(world_size) AS world_size FROM profile HAVING count(*) < max(world_size)
    message: Only {ranks} of the job's {world_size} ranks are here, so a late rank among the others cannot be found.
    fix: Pass the folder that holds every rank's profile.

  - id: profile/too-few-steps
    summary: The profile has no step markers, or too few steps
    why: >-
      Savings are for each step. Without markers, steps are inferred from what repeats, or the whole
      profile is one step. One step is one sample, so nothing in it is an error.
    severity: note
    informational: true
    checker: sql
    params:
      min_steps: {value: 3, doc: Fewest steady steps that need no remark.}
    query: |
      SELECT iif(step_origin = 'whole', 'whole', iif(step_origin = 'markers', 'few', iif(steady_steps > 1, 'inferred', 'one'))) AS variant, steady_steps
      FROM profile
      WHERE steps > 0 AND averaged IS NOT 1 AND (step_origin IN ('whole', 'inferred') OR steady_steps < :min_steps)
    message:
      whole: No step markers and no loop cover the profile, so it is judged as one step, set-up included.
      one: The profile has no step markers, and only one steady step could be inferred.
      inferred: The profile has no step markers, so its {steady_steps} steady steps were inferred from what repeats.
      default: There are too few steady steps ({steady_steps}) to tell a real problem from noise.
    fix:
      few: Record at least five steps after warm-up.
      default: &mark Record five or more steps, and mark each one.
      nsys: &nvtx Put an NVTX range named "step N" around each step, and record five or more.
      vllm: Record while the server handles several requests.
      sglang: Record while the server handles several requests.
      pytorch:
        nsys: *nvtx
        xspace: *mark
        default: Give the profiler schedule=torch.profiler.schedule(wait=3, warmup=2, active=5), and call prof.step() after each step.
      tensorflow:
        nsys: *nvtx
        default: Wrap each step in tf.profiler.experimental.Trace("train", step_num=i, _r=1).
      jax:
        nsys: *nvtx
        default: Wrap each step in jax.profiler.StepTraceAnnotation("train", step_num=i).
