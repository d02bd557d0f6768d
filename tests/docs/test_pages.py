"""The manual's commands run, and its links lead somewhere."""

import gzip
import os
import re
import shutil
import subprocess

import pytest
from support import tensorflow as tf
from support.command import ROOT
from support.jobs import cpu_job
from support.manual import PAGES, blocks
from support.memory_job import Job

# Formats are recognised by content, so one trace can stand in for the files of any of them.
PROFILES = (
    *("trace.json", "new.json", "logs/a.json", "report.sqlite", "onnxruntime_profile__1.json"),
    *("benchmark.log", "profile.pb"),
)


def commands_of(page):
    """The blocks in which every command is ours and comes to an end."""
    ours = re.compile(r"(?:(?:proflint (?!watch|run)| ).*\n)+")
    return "".join(filter(ours.fullmatch, blocks(page.read_text(), "sh")))


def name_of(page):
    return str(page.relative_to(ROOT))


@pytest.fixture
def newcomers_files(proflint):
    shutil.copytree(ROOT / "examples", proflint.folder / "examples", copy_function=shutil.copy)
    for name in PROFILES:
        proflint.write(name, cpu_job())
    for name in ("main.json.gz", "pr.json.gz"):
        proflint.write(name, gzip.compress(cpu_job().to_bytes()))
    for rank in range(2):
        proflint.write(f"traces/rank{rank}.json", cpu_job(rank=rank))
    proflint.run("tfprof", "op", *tf.write_dense(proflint), "--write_profile=profile_100")
    proflint.write("memory.pickle", Job().train())
    proflint.write("proflint.yaml", "")
    proflint.write("graph.pbtxt", tf.DENSE)
    proflint.write("run/graph.pb", tf.DENSE)
    proflint.write("run/step_0.pb", tf.DENSE_STEPS[0])


@pytest.mark.parametrize("page", [page for page in PAGES if commands_of(page)], ids=name_of)
def test_commands_do_their_job(proflint, newcomers_files, page):
    findings_are_fine = 'proflint() { "$BINARY" "$@" || [ $? = 1 ]; }\n'
    done = subprocess.run(
        ["bash", "-ec", findings_are_fine + commands_of(page)],
        cwd=proflint.folder,
        env=os.environ | {"BINARY": str(proflint.binary)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr.decode()
    assert done.stdout


def test_the_readme_shows_the_real_report(proflint, newcomers_files):
    [shown] = blocks((ROOT / "README.md").read_text(), "text")
    command, report = shown.split("\n", 1)
    assert proflint.run(*command.split()[2:]).stdout.startswith(report)


def prose_of(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text())


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_to_files_and_headings(page):
    for link in re.findall(r"\]\((?!https?:)([^) ]+)\)", prose_of(page)):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not anchor or anchor in anchors_of(target), link
