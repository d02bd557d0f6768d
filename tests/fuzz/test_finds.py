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


@pytest.mark.parametrize("later_bytes", [-GIB, 2 * GIB], ids=["release", "allocation"])
def test_a_block_leaves_its_kind_with_its_own_size(proflint, later_bytes):
    """The samples between two at one address were lost."""
    trace = steps(only_matmuls)
    memory = Allocator(trace, on_device=False, allocated=GIB)
    address, _ = memory.allocate(10, 4096)
    memory.release(20, (address, -later_bytes))
    path = proflint.write("trace.json", trace)
    level = proflint.query("SELECT * FROM memory_levels", path)[-1]
    kinds = ["parameters", "optimizer_state", "gradients", "activations", "temporaries", "other"]
    assert sum(level[f"{kind}_bytes"] for kind in kinds) == max(later_bytes, 0)


def test_savings_fit_the_mean_step_beside_a_rank_whose_step_has_no_length(proflint):
    def waits_for_data(trace: Trace, at: int) -> None:
        trace.annotation("enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__", at, 9000)
        trace.op("aten::mm", at + 9000, 1000)

    ranks = [steps(waits_for_data, count=1, start=10), Trace().op("aten::mm", 10, 0)]
    for rank, trace in enumerate(ranks):
        trace.header["distributedInfo"] = {"rank": rank, "world_size": 2}
        proflint.write(f"run/{rank}.json", trace)
    report = proflint.check("run")
    saving_ms = sum(each.get("saving_ms") or 0 for each in report["findings"])
    assert 0 < saving_ms <= report["profile"]["steady_step_ms"]


@pytest.mark.parametrize(
    ("tables", "mistake"),
    [
        ({"nodes": [{"scope": 7}]}, "in row 0 of nodes, scope is 7, which is no row of scope"),
        ({"scope": [{"parent": 0}]}, "in row 0 of scope, parent is 0, which is no earlier row"),
    ],
)
def test_a_case_cannot_point_a_checker_at_a_row_that_is_not_there(proflint, tables, mistake):
    case = {"tables": {"scope": [{"name": "batch_norm"}], **tables}, "expect": []}
    own = {"id": "t/a", "summary": "s", "message": "m", "fix": "f", "cases": [case]}
    own |= {
        "severity": "note",
        "checker": "graph/unfused-batch-norm",
        "params": {"fraction": "50%"},
    }
    path = proflint.write("a.yaml", json.dumps({"rules": [own]}))
    assert mistake in proflint.error("rules", "test", path)


def test_a_sum_of_absurd_sizes_does_not_wrap(proflint):
    def gathers(trace: Trace, at: int) -> None:
        inputs = {"Input Dims": [[1 << 60]], "Input type": ["float"]}
        trace.kernel("ncclDevKernel_AllGather", at + 10, 100, launch=at + 1, args=inputs)

    path = proflint.write("trace.json", steps(gathers))
    assert proflint.value("SELECT kernel_bytes FROM recording", path) == (1 << 63) - 1


def test_a_snapshot_whose_rank_has_no_tables_is_damaged(proflint):
    one_empty_rank = bytes.fromhex("28b52ffd24021100000a00ebef10b1")  # As a zstd frame.
    path = proflint.write("a.snapshot", b"proflint snapshot 1\n\0" + one_empty_rank)
    assert "a table lacks rows" in proflint.error("check", path, "--baseline", path)
