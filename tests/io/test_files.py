"""However a file is stored or handed over, it reads the same."""

import bz2
import gzip
import lzma
import os
import threading

import pytest
from support.archives import tar, zipped
from support.trace import Trace

TOTAL = "SELECT sum(dur_ns) FROM events"


def trace(ops=3, rank=None):
    built = Trace() if rank is None else Trace(distributedInfo={"rank": rank, "world_size": 2})
    for at in range(ops):
        built.op("aten::mm", 100 + 20 * at, 10)
    return built.to_bytes()


def zstd(content):
    """One frame of stored blocks."""
    pieces = [content[at : at + 1000] for at in range(0, len(content), 1000)]
    blocks = [
        (len(piece) << 3 | (at == len(pieces) - 1)).to_bytes(3, "little") + piece
        for at, piece in enumerate(pieces)
    ]
    return b"\x28\xb5\x2f\xfd\x00\x58" + b"".join(blocks)


def in_members(content):
    return b"".join(gzip.compress(content[at : at + 777]) for at in range(0, len(content), 777))


STORAGE = {
    "gzip": gzip.compress,
    "gzip twice": lambda data: gzip.compress(gzip.compress(data)),
    "gzip in members": in_members,
    "gzip with an empty member": lambda data: gzip.compress(b"") + gzip.compress(data),
    "gzip with padding": lambda data: gzip.compress(data) + bytes(100_000),
    "zstd": zstd,
    "zstd in frames": lambda data: zstd(data[:50]) + zstd(data[50:]),
    "xz": lzma.compress,
    "bzip2": bz2.compress,
    "byte-order mark": lambda data: b"\xef\xbb\xbf" + data,
    "utf-16": lambda data: data.decode().encode("utf-16"),
    "utf-16, big-endian": lambda data: b"\xfe\xff" + data.decode().encode("utf-16-be"),
    "tar": lambda data: tar({"./logs/a.json": data, "README": b"hello"}),
    "tar.gz of gzip": lambda data: tar({"a.json.gz": gzip.compress(data)}, "w:gz"),
    "zip from a Mac": lambda data: zipped({"a.json": data, "__MACOSX/._a.json": b"\0\5\26\7"}),
}


@pytest.mark.parametrize("storage", STORAGE)
def test_storage_changes_nothing(proflint, storage):
    stored = proflint.write("profile", STORAGE[storage](trace(3000)))
    done = proflint.run("query", TOTAL, stored, "--format", "csv")
    assert done.stdout.split()[-1] == "30000000"
    assert "warning" not in done.stderr


def test_utf16_keeps_characters_outside_the_basic_plane(proflint):
    text = trace().decode().replace("aten::mm", "aten::é名🙂")
    saved = proflint.write("t.json", text.encode("utf-16"))
    assert proflint.value("SELECT name FROM op", saved) == "aten::é名🙂"


@pytest.mark.parametrize("storage", ["gzip", "zip from a Mac"])
def test_standard_input(proflint, storage):
    assert (
        "30000"
        in proflint.run("query", TOTAL, "-", "--format=csv", stdin=STORAGE[storage](trace())).stdout
    )


def test_named_pipe(proflint):
    pipe = proflint.folder / "pipe"
    os.mkfifo(pipe)
    threading.Thread(target=pipe.write_bytes, args=[trace()], daemon=True).start()
    assert proflint.check(pipe)["profile"]["format"] == "pytorch"


@pytest.mark.parametrize("storage", ["gzip", "zstd", "tar"])
def test_a_cut_file_gives_its_start_with_a_warning(proflint, storage):
    stored = STORAGE[storage](trace(3000))
    done = proflint.run(
        "query", TOTAL, proflint.write("cut", stored[: len(stored) // 2]), "--format=csv"
    )
    assert 0 < int(done.stdout.split()[-1]) < 30_000_000
    assert "warning" in done.stderr


def test_a_wrong_checksum_is_not_silent(proflint):
    stored = bytearray(gzip.compress(trace()))
    stored[-6] ^= 1
    assert "warning" in proflint.run("query", TOTAL, proflint.write("t.gz", bytes(stored))).stderr


def test_ranks_in_an_archive_are_one_job(proflint):
    saved = proflint.write("job.zip", zipped({"a.json": trace(1, 1), "b.json": trace(2, 0)}))
    assert proflint.rows("SELECT rank, calls FROM op", saved) == [(0, 2), (1, 1)]


def test_an_archives_hidden_folders_are_passed_over_but_for_the_one_packed(proflint):
    members = {".logs/a.json": trace(1), ".logs/.ipynb_checkpoints/a.1700000001.json": trace(2)}
    assert proflint.value(TOTAL, proflint.write("logs.tar", tar(members))) == 10000


def test_a_member_cannot_leave_the_archive(proflint):
    saved = proflint.write("sub/a.tar", tar({"../escaped.json": trace()}))
    assert proflint.value(TOTAL, saved) == 30000
    assert [path.name for path in proflint.folder.rglob("*.*")] == ["a.tar"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (gzip.compress(b""), "empty"),
        (b"shopping list\n", "not a profile"),
        (b"\x1f\x8b\x08\x00" + b"\xff" * 50, "damaged"),
        (b"PK\x03\x04" + b"\xff" * 50, "archive|unpacked"),
        (zipped({"notes.txt": b"hello"}), "holds no profile"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_file_and_the_cause(proflint, content, cause):
    said = proflint.error("check", proflint.write("bad.bin", content))
    assert "bad.bin" in said
    assert any(each in said for each in cause.split("|"))


def test_a_missing_file(proflint):
    assert "gone.json: No such file" in proflint.error("check", "gone.json")


@pytest.mark.parametrize("storage", ["gzip", "tar.gz of gzip", "zip from a Mac"])
def test_the_size_limit_counts_what_is_unpacked(proflint, storage):
    saved = proflint.write("big", STORAGE[storage](trace(3000)))
    assert "--limit size" in proflint.error("check", saved, "--limit", "size=100KB")
    proflint.run("check", saved, "--limit", "size=10MB")


def test_the_ratio_limit(proflint):
    blanks = gzip.compress(b" " * (1 << 20))
    saved = proflint.write("t.gz", gzip.compress(trace()[:-2]) + blanks * 70 + gzip.compress(b"]}"))
    assert "--limit ratio" in proflint.error(
        "check", saved, "--limit", "ratio=100", "--limit", "string=1GB"
    )
