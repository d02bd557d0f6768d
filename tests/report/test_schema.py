"""The corpus's reports are held to the schema in tests/corpus, and failures in tests/tools."""

import json
import shlex
import sys

import pytest
from jsonschema import Draft202012Validator
from support import stand_in_job
from support.jobs import cpu_job
from support.memory_job import Job
from support.report_schema import PUBLISHED, valid


def output(proflint, *args):
    return valid(proflint.run(*args, "--format=json").stdout)


def test_it_is_a_schema_that_describes_every_key():
    Draft202012Validator.check_schema(PUBLISHED)
    waiting = list(PUBLISHED["$defs"].values())
    for node in waiting:
        for name, each in node.get("properties", {}).items():
            assert "description" in each or "$ref" in each, name
            waiting += [each, each.get("items", {})]


def test_later_releases_may_add_keys_and_these_tests_may_not(proflint):
    report = output(proflint, "check", proflint.write("a.json", cpu_job(loading=9000)))
    report["findings"][0]["later"] = 1
    Draft202012Validator(PUBLISHED).validate(report)
    with pytest.raises(AssertionError):
        valid(json.dumps(report))
    del report["profile"]
    assert not Draft202012Validator(PUBLISHED).is_valid(report | {"error": "a cause"})


def test_baselines_and_comparisons(proflint):
    fast, slow = proflint.write("a", cpu_job()), proflint.write("b", cpu_job(loading=9000))
    assert output(proflint, "check", slow, "--baseline", fast)["comparison"]["new_findings"]
    assert output(proflint, "diff", slow, fast)["gone"]
    output(proflint, "keep", fast, "--baseline=perf", "--commit=abc")
    assert output(proflint, "keep", slow, "--baseline=perf")["comparison"]["baseline"][0]["commit"]


def test_programs_in_turns(proflint):
    stand_in_job.install(proflint)
    job = [sys.executable, "job.py", "steps=14"]
    proflint.run("run", "--output=json=report", "--against", shlex.join(job), "--", *job)
    assert valid((proflint.folder / "report").read_text())["comparison"]["timed"]["turns"]


def test_memory(proflint):
    snapshot = proflint.write("memory.pickle", Job().train())
    output(proflint, "check", snapshot)
    output(proflint, "diff", snapshot, proflint.write("again.pickle", Job().train()))


def test_spans_are_the_longest_instances_and_name_their_rank(proflint):
    for rank, loading in enumerate([0, 9000]):
        proflint.write(f"run/{rank}.json", cpu_job(rank=rank, loading=loading))
    proflint.run("snapshot", "run", "-o", "run.snapshot")
    for path in ("run", "run.snapshot"):
        [finding] = output(proflint, "check", path, "--select=input")["findings"]
        waits = proflint.rows(
            "SELECT start_ns / 1e6, dur_ns / 1e6 FROM events WHERE role = 'input'", "run"
        )
        assert len(finding["spans"]) == 5
        for span in finding["spans"]:
            assert span["rank"] == 1 and (span["start_ms"], span["dur_ms"]) in waits
