import fcntl
import os
import pty
import re
import struct
import subprocess
import termios

import pytest
from support.trace import Trace


def test_the_whole_report(job):
    assert job.report("text") == (
        """\
train.json: PyTorch, 8 steady steps of 10 ms

Input-bound: waiting for data takes 60% of each step.

  input         6 ms  60%  ########################
  host compute  4 ms  40%  ################
  By purpose: loading 60% (in main), forward 30%, other 10% (in head).

error    acme/waiting  saves about 6 ms a step (60%)
  Batches load on the training thread, and all that while nothing else can make
  progress.
  at    src/my train.py:42 in main
  fix   Use workers:
          DataLoader(data, batch_size=32, num_workers=2,
              persistent_workers=True)

warning  acme/top-op
  aten::mm ran 8 times.
  fix   Call aten::mm less.

note     acme/remark: All is counted.
skipped  acme/needy: record shapes

1 error, 1 warning, 1 note. More: proflint rules explain acme/waiting
"""
    )


def on_terminal(job, columns, **variables):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 24, columns, 0, 0))
    command = [job.proflint.binary, "check", "train.json", *job.rules]
    env = {"TERM": "xterm", **variables}
    subprocess.run(command, cwd=job.proflint.folder, stdout=theirs, env=env, check=False)
    text = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    return text


def test_a_terminal_gets_colour_and_its_width(job):
    coloured = on_terminal(job, 60)
    assert "\x1b[1;31merror\x1b[0m" in coloured
    lines = re.sub(r"\x1b\[[\d;]+m", "", coloured).splitlines()
    assert 50 < max(map(len, lines)) <= 60
    assert "\x1b" not in on_terminal(job, 60, NO_COLOR="1")


@pytest.mark.parametrize(
    ("kernel", "verdict"),
    [
        (900, "Compute-bound: the GPU computes during 90% of each step."),
        (300, "Host-bound: the GPU waits for the host during 70% of each step"),
    ],
)
def test_the_verdict_follows_the_device(job, kernel, verdict):
    trace = Trace()
    for step in range(4):
        start = 1000 * step
        trace.step(step, start, 1000).op("aten::mm", start, 1000)
        trace.kernel("gemm", start + 10, kernel, launch=start + 1)
    text = job.report("text", path=job.proflint.write("gpu.json", trace))
    assert verdict in text and "1 GPU (NVIDIA A100-SXM4-40GB)" in text


def test_a_profile_without_work_gets_no_verdict(job):
    trace = Trace()
    for step in range(4):
        trace.step(step, 1000 * step, 1000)
    assert "No verdict" in job.report("text", path=job.proflint.write("bare.json", trace))


def test_a_crowded_report_keeps_every_warning_and_counts_the_notes(job):
    rule = """  - {id: acme/%s, summary: s, severity: %s, checker: sql,
      fix: f, message: "item {subject}",
      query: "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 9)
              SELECT i AS subject FROM n"}
"""
    rules = "rules:\n" + rule % ("loud", "warning") + rule % ("quiet", "note")
    text = job.report("text", "--rules", job.proflint.write("many.yaml", rules))
    assert (text.count("acme/loud"), text.count("\nnote ")) == (9, 3)
    assert "and 7 more notes" in text and "In full: --format markdown" in text


def test_serving_steps_are_told_apart(job):
    trace, start = Trace(), 0
    for context, generation, length in [(2, 0, 9000), *[(0, 2, 2000)] * 5]:
        name = f"execute_context_{context}({64 * context})_generation_{generation}({generation})"
        trace.annotation(name, start, length).kernel("gemm", start + 10, length - 10, launch=start)
        start += length
    text = job.report("text", path=job.proflint.write("serving.json", trace))
    assert re.search(r"phase +steps +p50 +p99\n", text)
    assert re.search(r"decode +5 +2 ms +2 ms\n", text) and re.search("prefill +1 +9 ms", text)


def test_ranks_are_named_in_runs(job):
    for rank in range(6):
        wait = 0 if rank in (3, 4) else 6000
        job.save(f"run/{rank}.json", wait=wait, distributedInfo={"rank": rank, "world_size": 6})
    text = job.report("text", path="run")
    assert "  on    ranks 0-2, 5; the evidence is of rank 1\n" in text and "all 6 ranks\n" in text
