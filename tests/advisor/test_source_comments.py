"""`# proflint: ignore[...]`, and suppressions that hide nothing."""

import pytest
from support.rules import advise, busy_trace, configure, rule

COMMENT = "# proflint: ignore[t/here] It is needed."


def here(file="job.py"):
    return rule("here", f"SELECT '{file}' AS file, 2 AS line", severity="error")


def source(comment, end="\n"):
    return f"import torch{end}def step():  {comment}{end}    pass{end}"


def said(report):
    return [each["message"] for each in report["diagnostics"] if "suppress" in each["message"]]


@pytest.mark.parametrize(
    "text",
    [
        source(COMMENT),
        source(COMMENT, end="\r\n"),
        "\ufeff" + source(COMMENT),
        source("# noqa: E501 #proflint:ignore[t]: It is needed.  # type: ignore"),
        source("# proflint: ignore[input, t/*] It is needed."),
    ],
)
def test_a_comment_hides_the_finding_on_its_line(proflint, text):
    proflint.write("job.py", text)
    report = advise(proflint, here(), exits=(0,))
    assert said(report) == ["t/here is suppressed: It is needed."]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("\n" + source(COMMENT), "job.py:3: the suppression of t/here hides nothing"),
        (source("# proflint: ignore[t/here]"), "only with a reason"),
        (source("# proflint: ignore [t/here] A space."), "write a suppression as"),
        (source("# proflint: ignore[t/hree] A slip."), "t/hree names no rule"),
    ],
)
def test_a_comment_that_hides_nothing_is_reported(proflint, text, words):
    proflint.write("job.py", text)
    assert words in said(advise(proflint, here(), exits=(1,)))[0]


@pytest.mark.parametrize(("function", "exits"), [("step", 0), ("other", 1)])
def test_a_finding_with_no_line_is_hidden_at_its_function(proflint, function, exits):
    proflint.write("job.py", source(COMMENT))
    query = f"SELECT 'job.py' AS file, '{function}' AS function"
    advise(proflint, rule("here", query, severity="error"), exits=(exits,))


def test_a_file_from_another_machine_is_found_by_the_longest_end_of_its_path(proflint):
    proflint.write("job.py", source(""))
    proflint.write("src/job.py", source(COMMENT))
    advise(proflint, here("/cluster/checkout/src/job.py"), exits=(0,))
    advise(proflint, here("/cluster/checkout/job.py"), exits=(1,))


def in_step(file):
    query = f"SELECT '{file}' AS file, 2 AS line, 'step' AS function"
    return rule("here", query, severity="error")


@pytest.mark.parametrize("path", ["job.py", "examples/old/job.py"])
@pytest.mark.parametrize("recorded", ["job.py", "/cluster/job.py"])
def test_a_comment_in_another_script_of_that_name_hides_nothing(proflint, recorded, path):
    proflint.write(path, source(COMMENT).replace("step", "other"))
    advise(proflint, in_step(recorded), exits=(1,))


def test_the_comment_counts_in_the_file_that_is_quoted(proflint):
    for path in ("job.py", "text/job.py"):
        proflint.write(path, "def other():\n    pass\n")
    proflint.write("vision/job.py", source(COMMENT))
    advise(proflint, in_step("job.py"), exits=(0,))
    proflint.write("audio/job.py", source(""))
    advise(proflint, in_step("job.py"), exits=(1,))


def test_no_file_outside_the_working_folder_is_read(proflint):
    outside = proflint.write("outside.py", source(COMMENT))
    proflint.folder /= "work"
    proflint.write("notes.txt", source(COMMENT))
    (proflint.folder / "link.py").symlink_to(outside)
    (proflint.folder / "notes.py").symlink_to("notes.txt")
    for file in (outside, "../outside.py", "link.py", "notes.txt", "notes.py"):
        assert said(advise(proflint, here(file), exits=(1,))) == []


def test_a_comment_is_reported_once_its_finding_is_gone(proflint):
    proflint.write("job.py", source(COMMENT))
    proflint.write("other_job.py", source(COMMENT))
    trace = busy_trace()
    trace.python("job.py(2): step", 100_005, 70_000)
    silent = rule("here", "SELECT 1 WHERE 0")
    report = advise(proflint, silent, profile=proflint.write("stacks.json", trace))
    assert said(report) == ["job.py:2: the suppression of t/here hides nothing in this profile"]


@pytest.mark.parametrize(("needs", "notes"), [([], 1), (["shapes"], 0)])
def test_a_configured_suppression_is_idle_only_if_its_rule_ran(proflint, needs, notes):
    configure(proflint, suppress=[{"rule": "t/here", "reason": "Mended since."}])
    assert len(said(advise(proflint, rule("here", "SELECT 1 WHERE 0", needs=needs)))) == notes
