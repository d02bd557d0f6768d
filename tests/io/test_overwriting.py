"""An output replaces an earlier output, and nothing else."""

import gzip
import os
import re
import sqlite3
import subprocess
import tarfile

import pytest
from support import tensorflow as tf
from support.jobs import cpu_job
from support.xspace import XSpace

TFPROF = "tfprof code --graph_path=graph --op_log_path=log --run_meta_path=step0 --select=micros"
WRITERS = {
    "check": "check run.json --output=json={}",
    "snapshot": "snapshot run.json -o {}",
    "export": "query run.json --export={}",
    "tfprof text": TFPROF + " --output=file:outfile={}",
    "tfprof advice": "tfprof advise --graph_path=graph --dump_to_file={}",
    "pprof": TFPROF + " --output=pprof:outfile={}",
    "timeline": TFPROF + " --step=0 --output=timeline:outfile=out",
    "profile": TFPROF + " --write_profile={}",
}
OUT = "out_0"


@pytest.fixture(autouse=True)
def inputs(proflint):
    proflint.write("run.json", cpu_job(loading=9000))
    tf.write_dense(proflint)


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def refusal(proflint, command, **options):
    before = files_in(proflint.folder)
    said = proflint.run(*command.split(), exits=(2,), **options).stderr
    assert files_in(proflint.folder) == before
    return said


def precious_files(proflint):
    trace, space = cpu_job(seed=1).to_bytes(), XSpace()
    space.step(1, 0, 10)
    with tarfile.open(proflint.folder / "packed", "w:xz") as archive:
        archive.add(proflint.folder / "run.json")
    with sqlite3.connect(proflint.folder / "nsys") as export:
        export.execute("CREATE TABLE StringIds(id, value)")
    proflint.run("tfprof", "--run_meta_path=step1", "--write_profile=profile")
    return [
        *(trace, trace[:40], trace[40:], gzip.compress(trace), gzip.compress(trace)[:12]),
        *(space.to_bytes(), b"\0" * 600, b"{}", b"# Needs: PyTorch, numpy\n\nimport torch\n"),
        b'checkers {\n  key: "A"\n  value {\n    options {\n    }\n  }\n}\n',
        *((proflint.folder / name).read_bytes() for name in ("packed", "nsys", "profile")),
        *((proflint.folder / name).read_bytes() for name in ("graph", "log", "step1")),
    ]


@pytest.mark.parametrize("writer", WRITERS)
def test_nothing_foreign_is_replaced(proflint, writer):
    for content in precious_files(proflint):
        proflint.write(OUT, content)
        assert f"{OUT}: this file exists" in refusal(proflint, WRITERS[writer].format(OUT))


@pytest.mark.parametrize("writer", WRITERS)
def test_an_empty_file_and_an_earlier_output_are_replaced(proflint, writer):
    out = proflint.write(OUT, "")
    for _ in range(2):
        proflint.run(*WRITERS[writer].format(OUT).split())
        assert out.stat().st_size > 0


def pairs_of_each_outcome(proflint):
    proflint.write("quick.json", cpu_job(loading=500))
    cut = proflint.write("cut " * 60, cpu_job(loading=9000).to_bytes()[:-300])
    others = ("run.json", "quick.json", cut, "graph")
    pairs = [pair for other in others for pair in (("run.json", other), (other, "run.json"))]
    return [*pairs, ("graph", "graph")]


def test_every_report_is_known_again(proflint):
    said = proflint.error("check", "run.json", "--output=what=x")
    formats = re.search("one of (.*)", said)[1].split(", ")
    outputs = [f"--output={form}={form}.pbtxt" for form in formats]
    outputs += [
        f"--output={form}={form}.{end}" for form in ("advice", "overview") for end in ("pb", "json")
    ]
    long_name = proflint.write("a b/" + "long" * 60, cpu_job(steps=1))
    runs = [["run.json"], ["graph"], [long_name], ["run.json", "--select=budget"]]
    runs += [[now, "--baseline", base] for base, now in pairs_of_each_outcome(proflint)]
    for args in runs * 2:
        proflint.run("check", *args, *outputs)
    for form in formats:
        report = (proflint.folder / f"{form}.pbtxt").read_bytes()
        proflint.write(f"{form}.pbtxt", report.replace(b"\n", b"\r\n"))
    proflint.run("check", "run.json", *outputs)


@pytest.mark.parametrize("form", ["text", "markdown", "json"])
def test_every_diff_is_known_again(proflint, form):
    for pair in pairs_of_each_outcome(proflint):
        proflint.write("d", proflint.run("diff", *pair, "--format", form).stdout)
        proflint.run("check", "run.json", "--output=html=d")


@pytest.mark.parametrize("writer", sorted(WRITERS.keys() - {"snapshot"}))
def test_only_a_snapshot_replaces_a_snapshot(proflint, writer):
    proflint.run("snapshot", "run.json", "-o", OUT)
    refusal(proflint, WRITERS[writer].format(OUT))


@pytest.mark.parametrize("out", ["saved/main", "soft", "hard", "new/../saved/main"])
@pytest.mark.parametrize("read", ["saved/main", "saved"])
def test_a_snapshot_that_is_read_is_an_input(proflint, read, out):
    proflint.run("snapshot", "run.json", "-o", "saved/main")
    (proflint.folder / "soft").symlink_to("saved/main")
    (proflint.folder / "hard").hardlink_to(proflint.folder / "saved/main")
    assert "this is an input" in refusal(proflint, f"snapshot {read} -o {out}")


def test_a_file_on_stdin_is_an_input(proflint):
    proflint.run("snapshot", "run.json", "-o", "main")
    with (proflint.folder / "main").open("rb") as given:
        command = [proflint.binary, "snapshot", "-", "-o", proflint.folder / "main"]
        assert subprocess.run(command, stdin=given, check=False).returncode == 2


def test_outputs_may_lie_beside_the_profile(proflint):
    proflint.write("logs/run.json", cpu_job())
    for _ in range(2):
        proflint.run("snapshot", "logs", "-o", "logs/main.snapshot")
        proflint.run("check", "logs", "--output=json=logs/report.json")


def test_an_empty_input_is_kept(proflint):
    proflint.write("proflint.yaml", "")
    refusal(proflint, "check run.json --output=json=proflint.yaml")
    for writer in ("tfprof text", "tfprof advice", "pprof", "profile"):
        assert "is an input" in refusal(proflint, WRITERS[writer].format("proflint.yaml"))
    refusal(proflint, "tfprof --graph_path=graph", stdin=b"op -output file:outfile=proflint.yaml\n")
    proflint.write("log", "")
    refusal(proflint, "tfprof op --graph_path=graph --op_log_path=log --dump_to_file=log")


def test_the_refusal_comes_before_any_reading(proflint):
    for writer in ("check", "snapshot", "export"):
        command = WRITERS[writer].format("graph").replace("run.json", "missing")
        assert "graph: this file exists" in refusal(proflint, command)


def test_two_outputs_need_two_files(proflint):
    (proflint.folder / "link").symlink_to("a")
    assert "two outputs" in refusal(proflint, "check run.json --output=json=a --output=html=link")
    assert "two outputs" in refusal(proflint, TFPROF + " --write_profile=a --dump_to_file=./a")
    proflint.run("check", "run.json", "--output=json=/dev/null", "--output=html=/dev/null")


def test_no_timeline_is_written_if_one_is_refused(proflint):
    proflint.write("out_1", cpu_job())
    refusal(proflint, "tfprof graph --run_meta_path=step0,step1 --output=timeline:outfile=out")


def test_the_prompt_refuses_too(proflint):
    refusal(proflint, "tfprof --graph_path=graph", stdin=b"op -output file:outfile=run.json\n")


def test_a_fifo_is_written_in_place(proflint):
    os.mkfifo(proflint.folder / "pipe")
    with subprocess.Popen(["cat", "pipe"], cwd=proflint.folder, stdout=subprocess.PIPE) as reader:
        proflint.run("check", "run.json", "--output=markdown=pipe")
        assert reader.stdout.read().startswith(b"## proflint")


def test_githubs_summary_is_added_to(proflint):
    summary = proflint.write("summary", "Trained.\n")
    env = {"GITHUB_STEP_SUMMARY": str(summary)}
    proflint.run("check", "run.json", "--output=markdown=summary", env=env)
    assert summary.read_text().startswith("Trained.\n## proflint")
