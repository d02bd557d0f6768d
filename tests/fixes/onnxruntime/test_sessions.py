"""Fixes to ONNX models and their sessions."""

import numpy as np
import onnx
import onnx.parser
import onnxruntime
import pytest
from fixes.pasting import pastes
from numpy.testing import assert_allclose
from onnxruntime import quantization
from onnxruntime.transformers.float16 import convert_float_to_float16

GRAPH = """
<ir_version: 10, opset_import: ["": 20]>
attention (float[1, 4, 8] x) => (float[1, 4, 8] y) {
    [project] q = MatMul(x, w)
    copy = Identity(q)
    k = Transpose<perm = [0, 2, 1]>(copy)
    scores = MatMul(q, k)
    weights = Softmax(scores)
    y = MatMul(weights, x)
}
"""
X = np.random.default_rng(0).normal(size=(1, 4, 8)).astype("float32")


@pytest.fixture
def model():
    model = onnx.parser.parse_model(GRAPH)
    weight = np.random.default_rng(1).normal(scale=0.1, size=(8, 8)).astype("float32")
    model.graph.initializer.append(onnx.numpy_helper.from_array(weight, "w"))
    return model


def plain_options():
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    return options


def session_of(model, options=None):
    return onnxruntime.InferenceSession(model.SerializeToString(), options or plain_options())


def output(model, options=None):
    return session_of(model, options).run(None, {"x": X})[0]


@pastes(setting="session_options.* = *")
def test_a_session_option_keeps_the_output(setting, model):
    options = plain_options()
    setting.scope(session_options=options)
    assert_allclose(output(model, options), output(model), atol=1e-6)


@pastes(setting="session_options.log_severity_level = *")
def test_the_log_says_where_nodes_are_placed(setting, model, capfd):
    options = plain_options()
    setting.scope(session_options=options)
    session_of(model, options)
    assert "Node placements" in capfd.readouterr().err


@pastes(bind="session.io_binding()", run="run_with_iobinding")
def test_a_bound_output_is_the_same_until_the_next_run_overwrites_it(bind, run, model):
    session = session_of(model)
    binding, y = bind(session=session), onnxruntime.OrtValue.ortvalue_from_numpy(np.zeros_like(X))
    binding.bind_ortvalue_output("y", y)
    for sign in 1, -1:
        x = sign * X
        binding.bind_cpu_input("x", x)
        getattr(session, run.code())(binding)
        assert_allclose(y.numpy(), sign * output(model), atol=1e-6)
    bind.must_say("overwrites")


@pastes(convert="*convert_float_to_float16(*")
def test_an_fp16_model_takes_the_same_input_and_keeps_two_digits(convert, model):
    before, after = output(model), output(convert(model=model))
    assert not np.array_equal(after, before)
    assert_allclose(after, before, atol=0.01)
    convert.must_say("check accuracy")


@pastes(quantize="quantize_static(*")
def test_excluded_nodes_stay_in_float(quantize, model, tmp_path):
    class Calibration(quantization.CalibrationDataReader):
        def __init__(self):
            self.inputs = iter([{"x": X}])

        def get_next(self):
            return next(self.inputs, None)

    before, paths = output(model), (tmp_path / "float.onnx", tmp_path / "int8.onnx")
    onnx.save(model, paths[0])
    quantize(*paths, Calibration(), names=["project"], quantize_static=quantization.quantize_static)
    after = onnx.load(paths[1])
    assert "w" in [each.name for each in after.graph.initializer]
    assert_allclose(output(after), before, atol=0.05)
    quantize.must_say("check accuracy")


@pastes(command="python -m onnxruntime.transformers.optimizer *")
def test_the_transformer_optimizer_keeps_the_output(command, model, tmp_path):
    onnx.save(model, tmp_path / "model.onnx")
    command.shell(tmp_path)
    assert_allclose(output(onnx.load(tmp_path / "fused.onnx")), output(model), atol=1e-6)
    command.must_say("compare the outputs")


@pastes(name=["ORT_ENABLE_ALL", "op_block_list"])
def test_the_name_exists(name):
    assert name.names_something_in(onnxruntime.GraphOptimizationLevel, convert_float_to_float16)
