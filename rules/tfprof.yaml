rules:
  - id: tfprof/accelerator-utilization
    summary: How much of the step each GPU is busy
    why: >-
      The time in which a GPU runs any kernel or copy, as a share of the steady steps. It is the first
      figure to know: speeding up kernels helps only as far as the GPU is busy.
    severity: note
    informational: true
    checker: tfprof/accelerator-utilization
    advice_key: AcceleratorUtilizationChecker
    formats: [tfprof]
    needs: [steps, device]
    params:
      low: {value: 50%, doc: A GPU that is busy for less than this is called underused.}
    message:
      low: "{device} is underused: it is busy for {busy_share} of the step."
      default: "{device} is busy for {busy_share} of the step."

  - id: tfprof/expensive-operation
    summary: The operator types, scope and line that take the most time
    why: >-
      Where to look first. Operators are named as they ran, after fusion. On a GPU the time is that of
      their kernels. The place is the line of your own code, and the top-level scope, with the most time.
    severity: note
    informational: true
    checker: tfprof/expensive-operation
    advice_key: ExpensiveOperationChecker
    formats: [tfprof]
    needs: [steps]
    folds: [compute/hot-op]
    params:
      top: {value: 3, doc: Operator types to list.}
    message:
      launches: "{time_share} of the host's time goes to {names}. Kernels were not traced."
      default: "{time_share} of the operators' time goes to {names}."
