"""What the fuzzers found, each on the smallest input that shows it."""

import json
import re
from pathlib import Path

import pytest
from support.allocations import GIB, Allocator
from support.command import Proflint
from support.trace import Trace, steps


def without_thresholds(proflint: Proflint) -> Path:
    """A configuration that sets every number of every rule to 0."""
    rules = json.loads(proflint.run("rules", "list", "--format", "json").stdout)["rules"]
    overrides = {
        rule["id"]: {
            "params": {name: re.sub(r"^[\d.]+", "0", text) for name, text in rule["params"].items()}
        }
        for rule in rules
        if rule["params"]
    }
    path: Path = proflint.write("zero.yaml", json.dumps({"overrides": overrides}))
    return path


def only_matmuls(trace: Trace, at: int) -> None:
    trace.op("aten::mm", at + 1, 9998)


def busy_device(trace: Trace, at: int) -> None:
    trace.op("aten::mm", at, 20).kernel("sgemm", at + 10, 10_000, launch=at + 1)


def host_memory(trace: Trace, at: int) -> None:
    memory = Allocator(trace, on_device=False)
    trace.op("aten::mm", at + 1, 9998)
    memory.release(at + 9000, memory.allocate(at + 10, GIB))


@pytest.mark.parametrize("job", [only_matmuls, busy_device, host_memory])
def test_a_threshold_of_0_reports_nothing_that_is_not_there(proflint, job):
    path = proflint.write("trace.json", steps(job))
    report = proflint.check(path, "--config", without_thresholds(proflint))
    assert not [each for each in report["diagnostics"] if each["severity"] == "error"]
    assert not [each for each in report["findings"] if "unknown" in each["message"]]
    assert not {each["rule"] for each in report["findings"]} & {
        "compile/autotune-in-step",
        "compile/eager-execution",
        "launch/blocking",
        "precision/cast-churn",
        "work/outside-model",
    }


def test_a_machine_cannot_have_less_than_nothing(proflint):
    trace = steps(only_matmuls, proflint_machine={"cores": -1, "calibration_ns": -5})
    path = proflint.write("trace.json", trace)
    assert proflint.rows("SELECT cores, calibration_ns FROM machine", path) == [(None, None)]
