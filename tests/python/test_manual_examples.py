"""The manual's Python examples, in real frameworks, around a job that loads slowly."""

import importlib.util
import shutil

import pytest
from support.command import ROOT
from support.frameworks import run_program
from support.manual import FINDINGS_ARE_FINE, blocks, python_under, run_shell

TORCH = """
import time, torch

class Slow(torch.utils.data.Dataset):
    def __len__(self): return 10
    def __getitem__(self, at):
        time.sleep(0.1)
        return torch.ones(64)

model, loader = torch.nn.Linear(64, 64), torch.utils.data.DataLoader(Slow())
def train(batch=torch.ones(64), steps=1):
    for _ in range(steps):
        model(batch).sum().backward()
"""

TENSORFLOW = """
import atexit, time, tensorflow as tf

def load():
    while True:
        time.sleep(0.1)
        yield [[1.0] * 64]

row = tf.TensorSpec([1, 64])
batches = iter(tf.data.Dataset.from_generator(load, output_signature=row))
atexit.register(globals().pop, "batches")  # A live generator can hang TensorFlow's exit.
train = tf.function(lambda batch: tf.reduce_sum(batch @ tf.ones([64, 64])))
"""

TENSORFLOW_1 = """
import pathlib, tensorflow as tf

tf.compat.v1.disable_eager_execution()
weights = tf.compat.v1.get_variable("weights", [64, 64])
loss = tf.reduce_sum(tf.random.normal([8, 64]) @ weights)
train_op = tf.compat.v1.train.GradientDescentOptimizer(0.1).minimize(loss)
session = tf.compat.v1.Session()
session.run(weights.initializer)
"""

JAX = """
import jax, numpy

batches = (numpy.ones((64, 64), "float32") for _ in range(7))
state, train = jax.numpy.ones((64, 64)), jax.jit(lambda state, batch: state @ batch / 64)
"""

KERAS = """
import keras, tensorflow as tf

model = keras.Sequential([keras.layers.Dense(1)])
model.compile("sgd", "mse")
dataset = tf.data.Dataset.from_tensors((tf.ones([8, 64]), tf.ones([8]))).repeat(10)
"""

ONNX_RUNTIME = """
import numpy, onnx, onnx.parser, onnxruntime

graph = "net (float[64, 64] x) => (float[64, 64] y) { h = MatMul(x, x)  y = Relu(h) }"
onnx.save(onnx.parser.parse_model('<ir_version: 8, opset_import: ["": 17]>' + graph), "model.onnx")
inputs = {"x": numpy.ones((64, 64), "float32")}
"""


@pytest.mark.parametrize(
    ("heading", "job", "module", "profile"),
    [
        ("PyTorch", TORCH, "torch", ("pytorch", 6, 1)),
        ("TensorFlow", TENSORFLOW, "tensorflow", ("xspace", 6, 0)),
        ("TensorFlow 1", TENSORFLOW_1, "tensorflow", ("tfprof", 6, 1)),
        ("JAX", JAX, "jax", ("xspace", 6, 1)),
        ("ONNX Runtime", ONNX_RUNTIME, "onnxruntime", ("onnxruntime", 20, 0)),
    ],
    ids=["torch", "tensorflow", "tensorflow-1", "jax", "onnxruntime"],
)
def test_a_recording_has_what_the_page_promises(proflint, heading, job, module, profile):
    run_program(proflint, job + python_under("recording.md", heading), module)
    assert proflint.rows("SELECT format, steps, has_stacks FROM profile", ".") == [profile]


@pytest.mark.parametrize(
    ("heading", "job", "module"),
    [("PyTorch", TORCH, "torch"), ("Keras", KERAS, "tensorflow"), ("JAX", JAX, "jax")],
    ids=["torch", "keras", "jax"],
)
def test_a_hook_advises(proflint, heading, job, module):
    done = run_program(proflint, job + python_under("recording.md", f"{heading} hook"), module)
    assert "steady steps" in done.stderr


def test_the_pytest_fixture_passes_a_healthy_job(proflint):
    run_itself = """
if __name__ == "__main__":
    import pytest
    raise SystemExit(pytest.main(["-p", "proflint._pytest_plugin", __file__]))
"""
    example = python_under("scripting.md", "pytest")
    done = run_program(proflint, TORCH + example + run_itself, "torch")
    assert "1 passed" in done.stdout


def test_the_first_example(proflint):
    shutil.copytree(ROOT / "examples", proflint.folder / "examples")
    said = run_program(proflint, python_under("scripting.md", "The Python API")).stdout
    assert "\ninput/no-workers 26." in said
    assert "host_ns" in said


@pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="torch is not installed")
def test_the_tutorial_leads_from_the_finding_to_a_timed_fix(proflint):
    shutil.copytree(ROOT / "examples", proflint.folder / "examples")
    # The fewest turns of the fewest steps, since a test cannot count on how the timing comes out.
    script = proflint.folder / "examples/train.py"
    script.write_text(script.read_text().replace("STEPS = 60", "STEPS = 20"))
    commands = "".join(blocks((ROOT / "docs/tutorial.md").read_text(), "sh"))
    commands = commands.replace("--against", "--time-limit 1s --against")
    done = run_shell(proflint, FINDINGS_ARE_FINE + commands)
    assert "input/no-workers" in done.stderr and "time.sleep(0.01)" in done.stderr
    assert "since the recording" not in done.stderr
    assert "turn 4: old" in done.stderr
    assert (proflint.folder / "tutorial/report.html").exists()
