"""The verdict, the bars and a finding agree, or say why they differ."""

import re

from support.jobs import LOADER
from support.trace import steps


def write_job(proflint, waits_ms, steps_ms=None, counts=None):
    for rank, wait in enumerate(waits_ms):
        length = 1000 * (steps_ms[rank] if steps_ms else 100)

        def fill(trace, at, wait=1000 * wait, length=length):
            if wait:
                trace.annotation(LOADER, at, wait)
            trace.op("aten::mm", at + wait, length - wait)

        count = counts[rank] if counts else 6
        trace = steps(fill, count, length, distributedInfo={"rank": rank})
        proflint.write(f"run/{rank}.json", trace)


def checked(proflint, path="run"):
    report = proflint.check(path, "--select=input/bound")
    [finding] = report["findings"]
    return report, finding


def test_ranks_that_are_alike_give_one_figure(proflint):
    write_job(proflint, [38, 40, 41, 45])
    proflint.run("snapshot", "run", "-o", "run.snapshot", "--select=input/bound")
    for path in ("run", "run.snapshot"):
        report, finding = checked(proflint, path)
        assert report["verdict"] == "Input-bound: waiting for data takes 41% of each step."
        assert report["profile"]["steady_breakdown_ms"]["input"] == finding["saving_ms"] == 41
        assert re.findall(r"\d+%|rank", finding["message"]) == ["41%"]
        text = proflint.run("check", path, "--select=input/bound").stdout
        assert "all 4 ranks; the evidence is of rank 2" in text


def test_means_weigh_steps_as_the_bars_do(proflint):
    write_job(proflint, [30, 50], steps_ms=[50, 150], counts=[4, 12])
    report, finding = checked(proflint)
    assert report["profile"]["steady_breakdown_ms"]["input"] == finding["saving_ms"] == 45
    assert "36%" in report["verdict"] and "36%" in finding["message"]


def test_a_rank_that_loses_less_does_not_average_an_error_away(proflint):
    write_job(proflint, [24, 13])
    finding = checked(proflint)[1]
    assert finding["severity"] == "error" and finding["message"].startswith("On rank 0: ")


def test_evidence_is_mentioned_only_where_it_is_shown(proflint):
    write_job(proflint, [38, 40])
    text = proflint.run("check", "run", "--select=input/bound", "--format=github").stdout
    assert "all 2 ranks" in text and "evidence" not in text


def test_ranks_that_differ_are_named(proflint):
    write_job(proflint, [20, 30, 70])
    report, finding = checked(proflint)
    assert report["verdict"].endswith(
        "40% of each step. That is the mean of ranks that range from 20% (rank 0) to 70% (rank 2)."
    )
    assert re.match(r"On rank 1: .*30%", finding["message"]) and finding["saving_ms"] == 30


def test_a_share_of_another_step_says_so(proflint):
    write_job(proflint, [0, 0, 60], steps_ms=[90, 90, 120])
    assert re.match(r"On rank 2, whose step takes 120 ms: .*50%", checked(proflint)[1]["message"])
    assert "60 ms a step (60%)" in proflint.run("check", "run", "--select=input/bound").stdout


def test_a_rank_that_nobody_waits_for_cannot_save_the_whole_mean_step(proflint):
    write_job(proflint, [0, 0, 0, 80], steps_ms=[20, 20, 20, 100])
    finding = checked(proflint)[1]
    assert finding["saving_ms"] == 0.8 * 40 and "saves 80 ms on that rank" in finding["message"]


def test_severity_follows_the_step_that_is_shown(proflint):
    write_job(proflint, [0, 25], steps_ms=[200, 100], counts=[3, 15])
    report, finding = checked(proflint)
    assert finding["saving_ms"] / report["profile"]["steady_step_ms"] > 0.2
    assert finding["severity"] == "error"


def test_a_verdict_that_adds_up_bars_names_them(proflint):
    def fill(trace, at):
        trace.op("aten::mm", at, 5000).kernel("gemm", at + 5000, 2000, launch=at + 4995)

    verdict = proflint.check(proflint.write("a.json", steps(fill)))["verdict"]
    assert verdict.endswith("during 80% of each step (host compute + other).")


def test_a_saving_above_the_messages_figure_is_explained(proflint):
    def fill(trace, at):
        trace.annotation(LOADER, at + 100, 7900)
        trace.op("aten::mm", at, 100).kernel("gemm", at + 20, 2000, launch=at + 10)
        trace.op("aten::add", at + 8000, 2000).kernel("add", at + 9990, 5, launch=at + 9980)

    finding = checked(proflint, proflint.write("a.json", steps(fill, 6)))[1]
    assert finding["saving_ms"] > 7 and "60%" in finding["message"]
    assert "The saving is larger" in finding["message"]
