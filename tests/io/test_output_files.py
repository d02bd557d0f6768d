"""An output file is written whole or not at all."""

import json
import os
import resource
import signal
import subprocess

import pytest
from support.trace import Trace

OLD = "## proflint: No findings\n"

# Sends a signal when a file is whole but not yet in place. NFS has no unnamed files.
SHIM = """
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int fsync(int file) { return kill(getpid(), atoi(getenv("SIGNAL"))); }
int open(const char* path, int flags, ...) {
  if (getenv("NFS") && (flags & O_TMPFILE) == O_TMPFILE) return errno = EOPNOTSUPP, -1;
  return syscall(SYS_openat, AT_FDCWD, path, flags, 0666);
}
"""
WRITERS = [
    ("check", "t.json", "--output=json=out/file"),
    ("snapshot", "t.json", "-o", "out/file"),
    ("query", "t.json", "--export=out/file"),
]


@pytest.fixture
def trace(proflint):
    return proflint.write("t.json", Trace().op("aten::mm", 100, 10))


def test_a_full_disk_leaves_the_old_file(proflint, trace):
    def fill_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    old = proflint.write("out/report.md", OLD)
    command = [proflint.binary, "check", trace, "--output", f"json={old}"]
    done = subprocess.run(
        command, preexec_fn=fill_disk, capture_output=True, text=True, check=False
    )
    assert done.returncode == 2
    assert "report.md" in done.stderr
    assert [path.read_text() for path in old.parent.iterdir()] == [OLD]


def test_links_and_permissions_are_kept(proflint, trace):
    target = proflint.write("real.json", OLD)
    target.chmod(0o600)
    link = proflint.folder / "link.json"
    link.symlink_to("real.json")
    proflint.run("check", trace, "--output", "json=link.json")
    assert link.is_symlink()
    assert json.loads(target.read_text())["schema"] == 1
    assert target.stat().st_mode & 0o777 == 0o600


def test_folders_are_made(proflint, trace):
    proflint.run("check", trace, "--output", "json=a/b/report.json")
    assert json.loads((proflint.folder / "a/b/report.json").read_text())["schema"] == 1


def test_a_redirected_descriptor_is_appended_to(proflint, trace):
    log = proflint.write("log", "before\n")
    with log.open("a") as out:
        command = [proflint.binary, "check", trace, "--output", "json=/dev/stdout"]
        subprocess.run(command, stdout=out, check=True)
    assert log.read_text().startswith("before\n")
    assert '"schema"' in log.read_text()


@pytest.fixture
def shimmed(proflint, trace):
    compile_shim = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", "shim.so"]
    subprocess.run(compile_shim, input=SHIM.encode(), cwd=proflint.folder, check=True)
    (proflint.folder / "out").mkdir()
    return {"LD_PRELOAD": "./shim.so", "TMPDIR": "out", "SQLITE_TMPDIR": "out"}


@pytest.mark.unsanitized("its runtime must be loaded first")
@pytest.mark.parametrize("command", WRITERS)
def test_a_kill_leaves_no_file(proflint, shimmed, command):
    proflint.run(*command, env={**shimmed, "SIGNAL": "9"}, exits=(-9,))
    assert os.listdir(proflint.folder / "out") == []


@pytest.mark.unsanitized("its runtime must be loaded first")
@pytest.mark.parametrize("command", WRITERS)
def test_without_unnamed_files_a_signal_waits_for_the_write(proflint, shimmed, command):
    proflint.run(*command, env={**shimmed, "SIGNAL": "15", "NFS": "1"}, exits=(-15,))
    assert os.listdir(proflint.folder / "out") == ["file"]
