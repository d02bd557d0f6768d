"""The manual's commands run, its output is real, and its links lead somewhere."""

import gzip
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from support import stand_in_job
from support import tensorflow as tf
from support.command import ROOT
from support.jobs import cpu_job
from support.manual import FINDINGS_ARE_FINE, PAGES, blocks, run_shell, shell_with
from support.memory_job import Job

# Formats are recognised by content, so one trace can stand in for the files of any of them.
PROFILES = (
    *("trace.json", "new.json", "logs/a.json", "report.sqlite", "onnxruntime_profile__1.json"),
    *("benchmark.log", "profile.pb"),
)

# A block that holds one of these has a test of its own. Every other block is run with its page.
RUN_ELSEWHERE = {
    "| jq ": "tests/docs/test_scripting.py",
    "proflint watch": "tests/tools/test_watch.py",
    "proflint-ray": "tests/python/test_ray.py",
    "$PREFIX": "tests/docs/test_installing.py",
    "pip install": "tests/docs/test_installing.py",
    "tar -xf": "tests/docs/test_installing.py",
    "nsys profile": "tests/docs/test_pages.py",
}
NOT_OURS_OR_TOO_LONG = ("benchmark_model", "tools/dev ")

STAND_INS = {
    "bin/python": f'exec {shlex.quote(sys.executable)} "$1"',
    "bin/accelerate": 'exec python "$2"',
    "bin/srun": 'for task in 0 1; do SLURM_PROCID=$task "$@"; done',
    "train.sh": "exec python train.py",
}
START = """
mkdir .work; mv * .work; cd .work; PATH=$PWD/bin:$PATH
git init -qb main; git add .; git -c user.name=a -c user.email=a@b commit -qm a
git remote add origin .
"""


def commands_of(page):
    if page.name == "tutorial.md":  # It needs PyTorch: see tests/python/test_manual_examples.py.
        return ""
    others = (*RUN_ELSEWHERE, *NOT_OURS_OR_TOO_LONG)
    ours = [each for each in blocks(page.read_text(), "sh") if not any(x in each for x in others)]
    return "".join(f"(\n{block})\n" for block in ours)


def name_of(page):
    return str(page.relative_to(ROOT))


@pytest.fixture
def newcomers_files(proflint):
    shutil.copytree(ROOT / "examples", proflint.folder / "examples", copy_function=shutil.copy)
    for name in PROFILES:
        proflint.write(name, cpu_job())
    proflint.write("main.json.gz", gzip.compress(cpu_job().to_bytes()))
    proflint.write("pr.json.gz", gzip.compress(cpu_job(1, grown={"aten::sort": 2.6}).to_bytes()))
    for rank in range(2):
        proflint.write(f"traces/rank{rank}.json", cpu_job(rank=rank))
    proflint.run("tfprof", "op", *tf.write_dense(proflint), "--write_profile=profile_100")
    proflint.write("memory.pickle", Job().train())
    proflint.write("proflint.yaml", "")
    proflint.write("graph.pbtxt", tf.DENSE)
    proflint.write("run/graph.pb", tf.DENSE)
    proflint.write("run/step_0.pb", tf.DENSE_STEPS[0])
    stand_in_job.install(proflint)
    proflint.write("train.py", stand_in_job.JOB)
    for name, script in STAND_INS.items():
        proflint.write(name, f"#!/bin/sh -e\n{script}\n").chmod(0o755)


@pytest.mark.parametrize("page", [page for page in PAGES if commands_of(page)], ids=name_of)
def test_commands_do_their_job(proflint, newcomers_files, page):
    script = FINDINGS_ARE_FINE + START + commands_of(page)
    run_shell(proflint, script, PROFLINT_PYTHON=sys.executable)


@pytest.mark.skipif(not shutil.which("nsys"), reason="nsys is not on the PATH")
def test_nsys_records_and_exports(proflint):
    proflint.write("train.py", "")
    run_shell(proflint, shell_with("recording.md", "nsys profile"))
    assert (proflint.folder / "report.sqlite").exists()


def test_the_first_configuration_can_be_pasted(proflint):
    proflint.write("proflint.yaml", blocks((ROOT / "docs/configuration.md").read_text(), "yaml")[0])
    proflint.run("rules", "validate", exits=(0,))


def test_the_tests_that_run_the_other_commands_exist():
    assert all((ROOT / path).exists() for path in RUN_ELSEWHERE.values())


def sessions_of(page):
    """A line `...` stands for lines that the page leaves out."""
    return [each for each in blocks(page.read_text(), "console") if "$ proflint run" not in each]


@pytest.mark.parametrize("page", [page for page in PAGES if sessions_of(page)], ids=name_of)
def test_the_output_shown_is_real(proflint, newcomers_files, page):
    time = "--time=2025-03-01T10:00:00Z"
    proflint.run("keep", "main.json.gz", "--baseline=perf", "--commit=3f2a9c1", time)
    for session in sessions_of(page):
        command, shown = session.split("\n", 1)
        said = proflint.run(*shlex.split(command)[2:]).stdout
        pattern = "(?:.*\n)*".join(map(re.escape, re.split(r"(?m)^\.\.\.\n", shown)))
        assert re.match(pattern, said), said


def test_queries_run(proflint):
    for page in PAGES:
        for query in blocks(page.read_text(), "sql"):
            proflint.query(query, ROOT / "examples/slow_loader.pt.trace.json.gz")


def prose_of(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text())


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=name_of)
def test_links_lead_to_files_and_headings(page):
    for link in re.findall(r"\]\((?!https?:)([^) ]+)\)", prose_of(page)):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not anchor or anchor in anchors_of(target), link


def test_the_pages_that_sources_cite_exist():
    folders = ("checkers", "engine", "examples", "include", "packaging", "plugins", "proto")
    folders += ("python", "rules", "tests", "tools")
    cited = subprocess.run(
        ["grep", "-rIohE", r"\bdocs/[a-z/-]+\.md(#[a-z-]+)?", "action.yml", *folders],
        cwd=ROOT,
        capture_output=True,
        text=True,
        check=True,
    )
    for link in set(cited.stdout.split()):
        file, _, anchor = link.partition("#")
        assert (ROOT / file).exists(), link
        assert not anchor or anchor in anchors_of(ROOT / file), link


def test_the_readme_lists_every_page():
    readme, *pages = PAGES
    listed = readme.read_text().partition("## Manual")[2]
    assert [page for page in pages if f"({name_of(page)})" not in listed] == []
