# XLA's instructions, and what its runtime and profiler write for TensorFlow, JAX and PyTorch/XLA.
names:
  # Instructions, by opcode or by the JAX primitive that they are named after.
  - &hlo {framework: xla, kind: op, match: [async-collective-start, async-collective-done], role: collective}
  - {<<: *hlo, match: [reduce-scatter*, all-reduce-scatter*, reduce_scatter, psum_scatter], collective: reduce_scatter}
  - {<<: *hlo, match: [all-reduce*, all_reduce, psum, psum2, psum_invariant, unreduced_psum, pmax, pmin], collective: all_reduce}
  - {<<: *hlo, match: [all-gather*, all_gather, all_gather_invariant, all_gather_reduced], collective: all_gather}
  - {<<: *hlo, match: [all-to-all*, ragged-all-to-all*, all_to_all, ragged_all_to_all], collective: all_to_all}
  - {<<: *hlo, match: [collective-broadcast*, pbroadcast], collective: broadcast}
  - {<<: *hlo, match: [collective-permute*, ppermute, psend, precv], collective: send_recv}
  - {<<: *hlo, match: barrier-cores, collective: barrier}
  - {<<: *hlo, match: infeed, role: input}
  - {<<: *hlo, match: ["*_callback", debug_print, outfeed], role: callback}
  - {framework: xla, kind: op, match: [while, conditional, call], tags: container}
  - {kind: op, match: command_buffer*, tags: compiled_region}

  # The runtime's ranges. One that is `compiling` proves that the call around it compiled.
  - &range {framework: xla, kind: annotation, match: trace_to_jaxpr_dynamic, role: compile}
  - <<: *range
    match: ["*::Compile", backend_compile*, lower_sharding_computation*, lower_parallel_callable*, HLO passes*,
            HLO Transforms*, "CpuCompiler::*", XlaCompile*, Codegen*, "XLA::TPU run hlo passes*",
            "XLA::TPU run backend*"]
    tags: compiling
  - {<<: *range, match: [np.asarray(jax.Array), "*ComputationClient::TransferFrom*"], role: sync}
  - <<: *range
    match: [DevicePut*, PJRT_*, PjRt*, CommonPjRt*, "IfrtComputationClient::*", "XLAGraphExecutor::*", shard_args*,
            batched_device_put*, convert_to_tensor, tf.constant, "MakeIterator::*"]
    role: wrapper
  # The most frequent bookkeeping, which tells nothing and is not even decoded.
  - framework: xla
    kind: annotation
    match: ["ExecutorState::ProcessAsync*", ExecutorDoneCallback*, ExecutorPropagateOutputs*, TFE_*,
            EagerLocalExecute*, EagerCopyToDevice*, "KernelAndDeviceFunc::*", ValidateInputTypeAndPlacement*,
            "TensorHandle::GetResourceHandleInfo*", ParseArguments*, Wait for donation holds*,
            Wait for usage holds*, Handle inputs*, Handle input event recording*, "PythonRefManager::*",
            AllocateOutputBuffer*, "CommonPjRtClient::CreateOutputs*",
            "CommonPjRtLoadedExecutable::ExecutePrepare*", "ThunkExecutor::*", RecordUsage*,
            "PjRtStreamExecutorBuffer::Release*"]
    tags: noise

  # The names that people give their steps.
  - {framework: xla, kind: annotation, contains: [^train, ^pretrain], phase: none}
  - {framework: xla, kind: annotation, contains: [^eval, ^test, ^valid], phase: eval}
  - {framework: xla, kind: annotation, contains: ^prefill, phase: prefill}
  - {framework: xla, kind: annotation, contains: ^decode, phase: decode}

  # Python calls, as `file(line): function`. This profiler records no folders.
  - &call
    framework: xla
    kind: python
    match: ["api.py(*): block_until_ready", "api.py(*): device_get", "api.py(*): effects_barrier"]
    role: sync
  - <<: *call
    only: array.py(*
    match: ["*: __float__", "*: __int__", "*: __bool__", "*: __array__", "*: item", "*: tolist"]
  - {<<: *call, only: [dataloader.py(*, data_loader.py(*, parallel_loader.py(*], match: "*: __next__", role: input}
  - <<: *call
    only: [checkpoint.py(*, checkpointer.py(*, checkpoint_manager.py(*, checkpoint_management.py(*,
           checkpoints.py(*, saving_api.py(*, serialization.py(*]
    match: ["*: save", "*: save_model", "*: save_weights"]
    role: checkpoint
  - <<: *call
    only: [callback.py(*, debugging.py(*]
    match: ["*: _wrapped_callback", "*: debug_callback_impl"]
    role: callback
  - {<<: *call, match: ["<unknown>(*): collect", "gc(*): collect"], role: gc}
  # The modules of the frameworks, NumPy and Python, by their bare names.
  - framework: xla
    kind: python
    match: ["*_ops", "*_impl", abstract_arrays, ad, api, api_util, array, array_constructors,
            array_creation, array_methods, callback, checkpoint_manager, checkpointer, combine, core,
            custom_derivatives, debugging, dispatch, dtypes, einsum, functions, indexing, lax, lax_numpy,
            linalg, linear_util, loops, mesh, module, partial_eval, pjit, profiler, pxla, random,
            reductions, slicing, source_info_util, stages, tensor_contractions, traceback_util, train_state,
            tree, tree_util, ufunc_api, ufuncs, _update, _combining, atomic_function, backprop, base_layer,
            base_optimizer, callback_list, checkpoint, checkpoint_management, compile_utils,
            concrete_function, constant_op, context, deprecation, distribute_lib, epoch_iterator, execute,
            input_lib, layer, ops, optimizer, override_binary_operator, polymorphic_function, profiler_v2,
            reduction_metrics, session, tensor, tensor_conversion, trace, traceback_utils, variables,
            weak_tensor_ops, _tensor, dataloader, parallel_loader, xla_model, __init__, _methods,
            fromnumeric, multiarray, numeric, shape_base, abc, contextlib, dataclasses, enum, functools,
            inspect, queue, threading, typing, weakref]
    tags: library_module
