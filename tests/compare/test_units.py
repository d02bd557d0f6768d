"""Whether the steps of two runs stand for the same thing."""

import pytest
from support.baseline import against, failure, outcome
from support.jobs import cpu_job
from support.trace import Trace

MODEL = ("aten::linear", "aten::relu", "aten::layer_norm", "aten::softmax")


def job(steps=8, length=2000, rows=64, ops=MODEL, passes=1, marked=False):
    """`rows` is None where shapes are not recorded. Without markers, the optimizer ends a step."""
    trace, now = Trace(), 0
    shapes = rows and {"Input Dims": [[rows, 32]], "Input type": ["float"]}
    for step in range(steps):
        start = now
        for name in ops * passes:
            trace.op(name, now, length, shapes)
            now += length
        trace.annotation("Optimizer.step#SGD.step", now, 10)
        now += 10
        if marked:
            trace.step(step, start, now - start)
    return trace


@pytest.mark.parametrize("marked", [False, True])
def test_many_small_steps_in_place_of_a_few_large_ones_are_not_faster(proflint, marked):
    now = job(steps=200, length=500, rows=2, marked=marked)
    assert "may not be the same unit" in failure(proflint, now, job(marked=marked))


def test_nor_are_they_where_no_shapes_tell(proflint):
    assert outcome(proflint, job(200, 500, rows=None), job(rows=None)) == "unsure"


@pytest.mark.parametrize("change", [{"rows": 16}, {"rows": 256}, {"ops": MODEL[:2]}])
def test_inferred_steps_with_other_work_are_neither_faster_nor_the_same(proflint, change):
    assert outcome(proflint, job(**change), job()) == "unsure"


def test_inferred_steps_with_the_same_work_may_be_faster_or_slower(proflint):
    assert outcome(proflint, job(length=1000), job()) == "faster"
    assert outcome(proflint, job(length=4000, rows=128), job()) == "slower"


def test_marked_steps_may_be_faster_by_doing_less(proflint):
    assert outcome(proflint, job(ops=MODEL[:2], marked=True), job(marked=True)) == "faster"


def test_and_by_fusing_nearly_every_operator(proflint):
    now, base = job(ops=(MODEL[0], "fused", "fused2"), marked=True), job(passes=2, marked=True)
    assert outcome(proflint, now, base) == "faster"


def test_a_marker_that_moved_into_the_loop_makes_nothing_faster(proflint):
    now, base = job(length=4000, marked=True), job(passes=4, marked=True)
    assert outcome(proflint, now, base) == "unsure"


def test_another_model_is_no_baseline_and_is_left_out_beside_the_right_one(proflint):
    other = job(length=3500, rows=None, marked=True)
    assert outcome(proflint, cpu_job(1), other) == "unsure"
    comparison = against(proflint, cpu_job(1, speed=1.3), other, cpu_job())["comparison"]
    assert (comparison["outcome"], comparison["base_runs"]) == ("slower", 1)
    assert "left out for doing other work" in comparison["caveats"][0]


def test_a_cut_file_does_not_pass_on_either_side(proflint):
    cut = cpu_job(steps=12).to_bytes()[:-300]
    assert "this run is partial" in failure(proflint, cut, cpu_job())
    assert "the baseline is partial" in failure(proflint, cpu_job(), cut)


def test_fewer_ranks_than_the_baseline_do_not_pass(proflint):
    for rank in range(2):
        proflint.write(f"two/rank{rank}.json", cpu_job(rank=rank))
    report = proflint.check(proflint.write("one", cpu_job(rank=0)), "--baseline", "two", exits=(1,))
    assert "2 rank(s) and this run 1" in report["comparison"]["verdict"]


def test_graphs_that_never_ran_have_no_times_to_compare(proflint):
    graph = 'node { name: "a" op: "Const" }\nnode { name: "b" op: "Relu" input: "a" }\n'
    assert "Neither run has steps" in against(proflint, graph, graph)["comparison"]["verdict"]


def test_a_folder_of_snapshots_is_several_runs(proflint):
    for seed in range(3):
        proflint.run("snapshot", proflint.write("t", cpu_job(seed)), "-o", f"runs/{seed}.snapshot")
    assert proflint.check("t", "--baseline", "runs")["comparison"]["base_runs"] == 3


@pytest.mark.parametrize("area", ["pytorch", "xspace", "nsys", "tflite"])
def test_every_public_profile_is_the_same_as_itself(proflint, shared, area):
    outcomes = {}
    for path in (shared / "corpus" / area / "public").iterdir():
        if proflint.run("check", path, exits=(0, 1, 2)).returncode != 2:
            report = proflint.check(path, "--baseline", path, "--fail-on=note", exits=(0,))
            outcomes[path.name] = report["comparison"]["outcome"]
    assert set(outcomes.values()) == {"same"}, outcomes
