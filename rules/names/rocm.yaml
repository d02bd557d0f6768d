# AMD's HIP runtime, Tensile (rocBLAS and hipBLASLt), MIOpen and Composable Kernel.
names:
  - {kind: runtime, match: hipGraphLaunch, role: graph_launch}
  - kind: runtime
    match: [hipLaunchKernel*, hipLaunchCooperativeKernel*, hipExtLaunch*, hipModuleLaunch*,
            hipExtModuleLaunch*, hipHccModuleLaunch*, hipDrvLaunchKernel*, hipLaunchByPtr]
    role: launch
  - {kind: runtime, match: [hipMemcpy*, hipMemset*], role: copy_call}
  - {kind: runtime, match: hip*Synchronize, role: sync}
  - kind: runtime
    match: [hipMalloc*, hipMemAlloc*, hipHostAlloc*, hipHostMalloc*, hipExtMalloc*, hipMemCreate*]
    unless: "*Async"
    role: allocate
  - {kind: runtime, match: [hipFree*, hipHostFree*, hipMemRelease*], unless: "*Async", role: free}

  # Some releases record copies and fills as kernels, and the runtime does some with its own kernels.
  - kind: kernel
    match: [MEMORY_COPY_*, __amd_rocclr_copyBuffer*, CopyHostTo*, CopyDeviceTo*]
    is: memcpy
  - {kind: kernel, match: [__amd_rocclr_fillBuffer*, FillBuffer*], is: memset}

  - {kind: kernel, contains: cijk_, category: matmul}
  - {kind: kernel, only: "*Cijk_*", contains: jk_f8, precision: float8}
  - {kind: kernel, only: "*Cijk_*", contains: jk_i8, precision: int8}
  - {kind: kernel, only: "*Cijk_*", contains: [_bbs_, _bss_, _b_bs_], precision: bfloat16}
  - {kind: kernel, only: "*Cijk_*", contains: [_hhs_, _hss_, _h_hs_], precision: float16}
  - {kind: kernel, only: "*Cijk_*", contains: _s_mx_, precision: tf32}
  - {kind: kernel, only: "*Cijk_*", contains: [jk_db_, lk_db_, _d_b_], precision: float64}
  - {kind: kernel, only: "*Cijk_*", contains: [jk_sb_, lk_sb_, _s_b_], precision: float32}
  - {kind: kernel, contains: [mfma, xdl, _mi16x, _mi32x, _mi4x], tensor_cores: true}

  - kind: kernel
    contains: [naive_conv, miopensp3asmconv, igemm_fwd, igemm_bwd, igemm_wrw]
    category: convolution

  - {framework: c++, match: ["ck_tile::kentry", "ck_tile::gfx*", "*::trampoline_kernel"], tags: plumbing}
