"""Generates PyTorch traces that are large along one axis only."""

import json
from pathlib import Path
from typing import Any

from .make_pytorch import DEVICE, NAMES

AXES = (
    *("events", "steps", "launching threads", "streams", "devices", "stack depth"),
    *("names", "shapes", "waits", "findings"),
)
FINDINGS_OF_RULE = 100
OP_US = 30


def _event(cat: str, name: str, ts: int, dur: int, tid: int = 1, **args: Any) -> dict[str, Any]:
    pid = args.get("device", 1 << 20)
    return {
        "ph": "X",
        "cat": cat,
        "name": name,
        "pid": pid,
        "tid": tid,
        "ts": ts,
        "dur": dur,
        "args": args,
    }


def _operator(axis: str, number: int, start: int) -> list[dict[str, Any]]:
    def varies(along: str) -> int:
        return number if axis == along else 0

    thread, stream = 1 + varies("launching threads"), 7 + varies("streams")
    name = f"op{number}" if axis == "names" else NAMES[number % len(NAMES)]
    inputs: dict[str, Any] = {
        "Input Dims": [[8 + varies("shapes"), 8], [8, 8]],
        "Input type": ["float"] * 2,
    }
    place = {"correlation": start, "device": varies("devices"), "stream": stream}
    events = [
        _event("cpu_op", name, start, 25, thread, **inputs),
        _event("cuda_runtime", "cudaLaunchKernel", start + 2, 5, thread, correlation=start),
        _event("kernel", f"kernel{varies('names')}", start + 10, 8, stream, **place),
    ]
    if axis == "waits":
        events.append(_event("cuda_runtime", "cudaStreamSynchronize", start + 8, 12))
    return events


def _write_rules(path: Path, findings: int, first_ns: int) -> None:
    """Each finding claims two nanoseconds from `first_ns` on, one of which the next claims too."""
    rows = (
        "WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c"
        f" WHERE i < {FINDINGS_OF_RULE}) SELECT 'n' || i AS subject, "
    )
    rule = {"summary": "s", "severity": "warning", "checker": "sql", "message": "m", "fix": "f"}
    rules = [
        {
            "id": f"acme/r{at}",
            "query": f"{rows} 2 AS saving_ns FROM c",
            "claims": f"{rows} {first_ns + at} + i AS start_ns, 2 AS dur_ns FROM c",
            **rule,
        }
        for at in range(0, findings, FINDINGS_OF_RULE)
    ]
    path.write_text(json.dumps({"rules": rules}))


def make_axis(axis: str, folder: Path, size: int) -> None:
    """Writes trace.json and rules.yaml into a new folder."""
    folder.mkdir()
    steps, ops = {"steps": (size, 5), "findings": (5, 5)}.get(axis, (5, size))
    depth = size if axis == "stack depth" else 0
    length = 2 * depth + OP_US * (ops + 1)
    events = []
    for step in range(steps):
        start = (step + 1) * length
        events.append(_event("user_annotation", f"ProfilerStep#{step}", start, length))
        for at in range(depth):
            events.append(
                _event("python_function", f"m.py({at}): f{at}", start + at, length - 2 * at)
            )
        for number in range(ops):
            events += _operator(axis, number, start + depth + OP_US * number + 1)
    devices = [{**DEVICE, "id": at} for at in range(size if axis == "devices" else 1)]
    trace = {"schemaVersion": 1, "deviceProperties": devices, "traceEvents": events}
    (folder / "trace.json").write_text(json.dumps(trace))
    findings = size if axis == "findings" else FINDINGS_OF_RULE
    _write_rules(folder / "rules.yaml", findings, first_ns=2 * 1000 * length)
