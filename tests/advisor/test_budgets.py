import pytest
from support.command import ROOT
from support.jobs import LOADER, cpu_job
from support.rules import busy_trace, configure, write_ranks
from support.trace import Trace, steps


def budget_messages(proflint, budgets, profile=None):
    """`profile` is a path, or a trace to write."""
    configure(proflint, budgets=budgets, select="budget")
    profile = profile or busy_trace()
    if isinstance(profile, Trace):
        profile = proflint.write("trace.json", profile)
    found = proflint.check(profile)["findings"]
    assert all(each["severity"] == "error" for each in found)
    return sorted(each["message"] for each in found)


def why_unchecked(proflint, budgets, profile):
    [message] = budget_messages(proflint, budgets, profile)
    assert "cannot be checked" in message
    return message


def on_gpu(trace, at):
    trace.op("aten::mm", at + 10, 50).kernel("sgemm", at + 100, 5000, launch=at + 20)


def on_cpu(trace, at):
    trace.op("aten::mm", at + 10, 5000)


def test_budgets_hold_at_their_limit_and_fail_past_it(proflint):
    within = {"causes": {"host_compute": "60%", "compile": 0}, "ops": {"aten::mm": "60ms"}}
    assert budget_messages(proflint, {**within, "step_time": "100ms", "recompiles": 0}) == []
    over = {"causes": {"host_compute": "59%", "other": "39ms"}, "ranges": {"forward": "60 %"}}
    assert budget_messages(proflint, over) == [
        "forward takes 61 ms of each step (61%), which is over the budget of 60%.",
        "host_compute takes 60 ms of each step (60%), which is over the budget of 59%.",
        "other takes 40 ms of each step (40%), which is over the budget of 39 ms.",
    ]


def test_a_budget_that_cannot_be_checked_fails(proflint):
    counts = dict.fromkeys(["launches", "syncs", "graph_breaks", "parameters", "float_ops"], 9)
    budgets = {**counts, "ops": {"mm": "1s"}, "ranges": {"fwd": "1s"}, "peak_memory": "1TiB"}
    messages = budget_messages(proflint, budgets)
    assert len(messages) == 8 and all("cannot be checked" in each for each in messages)


def test_budgets_count_launches_and_waits(proflint):
    trace = Trace()
    for start in range(0, 4000, 1000):
        trace.step(start // 1000, start, 1000).call("cudaDeviceSynchronize", start + 900, 10)
        for launch in range(start + 10, start + 310, 100):
            trace.kernel("k", launch + 10, 50, launch=launch)
    path = proflint.write("gpu.json", trace)
    assert budget_messages(proflint, {"launches": 3, "syncs": 1}, path) == []
    assert len(budget_messages(proflint, {"launches": 2, "syncs": 0}, path)) == 2


def test_budgets_judge_the_worst_rank_also_of_a_snapshot(proflint):
    proflint.run("snapshot", write_ranks(proflint, [10, 50, 10]), "-o", "job.snap", exits=(0,))
    [message] = budget_messages(proflint, {"ops": {"aten::mm": "40ms"}}, "job.snap")
    assert "takes 50 ms" in message


@pytest.mark.parametrize("as_snapshot", [False, True])
def test_an_operator_counts_what_it_calls_and_recursion_once(proflint, as_snapshot):
    def fill(trace, at):
        trace.op("aten::conv2d", at, 4000).op("aten::convolution", at + 5, 3990)
        trace.op("aten::conv2d", at + 10, 3000).op("aten::mkldnn_convolution", at + 15, 2900)
        trace.op("aten::linear", at + 4100, 100).op("aten::linear", at + 4110, 80)
        trace.op("aten::addmm", at + 4120, 50).kernel("sgemm", at + 4200, 2000, launch=at + 4130)
        trace.kernel("bias", at + 6200, 1000, launch=at + 4180)
        trace.op("aten::relu", at + 4300, 50).kernel("relu", at + 7200, 500, launch=at + 4310)

    path = proflint.write("t.json", steps(fill))
    if as_snapshot:
        proflint.run("snapshot", path, "-o", path := "t.snapshot", exits=(0,))
    within = {"aten::conv2d": "4ms", "aten::linear": "3ms", "aten::addmm": "2ms"}
    assert budget_messages(proflint, {"ops": within}, path) == []
    over = budget_messages(proflint, {"ops": dict.fromkeys(within, "1ms")}, path)
    assert [each.partition(" of each")[0] for each in over] == [
        "aten::addmm takes 2 ms",
        "aten::conv2d takes 4 ms",
        "aten::linear takes 3 ms",
    ]


def test_an_older_snapshot_answers_for_the_budgets_that_it_has_the_data_for(proflint):
    old = ROOT / "tests/job/version1.snapshot"
    assert "take a new snapshot" in why_unchecked(proflint, {"ops": {"aten::sort": "1s"}}, old)
    assert budget_messages(proflint, {"step_time": "1s", "ranges": {LOADER: "9ms"}}, old) == []
    assert "takes 9 ms" in budget_messages(proflint, {"ranges": {LOADER: "8ms"}}, old)[0]


@pytest.mark.parametrize("cause", ["device_compute", "device_copy", "launch"])
def test_a_cause_on_the_device_needs_its_events_on_every_rank(proflint, cause):
    budgets = {"causes": {cause: "1s"}}
    assert budget_messages(proflint, budgets, steps(on_gpu)) == []
    why_unchecked(proflint, budgets, steps(on_cpu))
    for rank, fill in enumerate([on_gpu, on_cpu]):
        proflint.write(f"job/{rank}.json", steps(fill, distributedInfo={"rank": rank}))
    why_unchecked(proflint, budgets, "job")


@pytest.mark.parametrize("traced_steps", [0, 2])
@pytest.mark.parametrize(
    "budgets",
    [
        {"causes": {"device_compute": "1s"}},
        {"causes": {"collective": "1s"}},
        {"ops": {"aten::mm": "1s"}},
    ],
)
def test_kernels_that_were_not_traced_are_not_free(proflint, budgets, traced_steps):
    trace = steps(on_gpu, count=6)
    lost = [e for e in trace.events if e["cat"] == "kernel" and e["ts"] > traced_steps * 10_000]
    trace.events = [each for each in trace.events if each not in lost]
    assert "kernels" in why_unchecked(proflint, budgets, trace)


def with_kernels_lost(lost_steps):
    """In each of four steps aten::mm launches 1 ms and then 4 ms, which those steps lack."""

    def fill(trace, at):
        trace.annotation("forward", at + 5, 100).op("aten::mm", at + 10, 50)
        trace.kernel("pack", at + 100, 1000, launch=at + 20).call("cudaLaunchKernel", at + 30, 5)
        if at // 10_000 not in lost_steps:
            trace.device("kernel", "sgemm", at + 1100, 4000)
        trace.op("aten::relu", at + 200, 50).kernel("relu", at + 6000, 500, launch=at + 210)

    return steps(fill, count=4)


@pytest.mark.parametrize(("key", "name"), [("ops", "aten::mm"), ("ranges", "forward")])
def test_a_name_needs_its_own_kernels(proflint, key, name):
    always, once = with_kernels_lost(range(4)), with_kernels_lost([3])
    assert "kernels" in why_unchecked(proflint, {key: {name: "1s"}}, always)
    assert budget_messages(proflint, {"ops": {"aten::relu": "1ms"}}, always) == []
    assert "kernels" in why_unchecked(proflint, {key: {name: "45%"}}, once)
    assert budget_messages(proflint, {key: {name: "6ms"}}, once) == []
    assert "takes 4 ms" in budget_messages(proflint, {key: {name: "3ms"}}, once)[0]


def test_the_last_launches_of_a_recording_may_lack_their_kernels(proflint):
    trace = Trace().step(0, 0, 10_000)
    for at in range(0, 5000, 100):
        trace.op("aten::mm", at, 30).kernel("sgemm", at + 20, 50, launch=at + 5)
    trace.op("aten::mm", 5000, 30).call("cudaLaunchKernel", 5005, 5)
    trace.op("aten::sort", 5100, 30).call("cudaLaunchKernel", 5105, 5)
    assert budget_messages(proflint, {"ops": {"aten::mm": "3ms"}}, trace) == []
    assert "kernels" in why_unchecked(proflint, {"ops": {"aten::sort": "3ms"}}, trace)


def test_operators_that_need_a_gpu_show_that_its_kernels_are_missing(proflint):
    def job(name):
        return steps(lambda trace, at: trace.op("aten::mm", at, 30).op(name, at + 50, 30))

    budgets = {"ops": {"aten::mm": "1ms"}}
    assert "kernels" in why_unchecked(proflint, budgets, job("aten::cudnn_convolution"))
    assert budget_messages(proflint, budgets, job("aten::cudnn_is_acceptable")) == []


def test_a_true_zero_passes(proflint):
    zeros = dict.fromkeys(["collective", "device_copy", "output", "compile"], 0)
    assert budget_messages(proflint, {"causes": zeros, "syncs": 0}, steps(on_gpu)) == []
    assert budget_messages(proflint, {"causes": {"input": "1%"}}, cpu_job()) == []


def test_a_wait_with_no_name_may_be_for_input(proflint):
    assert "no data loader" in why_unchecked(proflint, {"causes": {"input": "5%"}}, busy_trace())


def test_an_operator_that_ran_only_in_warm_up_is_not_free(proflint):
    why_unchecked(proflint, {"ops": {"aten::topk": "1ms"}}, cpu_job(extra={0: 50_000}))


def test_an_operator_is_kept_for_what_it_calls_among_thousands(proflint):
    def fill(trace, at):
        trace.op("outer", at, 6000).op("cheap", at + 7000, 1)
        for number in range(1200):
            trace.op(f"fused_{number}", at + 5 * number, 5)

    assert "takes 6 ms" in budget_messages(proflint, {"ops": {"outer": "1ms"}}, steps(fill))[0]
    assert "1,000 costliest" in why_unchecked(proflint, {"ops": {"cheap": "1s"}}, steps(fill))


def product(size):
    return {"Input Dims": [[size, size]] * 2, "Input type": ["float"] * 2}


def test_float_ops_are_those_of_steady_steps_and_need_the_shapes_that_matter(proflint):
    trace = Trace().step(0, 0, 50_000).op("aten::mm", 10, 5000, product(1))
    for step in range(1, 4):
        at = 40_000 + step * 10_000
        trace.step(step, at, 10_000).op("aten::matmul", at, 5000)
        trace.op("aten::mm", at + 10, 4000, product(10))
    assert budget_messages(proflint, {"float_ops": 2000}, trace) == []
    assert "does 2,000" in budget_messages(proflint, {"float_ops": 1999}, trace)[0]
    trace.op("aten::conv2d", 65_000, 4000)
    assert "shapes" in why_unchecked(proflint, {"float_ops": 2000}, trace)


def serving(**header):
    """Steps of 1 ms that decode, and two of 5 ms that prefill."""
    trace, now = Trace(**header), 0
    for step in range(40):
        prefill = step % 20 == 10
        name = f"execute_context_{int(prefill)}({512 * prefill})_generation_4(4)"
        length = 5000 if prefill else 1000
        trace.annotation(name, now, length).annotation("forward", now + 1, length - 2)
        trace.op("aten::mm", now + 2, length - 4)
        now += length
    return trace


SPARE_PREFILL = [{"rule": "budget", "scope": "prefill", "reason": "These are for decoding."}]


def test_each_phase_is_held_to_a_budget_unless_it_is_suppressed(proflint):
    budgets = {"step_time": "2ms", "ops": {"aten::mm": "2ms"}, "ranges": {"forward": "2ms"}}
    messages = budget_messages(proflint, budgets, serving())
    assert len(messages) == 3 and all("5 ms" in m and "prefill step" in m for m in messages)
    configure(proflint, budgets=budgets, select="budget", suppress=SPARE_PREFILL)
    assert proflint.check("trace.json")["findings"] == []


def test_a_suppressed_phase_hides_nothing_else(proflint):
    proflint.write("job/0.json", serving(distributedInfo={"rank": 0, "world_size": 2}))
    proflint.write("cut.json", serving().to_bytes()[:-200])
    configure(proflint, budgets={"step_time": "2ms"}, select="budget", suppress=SPARE_PREFILL)
    for path, fix in [("job", "name its file"), ("cut.json", "record the profile again")]:
        [finding] = proflint.check(path, exits=(1,))["findings"]
        assert "partial" in finding["message"] and fix in finding["fix"]

    for spared, other in [("prefill", "decode"), ("decode", "prefill")]:
        suppress = [{**SPARE_PREFILL[0], "scope": spared}]
        configure(proflint, budgets={"ops": {"mm": "1s"}}, select="budget", suppress=suppress)
        [finding] = proflint.check("job/0.json", exits=(1,))["findings"]
        assert finding["scope"] == other and "cannot be checked" in finding["message"]


def test_no_budget_passes_on_a_partial_run(proflint):
    budgets = {"step_time": "1s", "ops": {"aten::mm": "1s"}, "causes": {"other": "1s"}}
    job = write_ranks(proflint, [10, 10, 10])
    assert budget_messages(proflint, budgets, job) == []
    (proflint.folder / "job/rank2.json").unlink()
    assert budget_messages(proflint, budgets, "job/rank0.json") == []
    cut = proflint.write("cut.json", busy_trace().to_bytes()[:-200])
    for path, words in [(job, "rank 2"), (cut, "cut")]:
        messages = budget_messages(proflint, budgets, path)
        assert len(messages) == 3 and all("partial" in m and words in m for m in messages)
        proflint.run("check", path, exits=(1,))
