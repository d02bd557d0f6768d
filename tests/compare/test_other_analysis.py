"""Baselines that an earlier release stored, which found other steps in the same recordings."""

import gzip
import json

import pytest
from support.baseline import regression

SAMPLING = ("sampling", "reported/sampling-outside-range/trace.json.gz")
PHASES = ("phases", "gpu/lm_phases_only.sqlite.gz")
WORKERS = ("workers4", "pytorch/public/v100_resnet50_2021_workers4.pt.trace.json.gz")


def against_released(proflint, shared, name, profile, *flags, exits=(0, 1)):
    baseline = shared / f"corpus/released/{name}.snapshot"
    return proflint.check(profile, f"--baseline={baseline}", *flags, exits=exits)


def events_of(shared, path):
    trace = json.loads(gzip.decompress((shared / "corpus" / path).read_bytes()))
    return trace, [each for each in trace["traceEvents"] if "ts" in each]


@pytest.mark.parametrize(
    ("run", "compared"),
    [
        (SAMPLING, "start to the next"),
        (PHASES, "whole recordings"),
        (WORKERS, "steps and operators"),
    ],
)
def test_the_same_recording_passes_with_nothing_new_or_fixed(proflint, shared, run, compared):
    name, path = run
    report = against_released(
        proflint, shared, name, shared / "corpus" / path, "--fail-on=note", exits=(0,)
    )
    comparison = report["comparison"]
    assert (comparison["outcome"], comparison["new_findings"], comparison["fixed_findings"]) == (
        "same",
        [],
        [],
    )
    assert any(compared in each and "proflint snapshot" in each for each in comparison["caveats"])


@pytest.mark.parametrize("run", [SAMPLING, WORKERS])
def test_a_true_slowdown_still_fails(proflint, shared, run):
    name, path = run
    trace, events = events_of(shared, path)
    start = min(each["ts"] for each in events)
    for each in events:
        each["ts"] = start + 1.5 * (each["ts"] - start)
        each["dur"] = 1.5 * each.get("dur", 0)
    slow = proflint.write("slow", json.dumps(trace).encode())
    assert (
        against_released(proflint, shared, name, slow, exits=(1,))["comparison"]["outcome"]
        == "slower"
    )


def test_other_steps_of_other_work_stop_with_the_command_that_stores_the_baseline(proflint, shared):
    trace, _ = events_of(shared, SAMPLING[1])
    trace["traceEvents"] = [
        each
        for each in trace["traceEvents"]
        if not each["name"].startswith(("execute_", "aten::sort"))
    ]
    now = proflint.write("unmarked", json.dumps(trace).encode())
    report = against_released(proflint, shared, SAMPLING[0], now, exits=(1,))
    assert report["comparison"]["outcome"] == "unsure"
    assert "proflint snapshot PROFILE -o FILE" in regression(report)["fix"]


def test_findings_are_not_all_known_once_the_time_has_moved(proflint, shared):
    name, path = WORKERS
    trace, events = events_of(shared, path)
    for each in events:
        if each.get("cat") == "Kernel":
            each["dur"] //= 3
    now = proflint.write("now.json", json.dumps(trace))
    findings = against_released(proflint, shared, name, now)["findings"]
    assert any(each["novelty"] != "known" for each in findings)
