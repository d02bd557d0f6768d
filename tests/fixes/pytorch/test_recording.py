"""Advice on PyTorch's profiler."""

import gc
import json

import pytest
import torch
from fixes.pasting import pastes
from fixes.pytorch.models import mlp, trained
from torch.profiler import ProfilerActivity, _ExperimentalConfig  # noqa: F401
from torch.testing import assert_close


def record(tmp_path, after_step=lambda prof: None, steps=1, **options):
    """The trace's text. Recording must not change what is trained."""
    model, path = mlp(), tmp_path / "trace.json"
    options["on_trace_ready"] = lambda prof: prof.export_chrome_trace(str(path))
    with torch.profiler.profile(**options) as prof:
        for _ in range(steps):
            trained(model, steps=1)
            after_step(prof=prof)
    expected = mlp()
    for _ in range(steps):
        trained(expected, steps=1)
    assert_close(model.state_dict(), expected.state_dict())
    return path.read_text()


@pastes(option=["with_stack=*", "record_shapes=*"])
def test_an_option_adds_or_drops_its_data(option, tmp_path):
    [(name, wanted)] = option.keywords().items()
    mark = {"with_stack": '"python_function"', "record_shapes": '"Input Dims"'}[name]
    assert (mark in record(tmp_path, **option.keywords())) == wanted


@pastes(schedule="schedule=*", step="prof.step()")
def test_the_schedule_marks_five_steps(schedule, step, tmp_path):
    trace = json.loads(record(tmp_path, step, steps=10, **schedule.keywords()))
    names = {event["name"] for event in trace["traceEvents"]}
    assert sum(name.startswith("ProfilerStep#") for name in names) == 5


@pytest.mark.filterwarnings("ignore:CUDA is not available")
@pastes(activities="activities=*")
def test_the_activities_record_operators(activities, tmp_path):
    assert "aten::addmm" in record(tmp_path, **activities.keywords())


@pastes(config="experimental_config=*")
def test_garbage_collection_is_recorded(config, tmp_path):
    trace = record(tmp_path, lambda prof: gc.collect(0), with_stack=True, **config.keywords())
    assert "Python GC" in trace
