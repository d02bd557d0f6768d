import itertools
import json
import subprocess

import pytest
from support.jobs import cpu_job


@pytest.fixture
def next_report(proflint):
    """Watches `logs`, which holds an old profile, and gives the reports one at a time."""
    proflint.write("logs/old.json", cpu_job(steps=3))
    command = [proflint.binary, "watch", "logs", "--settle", "400ms", "--format", "json"]
    with subprocess.Popen(
        ["timeout", "120", *command],
        cwd=proflint.folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as watcher:
        assert b"waiting" in watcher.stderr.readline()
        yield lambda: json.loads(b"".join(itertools.takewhile(bytes.strip, watcher.stdout)))
        watcher.terminate()


def test_a_profile_is_read_only_once_it_is_complete(proflint, next_report):
    content = cpu_job(steps=9).to_bytes()
    with proflint.write("logs/a/slow.json", b"").open("wb", buffering=0) as slow:
        slow.write(content[:2000])
        proflint.write("logs/b/quick.json", cpu_job(steps=4))
        assert next_report()["profile"]["steps"] == 4
        slow.write(content[2000:])
    report = next_report()
    assert (report["profile"]["steps"], report["diagnostics"]) == (9, [])


def test_ranks_come_as_one_job_beside_a_log_that_stays_open(proflint, next_report):
    for rank in range(3):
        proflint.write(f"staged/rank{rank}.json", cpu_job(rank=rank))
    with proflint.write("staged/train.log", b"").open("wb", buffering=0) as log:
        log.write(b"epoch 1\n")
        (proflint.folder / "staged").rename(proflint.folder / "logs/job")
        assert next_report()["profile"]["ranks"] == 3


def test_ranks_come_as_one_job_though_their_folder_is_refused(proflint, next_report):
    for rank in range(3):
        proflint.write(f"staged/rank{rank}.json", cpu_job(rank=rank))
    proflint.write("staged/failed_trace.json", b"")
    (proflint.folder / "staged").rename(proflint.folder / "logs/job")
    assert next_report()["profile"]["ranks"] == 3


def test_a_bad_baseline_ends_the_watch_before_it_starts(proflint):
    proflint.write("logs/old.json", cpu_job())
    command = ["timeout", "60", proflint.binary, "watch", "logs", "--baseline", "gone.snapshot"]
    done = subprocess.run(command, cwd=proflint.folder, capture_output=True, check=False)
    assert done.returncode == 2
    assert b"gone.snapshot" in done.stderr
    assert b"waiting" not in done.stderr
