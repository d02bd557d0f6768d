"""The hooks in real frameworks."""

import pytest
from support.frameworks import run_program

TORCH = """
import time, torch, proflint.torch

class Slow(torch.utils.data.Dataset):
    def __len__(self): return 40
    def __getitem__(self, at):
        time.sleep(0.03)
        return torch.ones(64)

model = torch.nn.Linear(64, 64)
def train(profiler):
    for batch in torch.utils.data.DataLoader(Slow(), batch_size=4):
        model(batch).sum().backward()
        profiler.step()

with proflint.torch.profile("kept") as profiler:
    train(profiler)
report = profiler.on_trace_ready.report
print(report.data["profile"]["steps"], report.findings[0].rule, report.findings[0].file)

broken = proflint.torch.TraceHandler(rules="missing.yaml")
with torch.profiler.profile(on_trace_ready=broken) as profiler:
    model(torch.ones(64))
print(broken.report)
"""

RANK_ZERO = """
from unittest import mock
import torch, proflint.torch

job = dict(is_initialized=lambda: True, get_rank=lambda: 0, get_world_size=lambda: 2)
handler = proflint.torch.TraceHandler("ranks")
with torch.profiler.profile() as profiler:
    torch.ones(64).sum()
with mock.patch.multiple(torch.distributed, **job):
    handler(profiler)
"""

KERAS = """
import keras, numpy, proflint.keras

model = keras.Sequential([keras.layers.Dense(256, "relu"), keras.layers.Dense(1)])
model.compile("sgd", "mse")
data = numpy.ones((2560, 256), "float32")
good, broken = proflint.keras.Callback(), proflint.keras.Callback(rules="missing.yaml")
for callback in (good, broken):
    model.fit(data, data[:, 0], batch_size=256, callbacks=[callback], verbose=0)
print(good.report.data["profile"]["steps"], good.report.data["profile"]["framework"], broken.report)
"""

SHORT_EPOCHS = """
import keras, numpy, proflint.keras

model = keras.Sequential([keras.layers.Dense(1)])
model.compile("sgd", "mse")
data = numpy.ones((50, 4), "float32")
advice = proflint.keras.Callback("kept")
model.fit(data, data[:, 0], 8, epochs=3, validation_split=0.2, callbacks=[advice], verbose=0)
"""

JAX = """
import jax, proflint.jax

square = jax.jit(lambda x: (x @ x.T).sum())
with proflint.jax.profile("kept") as run:
    for size in range(10, 16):
        with run.step():
            square(jax.numpy.ones((size, 64))).block_until_ready()
print(run.report.data["profile"]["steps"], run.report.findings[0].rule)

with proflint.jax.profile(rules="missing.yaml") as run:
    square(jax.numpy.ones((10, 64)))
print(run.report)
"""


def train(proflint, program, *modules, **env):
    done = run_program(proflint, program, *modules, **env)
    assert "steady steps" in done.stderr
    assert "proflint: no advice for this run: missing.yaml" in done.stderr
    return done.stdout.split()


def test_torch(proflint):
    steps, rule, file, failed = train(proflint, TORCH, "torch")
    assert (steps, rule, failed) == ("6", "input/no-workers", "None")
    assert file.endswith("train.py")
    assert proflint.check("kept")["profile"]["steps"] == 6
    assert proflint.value("SELECT calibration_ns FROM machine", "kept") > 0


def test_rank_zero_says_how_to_compare_the_ranks(proflint):
    said = run_program(proflint, RANK_ZERO, "torch").stderr
    assert "from rank 0 alone. To compare the ranks, run: proflint check ranks" in said


@pytest.mark.parametrize(
    ("backend", "framework"), [("tensorflow", "tensorflow"), ("jax", "jax"), ("torch", "pytorch")]
)
def test_keras(proflint, backend, framework):
    said = train(proflint, KERAS, "keras", backend, KERAS_BACKEND=backend)
    assert said == ["6", framework, "None"]


def test_keras_does_not_record_the_first_validation(proflint):
    run_program(proflint, SHORT_EPOCHS, "keras", "tensorflow", KERAS_BACKEND="tensorflow")
    assert proflint.rows("SELECT count(*), sum(compiles) FROM steps", "kept") == [(6, 0)]
    assert proflint.value("SELECT calibration_ns FROM machine", "kept") > 0


def test_jax(proflint):
    assert train(proflint, JAX, "jax") == ["6", "compile/recompile", "None"]
    assert proflint.value("SELECT calibration_ns FROM machine", "kept") > 0
