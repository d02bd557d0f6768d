"""When a slowdown is put down to the machine, and which runs can be compared at all."""

import pytest
from support.baseline import against, failure, outcome, regression
from support.jobs import OPERATORS, cpu_job, time_sliced
from support.trace import A100, Trace


def on(cpu, calibration, task="sort"):
    machine = {"cpu": cpu, "cores": 4, "calibration": task}
    return {"proflint_machine": machine | {"calibration_ns": round(calibration * 10**6)}}


@pytest.mark.parametrize("speed", [1.25, 7, 100])
def test_without_evidence_a_uniform_slowdown_fails_with_both_explanations(proflint, speed):
    said = failure(proflint, cpu_job(1, speed=speed), cpu_job())
    assert "either a change slowed the whole job, or this machine was slower" in said
    assert "record the baseline's commit on this machine" in said


def test_so_does_a_host_so_busy_that_no_step_escapes(proflint):
    assert "slower or busier" in failure(proflint, time_sliced(cpu_job(1, 12)), cpu_job())


@pytest.mark.parametrize(
    ("job", "machine", "expected"),
    [
        ({"speed": 1.5}, on("old", 1.5), "machine_slower"),
        ({"speed": 1.5}, on("new", 1.5), "machine_slower"),
        ({"speed": 2.5}, on("old", 1.5), "slower"),
        ({"speed": 1.5}, on("old", 1), "slower"),
        ({"speed": 1.5}, on("old", 1.5, task="another"), "slower"),
        ({"speed": 1.5}, {}, "slower"),
        ({"speed": 1.3, "grown": {"aten::sort": 3}}, on("old", 1.6), "slower"),
        ({"speed": 1.5, "rows": dict.fromkeys(OPERATORS, 96)}, on("old", 1.5), "slower"),
        ({"speed": 0.5}, on("newer", 0.5), "same"),
        ({"speed": 0.3}, on("newer", 0.5), "faster"),
        ({"speed": 1}, on("newer", 0.5), "unsure"),
        ({"speed": 1}, on("new", 0.7), "same"),
    ],
)
def test_a_calibration_excuses_the_same_work_as_far_as_it_goes(proflint, job, machine, expected):
    now = cpu_job(1, **({"rows": {}} | job), **machine)
    assert outcome(proflint, now, cpu_job(rows={}, **on("new", 1))) == expected


@pytest.mark.parametrize(
    ("speeds", "job", "expected"),
    [
        ((1, 1.05, 1.4), {"speed": 1.4}, "machine_slower"),
        ((1, 1.05, 1.4), {"speed": 1.8}, "slower"),
        ((1, 1.05, 1.4), {"grown": {"aten::sort": 2}}, "slower"),
        ((1, 2.4), {"speed": 2}, "slower"),
    ],
)
def test_so_does_the_spread_of_the_baseline_s_runs(proflint, speeds, job, expected):
    runs = [cpu_job(seed, speed=speed) for seed, speed in enumerate(speeds)]
    assert outcome(proflint, cpu_job(9, **job), *runs) == expected


@pytest.mark.parametrize(
    ("job", "expected"),
    [
        ({"speed": 1.4}, "machine_slower"),
        ({"speed": 2}, "slower"),
        ({"grown": {"aten::sort": 3}}, "slower"),
    ],
)
def test_a_team_may_allow_for_its_machines(proflint, job, expected):
    allow = "overrides: {steps/regression: {params: {machine_slowdown: 50%}}}"
    proflint.write("proflint.yaml", allow)
    assert outcome(proflint, cpu_job(1, **job), cpu_job()) == expected


def test_a_faster_host_does_not_hide_more_work(proflint):
    now = cpu_job(1, speed=0.6, grown={"aten::addmm": 3}, rows={"aten::addmm": 192})
    assert outcome(proflint, now, cpu_job(rows={})) == "unsure"


def test_a_baseline_run_that_was_slow_in_one_part_says_nothing_of_the_machine(proflint):
    slow = {"grown": {"aten::sort": 5}}
    assert outcome(proflint, cpu_job(2, **slow), cpu_job(), cpu_job(1, **slow)) == "slower"


def test_baseline_runs_on_a_busy_host_excuse_a_host_as_busy(proflint):
    now, *busy = (time_sliced(cpu_job(seed, 12), seed, 3000, 6000) for seed in range(3))
    assert outcome(proflint, now, cpu_job(7), cpu_job(8), *busy) == "machine_slower"


def test_baseline_runs_on_this_cpu_are_preferred(proflint):
    runs = cpu_job(speed=1.5, **on("old", 1)), cpu_job(**on("new", 1))
    assert outcome(proflint, cpu_job(1, speed=1.5, **on("new", 1)), *runs) == "slower"


def gpu_job(kernel_us=900, device=A100):
    trace = Trace(deviceProperties=[device])
    for step in range(5):
        start = step * 6 * kernel_us
        trace.step(step, start, 6 * kernel_us)
        for at in range(6):
            trace.op(f"aten::op{at}", start + 20 * at, 19)
            trace.kernel(f"k{at}", start + kernel_us * at, kernel_us, launch=start + 20 * at)
    return trace


def test_kernels_that_are_all_much_slower_are_a_regression(proflint):
    assert "device compute" in regression(against(proflint, gpu_job(1300), gpu_job()))["message"]


def test_other_hardware_is_named_and_does_not_pass(proflint):
    now = gpu_job(device={**A100, "name": "NVIDIA L4"})
    message = regression(against(proflint, now, gpu_job(), exits=(1,)))["message"]
    assert "NVIDIA L4" in message and "A100" in message


def test_of_mixed_hardware_only_the_like_runs_count(proflint):
    other = gpu_job(3000, device={**A100, "name": "NVIDIA L4"})
    comparison = against(proflint, gpu_job(), other, gpu_job())["comparison"]
    assert (comparison["outcome"], comparison["base_runs"]) == ("same", 1)
    assert "1 of the 2" in comparison["caveats"][0]
