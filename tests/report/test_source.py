"""The lines of source that a finding shows."""

import json
import os
from pathlib import Path

import pytest
from support.rules import busy_trace, rule

JOB = """\
import torch


@torch.no_grad()
def measure(batch):
    \"\"\"A docstring
def forward(x): in the first column.\"\"\"
    return batch.sum(
        dim=0,
    ).item()


def main():
    for batch in loader:
        measure(batch)
"""
FRAMES = [(4, "measure"), (13, "main")]
RECORDED = 1_700_000_000


@pytest.fixture
def check(proflint):
    def check(file="job.py", line=4, function="measure", frames=FRAMES, more=()):
        trace = busy_trace()
        for at, (number, name) in enumerate(frames):
            trace.python(f"{file}({number}): {name}", 100_005 + 10 * at, 5)
        os.utime(proflint.write("t.json", trace), (RECORDED, RECORDED))
        query = f"SELECT '{file}' AS file, {line} AS line, '{function}' AS function"
        rules = proflint.write(
            "r.yaml", json.dumps({"rules": [rule("here", query, severity="error")]})
        )
        return proflint.run("check", "t.json", "--rules", rules, "--select=t", *more).stdout

    return check


def save(proflint, name, text, age=60):
    os.utime(proflint.write(name, text), (RECORDED - age, RECORDED - age))


def excerpt(text):
    lines = text.split("\n  at    ")[1].split("\n  fix")[0].splitlines()
    return [line.removeprefix(" " * 8) for line in lines]


def quotes(text):
    return any(" | " in line for line in excerpt(text))


@pytest.mark.parametrize(
    "text", [JOB, "\ufeff" + JOB, JOB.replace("\n", "\r\n"), JOB.replace("    ", "\t")]
)
def test_a_statement_is_shown_to_its_end(proflint, check, text):
    save(proflint, "job.py", text)
    assert excerpt(check(line=8)) == [
        "job.py:8 in measure",
        ">  8 | return batch.sum(",
        "   9 |     dim=0,",
        "  10 | ).item()",
    ]


def test_a_function_is_shown_from_its_decorator_and_also_with_no_line(proflint, check):
    save(proflint, "job.py", JOB)
    assert excerpt(check())[1:3] == ["> 4 | @torch.no_grad()", "  5 | def measure(batch):"]
    assert excerpt(check(line=0, function="main"))[:2] == [
        "job.py:13 in main",
        "> 13 | def main():",
    ]


@pytest.mark.parametrize(
    "function", ["run.<locals>.measure", "torch_dynamo_resume_in_measure_at_6"]
)
def test_a_function_is_known_under_the_names_that_frameworks_give_it(proflint, check, function):
    save(proflint, "job.py", JOB)
    text = check(line=8, function=function)
    assert quotes(text) and "changed" not in text


@pytest.mark.parametrize(
    ("recorded", "path"),
    [
        ("/cluster/checkout/src/job.py", "src/job.py"),
        ("/home/alice/job.py", "job.py"),
        ("C:\\work\\job.py", "job.py"),
        ("job.py", "scripts/vision/job.py"),
        ("/opt/ml/code/job.py", "src/job.py"),
    ],
)
def test_a_file_is_found_from_another_machine_or_folder(proflint, check, recorded, path):
    save(proflint, path, JOB)
    save(proflint, "other/job.py", "def main():\n    pass\n")
    assert excerpt(check(recorded))[:2] == [f"{path}:4 in measure", "> 4 | @torch.no_grad()"]


def test_of_files_with_one_name_the_one_with_the_recorded_functions_is_taken(proflint, check):
    save(proflint, "job.py", "def train():\n" + "    pass\n" * 20)
    assert excerpt(check())[1:] == ["job.py has changed since the recording, or is another file."]
    assert excerpt(check("/cluster/job.py")) == ["/cluster/job.py:4 in measure"]
    save(proflint, "a/job.py", JOB)
    assert excerpt(check())[0] == "a/job.py:4 in measure"
    save(proflint, "b/job.py", JOB)
    assert not quotes(check())


def test_a_name_alone_does_not_make_a_file_the_recorded_one(proflint, check):
    save(proflint, "job.py", JOB)
    assert not quotes(check("/cluster/job.py", function="", frames=[]))
    assert quotes(check("job.py", function="", frames=[]))


def test_a_function_that_moved_is_shown_where_it_is_now(proflint, check):
    save(proflint, "job.py", "\n" * 30 + JOB, age=-60)
    lines = excerpt(check(line=8))
    assert lines[:2] == ["job.py:35 in measure", "> 35 | def measure(batch):"]
    assert "job.py has changed since the recording; this is where" in " ".join(lines)


def test_no_line_of_the_top_level_is_shown_once_functions_have_moved(proflint, check):
    save(proflint, "job.py", "import os\n" * 30 + JOB, age=-60)
    assert excerpt(check(line=2, function="<module>"))[1:] == [
        "job.py has changed since the recording."
    ]


def test_a_file_that_differs_and_is_older_than_the_recording_is_not_quoted(proflint, check):
    save(proflint, "job.py", "\n" * 8 + JOB)
    assert excerpt(check())[1:] == ["job.py has changed since the recording, or is another file."]


def test_a_newer_file_is_not_said_to_have_changed(proflint, check):
    save(proflint, "job.py", JOB, age=-60)
    assert excerpt(check())[-1] == "job.py is newer than the recording, so it may differ."


def test_odd_lines_stay_text_and_fit(proflint, check):
    save(proflint, "job.py", "x = '\x1b[2J```/home/alice/data'" + " + y" * 5000)
    text = check(line=1, function="<module>", frames=[])
    assert excerpt(text)[1].startswith("> 1 | x = '\\x1b[2J```~/data' + y")
    assert max(map(len, text.splitlines())) == 80
    assert "\n``````python\n> 1 | x =" in check(
        line=1, function="", frames=[], more=["--format=markdown"]
    )


def test_only_source_inside_the_working_folder_is_quoted(proflint, check):
    outside = proflint.write("outside/secret.py", "canary = 1\n")
    proflint.folder /= "work"
    proflint.write(".env", "canary=1\n")
    proflint.write(".jupyter/config.py", "canary = 1\n")
    proflint.write("binary.py", b"canary = 1\n\0\0")
    proflint.write("huge.py", "canary = 1\n" * 1_000_000)
    for link, target in {"link.py": outside, "env.py": ".env", "folder": outside.parent}.items():
        (proflint.folder / link).symlink_to(target)
    os.mkfifo(proflint.folder / "pipe.py")
    names = [".env", "binary.py", "huge.py", "link.py", "env.py", "pipe.py", "secret.py"]
    for file in [*names, outside, "../outside/secret.py", "folder/secret.py", ".jupyter/config.py"]:
        assert "canary" not in check(file, line=1, function="", frames=[])


def test_the_root_folder_does_not_put_every_file_inside(proflint, check):
    secret = proflint.write("settings.py", "canary = 1\n")
    assert "canary" in check(secret, line=1, function="", frames=[])
    folder, proflint.folder = proflint.folder, Path("/")
    text = proflint.run("check", folder / "t.json", "--rules", folder / "r.yaml", "--select=t")
    assert "t/here" in text.stdout and "canary" not in text.stdout


def test_a_snapshot_holds_no_source_and_gets_it_when_checked(proflint, check):
    save(proflint, "job.py", JOB)
    check()
    rules = ["--rules=r.yaml", "--select=t"]
    proflint.run("snapshot", "t.json", "-o", "t.snapshot", *rules)
    assert "no_grad" in proflint.run("check", "t.snapshot", *rules).stdout
    (proflint.folder / "job.py").unlink()
    assert "no_grad" not in proflint.run("check", "t.snapshot", *rules).stdout
