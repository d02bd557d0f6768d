import json
import re
from xml.etree import ElementTree

import pytest
from support.command import Proflint
from support.hostile import assert_inert, hostile_trace
from support.rules import busy_trace, pack, rule


def test_json(job):
    report = json.loads(job.report("json"))
    profile, (first, second, _) = report["profile"], report["findings"]
    assert (report["schema"], profile["format"], profile["steps"]) == (1, "pytorch", 8)
    assert profile["step_ms"] == profile["steady_step_ms"] == sum(profile["breakdown_ms"].values())
    assert (first["saving_ms"], first["fails"], first["novelty"]) == (6, True, None)
    assert first["location"] == {"file": "src/my train.py", "line": 42, "function": "main"}
    assert (second["saving_ms"], second["location"], second["fails"]) == (None, None, False)
    assert second["evidence"] == [{"name": "aten::mm", "calls": 8}]
    assert report["skipped"] == [{"rule": "acme/needy", "reason": "record shapes"}]


def test_sarif(job):
    [run] = json.loads(job.report("sarif"))["runs"]
    results = run["results"]
    assert [result["level"] for result in results] == ["error", "warning", "note"]
    assert {r["ruleId"] for r in results} <= {rule["id"] for rule in run["tool"]["driver"]["rules"]}
    places = [result["locations"][0]["physicalLocation"] for result in results[:2]]
    assert [(at["artifactLocation"]["uri"], at["region"]["startLine"]) for at in places] == [
        ("src/my%20train.py", 42),
        ("train.json", 1),
    ]
    assert run["invocations"][0]["executionSuccessful"]


def test_fingerprints_outlive_figures_and_releases(job):
    other = job.save("other.json", wait=2000, steps=5)
    for path in ("train.json", other):
        results = json.loads(job.report("sarif", path=path))["runs"][0]["results"]
        prints = [result["partialFingerprints"]["proflint/v1"] for result in results]
        assert prints == [issue["fingerprint"] for issue in json.loads(job.report("gitlab"))]
        assert len(set(prints)) == 3 and prints[1] == "b1a1730466ef9af5"


def issue_at(proflint, file):
    found = rule("a", f"SELECT '{file}' AS file, '{file}: main' AS subject")
    flags = ("--rules", proflint.write("team.yaml", pack(found)), "--select=t", "--format=gitlab")
    return json.loads(proflint.run("check", proflint.write("t", busy_trace()), *flags).stdout)[0]


def test_a_fingerprint_does_not_depend_on_the_checkouts_folder(proflint):
    checkouts = [Proflint(proflint.binary, proflint.folder.resolve() / name) for name in "ab"]
    first, second = (issue_at(each, each.folder / "train.py") for each in checkouts)
    assert first["fingerprint"] == second["fingerprint"]


def test_github_knows_a_finding_when_its_line_moves(proflint):
    def hashes(*lines):
        rows = " UNION ALL ".join(f"SELECT {line} AS line" for line in lines)
        query = f"SELECT 'a.py' AS file, line, 'a.py:' || line AS subject FROM ({rows})"
        flags = ("--rules", proflint.write("t.yaml", pack(rule("a", query))), "--select=t")
        done = proflint.run("check", proflint.write("t", busy_trace()), *flags, "--format=sarif")
        return {
            result["locations"][0]["physicalLocation"]["region"]["startLine"]: result[
                "partialFingerprints"
            ]["primaryLocationLineHash"]
            for result in json.loads(done.stdout)["runs"][0]["results"]
        }

    before, after = hashes(8, 9), hashes(10, 9)
    assert before[8] == after[9] != before[9] == after[10]
    assert re.fullmatch("[0-9a-f]{16}:1", before[8])


def test_a_script_is_found_in_its_folder_unless_there_are_two(proflint):
    proflint.write("src/app/train.py", "")
    assert issue_at(proflint, "train.py")["location"]["path"] == "src/app/train.py"
    proflint.write("src/old/train.py", "")
    assert issue_at(proflint, "train.py")["location"]["path"] == "train.py"


def test_gitlab_paths_are_relative(job):
    issues = json.loads(job.report("gitlab", path=job.proflint.folder / "train.json"))
    assert [(issue["severity"], issue["location"]["path"]) for issue in issues] == [
        ("critical", "src/my train.py"),
        ("major", "train.json"),
        ("info", "train.json"),
    ]


@pytest.mark.parametrize(("fail_on", "failures"), [("error", 1), ("note", 3), ("never", 0)])
def test_junit_fails_as_the_command_does(job, fail_on, failures):
    text = job.report("junit", "--fail-on", fail_on, exits=(min(failures, 1),))
    suite = ElementTree.fromstring(text).find("testsuite")
    assert len(suite.findall("testcase")) == int(suite.get("tests")) == 5
    assert len(suite.findall("*/failure")) == int(suite.get("failures")) == failures
    assert suite.find("*[@name='acme/needy']/skipped").get("message") == "record shapes"


def test_a_failed_analysis_shows_in_what_ci_reads(job):
    broken = ["--plugin", job.proflint.write("libteam.so", "text")]
    for form in ("text", "markdown", "html", "junit", "github"):
        assert "libteam.so" in job.report(form, *broken, exits=(2,)), form
    [run] = json.loads(job.report("sarif", *broken, exits=(2,)))["runs"]
    assert not run["invocations"][0]["executionSuccessful"]


def test_github(job):
    error, warning, notice = job.report("github").splitlines()
    assert error.startswith("::error file=src/my train.py,line=42,title=acme/waiting%3A The step")
    assert "%0ASaves about 6 ms a step (60%25)%0A" in error
    assert warning.startswith("::warning title=") and notice.startswith("::notice title=")


def test_markdown(job):
    text = job.report("markdown")
    assert "| input | 6 ms | 60% | " in text
    assert "### error: acme/waiting\n" in text
    assert (
        "\n```\n  DataLoader(data, batch_size=32, num_workers=2, persistent_workers=True)\n```\n"
        in text
    )


def test_markdown_fits_a_comment(job):
    rule = """rules: [{id: acme/many, summary: s, severity: warning, checker: sql,
      fix: f, message: "{text}",
      query: "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 50)
              SELECT i AS subject, hex(zeroblob(900)) AS text FROM n"}]"""
    text = job.report("markdown", "--rules", job.proflint.write("many.yaml", rule))
    assert len(text) < 65_536 and "more findings; the JSON" in text


def test_advice_in_each_encoding(job):
    names = ("advice.json", "advice.pb", "advice.pbtxt")
    printed = job.report("advice", *(f"--output=advice={name}" for name in names))
    as_json, binary, as_text = ((job.proflint.folder / name).read_bytes() for name in names)
    checkers = json.loads(as_json)["checkers"]
    assert checkers["acme/silent"] == {}
    [report] = checkers["Operators"]["reports"]
    assert report == "aten::mm ran 8 times.\nFix: Call aten::mm less."
    assert b"\x12" + bytes([len(report)]) + report.encode() in binary
    assert as_text.decode() == printed and 'key: "Operators"' in printed
    assert ".pbtxt" in job.proflint.error("check", "train.json", "--output", "advice=advice.xml")


def test_known_findings_are_shown_and_do_not_fail(job):
    known = ["--baseline", "train.json"]
    assert "1 error (known)" in job.report("text", *known, exits=(0,))
    assert "acme/waiting (known)" in job.report("markdown", *known)
    assert "<failure" not in job.report("junit", *known)
    assert "::error" not in job.report("github", *known)
    results = json.loads(job.report("sarif", *known))["runs"][0]["results"]
    assert {result["baselineState"] for result in results} == {"unchanged"}


@pytest.mark.parametrize(
    ("form", "row"),
    [
        ("text", r"aten::mm +3 ms +6 ms +\+3 ms +\+100%"),
        ("markdown", r"aten::mm \| 3 ms \| 6 ms \|"),
    ],
)
def test_a_comparison_names_what_grew(job, form, row):
    slow = job.save("slow.json", work=8000)
    alone = job.proflint.run("diff", "train.json", slow, "--format", form).stdout
    for text in (alone, job.report(form, "--baseline", "train.json", path=slow)):
        assert "10 ms -> 14 ms, +4 ms (+40%)" in text and re.search(row, text)


@pytest.mark.parametrize(
    "form", ["text", "json", "markdown", "html", "sarif", "junit", "github", "gitlab", "advice"]
)
def test_names_stay_text(job, form):
    path = job.proflint.write("hostile.json", hostile_trace())
    text = job.report(form, "--baseline", "train.json", path=path)
    assert_inert(text)
    if form == "junit":
        assert "</script><img" in "".join(ElementTree.fromstring(text).itertext())
    elif form == "github":
        assert all(re.match("::(error|warning|notice) ", line) for line in text.splitlines())
    elif form == "markdown":
        assert not re.search(r"(?<!\\)(<img|</script|\[b|\|\"a)|@d", text)
    elif form == "html":
        assert "<img" not in text
