# The libraries that move data between ranks.
names:
  # The dispatch and combine of expert parallelism: DeepEP, under each of its namespaces and mangled;
  # MoRI; TensorRT-LLM and FlashInfer; pplx-kernels. Working out the layout is a rank's own compute.
  - kind: kernel
    function: ["deep_ep::", "dpsk::ep::", "hybrid_ep::", "uccl::", _ZN7deep_ep, _ZN4dpsk2ep, _ZN9hybrid_ep,
               "internode::", "internode_ll::", "intranode::", ^EpDispatch, ^EpCombine, moeA2ADispatch,
               moeA2ACombine, moe_a2a_dispatch, moe_a2a_combine, a2a_dispatch_send, a2a_dispatch_recv,
               a2a_combine_send, a2a_combine_recv]
    unless: ["*get_dispatch_layout*", "triton_*"]
    role: collective
    collective: all_to_all
    category: none

  # NCCL, RCCL, MSCCL, oneCCL, HCCL, NVSHMEM, rocSHMEM, and Transformer Engine's userbuffers.
  - kind: kernel
    function: [nccl, rccl, msccl, oneccl, ^hccl, ^hcom_, nvshmem, rocshmem, userbuffers_]
    unless: "triton_*"
    role: collective
    category: none
  # vLLM's and SGLang's own all-reduce.
  - {kind: kernel, function: [cross_device_reduce, quickreduce], role: collective, collective: all_reduce}

  # NCCL's own NVTX ranges. Some are only its bookkeeping, such as ncclGroupEnd.
  - kind: annotation
    match: [ncclAllReduce*, ncclAllGather*, ncclReduce*, ncclAlltoAll*, ncclAllToAll*, ncclBroadcast*,
            ncclSend*, ncclRecv*]
    role: collective_call
  - {kind: annotation, match: nccl*, unless: ["nccl:*", "nccl_*", "nccl *"], role: wrapper}
