"""Configurations that extend others, and required rules."""

import json
import re
import sys

import pytest
from support.command import ROOT
from support.manual import blocks
from support.rules import busy_trace, configure, outline, pack, rule

NEEDY = rule("needy", "SELECT 1 WHERE 0", needs=["shapes"])
LIMITED = rule("limited", "SELECT :limit AS saving_ns", params={"limit": "1ms"}, severity="note")


@pytest.fixture
def trace(proflint):
    return proflint.write("trace.json", busy_trace())


@pytest.fixture
def site(proflint, monkeypatch):
    monkeypatch.setenv("PROFLINT_PYTHON", sys.executable)
    monkeypatch.setenv("PYTHONPATH", str(proflint.folder / "site"))
    proflint.write("site/acme_perf/__init__.py", "open('ran', 'w')")
    proflint.write("site/sitecustomize.py", "import sys\nif '-c' in sys.argv: open('ran', 'w')")
    return "site/acme_perf"


def listed(proflint):
    rules = json.loads(proflint.run("rules", "list", "--format=json").stdout)["rules"]
    return {each["id"]: each for each in rules}


def test_a_repository_changes_a_few_values_of_a_pack(proflint, trace):
    proflint.write("shared/rules/a.yaml", pack(LIMITED))
    base = {
        "packs": ["rules"],
        "select": ["input"],
        "overrides": {"t": {"params": {"limit": "2ms"}}},
        "budgets": {"step_time": "1ms", "ops": {"aten::mm": "1ms"}},
        "names": [{"match": "aten::mm", "category": "copy"}, {"match": "forward", "role": "input"}],
        "suppress": [{"rule": "t", "subject": "other", "reason": "For another repository."}],
    }
    proflint.write("shared/proflint.yaml", json.dumps(base))
    configure(
        proflint,
        extends=["shared"],
        select=["t"],
        overrides={"t": {"params": {"limit": "3ms"}}},
        budgets={"step_time": "1s"},
        names=[{"match": "aten::mm", "category": "fill"}],
    )
    report = proflint.check(trace)
    assert [name for name, _, _ in outline(report)] == ["budget/op", "limited"]
    assert outline(report)[1][2] == 3
    assert "hides nothing" not in json.dumps(report["diagnostics"])
    meanings = "SELECT max(category), min(role) FROM events WHERE name IN ('aten::mm', 'forward')"
    assert proflint.rows(meanings, trace) == [("fill", "input")]

    rules = listed(proflint)
    assert rules["t/limited"]["defined_at"].startswith("shared/rules/a.yaml:")
    files = [place.split(":")[0] for place in rules["t/limited"]["changed_at"]]
    assert files == ["shared/proflint.yaml", "proflint.yaml"]
    assert rules["budget/op"]["changed_at"][0].startswith("shared/proflint.yaml:")
    assert "    defined at shared/rules/a.yaml:" in proflint.run("rules", "list").stdout


def test_the_manuals_pack_fails_a_build_and_runs_only_when_named(proflint, trace, site):
    page = (ROOT / "docs/configuration.md").read_text().partition("## Sharing")[2]
    checkers = (ROOT / "docs/writing-plugins.md").read_text()
    proflint.write(f"{site}/proflint.yaml", blocks(page, "yaml")[0])
    proflint.write(f"{site}/rules.yaml", blocks(checkers, "yaml")[0].replace("::sort", "::mm"))
    proflint.write(f"{site}/checker.py", blocks(checkers, "python")[0])
    proflint.write("proflint.yaml", blocks(page, "yaml")[1])
    proflint.write("importlib/__init__.py", "open('ran', 'w')")
    assert "only when --config names" in proflint.error("check", trace)
    report = proflint.check(trace, "--config=proflint.yaml", exits=(1,))
    assert "acme/no-sorting" in [each["rule"] for each in report["findings"]]
    assert not (proflint.folder / "ran").exists()


def test_a_base_that_two_packs_share_is_read_once(proflint):
    proflint.write("base.yaml", pack(LIMITED))
    for name in "ab":
        proflint.write(f"{name}.yaml", "extends: base.yaml")
    configure(proflint, extends=["a.yaml", "b.yaml"])
    assert listed(proflint)["t/limited"]["enabled"]


@pytest.mark.parametrize(
    ("base", "text", "words"),
    [
        ("a.yaml", "extends: proflint.yaml", r"a.yaml:1:10: proflint.yaml extends itself"),
        ("a.yaml", "later_key: 1\nmin_version: 99.1", r"a.yaml:2:14: this needs proflint 99.1"),
        ("a.yaml", "min_version: '>=1'", "expected a version"),
        ("a.yaml", "budgets: {syncs: 1}\n---\nbudgets: {syncs: 2}", "set twice"),
        ("acme_perf", "", "there is no file .*acme_perf/proflint.yaml"),
        ("acme_perf.inner", "", "there is no file acme_perf.inner"),
        ("acme-perf", "", "with _ for -"),
        ("not_installed", "", "has no such package"),
    ],
)
@pytest.mark.usefixtures("site")
def test_a_pack_that_cannot_be_used_stops_the_build(proflint, trace, base, text, words):
    proflint.write("a.yaml", text)
    configure(proflint, extends=base)
    assert re.search(words, proflint.error("check", trace))
    assert not (proflint.folder / "ran").exists()


def test_a_rule_file_can_need_a_later_release(proflint, trace):
    proflint.write("a.yaml", pack(LIMITED, min_version="0.10"))
    assert "needs proflint 0.10" in proflint.error("check", trace, "--rules=a.yaml")


@pytest.mark.parametrize(
    ("keys", "flags"),
    [
        ({}, []),
        ({}, ["--select=input"]),
        ({"overrides": {"t": {"severity": "note"}}}, []),
        ({"suppress": [{"rule": "t", "reason": "r"}]}, []),
    ],
)
def test_a_required_rule_that_is_skipped_fails_the_build(proflint, trace, keys, flags):
    configure(proflint, rules=[NEEDY], require=["t"], **keys)
    [found] = proflint.findings("t/needy", trace, *flags)
    assert found["severity"] == "error"
    assert "record_shapes" in found["message"]


def test_a_required_rule_fails_against_a_baseline_that_skipped_it_too(proflint, trace):
    configure(proflint, rules=[NEEDY], require=["t"], select=["t"])
    proflint.check(trace, "--baseline", proflint.write("old.json", busy_trace(59)), exits=(1,))


def test_a_required_rule_that_ran_or_is_ignored_passes(proflint, trace):
    configure(proflint, rules=[LIMITED, NEEDY], require=["t"], select=["t"], ignore=["t/needy"])
    report = proflint.check(trace, exits=(0,))
    assert "t/needy is required, but it is also ignored" in json.dumps(report["diagnostics"])


def test_a_misspelt_requirement_is_an_error(proflint, trace):
    configure(proflint, require=["inptu"])
    assert 'did you mean "input"' in proflint.error("check", trace)


def test_a_gate_cannot_be_required(proflint, trace):
    configure(proflint, require=["steps/regression"])
    assert "is a gate" in proflint.error("check", trace)


@pytest.mark.parametrize(("pattern", "exits"), [("*", 1), ("t", 0)])
@pytest.mark.parametrize("key", ["ignore", "overrides", "suppress"])
def test_no_glob_loosens_a_required_rule_and_nothing_does_in_silence(
    proflint, trace, key, pattern, exits
):
    loosening = {
        "ignore": [pattern],
        "overrides": {pattern: {"most_severity": "note"}},
        "suppress": [{"rule": pattern, "reason": "r"}],
    }[key]
    fails = rule("fails", severity="error")
    configure(proflint, rules=[fails], require=["t"], select=["t"], **{key: loosening})
    diagnostics = proflint.check(trace, exits=(exits,))["diagnostics"]
    warned = [each for each in diagnostics if each["severity"] == "warning"]
    assert ("t/fails" in json.dumps(warned)) == (exits == 0)
