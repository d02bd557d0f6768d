# Words that many libraries use. This file is tried last, so a library's own file overrules it.
names:
  # Operators that run only on an accelerator, and so prove that one ran.
  - kind: op
    contains: [^cudnn, ^miopen, ^cublas, ^cufft, ^cusparse, ^nvfuser]
    unless: ["*is_acceptable*", "*use_cudnn*"]
    tags: accelerator
