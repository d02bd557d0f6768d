"""`whatif` against a second run of the same program with the change made."""

import json
import random

import pytest
from support.machine import Machine, period_ms
from support.trace import Trace, steps


def whatif(proflint, trace, *edits):
    path = proflint.write("t.json", trace) if isinstance(trace, Trace) else trace
    return json.loads(proflint.run("whatif", path, *edits, "--format=json", exits=(0,)).stdout)


def flags(scale=None, dropped=()):
    scales = [f"--scale={name}={factor}" for name, factor in (scale or {}).items()]
    return scales + [f"--drop-wait={name}" for name in dropped]


def assert_predicts(proflint, program, records_waits=False, steps=8, **changes):
    trace = Machine(records_waits=records_waits).run(program, steps)
    got = whatif(proflint, trace, *flags(**changes))
    assert got["trusted"]
    assert got["predicted_step_ms"] == pytest.approx(period_ms(program, **changes), rel=0.04)
    return got


def random_program(seed):
    rng = random.Random(seed)
    parts = [("host", "prepare", 900), ("kernel", "gemm", 900), ("kernel", "side", 700)]
    for _ in range(rng.randint(5, 40)):
        parts.append(
            rng.choice(
                [
                    ("host", rng.choice(["prepare", "log"]), rng.uniform(5, 800)),
                    ("kernel", rng.choice(["gemm", "norm"]), rng.uniform(2, 1500)),
                    ("kernel", "side", rng.uniform(50, 1500)),
                ]
            )
        )
    rng.shuffle(parts)
    parts.insert(rng.randrange(len(parts)), ("read", "aten::item", 0))

    def program(machine):
        for what, name, dur in parts:
            if name == "side":
                machine.stream_waits(9, on=7)
                machine.kernel(name, dur, stream=9)
            elif what == "read":
                machine.read()
            else:
                getattr(machine, what)(name, dur)
        machine.stream_waits(7, on=9)
        machine.kernel("update", 100)
        machine.read("check")

    return program


@pytest.mark.parametrize("records_waits", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_random_programs(proflint, seed, records_waits):
    rng = random.Random(seed)
    scale = {name: rng.choice([0, 0.2, 0.5, 2, 3]) for name in ("gemm", "prepare", "side")}
    dropped = rng.choice([(), ("aten::item",)])
    assert_predicts(proflint, random_program(seed), records_waits, scale=scale, dropped=dropped)


@pytest.mark.parametrize("seed", range(6))
def test_with_no_edit_the_step_and_its_causes_stay(proflint, seed):
    got = whatif(proflint, Machine().run(random_program(seed)))
    assert got["predicted_step_ms"] == pytest.approx(got["step_ms"], rel=1e-6)
    assert got["predicted_breakdown_ms"] == pytest.approx(got["breakdown_ms"], abs=1e-4)


@pytest.mark.parametrize("seed", range(6))
def test_the_critical_path_fills_each_step_but_for_the_lags(proflint, seed):
    path = proflint.write("t.json", Machine().run(random_program(seed)))
    sql = "SELECT 1.0 * sum(critical_ns) / (SELECT sum(dur_ns) FROM steps) FROM events"
    assert 0.98 < proflint.value(sql, path) <= 1
    assert proflint.value("SELECT count(*) FROM events WHERE critical_ns > self_ns", path) == 0


def test_a_prefetcher_does_not_put_a_waiting_host_on_the_critical_path(proflint):
    def fill(trace, at):
        trace.kernel("gemm", at + 10, 9000, launch=at).call("cudaStreamSynchronize", at + 20, 8995)
        trace.call("cudaMemcpyAsync", at + 8000, 5, tid=2)
        trace.device("gpu_memcpy", "Memcpy HtoD (Pinned -> Device)", at + 8010, 2500, stream=9)

    sql = "SELECT name FROM events GROUP BY name ORDER BY sum(critical_ns) DESC LIMIT 1"
    assert proflint.value(sql, proflint.write("t.json", steps(fill))) == "gemm"


def reads_loss(machine):
    machine.host("load", 3000)
    machine.kernel("gemm", 5000)
    machine.read()


def test_a_dropped_wait_gives_the_host_its_lead_in_the_next_step(proflint):
    got = assert_predicts(proflint, reads_loss, steps=5, dropped=["aten::item"])
    assert got["predicted_step_ms"] == pytest.approx(5, abs=0.01)
    assert got["predicted_bottleneck"] == "compute"


def fills_queue(machine):
    for _ in range(700):
        machine.kernel("gemm", 60)


def test_launches_that_wait_for_a_full_queue_are_not_the_hosts_work(proflint):
    assert_predicts(proflint, fills_queue, scale={"gemm": 0.5})
    sql = "SELECT count(*) > 1000 FROM links WHERE kind = 'queue'"
    assert proflint.value(sql, "t.json") == 1


def test_a_lead_from_before_the_steady_steps_does_not_last(proflint):
    def program(machine):
        machine.host("prepare", 2000)
        machine.kernel("gemm", 50_000 if not machine.ends else 10_000)

    assert_predicts(proflint, program, scale={"gemm": 0.01})


def test_recorded_links_tell_which_stream_a_wait_is_for(proflint):
    def program(machine):
        machine.kernel("gemm", 2000)
        machine.kernel("side", 1000, stream=9)
        machine.host("prepare", 3000)
        machine.read(stream=9)
        machine.host("log", 4000)

    assert_predicts(proflint, program, records_waits=True, scale={"gemm": 3})
    sql = """SELECT DISTINCT name, inferred FROM links JOIN events ON id = source
             WHERE links.kind = 'sync'"""
    assert proflint.rows(sql, "t.json") == [("side", 0)]


def test_a_range_covers_its_backward_thread_and_the_kernels_of_that(proflint):
    def fill(trace, at):
        trace.kernel("gemm", at + 20, 100, launch=at + 10)
        trace.annotation("backward", at + 200, 4000)
        trace.op("autograd::engine::evaluate_function: MmBackward0", at + 200, 4000, tid=2)
        trace.kernel("gemm", at + 4200, 5790, launch=at + 4190, tid=2)
        trace.call("cudaDeviceSynchronize", at + 4210, 5785)

    got = whatif(proflint, steps(fill), "--scale=backward=0.5")
    assert got["predicted_step_ms"] == pytest.approx(5.1, abs=0.02)
    sql = "SELECT DISTINCT track FROM events WHERE critical_ns > 1e6 AND name != 'gemm'"
    assert proflint.rows(sql, "t.json") == [(1,)]


def test_a_function_is_named_without_its_file_and_nested_matches_count_once(proflint):
    def fill(trace, at):
        trace.python("train.py(3): augment", at, 4000).python("train.py(3): augment", at + 1, 3000)
        trace.op("aten::mm", at + 4000, 6000)

    assert whatif(proflint, steps(fill), "--scale=augment=0.5")["predicted_step_ms"] == 8


@pytest.mark.parametrize(
    ("loader", "step_ms"),
    [("_SingleProcessDataLoaderIter", 8), ("_MultiProcessingDataLoaderIter", 10)],
)
def test_faster_compute_gains_nothing_while_workers_cannot_keep_up(proflint, loader, step_ms):
    def fill(trace, at):
        trace.annotation(f"enumerate(DataLoader)#{loader}.__next__", at, 6000)
        trace.op("aten::mm", at + 6000, 4000)

    got = whatif(proflint, steps(fill), "--scale=aten::mm=0.5")
    assert got["predicted_step_ms"] == step_ms
    assert got["predicted_breakdown_ms"]["input"] == step_ms - 2


def test_a_gap_that_nothing_explains_is_kept_and_reported(proflint):
    def fill(trace, at):
        trace.kernel("first", at + 10, 1000, launch=at)
        trace.kernel("second", at + 6000, 3980, launch=at + 20)
        trace.call("cudaDeviceSynchronize", at + 30, 9960)

    got = whatif(proflint, steps(fill))
    assert (got["predicted_step_ms"], got["trusted"]) == (10, False)
    assert "50% of the step is gaps" in got["doubt"]
    assert "Do not trust" in proflint.run("whatif", "t.json").stdout


@pytest.mark.parametrize("seed", range(10))
def test_times_that_contradict_each_other_still_replay(proflint, seed):
    rng = random.Random(seed)
    trace = Machine(records_waits=True).run(random_program(seed), steps=5)
    for event in rng.sample(trace.events, len(trace.events) // 3):
        event["ts"] += rng.uniform(-900, 3000)
        if "correlation" in event["args"] and rng.random() < 0.3:
            event["args"]["correlation"] = rng.randrange(200)
    got = whatif(proflint, trace, "--scale=gemm=0.5", "--drop-wait=*")
    assert 0 < got["predicted_step_ms"] < 2 * got["step_ms"]
    assert proflint.query("SELECT * FROM critical", "t.json")


def ranks(proflint, compute_us):
    slowest = max(compute_us)
    for rank, own in enumerate(compute_us):

        def fill(trace, at, own=own):
            trace.kernel("gemm", at + 10, 4000, launch=at)
            if own > 4000:
                trace.kernel("extra", at + 4010, own - 4000, launch=at + 10)
            trace.kernel("ncclDevKernel_AllReduce", at + 10 + own, slowest - own + 1980, at + 20)
            trace.call("cudaDeviceSynchronize", at + 30, slowest + 1965)

        info = {"rank": rank, "world_size": len(compute_us)}
        proflint.write(f"job/{rank}.json", steps(fill, 5, slowest + 2000, distributedInfo=info))
    return "job"


def test_all_ranks_gain_when_the_straggler_does(proflint):
    job = ranks(proflint, [4000, 4000, 8000, 4000])
    got = whatif(proflint, job)
    assert got["predicted_step_ms"] == pytest.approx(10)
    assert got["no_straggler_step_ms"] == pytest.approx(6, abs=0.01)
    assert got["overlapped_step_ms"] == pytest.approx(8, abs=0.03)
    assert whatif(proflint, job, "--scale=extra=0.5")["predicted_step_ms"] == pytest.approx(8)
    [finding] = proflint.findings("comm/straggler", job)
    assert finding["saving_ms"] == pytest.approx(4, abs=0.01)


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        ("--scale=gem=0.5", 'did you mean "*gem*"'),
        ("--drop-wait=aten::itme", 'did you mean "aten::item"'),
        ("--scale=gemm", "PATTERN=FACTOR"),
        ("--scale=gemm=-1", "from 0 to 1000"),
        ("--scale=gemm=nan", "from 0 to 1000"),
    ],
)
def test_mistakes_are_named(proflint, edit, said):
    path = proflint.write("t.json", Machine().run(reads_loss))
    assert said in proflint.error("whatif", path, edit)


def test_dropping_a_wait_where_there_is_none_says_so(proflint):
    [note] = whatif(proflint, Machine().run(reads_loss), "--drop-wait=load")["notes"]
    assert "does not wait" in note


def test_with_no_edit_a_job_keeps_its_causes(proflint):
    # The quick rank's host works while its collective waits for the other, which hides that work.
    for rank, compute_us in enumerate([2000, 8000]):

        def fill(trace, at, own=compute_us):
            trace.kernel("gemm", at + 10, own, launch=at)
            trace.kernel("ncclDevKernel_AllReduce", at + 10 + own, 9980 - own, at + 20)
            trace.op("prepare", at + 30, 7000)
            trace.call("cudaDeviceSynchronize", at + 7030, 2965)

        info = {"rank": rank, "world_size": 2}
        proflint.write(f"job/{rank}.json", steps(fill, 5, distributedInfo=info))
    got = whatif(proflint, "job")
    assert got["predicted_breakdown_ms"] == pytest.approx(got["breakdown_ms"], abs=0.02)
    got = whatif(proflint, "job", "--scale=gemm=0")
    assert got["predicted_breakdown_ms"]["device_compute"] == 0
    assert sum(got["predicted_breakdown_ms"].values()) == pytest.approx(got["predicted_step_ms"])


def test_ranks_that_are_late_by_turns_all_gain(proflint):
    for rank in range(2):

        def fill(trace, at, rank=rank):
            late = 3000 * (at // 10_000 % 2 == rank)
            trace.op("prepare", at, 1000 + late)
            trace.kernel("gemm", at + 1010 + late, 4000, launch=at + 1000 + late)
            trace.kernel("ncclDevKernel_AllReduce", at + 5010 + late, 4980 - late, at + 1010 + late)
            trace.call("cudaDeviceSynchronize", at + 1020 + late, 8975 - late)

        info = {"rank": rank, "world_size": 2}
        proflint.write(f"job/{rank}.json", steps(fill, 8, distributedInfo=info))
    assert whatif(proflint, "job")["predicted_step_ms"] == pytest.approx(10, abs=0.02)
    got = whatif(proflint, "job", "--scale=prepare=0")
    assert got["predicted_step_ms"] == pytest.approx(6, abs=0.05)
