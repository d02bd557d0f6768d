"""`--output trace`, read by the rules by which Perfetto imports a Chrome trace."""

import json
import os
from collections import defaultdict
from decimal import Decimal

import pytest
from support import tensorflow as tf
from support.jobs import LOADER, cpu_job
from support.memory_job import Job
from support.trace import Trace, steps


class Imported:
    """Fails on whatever Perfetto would drop, or could not name."""

    def __init__(self, text):
        self.events = json.loads(text, parse_float=Decimal)["traceEvents"]
        self.processes = {each["pid"]: each["args"]["name"] for each in self.named("process_name")}
        self.threads = {each["tid"]: each["args"]["name"] for each in self.named("thread_name")}
        assert len(self.threads) == len(self.named("thread_name")), "threads share a number"
        self.slices = [each for each in self.events if each["ph"] == "X"]
        self.arrows, stacks, starts = [], defaultdict(list), {}
        timed = [each for each in self.events if each["ph"] != "M"]
        for each in sorted(timed, key=lambda each: each["ts"]):
            assert each["ts"] >= 0 and each["pid"] in self.processes
            stack = stacks[each["tid"]]
            if each["ph"] == "X":
                while stack and end_of(stack[-1]) <= each["ts"]:
                    stack.pop()
                assert not stack or end_of(each) <= end_of(stack[-1]), "it does not nest"
                assert len(stack) < 255 and each["tid"] in self.threads
                stack.append(each)
            elif each["ph"] == "s":
                starts[each["id"]] = stack[-1]
            elif each["ph"] == "f":
                self.arrows.append((starts.pop(each["id"])["name"], stack[-1]["name"]))
        assert not starts

    def named(self, name):
        return [each for each in self.events if each["name"] == name]


def end_of(event):
    return event["ts"] + event["dur"]


def traced(proflint, *args):
    return Imported(proflint.run("check", *args, "--format=trace").stdout)


def gpu_step(trace, at):
    trace.python("/home/alice/train.py(7): main", at, 9000).annotation(LOADER, at, 6000)
    trace.op("aten::mm", at + 6000, 100, {"Input Dims": [[8, 4], [4, 2]]})
    trace.kernel("gemm", at + 6050.125, 2000, launch=at + 6010)


def test_it_holds_events_arrows_steps_and_findings(proflint):
    path = proflint.write("a.json", steps(gpu_step, count=6, environment={"TOKEN": "canary"}))
    trace = traced(proflint, path)
    gpu = "GPU 0 (NVIDIA A100-SXM4-40GB)"
    assert list(trace.processes.values()) == ["findings and steps", "host", gpu]
    kernel = trace.named("gemm")[0]
    assert (kernel["ts"], kernel["dur"], kernel["cat"]) == (Decimal("6050.125"), 2000, "kernel")
    assert trace.arrows == [("cudaLaunchKernel", "gemm")] * 6
    arguments = trace.named("aten::mm")[1]["args"]
    assert arguments["shapes"] == "[[8,4],[4,2]]" and arguments["user_file"] == "~/train.py"
    assert trace.named("step 2")[0]["args"]["input_ns"] == 6_000_000
    assert "alice" not in str(trace.events) and "canary" not in str(trace.events)

    [finding] = proflint.findings("input/no-workers", path)
    claims = trace.named("input/no-workers")
    assert claims[0]["args"]["message"] == finding["message"] and "ms" in claims[0]["args"]["saves"]
    for span in finding["spans"]:
        assert (1000 * span["start_ms"], 1000 * span["dur_ms"]) in [
            (each["ts"], each["dur"]) for each in claims
        ]


def test_a_suppressed_finding_is_gone_and_one_with_no_time_is_marked(job):
    [mark] = Imported(job.report("trace")).named("acme/remark")
    assert mark["dur"] == 0
    job.proflint.write("proflint.yaml", "suppress: [{rule: acme/remark, reason: known}]")
    assert not Imported(job.report("trace")).named("acme/remark")


def test_slices_that_cross_or_lie_deep_are_all_kept(proflint):
    events = [
        {"ph": phase, "name": f"request {at}", "cat": "c", "id": at, "pid": 1, "tid": 1, "ts": ts}
        for at in range(9)
        for phase, ts in (("b", 10 * at), ("e", 10 * at + 35))
    ]
    names = [
        each["name"] for each in traced(proflint, proflint.write("a", json.dumps(events))).slices
    ]
    assert sum(name.startswith("request") for name in names) == 9

    trace = Trace().annotation("a", 0, 600).annotation('b"\n\x1b', 300, 600).op("aten::mm", 1, 9)
    for depth in range(400):
        trace.python("deep.py(1): f", depth, 1000 - 2 * depth)
    imported = traced(proflint, proflint.write("b", trace))
    assert len(imported.named("deep.py(1): f")) == 400 and imported.named('b"\n\x1b')


def test_ranks_share_a_clock_if_they_can(proflint):
    for rank, later_us in enumerate([250, 0, 3_600_000_000]):
        base = 1_700_000_000_000_000_000 + 1000 * later_us
        proflint.write(f"run/{rank}.json", cpu_job(rank=rank, baseTimeNanoseconds=base))
    trace = traced(proflint, "run")
    assert {trace.processes[each["pid"]]: each["ts"] for each in trace.named("ProfilerStep#0")} == {
        "rank 0: host": 250,
        "rank 1: host": 0,
        "rank 2 (own clock): host": 0,
    }


def test_of_many_ranks_it_holds_those_that_findings_point_at(proflint):
    for rank in range(12):
        proflint.write(f"run/{rank}.json", cpu_job(rank=rank, loading=9000 * (rank == 10)))
    done = proflint.run("check", "run", "--select=input", "--output=trace=marked.json")
    trace = Imported((proflint.folder / "marked.json").read_text())
    assert "only ranks 0, 1, 2, 3, 4, 5, 6, 10;" in done.stdout and len(trace.processes) == 16
    assert {trace.processes[each["pid"]] for each in trace.named("input/no-workers")} == {
        "rank 10: findings and steps"
    }


def test_other_formats(proflint):
    tf.write_dense(proflint)
    assert traced(proflint, "graph", "step0", "step1").slices
    memory = traced(proflint, proflint.write("memory.pickle", Job().train())).named("memory")
    assert max(each["args"]["allocated_bytes"] for each in memory) > 0


def test_a_snapshot_is_refused_before_anything_is_written(proflint):
    proflint.run("snapshot", proflint.write("a.json", cpu_job()), "-o", "kept/a.snapshot")
    for path in ("kept", "kept/a.snapshot"):
        error = proflint.error("keep", path, "--baseline=perf", "--output=trace=marked.json")
        assert "a snapshot has no events" in error
    assert sorted(os.listdir(proflint.folder)) == ["a.json", "kept"]


@pytest.mark.parametrize("name", ["marked.json", "rank2.pt.trace.json"])
def test_it_is_never_taken_for_a_profile_nor_a_profile_for_it(proflint, name):
    for rank in range(2):
        os.utime(proflint.write(f"run/rank{rank}.pt.trace.json", cpu_job(rank=rank)), (1e9, 1e9))
    before = proflint.check("run")
    for _ in range(2):
        assert proflint.check("run", f"--output=trace=run/{name}") == before
    assert "that proflint wrote" in proflint.error("check", f"run/{name}")
    assert "not an earlier" in proflint.error(
        "check", "run", "--output=trace=run/rank0.pt.trace.json"
    )


@pytest.mark.parametrize(
    "name",
    [
        "pytorch/public/v100_dlrm_8ranks",
        "nsys/public/two_process_fsdp_slice.sqlite",
        "xspace/odd/two_hosts",
        "tflite/odd/logcat_brief.txt",
        "gate/ort_batch2048.json.gz",
    ],
)
def test_a_real_profile_keeps_every_event(proflint, shared, name):
    path = shared / "corpus" / name
    events = [each for each in traced(proflint, path).slices if "id" in each["args"]]
    assert len(events) == proflint.value("SELECT count(*) FROM events", path)
