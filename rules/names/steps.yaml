# What tells where steps begin, and what kind each is. See docs/analysis.md.
names:
  # A range around the steps that only prepare for those that count.
  - {kind: annotation, stem: "*warmup*", unless: ["*after*", "*post*", "*no_warm*"], tags: warm_up}
  # A range around the steps that evaluate.
  - kind: annotation
    stem: [eval, evaluate, evaluation, evalloop, evaluationloop, evalepoch, evalstep, evalbatch, val,
           valid, validate, validation, validationloop, validationepoch, "*validationstep", valstep,
           test, testing, testloop, testepoch, "*teststep"]
    tags: evaluation
  # What `proflint run` puts in the job to find its steps.
  - {kind: python, match: "*proflint_hook", tags: recorder_hook}
  - {kind: python, match: "*proflint_wrapper", tags: recorder_wrapper}
