# What CUPTI, NVIDIA's tracing library, reports as overhead.
names:
  # driver_stall: the driver holds up the host, as it would with no profiler.
  - {kind: overhead, match: ["*Loading*", Command Buffer Full], tags: driver_stall}
