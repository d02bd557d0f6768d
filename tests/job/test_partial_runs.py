"""A run that is cut, or lacks some of its ranks, says so."""

import io
import lzma
import tarfile
from pathlib import Path

import pytest
from support.jobs import cpu_job

RULE = """rules:
  - {id: t/partial, summary: s, severity: note, scope: job, checker: sql, message: "{why}",
     query: "SELECT DISTINCT coalesce(partial, 'whole') AS why FROM profile"}"""


def rank_of(rank, world_size):
    return cpu_job(distributedInfo={"rank": rank, "world_size": world_size})


def write_ranks(proflint, folder, ranks, world_size):
    return [proflint.write(f"{folder}/r{rank}.json", rank_of(rank, world_size)) for rank in ranks]


def seen_by_job_rules(proflint, *paths):
    report = proflint.check(*paths, "--rules", proflint.write("r.yaml", RULE), exits=(0, 1, 2))
    [why] = [each["message"] for each in report["findings"] if each["rule"] == "t/partial"]
    return why


def why_partial(proflint, *paths):
    """What queries, job rules and a snapshot all say."""
    why = proflint.value("SELECT DISTINCT coalesce(partial, 'whole') FROM profile", *paths)
    assert seen_by_job_rules(proflint, *paths) == why
    (proflint.folder / "kept.snapshot").unlink(missing_ok=True)
    proflint.run("snapshot", *paths, "-o", "kept.snapshot")
    assert seen_by_job_rules(proflint, "kept.snapshot") == why
    return why


@pytest.mark.parametrize(
    ("ranks", "world_size", "why"),
    [
        (range(4), 4, "whole"),
        (range(7), 8, "rank 7 of 8 is missing"),
        ([1, 3], 4, "ranks 0 and 2 of 4 are missing"),
        ([0], 8, "ranks 1, 2, 3 and 4 more of 8 are missing"),
        ([0, 2], None, "rank 1 is missing"),
    ],
)
def test_a_folder_answers_for_every_rank(proflint, ranks, world_size, why):
    write_ranks(proflint, "job", ranks, world_size)
    assert why_partial(proflint, "job") == why


def test_one_file_named_alone_is_judged_as_that_rank(proflint):
    files = write_ranks(proflint, "job", [1, 2], 3)
    assert why_partial(proflint, files[0]) == "whole"
    packed = proflint.write("r1.json.xz", lzma.compress(files[0].read_bytes()))
    assert why_partial(proflint, packed) == "whole"
    assert why_partial(proflint, *files) == "rank 0 of 3 is missing"


def test_one_cut_file_makes_the_run_partial(proflint):
    write_ranks(proflint, "job", [0], 2)
    cut = proflint.write("job/r1.json", rank_of(1, 2).to_bytes()[:-200])
    assert why_partial(proflint, cut) == why_partial(proflint, "job") == "r1.json is incomplete"


@pytest.mark.parametrize("into_header", [0, 100])
def test_a_cut_archive_is_partial_though_its_files_state_no_ranks(proflint, into_header):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        archive.add(proflint.write("rank0.json", cpu_job()), "rank0.json")
        second = archive.offset
        archive.add(proflint.write("rank1.json", cpu_job()), "rank1.json")
    cut = proflint.write("in/job.tar", packed.getvalue()[: second + into_header])
    assert why_partial(proflint, cut) == "job.tar is cut short"


def test_a_rank_that_cannot_be_loaded_makes_the_run_partial(proflint):
    files = [
        proflint.write("a.json", cpu_job()),
        proflint.write("b.json", cpu_job().to_bytes()[:60]),
    ]
    assert seen_by_job_rules(proflint, *files) == "b.json cannot be read"


def test_snapshots_of_all_ranks_make_a_whole_run_again(proflint):
    write_ranks(proflint, "node0", [0, 1], 4)
    for name, path in zip(
        "abc", ["node0", *write_ranks(proflint, "node1", [2, 3], 4)], strict=True
    ):
        proflint.run("snapshot", path, "-o", f"parts/{name}")
    assert seen_by_job_rules(proflint, "parts/a") == "ranks 2 and 3 of 4 are missing"
    assert seen_by_job_rules(proflint, "parts/b") == "whole"
    assert seen_by_job_rules(proflint, "parts/a", "parts/b") == "rank 3 of 4 is missing"
    assert seen_by_job_rules(proflint, "parts") == "whole"
    for name in "ab":
        (proflint.folder / "parts" / name).unlink()
    assert seen_by_job_rules(proflint, "parts") == "ranks 0, 1 and 2 of 4 are missing"


def test_a_snapshot_of_the_first_release_is_whole(proflint):
    assert seen_by_job_rules(proflint, Path(__file__).with_name("version1.snapshot")) == "whole"


def test_names_tell_of_a_missing_rank_where_the_files_state_none(proflint):
    for rank in (1, 2):
        proflint.write(f"job/rank{rank}.json", cpu_job())
        proflint.write(f"pool/worker_{900 * rank}.json", cpu_job())
    assert why_partial(proflint, "job") == "rank 0 is missing"
    assert why_partial(proflint, "pool") == "whole"


@pytest.mark.parametrize("name", ["llama_tp2/trace.json", "lora-rank-8.json", "tp-3_4711.json"])
def test_a_number_in_one_name_is_no_rank(proflint, name):
    proflint.write(f"job/{name}", cpu_job())
    assert why_partial(proflint, "job") == "whole"


def test_an_empty_rank_in_a_folder_of_its_own_is_lost(proflint):
    proflint.write("job/rank1/t.json", b"")
    proflint.write("job/rank0/t.json", cpu_job())
    assert seen_by_job_rules(proflint, "job") == "t.json cannot be read"


def test_snapshots_that_state_no_rank_are_told_by_their_names(proflint):
    job = proflint.write("t.json", cpu_job())
    for name in ("job/rank0", "job/rank1", "job/rank3", "days/monday", "days/friday"):
        proflint.run("snapshot", job, "-o", name)
    assert seen_by_job_rules(proflint, "job") == "rank 2 is missing"
    assert "not named as the ranks of one run" in proflint.error("check", "days")
    assert proflint.check("days/monday", "days/friday")["profile"]["ranks"] == 2


def test_a_partial_run_still_gets_its_advice(proflint):
    cut = proflint.write("cut.json", cpu_job(loading=9000).to_bytes()[:-200])
    assert proflint.findings("input/no-workers", cut)


def test_less_than_the_whole_run_does_not_replace_its_snapshot(proflint):
    files = write_ranks(proflint, "job", range(3), 3)
    proflint.run("snapshot", "job", "-o", "main.snapshot")
    before = (proflint.folder / "main.snapshot").read_bytes()
    cut = proflint.write("cut.json", files[2].read_bytes()[:-200])
    for given in (files[:2], files[:1], [*files[:2], cut]):
        assert "was not replaced" in proflint.error("snapshot", *given, "-o", "main.snapshot")
    assert (proflint.folder / "main.snapshot").read_bytes() == before
    proflint.run("snapshot", *write_ranks(proflint, "smaller", range(2), 2), "-o", "main.snapshot")
    assert proflint.check("main.snapshot")["profile"]["ranks"] == 2
