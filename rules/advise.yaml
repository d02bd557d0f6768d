# What `proflint tfprof advise` runs. It says what tfprof's advisor says, even where that is wrong or
# out of date; `proflint check` runs tfprof/* and graph/* instead. A rule's parameters are its
# checker's options in an AdvisorOptionsProto.
pack: advise
enabled: false

rules:
  - id: advise/accelerator-utilization
    summary: tfprof's AcceleratorUtilizationChecker
    why: The summed kernel time of each GPU, over the time from its first record to its last.
    severity: note
    checker: tfprof/accelerator-utilization
    advice_key: AcceleratorUtilizationChecker
    params:
      low: {value: 50%, doc: Utilization below this is called low.}
    message:
      low: "device: {device} low utilization: {ratio}"
      default: "device: {device} utilization: {ratio}"

  - id: advise/operation
    summary: tfprof's OperationChecker
    why: >-
      Two fixed tips. Like tfprof, it knows only the first version of FusedBatchNorm, and prefers NCHW
      on every GPU.
    severity: note
    checker: sql
    query: |
      SELECT 1 AS report, 'batch_norm' AS subject, 'batch_norm' AS variant
      WHERE EXISTS (SELECT 1 FROM nodes WHERE instr(name, 'BatchNorm'))
        AND NOT EXISTS (SELECT 1 FROM nodes WHERE op = 'FusedBatchNorm')
      UNION ALL
      SELECT 2, 'data_format', NULL
      WHERE EXISTS (SELECT 1 FROM nodes WHERE data_format = 'NHWC' AND instr(device, 'gpu'))
    advice_key: OperationChecker
    message:
      batch_norm: A node is named BatchNorm, and none is a FusedBatchNorm, which may be faster.
      default: An operation on a GPU has the data_format NHWC. NCHW may be faster.

  - id: advise/expensive-operation
    summary: tfprof's ExpensiveOperationChecker
    why: >-
      The operation types, top-level scopes and Python lines with the most time. Like tfprof, it ranks
      scopes by their totals but prints their own times.
    severity: note
    checker: advise/expensive-operation
    advice_key: ExpensiveOperationChecker
    params:
      top: {value: 3, doc: Rows in each list.}
      min_scope_time: {value: 100us, doc: Least total time of a listed scope.}
      min_frame_time: {value: 1ms, doc: Least total time of a listed line.}
    message:
      op: "top {place} operation type: {name}, cpu: {cpu}, accelerator: {accelerator}, total: {total} ({percent}%)"
      scope: "top {place} graph node: {name}, cpu: {cpu}, accelerator: {accelerator}, total: {total}"
      default: "{indent}{name}, cpu: {cpu}, accelerator: {accelerator}, total: {total}"
