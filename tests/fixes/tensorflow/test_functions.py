"""Fixes to TensorFlow's operators and compiled functions."""

import numpy as np
import pytest
import tensorflow as tf
from fixes.pasting import pastes
from fixes.tensorflow.models import assert_close, mlp, randn

# Before anything starts the runtime.
tf.config.set_logical_device_configuration(
    tf.config.list_physical_devices("CPU")[0], [tf.config.LogicalDeviceConfiguration()] * 2
)


def chain(x):
    return tf.tanh(2 * x + 1) * x


@pastes(compiled=["tf.function(step)", "step = tf.function(*"])
def test_a_function_keeps_results_but_runs_its_python_once(compiled):
    x = randn(4, 8)
    assert_close(compiled(step=chain, features=8)(x), chain(x))
    noisy = compiled(step=lambda x: x + np.random.rand(), features=8)
    assert_close(noisy(x), noisy(x))
    compiled.must_say("Python runs only once")


@pastes(compiled="*input_signature=*")
def test_an_open_size_is_traced_once(compiled):
    step = compiled(step=chain, features=8)
    step(randn(3, 8)), step(randn(4, 8))
    assert step.experimental_get_tracing_count() == 1


@pastes(compiled="tf.function(*, jit_compile=True)")
def test_xla_changes_rounding_and_random_numbers(compiled):
    def draw():
        return tf.random.uniform([4])

    def drawn(function):
        tf.random.set_seed(0)
        return function().numpy().tolist()

    x = randn(4, 8)
    assert_close(compiled(step=chain, chain=chain)(x), chain(x))
    assert drawn(compiled(step=draw, chain=draw)) != drawn(tf.function(draw))
    compiled.must_say("rounding and random numbers")


@pastes(masked="*tf.where(mask*", selected="tf.boolean_mask")
def test_a_masked_mean_has_the_same_value(masked, selected):
    x = tf.constant(randn(4, 6))
    assert_close(tf.reduce_mean(masked(x=x, mask=x > 0)), tf.reduce_mean(selected()(x, x > 0)))


@pastes(mean="tf.reduce_mean(*", mapped="tf.vectorized_map(*")
def test_whole_tensor_operators_match_a_loop(mean, mapped):
    x = tf.constant(randn(3, 4))
    assert_close(mean(x=x), tf.stack([tf.reduce_mean(row) for row in x]))
    assert_close(mapped(f=chain, x=x), tf.stack([chain(row) for row in x]))


@pastes(recompute="tf.recompute_grad(*")
def test_recomputing_keeps_gradients_except_through_dropout(recompute):
    def output_and_gradient(block):
        x = tf.ones(64)
        with tf.GradientTape() as tape:
            tape.watch(x)
            output = block(x)
        return output, tape.gradient(output, x)

    def dropout(x):
        return tf.nn.dropout(x, 0.5)

    assert_close(output_and_gradient(recompute(block=chain)), output_and_gradient(chain))
    # For an input of ones, dropout's output is its gradient.
    assert np.array_equal(*output_and_gradient(dropout))
    assert not np.array_equal(*output_and_gradient(recompute(block=dropout)))
    recompute.must_say("not of a block with dropout")


@pastes(keep="tf.Variable(*")
def test_a_constant_in_a_variable_is_not_trained(keep):
    module = tf.Module()
    module.scale = keep(constant=randn(2))
    assert_close(module.scale, randn(2))
    assert module.trainable_variables == ()


@pastes(fault="tf.device(*")
def test_leaving_the_placement_open_keeps_the_result(fault):
    with fault():
        before = chain(randn(4))
    assert_close(chain(randn(4)), before)


@pastes(fault="tf.debugging.enable_check_numerics()")
def test_without_the_checks_only_a_nan_behaves_differently(fault):
    fault()
    try:
        before = chain(randn(4))
        with pytest.raises(tf.errors.InvalidArgumentError):
            tf.sqrt(-1.0)
    finally:
        tf.debugging.disable_check_numerics()
    assert_close(chain(randn(4)), before)
    fault.must_say("check only the loss")


@pastes(allow="*enable_tensor_float_32_execution(*")
def test_tf32_is_turned_on(allow):
    tf.config.experimental.enable_tensor_float_32_execution(False)
    allow()
    assert tf.config.experimental.tensor_float_32_execution_enabled()
    allow.must_say("check accuracy")


@pastes(options="tf.distribute.experimental.CommunicationOptions(*")
def test_packed_gradients_have_the_same_sums(options):
    def reduce():
        replica = tf.distribute.get_replica_context()
        own = tf.cast(replica.replica_id_in_sync_group + 1, tf.float32)
        return replica.all_reduce("sum", [own, 10 * own], options())

    strategy = tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"])
    assert_close(strategy.experimental_local_results(strategy.run(reduce)), [[3, 30]] * 2)


@pastes(
    mark="tf.profiler.experimental.Trace(*",
    on="ProfilerOptions(*",
    off="python_tracer_level=*",
)
def test_steps_are_marked_with_the_python_tracer_on_or_off(mark, on, off, tmp_path):
    options = tf.profiler.experimental.ProfilerOptions
    for name, each in ("on", on(ProfilerOptions=options)), ("off", options(**off.keywords())):
        with tf.profiler.experimental.Profile(str(tmp_path / name), each), mark(i=1):
            chain(randn(4))
        [profile] = (tmp_path / name).rglob("*.xplane.pb")
        assert b"step_num" in profile.read_bytes()


@pastes(allow="converter.target_spec.supported_ops = *")
def test_the_converter_keeps_a_model_that_has_only_builtin_operators(allow):
    model, x = mlp(), randn(1, 8)
    function = tf.function(model).get_concrete_function(tf.TensorSpec(x.shape))
    converter = tf.lite.TFLiteConverter.from_concrete_functions([function])
    quantized = "INT8" in allow.code()
    if quantized:
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = lambda: [[x], [-x]]
        allow.must_say("check accuracy")
    allow.scope(converter=converter)
    interpreter = tf.lite.Interpreter(model_content=converter.convert())
    interpreter.allocate_tensors()
    interpreter.set_tensor(interpreter.get_input_details()[0]["index"], x)
    interpreter.invoke()
    after = interpreter.get_tensor(interpreter.get_output_details()[0]["index"])
    assert_close(after, model(x), 0.05 if quantized else 1e-5)
