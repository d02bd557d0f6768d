import json
from pathlib import Path

import pytest
from support.allocations import Allocator
from support.browser import texts, tip_at
from support.history import on_day, store, store_days
from support.jobs import OPERATORS, cpu_job
from support.trace import Trace

SLOW = {"grown": {"aten::sort": 2}}


def history(proflint, *paths):
    return json.loads(
        proflint.run("history", *paths or ["perf"], "--format=json", exits=(0,)).stdout
    )


def culprits(change):
    return [(each["what"], each["name"]) for each in change["culprits"]]


def left_out(found):
    return {Path(each["file"]).stem: each["reason"] for each in found["left_out"]}


def test_a_jump_has_its_commit_cause_and_operators(proflint):
    store_days(proflint, [{}] * 8 + [SLOW] * 8 + [{**SLOW, "loading": 4000}] * 8)
    found = history(proflint)
    assert [run["commit"] for run in found["runs"]] == [f"c{day}" for day in range(24)]
    first, second = found["changes"]
    assert (first["commit"], first["kind"], first["time"]) == ("c8", "jump", "2025-03-09T10:00:00Z")
    assert first["now_ms"] - first["base_ms"] == pytest.approx(1.5, abs=0.1)
    assert culprits(first) == [("cause", "host_compute"), ("op", "aten::sort")]
    assert (second["commit"], culprits(second)[0]) == ("c16", ("cause", "input"))
    text = " ".join(proflint.run("history", "perf").stdout.split())
    assert "at commit c8 of 2025-03-09 10:00 UTC. The run before it is of c7." in text


def test_a_creep_and_a_slower_machine(proflint):
    creep = [{"grown": {"aten::addmm": 1 + day / 50}} for day in range(20)]
    store_days(proflint, creep + [{**creep[-1], "speed": 1.3}] * 6)
    slow, machine = history(proflint)["changes"]
    assert (slow["kind"], culprits(slow)[1:]) == ("creep", [("op", "aten::addmm")])
    assert "moved alike" in machine["message"] and "moved alike" not in slow["message"]


def test_the_newest_run_alone_is_no_change(proflint):
    store_days(proflint, [{}] * 8 + [SLOW])
    found = history(proflint)
    assert found["changes"] == [] and "The newest run takes" in found["summary"]


def test_what_does_not_belong_is_named_and_left_out(proflint):
    store_days(proflint, [{}] * 8)
    whole = (proflint.folder / "perf/99.snapshot").read_bytes()
    proflint.write("perf/damaged.snapshot", whole[:-5])
    proflint.write("perf/copy.snapshot", whole)
    store(proflint, "perf/cut.snapshot", on_day(3, 60).to_bytes()[:-200])
    store(proflint, "perf/shapes.snapshot", on_day(4, 60, rows={}))
    other = Trace()
    for step in range(5):
        other.step(step, step * 1000, 1000).op("aten::conv2d", step * 1000, 900)
    store(proflint, "perf/other.snapshot", other, "--time=2026-01-01T00:00:00Z")
    found = history(proflint, "perf", "t.json")
    reasons = left_out(found)
    assert len(found["runs"]) == 8 and found["changes"] == []
    for name, word in {
        "damaged": "damaged",
        "copy": "same recording",
        "cut": "partial",
        "shapes": "profiler options",
        "other": "another job's",
        "t": "not a snapshot",
    }.items():
        assert word in reasons.pop(name)
    assert reasons == {}
    assert "nowhere" in proflint.error("history", "perf", "nowhere")
    assert "damaged" in proflint.error("history", "perf/damaged.snapshot")


def test_other_work_is_the_jobs_own_once_it_stays(proflint):
    store_days(proflint, [{}] * 6)
    for day in (6, 7, 8):
        twice = Trace()
        for step in range(5):
            twice.step(step, step * 20_000, 20_000)
            for at, name in enumerate([*OPERATORS] * 2):
                twice.op(name, step * 20_000 + at * 1400, 1400)
        store(proflint, f"perf/{day}.snapshot", twice, f"--time=2026-01-0{day}T00:00:00Z")
        found = history(proflint)
        assert len(found["runs"]) == (9 if day == 8 else 6)
    assert found["changes"][0]["file"] == "perf/6.snapshot"


def test_runs_are_not_compared_across_a_change_of_setup(proflint):
    store_days(proflint, [{}] * 6 + [{"rows": {}, "speed": 1.2}] * 6)
    [change] = history(proflint)["changes"]
    assert (change["kind"], change["commit"]) == ("setup", "c6")


def test_ranks_are_one_run_and_the_slow_one_is_followed(proflint):
    for day in range(8):
        for rank in range(2):
            job = on_day(day, rank=rank, **(SLOW if rank == 1 and day > 3 else {}))
            store(proflint, f"perf/{day}-{rank}.snapshot", job)
    found = history(proflint)
    [change] = found["changes"]
    assert len(found["runs"]) == 8 and ("op", "aten::sort") in culprits(change)


def test_snapshots_with_no_time_go_by_their_names(proflint):
    for name in (10, 2, 1):
        store(proflint, f"perf/{name}.snapshot", cpu_job(seed=name))
    found = history(proflint)
    assert [Path(run["file"]).stem for run in found["runs"]] == ["1", "2", "10"]
    assert "--time" in found["notes"][-1]
    assert history(proflint, Path(__file__).parents[1] / "job/version1.snapshot")["runs"]


def test_peak_memory_is_followed_too(proflint):
    for day in range(8):
        job = on_day(day)
        Allocator(job).allocate(10, (2 if day > 3 else 1) << 30)
        store(proflint, f"perf/{day}.snapshot", job)
    [change] = history(proflint)["changes"]
    assert (change["of"], change["base_bytes"], change["now_bytes"]) == ("memory", 1 << 30, 2 << 30)


def test_an_output_replaces_only_an_earlier_one(proflint):
    store_days(proflint, [{}] * 2)
    for _ in range(2):
        proflint.run("history", "perf", *(f"--output={f}=h.{f}" for f in ("text", "json", "html")))
    assert "not written" in proflint.error("history", "perf", "--output=html=perf/99.snapshot")


def test_the_chart(proflint, open_page):
    store_days(proflint, [{}] * 5 + [SLOW] * 5)
    hostile = "</script><img src=x onerror=alert(1)>"
    run = proflint.write("run.json", on_day(10, **SLOW))
    proflint.run("keep", run, "--baseline=perf", "--accept", hostile, "--commit", hostile)
    page = open_page(proflint.run("history", "perf", "--format=html").stdout)
    chart = page.locator("#step svg").first
    chart.scroll_into_view_if_needed()
    box = chart.bounding_box()
    tip = tip_at(page, box["x"] + box["width"] - 20, box["y"] + box["height"] / 2)
    assert f"accepted: {hostile}" in tip and page.locator("img").count() == 0
    assert texts(page, "#step a") == ["1"] and "aten::sort" in texts(page, "#change1 td")
