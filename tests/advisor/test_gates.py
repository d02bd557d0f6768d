"""Budgets and a baseline's gate give way only to a pattern that spells them out."""

import pytest
from support.jobs import cpu_job
from support.rules import configure, rule

REGRESSION, BUDGET = "steps/regression", "budget/step-time"
FOLDER = rule("folder", severity="error", scope="job", folds=[REGRESSION, BUDGET])


def gates(proflint, keys, flags):
    """The severity of each gate's finding, and the report's warnings."""
    configure(proflint, budgets={"step_time": "1ms"}, **keys)
    old = proflint.write("old.json", cpu_job())
    new = proflint.write("new.json", cpu_job(1, grown={"aten::sort": 5}))
    report = proflint.check(new, "--baseline", old, *flags.split())
    found = {each["rule"]: each["severity"] for each in report["findings"]}
    warnings = [each["message"] for each in report["diagnostics"] if each["severity"] == "warning"]
    return (found.get(REGRESSION), found.get(BUDGET)), warnings


@pytest.mark.parametrize(
    ("keys", "flags"),
    [
        ({"select": ["input"]}, ""),
        ({}, "--select input"),
        ({"ignore": ["steps"]}, ""),
        ({"ignore": ["*"]}, ""),
        ({}, "--ignore steps/*,*/s*"),
        ({"overrides": {"steps": {"severity": "note"}}}, ""),
        ({"overrides": {"*": {"most_severity": "warning"}}}, ""),
        ({"suppress": [{"rule": "*", "reason": "All is known."}]}, ""),
        ({"rules": [FOLDER]}, ""),
    ],
)
def test_a_wider_pattern_leaves_the_gates_alone(proflint, keys, flags):
    assert gates(proflint, keys, flags) == (("error", "error"), [])


@pytest.mark.parametrize(
    ("keys", "flags", "severities", "words"),
    [
        ({"ignore": [REGRESSION]}, "", (None, "error"), f"{REGRESSION} is ignored"),
        ({}, "--ignore budget", ("error", None), f"{BUDGET} is ignored"),
        ({"ignore": ["budget/*"]}, "", ("error", None), f"{BUDGET} is ignored"),
        ({"overrides": {REGRESSION: {"severity": "note"}}}, "", ("note", "error"), "to a note"),
        ({"overrides": {"budget": {"severity": "auto"}}}, "", ("error", "note"), "to a note"),
        ({"suppress": [{"rule": REGRESSION, "reason": "Meant."}]}, "", (None, "error"), "Meant."),
    ],
)
def test_a_gate_that_is_named_gives_way_and_the_report_says_so(
    proflint, keys, flags, severities, words
):
    found, [warning] = gates(proflint, keys, flags)
    assert found == severities and words in warning


def test_a_gate_that_was_not_asked_for_goes_unmentioned(proflint):
    configure(proflint, ignore=[REGRESSION, "budget"])
    assert proflint.check(proflint.write("t.json", cpu_job()))["diagnostics"] == []
