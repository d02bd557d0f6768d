"""No report or snapshot names a home folder."""

import ctypes
import json
import re

import pytest
from support import tensorflow as tf
from support.command import Proflint
from support.jobs import LOADER
from support.rules import advise, pack, rule
from support.trace import Trace

OWN = "/scratch/9/alice"
HOMES = ["/home/alice", "/Users/alice", r"C:\Users\alice b", "/mnt/nfs/u/alice", OWN]


def job_in(home, wait=6000):
    trace = Trace()
    trace.python(f"{home}/app/train.py(1): main", 0, 8 * (wait + 4000))
    for step in range(8):
        start = step * (wait + 4000)
        trace.step(step, start, wait + 4000).annotation(LOADER, start, wait)
        trace.python(f"{home}/app/data.py(7): load", start + 1, wait - 2)
        trace.python(f"{home}/env/site-packages/PIL/Image.py(9): open", start + 2, wait - 4)
        trace.annotation(f"{'read ' * 13}{home}/data", start + 3, wait - 6)
        trace.op("aten::mm", start + wait, 4000)
    return trace


def unpacked(snapshot):
    frame = snapshot.read_bytes().partition(b"\0")[2]
    content = ctypes.create_string_buffer(1 << 20)
    sizes = [ctypes.c_size_t(len(each)) for each in (content, frame)]
    size = ctypes.CDLL("libzstd.so.1").ZSTD_decompress(content, sizes[0], frame, sizes[1])
    assert size > 0
    return content.raw[:size]


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("at /home/al/a.py:1;/root/b.py", "at ~/a.py:1;~/b.py"),
        ("in /home/al.", "in ~."),
        ("file:///Users/al/a", "file://~/a"),
        (r"c:\\users\\Al O Neil\\a.py", r"~\\a.py"),
        ("/mnt/c/Users/al/a /private/home/al/a", "~/a ~/a"),
        ("/home1/01234/al/a /global/homes/a/al/a /home/users/al/a", "~/a ~/a ~/a"),
        ("/home/a/al/a /home/u/src/a /home/1234/src/a", "~/a ~/src/a ~/src/a"),
        ("/home/CORP/al/a /home/ad.corp.com/al/a /home/al@corp.com/src/a", "~/a ~/a ~/src/a"),
        ("/home/al.li/src/a /home/AB12/src/a /Users/AL/src/a", "~/src/a ~/src/a ~/src/a"),
        ("/mnt/c/Users/Al O'Neil/a /Users/Bob Al/a", "~/a ~/a"),
        ("/Users/al holds src/a", "~ holds src/a"),
        ("/tmp/torchinductor_al.li/c/a.py", "/tmp/torchinductor_USER/c/a.py"),
        ("in /tmp/pytest-of-al.", "in /tmp/pytest-of-USER."),
        ("//home/al/users/api/a", "/~/users/api/a"),
        ("/mnt/old~/home/al/a", "~/a"),
        ("../../home/al/a", "../../~/a"),
        (f"-I{OWN}/a {OWN}2/a", f"-I~/a {OWN}2/a"),
        *(
            (same, same)
            for same in (
                "src/home/views/a.py ./users/b/c ~/x/home/y/z",
                "/attention/u/MatMul jit(step)/root/dot",
                "/tmp/torchinductor_cache/a.py /src/torchinductor_utils.py",
                "https://example.org/users/al/a",
                "/layer/root/Conv /rooted/a /srv/app/users/models.py /home",
            )
        ),
    ],
)
def test_what_counts_as_a_home(proflint, monkeypatch, text, hidden):
    monkeypatch.setenv("HOME", OWN + "/")
    quoted = text.replace("'", "''")
    [finding] = advise(proflint, rule("a", f"SELECT '{quoted}' AS subject"))["findings"]
    assert finding["subject"] == hidden


@pytest.mark.parametrize("home", HOMES)
def test_a_profiles_home_reaches_no_output(proflint, monkeypatch, home):
    monkeypatch.setenv("HOME", OWN)
    proflint.write("old.json", job_in(home, wait=500))
    proflint.write("new.json", job_in(home))
    formats = re.search("one of (.*)", proflint.error("check", "x", "--output=y"))[1].split(", ")
    texts = [
        proflint.run("check", "new.json", "--baseline=old.json", "--format", form).stdout
        for form in formats
    ]
    texts.append(proflint.run("diff", "new.json", "old.json", "--format=json").stdout)
    proflint.run("snapshot", "new.json", "-o", "saved")
    texts.append(unpacked(proflint.folder / "saved").decode(errors="replace"))
    assert [text for text in texts if re.search("alice|/scratch", text)] == []
    [finding] = proflint.findings("input/no-workers", "new.json")
    assert finding["location"]["file"] == "~/app/data.py"


def test_a_home_is_not_split_into_scopes(proflint):
    graph = proflint.write("graph", tf.graph(tf.node("load//home/alice/data", "Const")))
    proflint.run("snapshot", graph, "-o", "saved")
    content = unpacked(proflint.folder / "saved")
    assert b"load/~/data" in content and b"alice" not in content


@pytest.mark.parametrize("form", ["text", "json", "html", "sarif", "junit", "gitlab", "overview"])
def test_the_commands_paths_reach_no_report(proflint, monkeypatch, form):
    home = proflint.folder / "alice"
    monkeypatch.setenv("HOME", str(home))
    cut = proflint.write("alice/cut.json", job_in("").to_bytes()[:-300])
    flags = ("--plugin", proflint.write("alice/broken.so", "text"), "--baseline", cut)
    assert "alice" not in proflint.run("check", cut, *flags, "--format", form, exits=(2,)).stdout


def test_annotations_land_in_a_checkout_under_the_home(proflint, monkeypatch):
    home = proflint.folder.resolve() / "runner"
    monkeypatch.setenv("HOME", str(home))
    checkout = Proflint(proflint.binary, home / "work")
    trace = checkout.write("run.json", job_in(checkout.folder))
    checkout.run("snapshot", trace, "-o", "saved")
    for path in (trace, "saved"):
        assert "::error file=app/data.py," in checkout.run("check", path, "--format=github").stdout


@pytest.mark.parametrize(
    ("glob", "suppressed"),
    [
        *((glob, True) for glob in ("/home/al/app/*", "/home/*", "al/app/a.py", "~/app/a.py")),
        ("/home/al/lib/*", False),
    ],
)
def test_a_suppression_may_spell_the_home_out(proflint, monkeypatch, glob, suppressed):
    monkeypatch.setenv("HOME", "/home/al")
    settings = {"suppress": [{"rule": "t/a", "file": glob, "reason": "r"}]}
    proflint.write("proflint.yaml", json.dumps(settings))
    report = advise(proflint, rule("a", "SELECT '/home/al/app/a.py' AS file"))
    assert (report["findings"] == []) == suppressed


def test_a_snapshot_that_kept_the_home_is_hidden_and_still_known(proflint, monkeypatch):
    found = rule("a", f"SELECT '{OWN}/data' AS subject", severity="error")
    flags = ("--rules", proflint.write("t.yaml", pack(found)), "--select=t")
    proflint.run("snapshot", proflint.write("run.json", job_in(OWN)), *flags, "-o", "saved")
    assert OWN.encode() in unpacked(proflint.folder / "saved")

    monkeypatch.setenv("HOME", OWN)
    [finding] = proflint.findings("t/a", "run.json", "--baseline=saved", *flags)
    assert (finding["subject"], finding["novelty"]) == ("~/data", "known")
    assert "alice" not in proflint.run("check", "saved", *flags, "--format=html").stdout
    proflint.run("snapshot", "saved", "-o", "again")
    assert b"alice" not in unpacked(proflint.folder / "again")
