"""Runs the shell of the GitHub action and of the GitLab job as their runners would."""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
import textwrap
import zipfile
from pathlib import Path

import pytest
from support import github, stand_in_job
from support.command import ROOT

ACTION = (ROOT / "action.yml").read_text()
GITLAB_JOB = (ROOT / "examples/gitlab-ci.yml").read_text()
MACHINE = platform.machine()


def script_after(mark, text):
    """The first YAML literal block after the mark."""
    block = re.search(r" \|\n(( +).*\n(\2.*\n)*)", text[text.index(mark) :])
    return textwrap.dedent(block[1])


def run(job, shell, script, **variables):
    path = f"{job.proflint.binary.parent}:{os.defpath}"
    return subprocess.run(
        [*shell, "-c", script],
        cwd=job.proflint.folder,
        env={"PATH": path, **variables},
        capture_output=True,
        text=True,
        check=False,
    )


def step(job, name, **variables):
    script = script_after(f"- id: {name}\n", ACTION)
    return run(job, ["bash", "-eo", "pipefail"], script, **variables)


def runner(job):
    return {
        "GITHUB_ACTION_PATH": str(ROOT),
        "GITHUB_OUTPUT": str(job.proflint.folder / ".output"),
        "GITHUB_STEP_SUMMARY": "summary.md",
        "GITHUB_SHA": "3f2a9c1" + "0" * 33,
        "RUNNER_TEMP": str(job.proflint.folder),
    }


def check_step(job, **inputs):
    defaults = dict(
        re.findall(r'  ([\w-]+):\n    description: .*\n    default: "?([^"\n]*)', ACTION)
    )
    variables = re.findall(r"(\w+): \$\{\{ inputs\.([\w-]+) \}\}", ACTION)
    values = {variable: {**defaults, **inputs}[name] for variable, name in variables}
    return step(job, "check", **runner(job) | values)


def test_the_action_fails_on_a_slowdown_and_says_why(job):
    baseline = "".join(job.save(f"base {run}.json") + "\n" for run in range(2))
    done = check_step(job, profile=job.save("my $run.json", work=8000), baseline=baseline)
    assert done.returncode == 1, done.stderr
    assert re.search("^::error .*steps/regression.*aten::mm", done.stdout, re.MULTILINE)
    assert "2 baseline runs" in (job.proflint.folder / "summary.md").read_text()
    written = sorted(path.name for path in (job.proflint.folder / "proflint-reports").iterdir())
    assert written == ["report.html", "report.json", "report.md", "report.sarif"]


@pytest.mark.parametrize(
    ("inputs", "status"),
    [
        ({}, 1),
        ({"baseline": "train.json"}, 0),
        ({"fail-on": "never"}, 0),
        ({"args": "--ignore\ninput\n"}, 0),
        ({"args": "--ignore 'input'  --jobs=1 \\\n --select \"input, steps\""}, 0),
        ({"args": "--fail-on never"}, 0),
        ({"args": "--jobs 1 --baseline=train.json"}, 0),
        ({"args": "--help"}, 2),
        ({"args": "--ignore 'input"}, 2),
        ({"args": "--ignore $(touch ran)"}, 2),
        ({"baseline": "train.json\nmissing.snapshot"}, 2),
        ({"keep": "true"}, 2),
        ({"keep": "yes", "baseline": "perf"}, 2),
        ({"command": "true"}, 2),
        ({"against": "main"}, 2),
    ],
)
def test_the_actions_inputs(job, inputs, status):
    assert check_step(job, profile="train.json", **inputs).returncode == status
    assert not (job.proflint.folder / "ran").exists()


def test_the_action_takes_patterns_and_a_file_with_spaces(job):
    for name in ("old/a/1.json", "old/b c/2.json", "new/run.json"):
        job.save(name)
    job.proflint.write("my settings.yaml", "ignore: [input]")
    given = {"profile": "new/*.json", "args": "--config\nmy settings.yaml"}
    assert check_step(job, baseline="old/**/*.json", **given).returncode == 0
    assert "2 baseline runs" in (job.proflint.folder / "summary.md").read_text()
    assert "none/*.json" in check_step(job, profile="none/*.json").stderr


@pytest.mark.parametrize(
    ("baseline", "keep"),
    [
        ("missing.snapshot", "false"),
        ("perf/*.snapshot", "false"),
        ("perf", "false"),
        ("perf", "true"),
        ("not fetched", "true"),
    ],
)
def test_a_first_run_says_that_it_was_compared_with_nothing(job, baseline, keep):
    job.proflint.write("perf/.gitkeep", "")
    done = check_step(job, profile=job.save("run.json", wait=0), baseline=baseline, keep=keep)
    assert done.returncode == 0 and "::warning title=proflint::There is no baseline" in done.stdout
    assert (job.proflint.folder / "summary.md").read_text().startswith("> **First run.**")


@pytest.mark.parametrize("baseline", [".main.json", "old/.*.json", "gone.snapshot", "links"])
def test_a_hidden_or_broken_baseline_is_no_first_run(job, baseline):
    for name in (".main.json", "old/.main.json", "links/.gitkeep"):
        job.save(name, wait=0)
    for link in ("gone.snapshot", "links/main.snapshot"):
        (job.proflint.folder / link).symlink_to("not fetched")
    slow = job.save("slow.json", work=8000, wait=0)
    done = check_step(job, profile=slow, baseline=baseline)
    assert done.returncode != 0 and "no baseline yet" not in done.stdout


def test_a_file_that_is_named_like_a_flag_is_a_file(job):
    job.save("--help")
    assert check_step(job, profile="*help").returncode == 1


def test_the_action_keeps_a_run_and_draws_the_history(job):
    assert check_step(job, profile="train.json", baseline="perf/\n", keep="true").returncode == 0
    assert (job.proflint.folder / "proflint-reports/history.html").exists()
    done = check_step(job, profile=job.save("slow.json", work=8000), baseline="perf/", keep="true")
    assert done.returncode == 1 and len(list((job.proflint.folder / "perf").iterdir())) == 1
    assert "no baseline yet" not in done.stdout
    assert "commit 3f2a9c1" in (job.proflint.folder / "summary.md").read_text()


@pytest.fixture
def hub():
    with github.GitHub() as server:
        yield server
        server.shutdown()


def comment_folder(job):
    return Path((job.proflint.folder / ".output").read_text().rpartition("comment=")[2].strip())


def comment_step(job, hub, **changes):
    variables = {
        "GITHUB_API_URL": hub.url,
        "GITHUB_SERVER_URL": hub.url,
        "GITHUB_REPOSITORY": github.REPOSITORY,
        "GITHUB_TOKEN": github.TOKEN,
        "GITHUB_WORKFLOW": "performance",
        "GITHUB_JOB": "proflint",
        "GITHUB_RUN_ID": "1",
        "PULL_REQUEST": str(github.PULL_REQUEST),
        "HEAD_SHA": "3f2a9c1",
        "INPUT_REPORTS": "proflint-reports",
        "COMMENT": str(comment_folder(job)),
    }
    done = step(job, "comment", **runner(job) | variables | changes)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_one_comment_is_kept_up_to_date(job, hub):
    for _ in range(200):
        hub.add("Looks good.")
    check_step(job, profile="train.json", baseline="perf")
    comment_step(job, hub)
    [ours] = hub.comments[200:]
    assert "First run." in ours["body"] and "input/no-workers" in ours["body"]
    copy = hub.comments[0]["body"] = ours["body"]

    check_step(job, profile=job.save("slow.json", work=8000), baseline="train.json")
    comment_step(job, hub)
    assert "steps/regression" in ours["body"] and "First run." not in ours["body"]
    check_step(job, profile="missing.json")
    comment_step(job, hub)
    assert "could not be done" in ours["body"] and "steps/regression" not in ours["body"]
    assert len(hub.comments) == 201 and hub.comments[0]["body"] == copy
    comment_step(job, hub, GITHUB_JOB="another")
    assert len(hub.comments) == 202


def test_a_comment_that_is_too_long_is_cut(job, hub):
    check_step(job, profile="train.json")
    (comment_folder(job) / "report.md").write_text("█" * 70_000)
    comment_step(job, hub)
    assert "cut short" in hub.comments[0]["body"]


@pytest.mark.parametrize(
    ("fault", "said"), [("read_only", "::notice.*fork"), ("outage", "::warning.*502")]
)
def test_a_comment_that_cannot_be_posted_fails_nothing(job, hub, fault, said):
    setattr(hub, fault, True)
    check_step(job, profile="train.json")
    assert re.match(said, comment_step(job, hub)) and hub.comments == []


def test_the_action_runs_a_command_against_a_worktree_of_the_target_branch(job):
    folder = job.proflint.folder

    def git(*args):
        identity = ("-c", "user.name=A", "-c", "user.email=a@example.com")
        return subprocess.check_output(["git", *identity, *args], cwd=folder, text=True)

    stand_in_job.install(job.proflint)
    job.proflint.write("ms", "10")
    git("init", "--initial-branch=main")
    git("add", ".")
    git("commit", "--message=Old")
    git("remote", "add", "origin", ".")
    job.proflint.write("ms", "11")
    command = f'{sys.executable} job.py "ms=$(cat ms)"'
    done = check_step(job, command=command, against="main")
    assert done.returncode == 1, done.stderr
    assert re.search("^::error .*The step is 10%25 slower", done.stdout, re.MULTILINE)
    assert len(git("worktree", "list").splitlines()) == 1
    assert check_step(job, command=command, against="").returncode == 0


def test_the_action_spares_a_profile_that_is_named_like_a_report(job):
    before = (job.proflint.folder / job.save("report.json")).read_bytes()
    assert check_step(job, profile="train.json", reports=".").returncode == 2
    assert (job.proflint.folder / "report.json").read_bytes() == before


def write_wheel(job, folder, machine=MACHINE):
    """Its command prints the folder."""
    name = f"{folder}/proflint-0.1.0-py3-none-manylinux_2_28_{machine}.whl"
    with zipfile.ZipFile(job.proflint.write(name, ""), "w") as wheel:
        wheel.writestr("proflint/_native/bin/proflint", f"#!/bin/sh\necho {folder}")


def find_step(job, **changes):
    """Where the command comes from. The action's release is the folder that its ref names."""
    folder = job.proflint.folder
    for part in ("CMakeLists.txt", "cmake", "engine", "checkers", "plugins", "proto"):
        job.proflint.write(f"action/{part}", "")
    shutil.copytree(ROOT / "tools/action", folder / "action/tools/action", dirs_exist_ok=True)
    job.proflint.write("bin/gh", '#!/bin/bash\ncp "../${10}"/$8 "$6"').chmod(0o755)
    installed = [str(job.proflint.binary.parent)] if changes.pop("installed", False) else []
    path, output = job.proflint.write(".path", ""), job.proflint.write(".output", "")
    variables = runner(job) | {
        "PATH": ":".join(
            [f"{folder}/bin", *installed, os.path.dirname(sys.executable), os.defpath]
        ),
        "GITHUB_ACTION_PATH": f"{folder}/action",
        "GITHUB_PATH": str(path),
        **dict.fromkeys(("INPUT_WHEEL", "ACTION_REPOSITORY", "ACTION_REF"), ""),
    }
    done = step(job, "find", **variables | changes)
    if done.returncode != 0:
        return done.stdout.splitlines()[-1]
    if re.fullmatch("sources=[0-9a-f]{16}\n", output.read_text()):
        return "a build"
    if added := path.read_text().strip():
        return subprocess.check_output([f"{added}/proflint"], text=True).strip()
    return "the PATH"


def test_the_action_builds_only_as_a_last_resort(job):
    for folder in ("v1", "action/dist", "given one"):
        write_wheel(job, folder, machine="riscv64")
    job.proflint.write(f"v1/zoo-1.0-py3-none-manylinux_2_28_{MACHINE}.whl", "")
    assert find_step(job) == find_step(job, ACTION_REF="v1") == "a build"
    write_wheel(job, "v1")
    assert find_step(job, ACTION_REF="v1") == "v1"
    write_wheel(job, "action/dist")
    assert find_step(job, ACTION_REF="v1") == "action/dist"
    assert find_step(job, installed=True) == "the PATH"
    assert "::error" in find_step(job, installed=True, INPUT_WHEEL="given one/*.whl")
    write_wheel(job, "given one")
    assert find_step(job, installed=True, INPUT_WHEEL="given one/*.whl") == "given one"


def test_the_action_refuses_a_damaged_wheel(job):
    wheel = job.proflint.write(f"proflint_{MACHINE}.whl", "<html>Not Found</html>")
    assert "is not a wheel of proflint" in find_step(job, INPUT_WHEEL=wheel.name)


@pytest.mark.parametrize(("work", "status"), [(4000, 0), (8000, 1)])
def test_the_gitlab_job(job, work, status):
    job.save("profile/trace.json", work=work)
    job.save("baseline/one.json")
    job.save("baseline/two.json")
    variables = dict(re.findall(r"(PROFLINT_\w+): (\S+)", GITLAB_JOB))
    variables["PROFLINT_BASELINE"] = "baseline/*"
    done = run(job, ["sh", "-e"], script_after("script:", GITLAB_JOB), **variables)
    assert done.returncode == status, done.stderr
    for artifact in re.findall(r"proflint-reports/[\w.-]+", GITLAB_JOB.split("artifacts:")[1]):
        assert (job.proflint.folder / artifact).stat().st_size > 0
    issues = json.loads((job.proflint.folder / "proflint-reports/code-quality.json").read_text())
    assert ("steps/regression" in [issue["check_name"] for issue in issues]) == bool(status)
