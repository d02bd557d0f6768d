"""`run --against`, on a job whose times are given. Runs 0 and 1 record, and 2 and 3 rehearse."""

import json
import os
import shlex
import signal
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from support import stand_in_job
from support.trace import Trace


@pytest.fixture(autouse=True)
def no_job_is_left(proflint):
    stand_in_job.install(proflint)
    pids = proflint.write("pids", "")
    yield
    for pid in pids.read_text().split():
        stat = Path(f"/proc/{pid}/stat")
        assert not stat.exists() or " Z " in stat.read_text()


def arguments(old, new, *flags):
    job = [sys.executable, "-B", "job.py"]
    old = "exec " + shlex.join([*job, *old])
    return ["run", "--output=json=report.json", *flags, "--against", old, "--", *job, *new]


def compare(proflint, old, new, *flags, exits):
    """The comparison, and all that was said, on one line."""
    done = proflint.run(*arguments(old, new, *flags), exits=(exits,))
    assert done.stdout == ""
    report = json.loads((proflint.folder / "report.json").read_text())
    return report["comparison"], " ".join(done.stderr.split())


def test_a_program_passes_against_itself(proflint):
    found, said = compare(proflint, [], [], "--keep=kept", exits=0)
    assert (found["outcome"], len(found["timed"]["turns"])) == ("same", 4)
    assert "A slowdown of 3% is ruled out" in said and "timing them side by side" in said
    proflint.run("diff", "kept/old", "kept/new", exits=(0,))


@pytest.mark.parametrize("flags", [(), ("--one-at-a-time",)])
def test_a_slowdown_of_3_percent_fails_with_its_interval(proflint, flags):
    # The time follows the turn, since side by side either process may be the first to start.
    found, said = compare(proflint, [], ["ms=10.3 + run // 2 % 3 / 100"], *flags, exits=1)
    timed = found["timed"]
    assert found["outcome"] == "slower" and 0.02 < timed["low"] < timed["change"] < timed["high"]
    assert "The step is 3.1% slower (95% interval +" in said and "does not show where" in said


def test_what_the_profiles_prove_is_named(proflint):
    assert "What grew: time in" in compare(proflint, [], ["ms=20"], exits=1)[1]


def test_the_page_draws_the_ranks_of_both_programs(proflint):
    with tarfile.open(proflint.folder / "ranks.tar", "w") as archive:
        for rank in range(2):
            trace = Trace(distributedInfo={"rank": rank, "world_size": 2})
            for step in range(6):
                trace.step(step, 1000 * step, 1000).op("aten::mm", 1000 * step, 900)
            archive.add(proflint.write(f"{rank}.json", trace), f"{rank}.json")
    save = "lambda session: __import__('shutil').copy('ranks.tar', session.path)"
    job = [f"start=setattr(InferenceSession, 'end_profiling', {save})"]
    compare(proflint, job, job, "--output=html=page.html", exits=0)
    page = (proflint.folder / "page.html").read_text()
    assert '"problems":[]' in page and "the baseline's rank 0" in page


def test_a_faster_program_passes(proflint):
    assert compare(proflint, ["ms=20"], [], exits=0)[0]["outcome"] == "faster"


def test_what_is_not_clear_at_the_limit_does_not_pass(proflint):
    noisy = ["ms=10 + run % 3"]
    found, said = compare(proflint, noisy, noisy, "--time-limit=0s", exits=1)
    assert found["outcome"] == "unsure" and "--time-limit" in said


def test_turns_go_on_until_it_is_clear(proflint):
    noisy = ["ms=100 + run % 3"]
    found, _ = compare(proflint, noisy, noisy, "--one-at-a-time", exits=0)
    assert len(found["timed"]["turns"]) > 4


def test_the_threshold_is_the_rules(proflint):
    config = "overrides: {steps/regression: {params: {against_threshold: 10%}}}"
    proflint.write("proflint.yaml", config)
    assert "10% is ruled out" in compare(proflint, [], ["ms=10.4"], exits=0)[1]


def test_drift_is_not_taken_for_a_change(proflint):
    drifting = ["ms=10 * 1.02**run"]
    found, _ = compare(proflint, drifting, drifting, "--one-at-a-time", exits=0)
    assert abs(found["timed"]["change"]) < 0.005


def test_warm_up_is_left_out_and_a_cost_in_some_steps_is_not(proflint):
    new = ["steps=5000", "ms=60 if step < 25 else 10 + 10 * (step % 20 == 0)"]
    found, _ = compare(proflint, ["steps=5000"], new, "--one-at-a-time", exits=1)
    assert found["timed"]["change"] == pytest.approx(0.05, abs=0.005)


def test_both_time_the_same_steps_of_a_short_job(proflint):
    varied = ["steps=14", "ms=10 + step"]
    assert compare(proflint, varied, varied, exits=0)[0]["timed"]["high"] == 0


def test_programs_that_cannot_live_at_once_run_apart(proflint):
    jealous = ["start=others and sys.exit('the port is taken')"]
    assert "cannot be timed side by side" in compare(proflint, jealous, jealous, exits=0)[1]
    assert "side by side" not in compare(proflint, jealous, jealous, "--one-at-a-time", exits=0)[1]


def test_the_jobs_keep_freed_memory_unless_you_have_tuned_malloc(proflint):
    tell = ["start=sys.exit('trim ' + os.environ.get('MALLOC_TRIM_THRESHOLD_', 'unset'))"]
    assert "trim 4294967296" in proflint.error(*arguments([], tell))
    tuned = proflint.run(*arguments([], tell), env={"GLIBC_TUNABLES": ""}, exits=(2,))
    assert "trim unset" in tuned.stderr


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (["start=1 / 0"], [], ("the old program: ", "| ZeroDivisionError")),
        ([], ["start=run > 5 and 1 / 0"], ("the new program: ", "| ZeroDivisionError")),
        ([], ["steps=0"], ("the new program: no steps",)),
        ([], ["steps=50 if run < 4 else 30"], ("ended before its steps were timed",)),
    ],
)
def test_a_program_that_fails_is_named_with_its_last_words(proflint, old, new, words):
    said = proflint.error(*arguments(old, new, "--fail-on=never"))
    assert all(each in said for each in (*words, "| loading the data")), said


def test_a_crash_that_a_wrapper_hides_does_not_pass(proflint):
    job = f"{sys.executable} -B job.py steps=500"
    piped = f"{job} 'ms=10 if run < 2 else 10 + 0 / (40 - step)' | cat"
    said = proflint.error("run", "--against", job, "--", "sh", "-c", piped)
    assert "the new program: the job raised an exception" in said


def test_more_calls_of_the_same_length_do_not_pass(proflint):
    assert "takes more steps than the old" in proflint.error(*arguments([], ["steps=100"]))


def test_a_pass_says_that_only_calls_were_timed(proflint):
    assert "were timed, early in the run" in compare(proflint, [], [], exits=0)[1]


@pytest.mark.parametrize(
    "helper",
    [
        "__import__('subprocess').Popen(['sleep', '5'])",
        "__import__('threading').Thread(target=os.read, args=(os.pipe()[0], 1), daemon=1).start()",
    ],
)
def test_a_job_with_a_reader_of_its_own_is_never_held(proflint, helper):
    assert "timing them one at a time" in compare(proflint, [], [f"start={helper}"], exits=0)[1]


def test_a_stopped_job_leaves_no_shared_memory(proflint):
    name = f"proflint-test-{os.getpid()}"
    module = "__import__('multiprocessing.shared_memory').shared_memory"
    start = f"start={module}.SharedMemory('{name}', True, 8)"
    proflint.run("run", "--stop", "--", sys.executable, "-B", "job.py", "steps=10**9", start)
    # The tracker holds the job's stderr until it has cleaned up.
    assert not Path("/dev/shm", name).exists()


def test_a_signal_while_recording_ends_what_a_wrapper_started(proflint):
    job = f"{sys.executable} -B job.py \"start=__import__('time').sleep(60)\"; true"
    command = [proflint.binary, "run", "--against=true", "--", "sh", "-c", job]
    with subprocess.Popen(command, cwd=proflint.folder, stderr=subprocess.DEVNULL) as run:
        while not (proflint.folder / "pids").read_text():
            assert run.poll() is None
        run.terminate()
    assert run.returncode == 2


def test_a_signal_ends_both_jobs(proflint):
    slow = ["ms=run > 3 and step == 30 and __import__('time').sleep(60) or 10"]
    command = [proflint.binary, *arguments(slow, slow)]
    with subprocess.Popen(command, cwd=proflint.folder, stderr=subprocess.PIPE, text=True) as run:
        while "side by side" not in run.stderr.readline():
            assert run.poll() is None
        os.kill(run.pid, signal.SIGTERM)
        assert "interrupted" in run.stderr.read()
    assert run.returncode == 2


@pytest.mark.parametrize(
    ("flag", "words"),
    [
        ("--baseline=x", "leave out --baseline"),
        ("--time-limit=soon", "such as 90s"),
    ],
)
def test_bad_flags_are_refused_before_any_job_starts(proflint, flag, words):
    assert words in proflint.error(*arguments([], [], flag))
    assert (proflint.folder / "pids").read_text() == ""
    assert "need --against" in proflint.error("run", "--one-at-a-time", "--", "true")
