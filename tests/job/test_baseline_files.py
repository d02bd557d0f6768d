"""Which files make the baseline, and that they are not the run's own."""

import os
import time

import pytest
from support.jobs import cpu_job

SLOW = {"aten::sort": 6}


def regresses(proflint, run, baseline):
    return bool(proflint.findings("steps/regression", run, "--baseline", baseline))


def put(proflint, name, content, age=0):
    os.utime(proflint.write(name, content), (time.time() - age,) * 2)


def snapshot_ranks(proflint, folder, ranks):
    for rank in ranks:
        job = cpu_job(distributedInfo={"rank": rank, "world_size": 3})
        proflint.run("snapshot", proflint.write(f"job/{rank}.json", job), "-o", f"{folder}/{rank}")


@pytest.mark.parametrize("baseline", ["log/base", "log/base/main.json", "./log/../log/base/"])
def test_a_baseline_in_the_runs_folder_is_not_the_run(proflint, baseline):
    put(proflint, "log/new.json", cpu_job(grown=SLOW), 100)
    put(proflint, "log/base/main.json", cpu_job())
    assert regresses(proflint, "log", baseline)


def test_a_run_that_is_older_than_the_baseline_beside_it_is_refused(proflint):
    put(proflint, "log/monday.json", cpu_job(), 100)
    put(proflint, "log/friday.json", cpu_job(grown=SLOW))
    assert regresses(proflint, "log", "log/monday.json")
    said = proflint.error("check", "log", "--baseline", "log/friday.json")
    assert "its newest run is the baseline" in said


def test_another_baseline_is_not_the_run(proflint):
    put(proflint, "log/new.json", cpu_job(grown=SLOW), 100)
    put(proflint, "log/base/a.json", cpu_job(), 50)
    put(proflint, "log/base/b.json", cpu_job(seed=1))
    assert "log/new.json" in proflint.error("check", "log", "--baseline", "log/base/a.json")


def test_a_run_in_the_baselines_folder_is_not_the_baseline(proflint):
    put(proflint, "log/new.json", cpu_job(grown=SLOW))
    assert "holds only the run" in proflint.error("check", "log/new.json", "--baseline", "log")
    put(proflint, "log/old.json", cpu_job(), 100)
    assert regresses(proflint, "log/new.json", "log")
    for name in ("new", "old"):
        proflint.run("snapshot", f"log/{name}.json", "-o", f"perf/{name}.snapshot")
    assert regresses(proflint, "perf/new.snapshot", "perf")


def test_a_run_is_its_own_baseline_only_on_purpose(proflint):
    put(proflint, "log/new.json", cpu_job())
    assert not regresses(proflint, "log/new.json", "./log/new.json")
    assert not regresses(proflint, "log", "log")
    put(proflint, "log/old.json", cpu_job(seed=1), 100)
    (proflint.folder / "perf").mkdir()
    (proflint.folder / "perf/latest.json").symlink_to("../log/new.json")
    for given in (
        ["log", "--baseline=log"],
        ["log", "--baseline=perf"],
        ["log/new.json", "log/old.json", "--baseline=log/old.json"],
    ):
        assert "compared with itself" in proflint.error("check", *given)


def test_a_profile_among_the_baselines_snapshots_is_refused(proflint):
    proflint.run("snapshot", proflint.write("t.json", cpu_job()), "-o", "perf/main.snapshot")
    put(proflint, "perf/stray.json", cpu_job(), 10**7)
    said = proflint.error("check", "t.json", "--baseline", "perf")
    assert "perf/stray.json" in said and "perf/main.snapshot" in said


def test_an_empty_snapshot_in_the_baselines_folder_is_refused(proflint):
    proflint.run("snapshot", proflint.write("t.json", cpu_job()), "-o", "perf/a.snapshot")
    proflint.write("perf/b.snapshot", "")
    assert "b.snapshot" in proflint.error("check", "t.json", "--baseline", "perf")


def test_snapshots_of_ranks_are_grouped_into_runs(proflint):
    for run in "ab":
        snapshot_ranks(proflint, f"perf/{run}", range(3))
    assert not regresses(proflint, "job", "perf")
    (proflint.folder / "perf/b/2").unlink()
    assert proflint.check("job", "--baseline", "perf")["comparison"]["base_runs"] == 1
    (proflint.folder / "perf/a/2").rename(proflint.folder / "perf/b/2")
    (proflint.folder / "perf/a/1").rename(proflint.folder / "perf/b/again")
    assert "do not add up" in proflint.error("check", "job", "--baseline", "perf")


def test_a_partial_baseline_gates_nothing(proflint):
    proflint.write("t.json", cpu_job())
    proflint.run("snapshot", proflint.write("cut.json", cpu_job().to_bytes()[:-200]), "-o", "cut")
    for baseline in ("cut.json", "cut"):
        said = proflint.check("t.json", "--baseline", baseline, exits=(1,))["comparison"]["verdict"]
        assert "the baseline is partial, since cut.json is incomplete" in said
        proflint.run("diff", baseline, "t.json", exits=(0,))
