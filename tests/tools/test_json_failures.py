"""With exit status 2, whoever asked for JSON gets one document that names the cause."""

import json
import sys

import pytest
from support import stand_in_job
from support.jobs import cpu_job
from support.report_schema import valid

FAILING_RULE = """\
rules:
  - {id: acme/broken, summary: s, severity: note, checker: sql, message: m,
     query: "SELECT abs(-9223372036854775807 - 1) AS n FROM steps"}
"""
COMMANDS = [
    "check PATH",
    "keep PATH --baseline perf",
    "diff good.json PATH",
    "show op PATH",
    "query SELECT(1) PATH",
    "whatif PATH",
    "history PATH",
    "watch PATH",
    "rules list --rules PATH",
]


@pytest.fixture(autouse=True)
def good(proflint):
    proflint.write("good.json", cpu_job())


def failure(proflint, *args):
    done = proflint.run(*args, exits=(2,))
    document = valid(done.stdout)
    assert document["error"].splitlines()[0] in done.stderr
    return document


def saved(proflint, name="report.json"):
    return valid((proflint.folder / name).read_text())


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_names_a_missing_file_and_a_wrong_flag(proflint, command):
    words = command.replace("PATH", "gone.json").split()
    assert "gone.json" in failure(proflint, *words, "--format", "json")["error"]
    assert "--colour" in failure(proflint, *words, "--colour", "--format=json")["error"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("chek good.json", '"check"'),
        ("check", "PATH"),
        ("check good.json --fail-on=sometimes", "sometimes"),
        ("check good.json --output=pdf=a", "FORMAT=FILE"),
        ("check good.json --config=bad.yaml", "bad.yaml"),
        ("check good.json --rules=bad.yaml", "bad.yaml"),
        ("check bad.yaml", "not a profile"),
        ("whatif good.json --scale=nothing=2", "nothing"),
        ("show overview good.json", "overview"),
    ],
)
def test_a_failure_cannot_be_taken_for_a_report_with_no_findings(proflint, words, cause):
    proflint.write("bad.yaml", "rules: 3\n")
    document = failure(proflint, *words.split(), "--format=json")
    assert cause in document["error"] and "findings" not in document


def test_other_formats_and_words_after_the_dashes_leave_stdout_empty(proflint):
    assert proflint.run("check", "gone.json", exits=(2,)).stdout == ""
    assert proflint.run("check", "--", "gone.json", "--format=json", exits=(2,)).stdout == ""


def test_a_result_that_is_only_incomplete_is_kept(proflint):
    rules = ["--rules", proflint.write("acme.yaml", FAILING_RULE).name, "--format=json"]
    report = failure(proflint, "check", "good.json", *rules)
    assert "acme/broken" in report["error"] and report["profile"]["steps"] == 8
    comparison = failure(proflint, "diff", "good.json", proflint.write("b", cpu_job(1)), *rules)
    assert "acme/broken" in comparison["error"] and comparison["outcome"] == "same"
    assert proflint.check("good.json")["error"] is None


@pytest.mark.parametrize("command", ["check", "show op", "query SELECT(1)", "whatif"])
def test_a_damaged_rank_is_named(proflint, command):
    proflint.write("run/rank0.json", cpu_job(rank=0))
    proflint.write("run/rank1.json", cpu_job(rank=1))
    proflint.write("run/rank2.json", "")
    assert "rank2.json" in failure(proflint, *command.split(), "run", "--format=json")["error"]


def test_a_query_that_fails_after_many_rows_ends_with_the_failure(proflint):
    sql = (
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
        "SELECT abs(-9223372036854775807 - (i = {})) AS n FROM n"
    )
    early = failure(proflint, "query", sql.format(9), "good.json", "--format=json")
    late = proflint.run("query", sql.format(9000), "good.json", "--format=json", exits=(2,))
    assert "overflow" in early["error"] and json.loads(late.stdout)[-1] == early


def test_an_output_that_cannot_be_written_is_told_in_the_others(proflint):
    outputs = ["--output=json=report.json", "--output=html=/dev/full", "--format=json"]
    report = failure(proflint, "check", "good.json", *outputs)
    assert "/dev/full" in report["error"] and report == saved(proflint)


@pytest.mark.parametrize("mistake", ["gone.json", "--colour", "--config=gone.yaml"])
def test_an_earlier_pass_does_not_outlive_a_failure(proflint, mistake):
    for _ in range(2):
        proflint.run("check", "good.json", "--output", "json=report.json", exits=(0,))
        assert saved(proflint)["error"] is None
        proflint.error("check", "good.json", mistake, "--output", "json=report.json")
        assert mistake.split("=")[-1] in saved(proflint)["error"]


def test_a_failure_replaces_nothing_else(proflint):
    proflint.run("check", "good.json", "--output=json=old.json")
    proflint.write("notes.json", '{"error": "mine"}')
    before = {path: path.read_bytes() for path in proflint.folder.iterdir()}
    for name in ("good.json", "notes.json"):
        proflint.error("check", "gone.json", f"--output=json={name}")
    proflint.error("check", "good.json", "--baseline=old.json", "--output=json=old.json")
    proflint.error("snapshot", "gone.json", "--output", "json=new")
    assert {path: path.read_bytes() for path in proflint.folder.iterdir()} == before


def test_a_failure_names_no_home_folder(proflint):
    done = proflint.run("check", "/home/alice/gone.json", "--format=json", exits=(2,))
    assert "~/gone.json" in done.stdout and "alice" not in done.stdout


def run_job(proflint, *job):
    flags = ["--format=json", "--output=json=report.json"]
    return proflint.run("run", *flags, "--", sys.executable, *job, exits=(2,))


def test_a_job_that_fails_keeps_its_stdout(proflint):
    done = run_job(proflint, "-c", "print('mine'); raise SystemExit(3)")
    assert done.stdout == "mine\n" and "status 3" in saved(proflint)["error"]
    assert done.stderr.endswith((proflint.folder / "report.json").read_text())


def test_a_job_that_fails_after_its_report_has_that_added(proflint):
    stand_in_job.install(proflint)
    run_job(proflint, "job.py", "steps=90", "ms=10 if step < 80 else sys.exit(3)")
    assert "status 3" in saved(proflint)["error"] and saved(proflint)["profile"]["steps"]
