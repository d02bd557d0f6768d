"""A memory snapshot beside a trace, under gates, against a baseline and in reports."""

import json

import pytest
from support.allocations import Allocator
from support.jobs import cpu_job
from support.memory_job import Job
from support.memory_snapshot import GIB, MIB, START_US
from support.trace import Trace, steps


def gpu_job(**header):
    def fill(trace, at):
        trace.op("aten::mm", at + 5, 50).kernel("gemm", at + 30, 9900, launch=at + 10)

    return steps(fill, count=5, start=START_US, **header)


def test_memory_alone_is_a_whole_profile(proflint):
    text = proflint.run("check", proflint.write("dump", Job().train()), exits=(0,)).stdout
    assert "GPU 0 peaks at 1.2" in text
    assert "optimizer state" in text
    [skipped] = [line for line in text.splitlines() if line.startswith("skipped")]
    assert "no times" in skipped


@pytest.mark.parametrize("paths", [["logs"], ["logs/memory.pickle", "logs/trace.json"]])
def test_it_joins_the_trace_beside_it(proflint, paths):
    proflint.write("logs/trace.json", gpu_job())
    proflint.write("logs/memory.pickle", Job(keeps=99).train())
    report = proflint.check(*paths)
    assert (report["profile"]["format"], report["profile"]["steps"]) == ("pytorch", 5)
    assert "memory/growth" in [each["rule"] for each in report["findings"]]
    assert proflint.value("SELECT capacity_bytes FROM memory_peaks", *paths) == 40 * GIB
    assert proflint.value("SELECT min(step) FROM memory", *paths) == 0


def test_each_rank_gets_its_own(proflint):
    for rank in range(2):
        proflint.write(
            f"logs/t{rank}.json", gpu_job(distributedInfo={"rank": rank, "world_size": 2})
        )
    proflint.write("logs/memory/rank1.pickle", Job().train())
    assert proflint.rows("SELECT rank FROM memory_peaks", "logs") == [(1,)]


def test_a_broken_one_stops_the_check_only_if_it_was_named(proflint):
    proflint.write("logs/trace.json", gpu_job())
    proflint.write("logs/memory.pickle", Job().train().to_bytes()[:-50])
    assert "cut off" in proflint.run("check", "logs", exits=(0,)).stdout
    assert "cut off" in proflint.error("check", "logs/trace.json", "logs/memory.pickle")


def test_one_of_another_day_joins_only_if_it_was_named(proflint):
    job = Job().train()
    for entry in job.snapshot.entries:
        entry["time_us"] += 86_400_000_000
    paths = proflint.write("logs/trace.json", gpu_job()), proflint.write("logs/memory.pickle", job)
    assert proflint.value("SELECT count(*) FROM memory_peaks", "logs") == 0
    assert proflint.value("SELECT count(*) FROM memory_peaks", *paths) == 1


def test_a_run_with_no_allocations_says_what_it_cannot_check(proflint):
    proflint.write("old/memory.pickle", Job().train())
    proflint.write("old/trace.json", gpu_job())
    new = proflint.write("new.json", gpu_job())
    assert "Peak memory is not" in proflint.run("check", new, "--baseline", "old").stdout
    proflint.write("proflint.yaml", "require: [memory/out-of-memory]")
    proflint.run("check", new, exits=(1, 2))


def test_a_trace_that_shows_more_keeps_its_own_samples(proflint):
    trace = gpu_job()
    Allocator(trace).allocate(START_US + 20, 9 * GIB)
    paths = proflint.write("trace.json", trace), proflint.write("dump", Job().train())
    assert proflint.value("SELECT allocated_bytes FROM memory_peaks", *paths) == 9 * GIB


@pytest.mark.parametrize(
    ("budget", "status"),
    [("peak_memory: 2GiB", 0), ("peak_memory: 1GiB", 1), ("step_time: 1s", 1), ("syncs: 9", 1)],
)
def test_a_budget_on_time_does_not_pass_on_memory_alone(proflint, budget, status):
    proflint.write("proflint.yaml", f"budgets: {{{budget}}}")
    proflint.run("check", proflint.write("dump", Job().train()), exits=(status,))


def test_nor_does_the_comparison_with_a_trace(proflint):
    base = proflint.write("old.json", cpu_job())
    proflint.run("check", proflint.write("dump", Job().train()), "--baseline", base, exits=(1,))


def test_a_snapshot_that_only_one_run_has_keeps_them_comparable(proflint):
    base, new = proflint.write("old.json", gpu_job()), proflint.write("new.json", gpu_job())
    report = proflint.check(new, proflint.write("dump", Job().train()), "--baseline", base)
    assert report["comparison"]["outcome"] == "same"


def test_a_grown_peak_fails_against_a_stored_baseline(proflint):
    old = proflint.write("old", Job().train())
    proflint.run("snapshot", old, "-o", "main.snapshot", exits=(0,))
    proflint.run("check", old, "--baseline", "main.snapshot", exits=(0,))
    new = proflint.write("new", Job(hidden=32 * MIB).train())
    report = proflint.check(new, "--baseline", "main.snapshot", exits=(1,))
    assert report["findings"][0]["rule"] == "memory/grown-peak"
    assert "activations from forward in model.py (+448 MiB)" in report["findings"][0]["message"]
    diff = json.loads(proflint.run("diff", new, old, "--format", "json", exits=(0,)).stdout)
    assert diff["verdict"].startswith("Peak memory fell")
    assert diff["changes"][0]["base_bytes"] - diff["changes"][0]["now_bytes"] == 448 * MIB


def test_show_gives_the_peak_unless_a_filter_asks_for_rows(proflint):
    path = proflint.write("dump", Job().train())
    assert "model.py:13 in forward" in proflint.run("show", "memory", path).stdout
    assert "allocated_" in proflint.run("show", "memory", path, "--order", "time").stdout


def test_a_trace_with_profile_memory_fills_the_same_tables(proflint):
    trace = Trace()
    memory, gradient = Allocator(trace, allocated=GIB), None
    for step in range(3):
        at = 1000 * (step + 1)
        trace.step(step, at, 1000).python("model.py(7): forward", at + 20, 200)
        trace.op("aten::mm", at + 30, 100)
        trace.op("autograd::engine::evaluate_function: MmBackward0", at + 300, 300)
        if gradient:
            memory.release(at + 10, gradient)
        saved = memory.allocate(at + 40, 300 * MIB)
        gradient = memory.allocate(at + 310, 200 * MIB)
        memory.release(at + 320, saved)
    path = proflint.write("trace.json", trace)
    assert proflint.rows("SELECT kind, bytes, file FROM memory_owners", path) == [
        ("unknown", GIB, None),
        ("activations", 300 * MIB, "model.py"),
        ("gradients", 200 * MIB, None),
    ]


@pytest.mark.parametrize("autograd", [True, False])
def test_a_trace_says_whether_autograd_is_on(proflint, autograd):
    trace = Trace()
    memory = Allocator(trace)
    for step in range(3):
        at, held = 1000 * (step + 1), []
        trace.step(step, at, 1000).python("model.py(7): forward", at + 20, 900)
        for layer in range(8):
            number = {"Sequence number": 8 * step + layer} if autograd else {}
            trace.op("aten::relu", at + 30 + 100 * layer, 90, number)
            held.append(memory.allocate(at + 40 + 100 * layer, 300 * MIB))
        for block in held:
            memory.release(at + 950, block)
    found = proflint.findings(
        "memory/unused-graph", proflint.write("trace.json", trace), "--ignore", "inference"
    )
    assert [each["severity"] for each in found] == ["warning"] * autograd
