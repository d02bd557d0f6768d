"""Which files of a folder make the run."""

import os
import resource
import subprocess

import pytest
from support.trace import Trace
from support.xspace import XSpace


def trace(name, rank=None, world_size=2):
    header = {} if rank is None else {"distributedInfo": {"rank": rank, "world_size": world_size}}
    return Trace(**header).op(name, 100, 10)


def taken(proflint, *paths):
    return proflint.rows("SELECT rank, name FROM op", *paths)


def messages(report):
    return " ".join(each["message"] for each in report["diagnostics"])


def test_the_newest_cycle_of_each_rank_is_taken_and_named(proflint):
    for rank, pid in enumerate([900, 80]):
        for name, time in [("new", 1700000009000), ("old", 1700000001000)]:
            proflint.write(f"log/host_{pid}.{time + rank}.pt.trace.json", trace(name, rank))
    assert taken(proflint, "log") == [(0, "new"), (1, "new")]
    assert "host_900.1700000009000" in messages(proflint.check("log"))
    assert taken(proflint, *(proflint.folder / "log").iterdir()) == [(0, "new"), (1, "new")]


def test_two_runs_of_one_process_are_not_ranks(proflint):
    proflint.write("log/host_11.1700000009000000000.pt.trace.json", trace("new"))
    proflint.write("log/host_99.1700000001000000000.pt.trace.json", trace("old"))
    assert taken(proflint, "log") == [(0, "new")]


def test_a_pattern_that_names_all_cycles_of_two_processes(proflint):
    paths = [
        proflint.write(f"host_{pid}.{time}.pt.trace.json", trace(f"{name} {pid}"))
        for pid in (7, 8)
        for name, time in [("new", 1700000009000), ("old", 1700000001000)]
    ]
    assert taken(proflint, *paths) == [(0, "new 7"), (1, "new 8")]


@pytest.mark.parametrize(
    ("older", "newer", "ranks"),
    [
        ("1700000001_gpu0.json", "1700000002_gpu1.json", 2),
        ("2025-03-01_10-00-00_0.json", "2025-03-01_10-00-00_1.json", 2),
        ("p_2025-03-01_10-00-00_912.json", "p_2025-03-01_10-00-07_045.json", 1),
        ("1700000001-a1b2.json", "1700000301-c3d4.json", 1),
        ("1700000001_step10.json", "1700000005_step20.json", 1),
        ("1700000001.25871.json.gz", "1700000002.1042.json", 1),
    ],
)
def test_named_files_are_cycles_if_only_their_times_differ(proflint, older, newer, ranks):
    paths = [proflint.write(older, trace("old")), proflint.write(newer, trace("new"))]
    assert [name for _, name in taken(proflint, *paths)] == ["old", "new"][-ranks:]


def test_without_a_time_in_the_name_the_file_system_decides(proflint):
    os.utime(proflint.write("log/a.json", trace("new")), (2000, 2000))
    os.utime(proflint.write("log/b.json", trace("old")), (1000, 1000))
    assert taken(proflint, "log") == [(0, "new")]
    assert taken(proflint, "log/a.json", "log/b.json") == [(0, "new"), (1, "old")]


def test_an_earlier_and_larger_job_adds_no_ranks(proflint):
    for rank in range(4):
        proflint.write(f"log/w{rank}.1700000001.json", trace("old", rank, 4))
    for rank in range(2):
        proflint.write(f"log/w{rank}.1700000009.json", trace("new", rank, 2))
    assert taken(proflint, "log") == [(0, "new"), (1, "new")]


def test_each_rank_may_have_its_own_folder(proflint):
    for run, name in [("2025-03-02_10-00-00", "new"), ("2025-03-01_10-00-00", "old")]:
        for rank in range(2):
            proflint.write(f"log/{run}/node{rank}/trace.json", trace(name, rank))
    assert taken(proflint, "log") == [(0, "new"), (1, "new")]


def test_names_give_the_ranks_of_files_that_state_none(proflint):
    for rank in (10, 2):
        proflint.write(f"log/rank{rank}.json", trace(f"of {rank}"))
    assert taken(proflint, "log") == [(0, "of 2"), (1, "of 10")]


def test_other_files_are_passed_over_in_silence(proflint):
    proflint.write("log/deep/trace.json", trace("mine"))
    proflint.write("log/train.py", "print()")
    proflint.write("log/model.pt", b"PK\x03\x04" + bytes(100))
    proflint.write("log/viewer.json", '[{"ph":"X","name":"derived","ts":1,"dur":1}]')
    proflint.write("log/.cache/trace.json", trace("hidden"))
    (proflint.folder / "log/deep/loop").symlink_to("..")
    assert taken(proflint, "log") == [(0, "mine")]
    assert "log" not in messages(proflint.check("log"))


def test_an_unreadable_rank_is_reported_and_the_rest_analysed(proflint):
    paths = [proflint.write(f"log/rank{rank}.json", trace("op", rank, 3)) for rank in range(2)]
    paths.append(proflint.write("log/rank2.json", ""))
    for given in (["log"], paths):
        report = proflint.check(*given, exits=(2,))
        assert report["profile"]["ranks"] == 2
        assert "rank2.json: is empty" in messages(report)


def test_a_later_recording_that_failed_is_refused(proflint):
    proflint.write("log/host_1.1700000001.pt.trace.json", trace("old"))
    proflint.write("log/host_2.1700000009.pt.trace.json", "")
    assert "host_2.1700000009.pt.trace.json: is empty" in proflint.error("check", "log")


def test_a_folder_with_no_profile_says_what_to_do(proflint):
    proflint.write("log/notes.txt", "hello")
    proflint.write("log/report1.nsys-rep", "NVIDIA Tegra Profiler Report 1")
    assert "nsys export" in proflint.error("check", "log")
    (proflint.folder / "bare").mkdir()
    assert "bare: is empty" in proflint.error("check", "bare")


def test_named_files_of_two_formats_are_refused(proflint):
    other = proflint.write("b.json", '[{"ph":"X","name":"x","ts":1,"dur":1}]')
    assert "one run at a time" in proflint.error(
        "check", proflint.write("a.json", trace("x")), other
    )


def test_many_ranks_need_few_descriptors(proflint):
    for rank in range(200):
        proflint.write(f"log/{rank}.json", trace("op", rank, 200))
    done = subprocess.run(
        [
            proflint.binary,
            "query",
            "SELECT count(*) FROM profile",
            proflint.folder / "log",
            "--jobs=2",
        ],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)),
        capture_output=True,
        check=True,
    )
    assert done.stdout.split()[-1] == b"200"


def session(op, host, start_s):
    space = XSpace(host=host)
    space.python.add(f"node:{op}", 0, 10)
    start_ns = (1_700_000_000 + start_s) * 10**9
    space.plane("Task Environment", profile_start_time=start_ns, profile_stop_time=start_ns + 10**9)
    return space


def test_xspaces_of_several_runs_in_one_folder_are_not_hosts(proflint):
    proflint.write("runs/after", session("New", "one", 20))
    proflint.write("runs/before", session("Old", "one", 10))
    proflint.write("runs/elsewhere", session("Old", "two", -1000))
    assert taken(proflint, "runs") == [(0, "New")]
    assert "passed over 2 files" in messages(proflint.check("runs"))
    proflint.write("runs/slow_clock", session("Peer", "two", 10))
    assert taken(proflint, "runs") == [(0, "New"), (1, "Peer")]


def test_a_host_of_a_tensorboard_run_that_is_days_older_is_refused(proflint):
    folder = "log/plugins/profile/2025_03_01_10_00_00"
    proflint.write(f"{folder}/a.xplane.pb", session("Op", "a", 0))
    os.utime(proflint.write(f"{folder}/b.xplane.pb", session("Op", "b", 0)), (1000, 1000))
    assert "b.xplane.pb is" in proflint.error("check", "log")


def test_a_file_that_was_never_filled_says_so(proflint):
    result = proflint.run("check", proflint.write("report", bytes(4096) + b"rows"), exits=(2,))
    assert "starts with zeros" in result.stderr


def test_a_folder_stands_for_its_snapshots_only_if_it_holds_no_profile(proflint):
    proflint.run("snapshot", proflint.write("t.json", trace("op", 0)), "-o", "log/a.snapshot")
    proflint.run("snapshot", proflint.write("t.json", trace("op", 1)), "-o", "log/b.snapshot")
    assert proflint.check("log")["profile"]["ranks"] == 2
    assert "a.snapshot: is a snapshot" in proflint.error("show", "op", "log/a.snapshot")
    assert "not one run" in proflint.error("check", "t.json", "log")
    proflint.write("log/t.json", trace("op"))
    assert proflint.check("log")["profile"]["ranks"] == 1
    assert "not one run" in proflint.error("check", "log", "log/a.snapshot")
