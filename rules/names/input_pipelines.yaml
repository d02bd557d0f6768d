# Loaders and their stages.
names:
  # A wait for a batch that the waiting thread loads itself, or that worker processes load.
  - {kind: [annotation, op], match: "*SingleProcessDataLoaderIter*", tags: inline_fetch}
  - {kind: [annotation, op], match: "*MultiProcessingDataLoaderIter*", tags: worker_fetch}
  # The loader's own functions, which a user cannot make quicker.
  - {kind: python, match: ["*/dataloader.py(*", "*/_utils/fetch.py(*"], tags: loader_internals}
  # Taking a batch from a worker's queue, and the part of that in which none is ready.
  - {kind: python, match: "*multiprocessing/queues.py(*): get", tags: queue_read}
  - {kind: python, match: "*multiprocessing/connection.py(*): poll", tags: queue_poll}

  # The start and end of an epoch. A new iterator draws the seed of its workers.
  - {kind: python, match: "*dataloader.py(*): _get_iterator", tags: starts_workers}
  - {kind: python, match: "*: _shutdown_workers", tags: stops_workers}
  - {match: "aten::random_", tags: draws_seed}
  - {match: [MakeIterator, MultiDeviceIteratorInit], tags: starts_pipeline}

  # tf.data names a stage by its path from the consumer. This one does nothing to the data.
  - &stage
    kind: annotation
    only: "Iterator::*"
    match: ["*::Root", "*::Model", "*::Optimize", "*::Options", "*::MaxIntraOpParallelism", "*::PrivateThreadPool",
            "*Take", "*Skip", "*::ForeverRepeat", "*::FiniteRepeat", "*::AssertCardinality", "*::AssertNext",
            "*::AssertPrev"]
    tags: passes_on
  # The library put it there, not the user.
  - {<<: *stage, match: ["Iterator::Root", "Iterator::Model", "Iterator::Root::Model"], tags: added_stage}
  # It, or a stage that consumes it, works beside the step.
  - <<: *stage
    match: ["*::Prefetch*", "*::Parallel*", "*::LegacyParallel*", "*::MapAndBatch*", "*::DataService*", "*::ParseExample*"]
    tags: runs_ahead
  - {<<: *stage, match: "*::Prefetch", tags: prefetch}
  - {<<: *stage, match: "*::Map", tags: serial_map}
  - {<<: *stage, match: ["*::ParallelMap", "*::ParallelMapV2", "*::MapAndBatch"], tags: parallel_map}
  - {<<: *stage, match: "*::Generator", tags: generator_stage}
  - {<<: *stage, match: ["*::TFRecord", "*::TextLine", "*::FixedLengthRecord", "*::CSV"], tags: reader_stage}
  # An operator that calls a Python function.
  - {kind: op, match: ["PyFunc*", EagerPyFunc], tags: runs_python}
