"""The table that a finding shows."""

from support.rules import busy_trace, pack, rule
from support.trace import steps

CLAIMS = "SELECT start_ns, dur_ns FROM events WHERE name = 'aten::mm'"


def tables(proflint, profile, *flags):
    """Those of the first finding in Markdown, as rows of cells."""
    path = proflint.write("t.json", profile)
    text = proflint.run("check", path, "--format=markdown", *flags).stdout.split("\n### ")[1]
    return [line[2:-2].split(" | ") for line in text.splitlines() if line.startswith("| ")]


def team(proflint, **keys):
    own = rule("own", "SELECT 2 AS workers", severity="error", **keys)
    return "--rules", proflint.write("r.yaml", pack(own)), "--select=t"


def test_a_rule_that_claims_time_shows_its_longest_instances(proflint):
    trace = busy_trace()
    trace.op("aten::mm", 262_000, 37_000)
    trace.step(4, 400_000, 100_000)
    trace.op("aten::mm", 400_020, 70_000)
    assert tables(proflint, trace, *team(proflint, claims=CLAIMS)) == [
        ["the longest", "step", "starts at", "lasts"],
        ["aten::mm", "4", "400.02 ms", "70 ms"],
        ["aten::mm", "0", "0.02 ms", "60 ms"],
        ["aten::mm", "1", "100.02 ms", "60 ms"],
    ]


def test_the_values_of_a_message_are_no_evidence(proflint):
    assert tables(proflint, busy_trace(), *team(proflint)) == []


def test_a_sync_shows_the_longest_waits(proflint):
    def fill(trace, start):
        trace.kernel("gemm", start + 100, 4000, launch=start + 10)
        trace.op("aten::item", start + 200, 3950)
        trace.call("cudaStreamSynchronize", start + 210, 3900)
        trace.op("aten::mm", start + 4200, 3000)
        trace.kernel("gemm", start + 7300, 2600, launch=start + 7100)

    head, *rows = tables(proflint, steps(fill, count=5), "--select=sync/scalar-read")
    assert head == ["the longest", "step", "starts at", "lasts"]
    assert [(row[0], row[3]) for row in rows] == [("aten::item", "3.95 ms")] * 3
