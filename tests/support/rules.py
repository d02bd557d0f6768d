"""Builds rule files, and profiles for them to look at. JSON is YAML."""

import json

from support.trace import Trace


def rule(name, query="SELECT 1 AS one", **keys):
    """A SQL rule of the family `t`."""
    basics = {"summary": "s", "severity": "auto", "checker": "sql", "message": name, "fix": "f"}
    return {"id": f"t/{name}", **basics, "query": query, **keys}


def saves(name, ms, claims=None, **keys):
    """A rule that saves `ms`, and claims the time from claims[0] to claims[1] ms."""
    if claims:
        start, end = (each * 10**6 for each in claims)
        keys["claims"] = f"SELECT {start} AS start_ns, {end - start} AS dur_ns"
    return rule(name, f"SELECT {ms * 10**6 if ms else 'NULL'} AS saving_ns", **keys)


def pack(*rules, **keys):
    return json.dumps({"rules": rules, **keys}, indent=1)


def configure(proflint, **keys):
    proflint.write("proflint.yaml", json.dumps(keys, indent=1))


def busy_trace(mm_ms=60, **header):
    """Four steps of 100 ms on the host, in each of which `forward` holds one aten::mm."""
    trace = Trace(**header)
    for step in range(4):
        start = step * 100_000
        trace.step(step, start, 100_000)
        trace.annotation("forward", start + 10, mm_ms * 1000 + 1000)
        trace.op("aten::mm", start + 20, mm_ms * 1000)
    return trace


def write_ranks(proflint, mm_ms):
    """A folder with one busy trace for each of `mm_ms`."""
    for rank, ms in enumerate(mm_ms):
        info = {"backend": "gloo", "rank": rank, "world_size": len(mm_ms)}
        proflint.write(f"job/rank{rank}.json", busy_trace(ms, distributedInfo=info))
    return "job"


def advise(proflint, *rules, profile=None, flags=(), exits=(0, 1)):
    """The report of these rules alone."""
    profile = profile or proflint.write("trace.json", busy_trace())
    path = proflint.write("team.yaml", pack(*rules))
    return proflint.check(profile, "--rules", path, "--select", "t", *flags, exits=exits)


def outline(report):
    return [
        (each["rule"].removeprefix("t/"), each["severity"], each["saving_ms"])
        for each in report["findings"]
    ]
