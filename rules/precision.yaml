x-least-call: &least_call
  value: 10us
  doc: Shorter calls are left out, since their time is overhead and not arithmetic.

rules:
  - id: precision/no-mixed-precision
    summary: Matmuls run in float32 on a device that is far faster in bf16 or fp16
    why: >-
      From Volta on, and on AMD Instinct and TPUs, matrix units are several times faster in bf16 or
      fp16 than in float32, and the tensors are half as large. The rule adds up the matmuls and
      convolutions that run in float32 or TF32. The fix changes numerical results, so the finding is
      at most a note while anything but compute bounds the step.
    severity: auto
    most_severity: warning
    checker: precision/no-mixed-precision
    needs: [steps, device]
    overview: precision
    folds: [precision/tf32-off, compute/below-roofline]
    params:
      share: {value: 20%, doc: Least part of the step in float32 or TF32 matmuls and convolutions.}
      narrow: {value: 10%, doc: "With this much of compute in bf16, fp16, fp8 or int8, precision is already mixed."}
      removed: {value: 88%, doc: "The most of a float32 matmul's time that mixed precision is assumed to remove; less where the device's bf16 or fp16 peak is nearer its float32 one."}
      removed_from_tf32: {value: 50%, doc: "The part that it removes from a matmul in TF32, or on a TPU."}
      removed_from_activations: {value: 40%, doc: "The part that it removes from the norms, activations and pooling of a convolutional network."}
      least_call: *least_call
    message: >-
      Matmuls and convolutions run in float32 or TF32 for {work_ns} a step ({step_share}). Mixed precision
      is assumed to remove {assumed_share} of that.
    fix:
      lightning: Use Trainer(precision="bf16-mixed"), and check accuracy.
      transformers: Use TrainingArguments(bf16=True), and check accuracy.
      generate: Load the model with dtype=torch.bfloat16 in from_pretrained, and check accuracy.
      keras: Call keras.mixed_precision.set_global_policy("mixed_bfloat16") before building the model, and give its last layer dtype="float32". Check accuracy.
      no_bfloat16:
        lightning: Use Trainer(precision="16-mixed"), which also scales the loss. Check accuracy.
        transformers: Use TrainingArguments(fp16=True), which also scales the loss. Check accuracy.
        generate: Load the model with dtype=torch.float16 in from_pretrained. It overflows above 65,504, so check accuracy.
        keras: Call keras.mixed_precision.set_global_policy("mixed_float16") before building the model, and give its last layer dtype="float32". Check accuracy.
        vllm: Start vLLM with --dtype float16. Check accuracy.
        sglang: Start SGLang with --dtype float16. Check accuracy.
        pytorch: |-
          Run the forward pass in fp16, and check accuracy. To train, scale the loss with torch.amp.GradScaler(), or small gradients become zero.
            with torch.autocast("cuda", dtype=torch.float16):
                loss = loss_fn(model(x), y)
        tensorflow: >-
          Call keras.mixed_precision.set_global_policy("mixed_float16") before building the model, and give its last
          layer dtype="float32". A loop of your own must also scale the loss. Check accuracy.
        jax: Compute in jnp.float16, keep parameters and the loss in float32, and scale the loss. Check accuracy.
      vllm: Start vLLM with --dtype bfloat16. Check accuracy.
      sglang: Start SGLang with --dtype bfloat16. Check accuracy.
      pytorch:
        xspace: |-
          Run the forward pass in bf16, and check accuracy:
            with torch.autocast("xla", dtype=torch.bfloat16):
                loss = loss_fn(model(x), y)
        intel: |-
          Run the forward pass in bf16, and check accuracy:
            with torch.autocast("xpu", dtype=torch.bfloat16):
                loss = loss_fn(model(x), y)
        default: |-
          Run the forward pass in bf16, and check accuracy:
            with torch.autocast("cuda", dtype=torch.bfloat16):
                loss = loss_fn(model(x), y)
      tensorflow: >-
        Call keras.mixed_precision.set_global_policy("mixed_bfloat16") before building the model, and give its last
        layer dtype="float32". Check accuracy.
      jax: Compute in jnp.bfloat16, and keep parameters and the loss in float32. Check accuracy.
      onnxruntime: |-
        Convert the model to fp16, with its inputs and outputs left in float32, and check accuracy:
          from onnxruntime.transformers.float16 import convert_float_to_float16
          model = convert_float_to_float16(model, keep_io_types=True)
      default: Run matmuls and convolutions in bf16 or fp16, with the framework's mixed precision. Check accuracy.

  - id: precision/tf32-off
    summary: float32 matmuls do not use TF32
    why: >-
      From Ampere on, Tensor Cores take float32 tensors and round the inputs of a matmul to 10 bits
      of mantissa. That is one line to turn on, and needs no change to the model. The rule finds
      matmuls whose kernels use plain float32 arithmetic. The fix changes numerical results.
    severity: auto
    most_severity: warning
    checker: precision/tf32-off
    needs: [steps, device]
    folds: [compute/below-roofline]
    params:
      share: {value: 10%, doc: Least part of the step in such matmuls.}
      removed: {value: 75%, doc: "The most of their time that TF32 is assumed to remove; less where the device's peaks are nearer."}
      least_call: *least_call
    message: >-
      float32 matmuls run without Tensor Cores for {work_ns} a step ({step_share}).
      The saving assumes that TF32 removes {removed} of that.
    fix:
      transformers: Use TrainingArguments(tf32=True), and check accuracy.
      pytorch: |-
        Allow TF32 at start-up, and check accuracy:
          torch.set_float32_matmul_precision("high")
      tensorflow: Call tf.config.experimental.enable_tensor_float_32_execution(True). Check accuracy.
      jax: Call jax.config.update("jax_default_matmul_precision", "tensorfloat32"). Check accuracy.
      onnxruntime: Give CUDAExecutionProvider the option use_tf32=1. Check accuracy.
      default: >-
        Allow TF32 (in PyTorch, torch.set_float32_matmul_precision("high")), and unset
        NVIDIA_TF32_OVERRIDE. Check accuracy.

  - id: precision/unsupported-type
    summary: Matmuls run in a dtype that the device has no Tensor Cores for
    why: >-
      T4 and V100 have Tensor Cores for fp16 but not for bf16, so bf16 matmuls run there as plain
      float32 arithmetic, several times slower. The rule finds matmuls and convolutions in a type that
      is not among `devices.matrix_precisions`. The fix changes numerical results.
    severity: auto
    most_severity: warning
    checker: precision/unsupported-type
    needs: [steps, device]
    folds: [compute/below-roofline]
    params:
      share: {value: 10%, doc: Least part of the step in such matmuls and convolutions.}
      removed: {value: 70%, doc: Assumed part of their time that Tensor Cores remove.}
      least_call: *least_call
    message: >-
      Matmuls and convolutions run in {type} for {work_ns} a step ({step_share}), but {device} has no
      Tensor Cores for that type. The saving assumes that {better} removes {removed} of that.
    fix:
      quantized: Time the model in {better}, which takes twice the memory, and check accuracy.
      float16:
        lightning: Use Trainer(precision="16-mixed"), which also scales the loss. It overflows above 65,504, so check accuracy.
        transformers: Use TrainingArguments(fp16=True, bf16=False), with the weights in float32. It overflows above 65,504, so check accuracy.
        pytorch: |-
          Use float16 for the weights or in autocast, and check accuracy, as it overflows above 65,504. To train, scale the loss with torch.amp.GradScaler(), or small gradients become zero.
            with torch.autocast("cuda", dtype=torch.float16):
                loss = loss_fn(model(x), y)
        default: Use float16, and check accuracy, as it overflows above 65,504. To train, scale the loss, or small gradients become zero.
      default: Use {better}, and check accuracy.

  - id: precision/float64
    summary: The model computes in float64
    why: >-
      NumPy makes float64 arrays by default, and one such input can turn a whole model to double
      precision. That takes about twice as long on a CPU or a data-centre GPU, and up to 64 times as
      long on other GPUs. Python numbers and small sums do not count. Some scientific work needs
      float64; suppress the rule there.
    severity: auto
    most_severity: warning
    checker: precision/float64
    needs: [steps]
    formats: [pytorch, xspace, tfprof, nsys, onnxruntime]
    folds: [compute/below-roofline, compute/unfused-elementwise, precision/cast-churn]
    params:
      share: {value: 5%, doc: Least part of compute in float64.}
      removed: {value: 50%, doc: Assumed part of that time that float32 removes.}
      least_call: *least_call
    message: >-
      {compute_share} of compute is in float64 ({work_ns} a step), starting at {first}. The saving
      assumes that float32 removes {removed} of that.
    fix:
      pytorch: |-
        Remove .double() and torch.set_default_dtype(torch.float64), and cast data where it enters. float32 keeps about 7 digits, so check accuracy.
          x = torch.from_numpy(array).float()
      tensorflow: >-
        Cast data where it enters, with array.astype("float32"), and remove dtype="float64" and
        keras.backend.set_floatx("float64"). float32 keeps about 7 digits, so check accuracy.
      jax: >-
        Cast data where it enters with array.astype("float32"), or leave jax_enable_x64 off, which also narrows
        integers. float32 keeps about 7 digits, so check accuracy.
      onnxruntime: Export the model with float32 weights and inputs, and feed it array.astype("float32"). float32 keeps about 7 digits, so check accuracy.
      default: Cast data and weights to float32 where they enter the model. It keeps about 7 digits, so check accuracy.

  - id: precision/cast-churn
    summary: Tensors are cast between dtypes over and over
    why: >-
      A cast reads and writes a whole tensor and computes nothing. The rule adds up casts of tensors
      that the model asks for. It leaves out those that autocast makes for a matmul's operands, and
      those of the input pipeline, the backward pass and the optimizer.
    severity: auto
    most_severity: warning
    checker: precision/cast-churn
    needs: [steps]
    params:
      share: {value: 10%, doc: Least part of compute in casts.}
      least_calls: {value: 3, doc: Least casts in a step; one at each end of a model is normal.}
      removed: {value: 50%, doc: Assumed part of their time that the fix removes.}
    message: >-
      {calls} casts a step take {work_ns}, {compute_share} of compute. The saving assumes that
      the fix removes {removed} of that.
    fix:
      pytorch: >-
        Let torch.compile fuse the casts, by calling model.compile(); rounding and random numbers change. Or put one
        torch.autocast region around the forward pass and remove the casts inside it. A .float() may be there
        to stop an overflow, so check accuracy.
      tensorflow: >-
        Fuse the casts with tf.function(step, jit_compile=True), which changes rounding and random numbers. Or give
        all layers one dtype policy, remove the casts between them, and check accuracy.
      onnxruntime: Convert the whole model to one type, with as few operators as possible in op_block_list. Check accuracy.
      default: Keep activations and weights in the type in which they are used. Check accuracy.

  - id: precision/float16-on-cpu
    summary: TensorFlow emulates float16 on the CPU
    why: >-
      On most CPUs, oneDNN has no float16 kernels, so TensorFlow falls back to plain ones that convert each
      number. Where the profile has no types, the rule goes by the casts and loss scaling's checks for overflow.
    severity: auto
    checker: precision/float16-on-cpu
    formats: [xspace]
    needs: [steps]
    folds: [precision/cast-churn, work/slow-operator]
    params:
      share: {value: 30%, doc: Least part of the step in such matmuls and convolutions.}
      removed: {value: 70%, doc: Assumed part of their time that float32 removes.}
    message: >-
      Matmuls and convolutions in float16, which this CPU emulates, take {step_share} of the step. The saving
      assumes that float32 removes {assumed_share} of that.
    fix: |-
      On a CPU, drop the mixed_float16 policy before you build the model. Rounding changes.
        keras.mixed_precision.set_global_policy("float32")
