import json

import pytest
from support.jobs import cpu_job

FORMATS = "text markdown html github gitlab sarif junit advice overview".split()


@pytest.mark.parametrize(
    ("job", "flags", "status", "words"),
    [
        ({}, [], 0, ["against the baseline passed", "No change beyond noise"]),
        ({"speed": 0.5}, [], 0, ["against the baseline passed", "faster"]),
        ({"speed": 3}, [], 1, ["against the baseline failed", "as long"]),
        ({"speed": 1.09, "steps": 1}, [], 1, ["against the baseline failed", "cannot be judged"]),
        ({"speed": 3}, ["--fail-on=never"], 0, ["passed only because", "as long"]),
        ({"speed": 3}, ["--ignore=steps/regression"], 0, ["passed only because", "as long"]),
        ({}, ["--config=cap.yaml"], 1, ["failed on 1 finding", "No change beyond noise"]),
    ],
)
def test_every_format_gives_the_outcome_as_the_exit_status_has_it(
    proflint, job, flags, status, words
):
    proflint.write("cap.yaml", "budgets: {step_time: 1ms}")
    now, base = proflint.write("now", cpu_job(**job)), proflint.write("base", cpu_job())
    outputs = [f"--output={name}={name}.pbtxt" for name in (*FORMATS, "json")]
    proflint.run("check", now, "--baseline", base, *outputs, *flags, exits=(status,))
    for name in FORMATS:
        text = " ".join((proflint.folder / f"{name}.pbtxt").read_text().split())
        assert [each for each in words if each not in text] == [], name
    report = json.loads((proflint.folder / "json.pbtxt").read_text())
    assert any(each["fails"] for each in report["findings"]) == bool(status)
    assert words[1] in report["comparison"]["verdict"]
