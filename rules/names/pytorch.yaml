# PyTorch, in its own traces or as NVTX ranges.
names:
  # Reading a tensor's value as a Python number.
  - match: [aten::item, aten::_local_scalar_dense, aten::is_nonzero, aten::equal]
    tags: scalar_read

  # Operators that run only on an accelerator: Apple's, those of CUDA and ROCm, and XLA's.
  - kind: op
    match: [aten::_mps_*, aten::mps_*, "aten::*_mps", "aten::*_mps_*", aten::_copy_from,
            aten::_copy_from_and_resize, aten::_flash_attention_*, aten::_efficient_attention_*,
            aten::_scaled_dot_product_efficient_attention*, aten::_thnn_fused_*,
            aten::_fused_dropout, aten::record_stream, "aten::*_overrideable", "aten::*_overrideable_*",
            "xla::*", "npu::*", "aclnn*", "hpu::*"]
    tags: accelerator
