"""Every format's answer to input past a limit, and to a machine that is short of memory."""

import gzip
import resource
import signal
import subprocess

import pytest
from support import tensorflow as tf
from support.trace import Trace
from support.xspace import XSpace, varint

pytestmark = pytest.mark.unsanitized("it cannot start under a cap on memory")

GB = 1 << 30


def xspace_that_goes_on():
    space = XSpace()
    space.step(1, 0, 10)
    return space.to_bytes() + b"\x0a" + varint(GB + 6) + b"\x12" + varint(GB)


# How each format starts a text of a gigabyte.
STARTS = {
    "pytorch": b'{"schemaVersion":1,"traceEvents":[{"ph":"X","cat":"cpu_op","name":"',
    "chrome": b'[{"ph":"X","ts":1,"dur":1,"pid":1,"tid":1,"name":"',
    "xspace": xspace_that_goes_on(),
    "graph": tf.graph(tf.node("a", "Add")) + b"\x0a" + varint(GB),
    "graph as text": b'node { op: "Add" name: "',
    "tflite": b"INFO: STARTING!\n",
    "nsys": b"SQLite format 3\0",
    "snapshot": b"proflint snapshot 1\n\0",
}


@pytest.fixture(scope="module")
def gigabyte():
    return gzip.compress(b"a" * (GB // 4096)) * 4096


@pytest.mark.parametrize("kind", STARTS)
def test_a_file_that_expands_without_end_meets_a_limit(proflint, gigabyte, kind):
    saved = proflint.write("endless", gzip.compress(gzip.compress(STARTS[kind]) + gigabyte))
    said = proflint.run("check", saved, exits=(2,), memory_mb=600).stderr
    assert "endless: " in said and "--limit " in said


@pytest.mark.parametrize("kind", sorted(STARTS.keys() - {"nsys"}))
def test_a_file_that_exceeds_the_memory_is_named(proflint, gigabyte, kind):
    saved = proflint.write("large", gzip.compress(STARTS[kind]) + gigabyte)
    said = proflint.run("check", saved, "--limit", "size=200MB", exits=(2,), memory_mb=50).stderr
    assert "large: " in said


def test_a_snapshot_counts_against_the_size_limit(proflint):
    trace = Trace()
    for at in range(100):
        trace.op(f"aten::{'x' * 200}{at}", 10 * at, 5)
    proflint.run("snapshot", proflint.write("trace.json", trace), "-o", "saved")
    size = (proflint.folder / "saved").stat().st_size
    assert "--limit size" in proflint.error("check", "saved", "--limit", f"size={size + 1}")


@pytest.mark.parametrize("memory_mb", range(6, 50, 4))
def test_running_out_of_memory_on_any_thread_is_an_error(proflint, memory_mb):
    trace = Trace()
    for at in range(10_000):
        trace.op(f"aten::op{at % 1000}", 10 * at, 5)
    saved = proflint.write("trace.json", trace)
    done = proflint.run("check", saved, "--jobs", 4, exits=(0, 1, 2), memory_mb=memory_mb)
    assert done.returncode != 2 or "memory" in done.stderr


def test_a_later_crash_is_not_put_down_to_memory(proflint, gigabyte):
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (50 << 20, 50 << 20))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.alarm(60)

    (proflint.folder / "logs").mkdir()
    command = [proflint.binary, "watch", "logs", "--settle=100ms", "--limit=size=200MB"]
    with subprocess.Popen(
        command, cwd=proflint.folder, stderr=subprocess.PIPE, preexec_fn=limit
    ) as watcher:
        assert b"waiting" in watcher.stderr.readline()
        proflint.write("logs/large", gzip.compress(STARTS["pytorch"]) + gigabyte)
        assert b"not enough memory" in watcher.stderr.readline()
        watcher.send_signal(signal.SIGSEGV)
        assert (watcher.wait(), watcher.stderr.read()) == (-signal.SIGSEGV, b"")
