"""Checkers in Python, through the command."""

import json
import sys
import textwrap

import pytest
from support.command import ROOT
from support.manual import blocks
from support.rules import busy_trace, configure, outline, pack, rule, write_ranks

PAGE = (ROOT / "docs/writing-plugins.md").read_text()


@pytest.fixture(autouse=True)
def python_with_numpy(monkeypatch):
    monkeypatch.setenv("PROFLINT_PYTHON", sys.executable)


def advise(proflint, body, profile=None, exits=(0, 1), **keys):
    """Runs `body`, which starts on line 5 of its file, beside a SQL rule."""
    source = "import os, sys\nfrom proflint.checker import *\n@checker('t/own')\ndef own(run):\n"
    proflint.write("team.py", source + textwrap.indent(textwrap.dedent(body).strip(), "    "))
    own = {"checker": "t/own", "query": None, "severity": "warning", **keys}
    proflint.write("team.yaml", pack(rule("own") | own, rule("other", severity="note")))
    profile = profile or proflint.write("trace.json", busy_trace())
    flags = "--rules=team.yaml", "--plugin=team.py", "--select=t"
    return proflint.check(profile, *flags, exits=exits)


def said(report):
    return " ".join(each["message"] for each in report["diagnostics"])


def test_the_scaffold_passes_its_cases_with_no_package_installed(proflint):
    bare = proflint.write("python", f'#!/bin/sh\nexec {sys.executable} -S "$@"\n')
    bare.chmod(0o755)
    proflint.run("rules", "new", "acme/slow-op", "--python")
    files = "slow-op/rules.yaml", "--plugin", "slow-op/checker.py"
    done = proflint.run("rules", "test", *files, env={"PROFLINT_PYTHON": str(bare)}, exits=(0,))
    assert "3 cases passed" in done.stdout


def test_the_manuals_example_is_priced_by_replay(proflint):
    proflint.write("team.py", blocks(PAGE, "python")[0])
    proflint.write("team.yaml", blocks(PAGE, "yaml")[0].replace("aten::sort", "aten::mm"))
    trace = proflint.write("trace.json", busy_trace())
    [found] = proflint.findings("acme/no-sorting", trace, "--rules=team.yaml", "--plugin=team.py")
    assert found["message"] == "aten::mm takes 60% of the step, and up to 60 ms a call."
    assert (found["saving_ms"], found["scope"]) == (60, "forward")


@pytest.mark.parametrize(
    ("edit", "saving_ms"),
    [("scale(mask, 0.25)", 45), ("remove(mask.nonzero()[0])", 60), ("overlap(ids)", 40)],
)
def test_edits_take_masks_and_ids(proflint, edit, saving_ms):
    report = advise(
        proflint,
        f"""
        mask = run.view("events").text("name").matches("aten::*")
        ids = [row["id"] for row in run.query("SELECT id FROM events WHERE kind = 'op'").rows()]
        run.report(edits=[{edit}])
        """,
    )
    assert outline(report)[0] == ("own", "warning", pytest.approx(saving_ms, abs=0.1))


def test_cells_keep_their_types_and_their_nulls(proflint):
    report = advise(
        proflint,
        """
        import numpy as np
        table = run.query('''SELECT 9007199254740993 AS whole, 0.5 AS part, 'é' AS word,
                             NULL AS none UNION ALL SELECT NULL, NULL, NULL, NULL''')
        assert table.rows() == [dict(whole=2**53 + 1, part=0.5, word="é", none=None),
                                dict.fromkeys(table.columns)]
        assert table.integers("whole", null=7).tolist() == [2**53 + 1, 7]
        assert np.isnan(table.reals("part")).tolist() == [False, True]
        assert np.isnan(table.reals("whole")).tolist() == [False, True]
        assert [table.text("word")[row] for row in range(len(table))] == ["é", None]
        assert table.text("word").matches("*").tolist() == [True, False]
        assert table.text("none").matches("*").tolist() == [False, False]
        run.report({"limit_ns": run.number("limit"), "some_share": np.float32(run.number("some")),
                    "name": run.text("name")},
                   subject="s", saving_ns=np.int64(5e6), file="a.py", line=3, most_severity="note")
        """,
        params={"limit": "2ms", "some": "50%", "name": "x"},
        severity="auto",
        message="{limit_ns} {some_share} {name}",
    )
    found = report["findings"][0]
    assert (found["message"], found["saving_ms"], found["severity"]) == ("2 ms 50% x", 5, "note")
    assert (found["location"]["file"], found["location"]["line"]) == ("a.py", 3)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("run.report()\n1 / 0", "team.py:6: ZeroDivisionError"),
        ("def inner(): run.view('nope')\ninner()", "team.py:5, called from team.py:6: Lookup"),
        ("run.view('events').text('nmae')", "no column is called nmae"),
        ("run.view('events').integers('name')", "with text()"),
        ("run.view('events').text('name') == 'aten::mm'", "call its matches()"),
        ("run.query('SELECT nope')", "no such column"),
        ("run.number('limit')", "does not set the parameter limit"),
        ("run.report({'names': ['a']})", "must be a number or text"),
        ("run.report(edits=[remove([10**6])])", "no `id` of `events`"),
        ("scale([1], float('nan'))", "from 0 to 1000"),
        ("import no_such_module", "set PROFLINT_PYTHON"),
        ("yield 1", "must call run.report()"),
        ("return [1]", "must call run.report()"),
        ("sys.exit(0)", "SystemExit"),
        ("os._exit(3)", "exited with status 3"),
        ("os.abort()", "Python crashed"),
        ("bytearray(8 << 30)", "MemoryError"),
        ("while True: pass", "did not finish within"),
    ],
)
@pytest.mark.unsanitized("the limit on memory counts the sanitizer's own")
def test_a_checker_that_goes_wrong_costs_only_its_own_findings(proflint, body, words):
    configure(proflint, limits={"plugin_time": "3s" if "while" in body else "60s"})
    report = advise(proflint, body, exits=(2,))
    assert [name for name, _, _ in outline(report)] == ["other"]
    assert words in said(report)


def test_printing_leaves_the_report_whole(proflint):
    assert len(advise(proflint, "print('hello')\nrun.report()")["findings"]) == 2


def test_a_skip_says_what_to_record(proflint):
    assert "record_shapes" in json.dumps(advise(proflint, "run.skip('shapes')")["skipped"])


def test_each_rank_is_checked(proflint):
    body = "if run.view('op').integers('host_ns').max() > 2e8: run.report()"
    report = advise(proflint, body, write_ranks(proflint, [20, 60, 20]))
    assert report["findings"][0]["ranks"] == [1]


@pytest.mark.parametrize(
    ("source", "words"),
    [("\n1 / 0", "team.py:2: ZeroDivisionError"), ("def (", "SyntaxError"), ("", "no checker")],
)
def test_a_file_that_does_not_load_is_named(proflint, source, words):
    trace = proflint.write("trace.json", busy_trace())
    report = proflint.check(trace, "--plugin", proflint.write("team.py", source), exits=(2,))
    assert words in said(report)


def test_a_missing_python_is_named(proflint, monkeypatch):
    monkeypatch.setenv("PROFLINT_PYTHON", "no-such-python")
    assert "no-such-python could not be started" in said(advise(proflint, "pass", exits=(2,)))


def test_no_python_runs_that_the_user_did_not_name(proflint):
    for name in ("struct.py", "plugins/build.py", "found.py"):
        proflint.write(name, "open('ran', 'w')")
    configure(proflint, plugins=["found.py"])
    proflint.write("own/team.py", "from proflint.checker import checker\nchecker('t/a')(print)")
    trace = proflint.write("trace.json", busy_trace())
    proflint.check(trace, "--plugin=own/team.py", "--plugin=plugins")
    assert not (proflint.folder / "ran").exists()
