rules:
  - id: compile/recompile
    summary: A function is compiled again and again
    why: >
      tf.function, jax.jit and torch.compile make one program for each set of shapes and Python
      values. A loop that keeps bringing new ones, or that makes the function anew, pays for
      tracing and compiling in its steps. A function's first compilation is left alone, and so is
      the one with which torch.compile turns to dynamic shapes.
    severity: auto
    checker: compile/recompile
    needs: [steps]
    formats: [pytorch, xspace, nsys]
    overview: tf_function
    folds: [steps/slowdown, host/gc-pause, compile/eager-execution, compile/graph-breaks, compile/autotune-in-step]
    params:
      min_repeats: {value: 2, doc: Recompilations of one function from which it is more than a note.}
    message:
      new_shapes: >-
        {name} was recompiled {recompiles} times in {steps} steps, at {each_ns} each, because an input's shape
        changes: {shapes}.
      same_shapes: >-
        {name} was recompiled {recompiles} times in {steps} steps, at {each_ns} each, though its inputs
        keep their shapes.
      datasets: A tf.data dataset was built and traced again {recompiles} times in {steps} steps, which takes {time_share} of the time.
      default: "{name} was recompiled {recompiles} times in {steps} steps, at {each_ns} each."
    fix:
      datasets: |
        Build the dataset once, outside the loop. Keras builds one in each predict(), so for one batch:
          model.predict_on_batch(x)
      pytorch:
        xspace: &lazy_tensors |
          Pad inputs to one shape and mask the padding, and keep changing Python numbers out of the graph. To see each cause:
            PT_XLA_DEBUG_LEVEL=2 python train.py
      same_shapes:
        jax: |
          Call jax.jit(step) once, outside the loop, and define what you pass to scan or cond there too. Its Python runs only once, so pass values that change as array arguments, not as static ones or in closures. To see each cause:
            jax.config.update("jax_explain_cache_misses", True)
        pytorch:
          xspace: *lazy_tensors
          default: |
            Pass Python values that change as tensors. To see the guard that fails:
              TORCH_LOGS=recompiles python train.py
        tensorflow: Call tf.function(step) once, outside the loop. Its Python runs only once, so pass in whatever changes as tensors.
      new_shapes:
        jax: |
          Pad batches to one size, or to a few. Leave the padding out of the loss and any batch statistics with the mask, as in losses.mean(where=mask):
            mask = np.arange(size) < len(x)
            x = np.pad(x, [(0, size - len(x))] + [(0, 0)] * (x.ndim - 1))
        tensorflow: |
          XLA compiles for each shape, even with an input_signature. Pad to one shape, and mask the padding in the model and the loss. A short last batch compiles once more.
            dataset = dataset.padded_batch(batch_size, padded_shapes=shape)
      jax: |
        Pad batches to one shape and mask the padding, and compile outside the loop. To see each cause:
          jax.config.update("jax_explain_cache_misses", True)
      tensorflow: |
        Compile once, outside the loop, and leave changing sizes open. The step's Python runs only once, so pass in whatever changes as tensors. With XLA, also pad batches to one shape and mask the padding.
          step = tf.function(step, input_signature=[tf.TensorSpec((None, features), tf.float32)])
      default: |
        Compile for sizes that change, or pad them to a few and mask the padding. Add this option to the call that you have:
          torch.compile(..., dynamic=True)
        To see each cause:
          TORCH_LOGS=recompiles python train.py

  - id: compile/eager-execution
    summary: Operators are dispatched one by one from Python
    why: >
      Outside tf.function and jax.jit, each operator costs tens of microseconds of Python and
      dispatch. The saving is the time in and between those calls in which nothing computes, and
      an assumed part of the pointwise operators, which a compiler fuses.
    severity: auto
    checker: compile/eager-execution
    needs: [steps]
    formats: [xspace]
    overview: eager
    folds: [launch/unfused-optimizer, compute/unfused-elementwise]
    params:
      min_calls: {value: 20, doc: Eager operators in a step.}
      max_gap: {value: 5ms, doc: A longer pause between two of them is taken for other work.}
      fused: {value: 50%, doc: Assumed part of the pointwise operators' time that fusing removes.}
    message:
      indexing: "A Python loop indexes a JAX array one row at a time, with {calls} eager operators a step. Dispatching them takes {dispatch_share} of the step."
      default: >-
        {calls} operators a step run eagerly, and dispatching them takes {dispatch_share} of the step.
        The saving also assumes that fusing removes {fused} of the pointwise ones' time.
    fix:
      indexing: Index once with an array of all the row numbers, or keep data that you walk through in Python in a NumPy array.
      jax: |
        Compile the whole step once, with any gradient and update inside it. Its Python runs only once, so pass in random keys and whatever else changes.
          step = jax.jit(step)
      default: |
        Compile the whole step once; with Keras, drop run_eagerly=True. Its Python runs only once, NumPy's random numbers included, so pass in whatever changes as tensors.
          step = tf.function(step)

  - id: compile/small-calls
    summary: A Python loop calls a compiled function that has too little to do
    why: >
      Each call of a jitted function or a tf.function costs tens to hundreds of microseconds, however
      small its inputs. The saving is the time in and between such calls in which nothing computes.
    severity: auto
    checker: compile/small-calls
    needs: [steps]
    formats: [xspace]
    folds: [compile/eager-execution, host/element-loop, launch/small-kernels, input/bound, steps/outlier]
    params:
      min_calls: {value: 16, doc: Fewest calls in a step that make a loop.}
      min_total: {value: 48, doc: Fewest calls in all.}
      max_call: {value: 3ms, doc: Longest usual time from one call to the next.}
      share: {value: 50%, doc: Least part of the step that such a loop loses.}
      step_share: {value: 60%, doc: The same where each call is a step.}
    message:
      steps: >-
        Each step is one small call of {name}, every {period_ns}, and the overhead of calling it takes
        {time_share} of the time.
      default: >-
        A Python loop calls {name} {calls} times a step, every {period_ns}, and the overhead of calling it takes
        {time_share} of the step.
    fix:
      jax: >-
        Do more in each call. If the calls are for one sample each, batch them with jax.vmap. If each needs the
        result of the last, move the loop into the jitted function with jax.lax.scan.
      steps:
        tensorflow: >-
          Do more in each call. In Keras, raise steps_per_execution; callbacks then see only every Nth batch. Or use a
          larger batch size, and in training check that the model still converges.
      default: >-
        Do more in each call. If the calls are for one sample each, stack the samples into one batch. If each needs the
        result of the last, move the loop into the compiled function.

  - id: compile/graph-breaks
    summary: torch.compile splits the step into many graphs
    why: >
      At each graph break, Python runs and the next region's guards are checked. The saving is that
      time while the device is idle. A region that is called for each layer counts once, and breaks
      at collectives do not count.
    severity: auto
    checker: compile/graph-breaks
    needs: [steps]
    formats: [pytorch]
    params:
      max_regions: {value: 5, doc: Distinct compiled regions that a step may have.}
      max_gap: {value: 2ms, doc: A longer pause between two regions is taken for other work.}
    message: Graph breaks split the step into {regions} separately compiled regions, and going between them takes {time_ns}.
    fix: |
      Move prints, .item() and branches on tensor values out of the compiled code. To list the breaks:
        TORCH_LOGS=graph_breaks python train.py

  - id: compile/autotune-in-step
    summary: Convolutions are autotuned again after the warm-up
    why: >
      For each new input shape, cuDNN or MIOpen times many kernels and keeps the best. With shapes
      that keep changing, the search costs more than it ever returns.
    severity: auto
    checker: compile/autotune-in-step
    needs: [steps]
    formats: [pytorch, xspace, nsys]
    folds: [memory/allocator-churn]
    params:
      min_kernels: {value: 5, doc: Distinct kernels that one convolution tries.}
      min_steps: {value: 2, doc: Steady steps with such a search.}
    message: Convolutions search for their best kernel {searches} times, in {steps} steady steps.
    fix:
      tensorflow: |
        Padding or resizing inputs to a few shapes avoids the search, but changes results. Turning it off changes only rounding:
          TF_CUDNN_USE_AUTOTUNE=0 python train.py
      pytorch: |
        Padding or resizing inputs to a few shapes avoids the search, but changes results. Turning it off changes only rounding:
          torch.backends.cudnn.benchmark = False
      default: Padding or resizing inputs to a few shapes avoids the search, but changes results. Turning it off changes only rounding.
