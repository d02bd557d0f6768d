# Meta's accelerator.
names:
  - {kind: runtime, match: runFunction*, role: launch}
  - {kind: runtime, match: "* memcpy*", role: copy_call}
  - {kind: runtime, match: synchronize*, role: sync}
