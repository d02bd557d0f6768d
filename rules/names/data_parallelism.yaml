# Replicas of a model, and how they exchange gradients.
names:
  # The forward pass of a replica whose backward pass all-reduces gradients.
  - {match: DistributedDataParallel.forward, tags: replica_forward}
  - {match: "*reducer::search_unused_parameters", tags: unused_parameter_search}
  # Batch norm whose statistics are those of all ranks.
  - {match: ["*SyncBatchNorm*", "*sync_batch_norm*", "*SyncBatchnorm*"], tags: sync_batch_norm}

  # One process drives all replicas, and copies the model, batch and results between them.
  - {match: DataParallel.forward, tags: one_process_parallel}
  - framework: pytorch
    match: [Broadcast, BroadcastBackward, ReduceAddCoalesced, Scatter, ScatterBackward, Gather, GatherBackward]
    tags: replica_copy

  # A collective that takes every tensor through host memory.
  - {match: "gloo:*", tags: through_host}
