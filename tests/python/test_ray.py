"""Against a real Ray cluster of one node, on loopback."""

import json
import os
import subprocess
import sys

import proflint as api
import pytest
from support.command import BINARY, ROOT
from support.jobs import cpu_job
from support.manual import run_shell, shell_with

# Ray then binds to loopback, and sends no statistics.
os.environ |= {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
ray = pytest.importorskip("ray")

# Stands in for the command on the workers, and kills the worker that maps the file named `victim`.
KILLER = f"""#!/bin/sh
case "$*" in *victim*) mkdir killed 2>/dev/null && kill -9 $PPID && exit 1 ;; esac
exec {BINARY} "$@"
"""


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    killer = tmp_path_factory.mktemp("bin") / "proflint"
    killer.write_text(KILLER)
    killer.chmod(0o755)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PROFLINT_BINARY", str(killer))
        patch.setenv("PYTHONPATH", f"{ROOT}/python:{ROOT}/tests/python/loopback_only")
        cluster = ray.init(
            "local",
            num_cpus=2,
            num_gpus=0,
            include_dashboard=False,
            object_store_memory=100 << 20,
            _node_ip_address="127.0.0.1",
        )
    yield cluster.address_info["address"]
    ray.shutdown()


@pytest.fixture
def job(proflint):
    """More ranks than one merge takes, beside a file that is no profile."""
    for rank in range(11):
        proflint.write(f"job/rank{rank}.json", cpu_job(rank, rank=rank, loading=2000 + 500 * rank))
    proflint.write("job/train.log", "epoch 1\n")
    return proflint.folder / "job"


def test_the_result_equals_the_local_one(address, job):
    report = api.check(job, ray_address=address)
    assert report.data["profile"]["ranks"] == 11
    local = api.check(job)
    assert (report.data, report.text) == (local.data, local.text)
    # The events stay on the cluster, so the page has a slice of the timeline for each finding.
    assert '"is_slice":true' in report.html and report.data["verdict"] in report.html


def test_a_worker_that_is_killed_costs_nothing(address, job):
    (job / "rank4.json").rename(job / "victim4.json")
    ranks = sorted(job.glob("*.json"))
    assert api.check(ranks, ray_address=address).data == api.check(ranks).data
    assert (job.parent / "killed").exists()


def test_urls_are_read_by_the_workers(address, job):
    assert api.check(job.as_uri(), ray_address=address).data == api.check(job).data


def test_a_damaged_rank_is_reported_and_the_rest_analysed(address, job):
    (job / "rank3.json").write_bytes(cpu_job(rank=3).to_bytes()[:120])
    report = api.check(job, ray_address=address, fail_on="never")
    assert not report.passed and "rank3.json" in report.text
    assert report.data["findings"] == api.check(job, fail_on="never").data["findings"]


def test_a_folder_with_one_of_many_ranks_is_partial(address, proflint):
    proflint.write("job/t.json", cpu_job(distributedInfo={"rank": 0, "world_size": 2}))
    rule = """rules: [{id: t/why, summary: s, severity: note, scope: job, checker: sql,
                       message: "{partial}", query: SELECT partial FROM profile}]"""
    rules = proflint.write("r.yaml", rule)
    report = api.check(proflint.folder / "job", rules=rules, ray_address=address)
    assert "rank 1 of 2 is missing" in [each.message for each in report.findings]


def on_ray(address, *args):
    command = [sys.executable, "-m", "proflint._ray_command", "--address", address, *args]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_the_command_gives_checks_output_and_status(address, job, proflint):
    done = on_ray(address, job, "--format", "sarif")
    assert done.returncode == 1, done.stderr
    assert done.stdout == proflint.run("check", job, "--format", "sarif").stdout


def test_the_manuals_command(address, job, proflint):
    entry_point = 'proflint-ray() { python -m proflint._ray_command "$@" || [ $? = 1 ]; }\n'
    command = shell_with("distributed.md", "proflint-ray").replace("auto", address)
    run_shell(proflint, entry_point + command.replace("s3://bucket/run-42", job.as_uri()))
    assert "11 ranks" in (proflint.folder / "report.html").read_text()


def test_the_commands_reports_name_a_rank_that_was_lost(address, job):
    (job / "rank3.json").write_bytes(cpu_job(rank=3).to_bytes()[:120])
    done = on_ray(address, job, "--format", "json")
    assert done.returncode == 2
    worst = json.loads(done.stdout)["diagnostics"][0]
    assert worst["severity"] == "error" and "rank3.json" in worst["message"]


def test_any_failure_of_a_store_is_our_error(address, monkeypatch):
    def refuse(*_):
        raise RuntimeError("no credentials")

    monkeypatch.setattr("fsspec.implementations.memory.MemoryFileSystem.find", refuse)
    with pytest.raises(api.ProflintError, match="memory://run: no credentials"):
        api.check("memory://run", ray_address=address)
