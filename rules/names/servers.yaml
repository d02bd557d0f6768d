# Inference servers. A step that holds any prompt is prefill.
names:
  # vLLM's `execute_context_1(888)_generation_0(0)` counts the requests in each phase.
  - {kind: annotation, only: execute_*, match: ["*_context_0*_generation_*", "*_new_0*_cached_*"], phase: decode}
  - kind: annotation
    only: execute_*
    match: ["*_context_*_generation_*", "*_new_*_cached_*"]
    role: step
    phase: prefill
    server: vllm
  # SGLang's `step[DECODE bs=32]` names the phase.
  - kind: annotation
    match: ["step[*EXTEND*", "step[*PREFILL*", "step[*MIXED*"]
    role: step
    phase: prefill
    server: sglang
  - {kind: annotation, match: ["step[*DECODE*", "step[*VERIFY*"], role: step, phase: decode, server: sglang}

  - {kind: op, match: "sglang::*", server: sglang}
  - {kind: python, match: "*sglang/srt/*", server: sglang}
  - {kind: op, match: "vllm::*", server: vllm}
  - {kind: python, match: "*vllm/*", server: vllm}
