import pytest
from support.trace import Trace, steps


def rank(number, host, device):
    """Rank 1 computes for longer. All ranks count correlations and name their GPU alike."""

    def fill(trace, at):
        trace.op("aten::mm", at + 10, 30).kernel("gemm", at + 60, 3000 + 6000 * number, at + 20)

    events = steps(fill, start=1000).events
    return [{**event, "pid": device if event["cat"] == "kernel" else host} for event in events]


def merged(pids, by_time=False):
    trace = Trace(distributedInfo={"rank": 0, "world_size": 2})
    trace.events = [event for number in (1, 0) for event in rank(number, *pids[number])]
    if by_time:
        trace.events.sort(key=lambda event: event["ts"])
    return trace


@pytest.mark.parametrize(
    "trace",
    [
        merged([("[TP00] 41", "[TP00] 0"), ("[TP01] 42", "[TP01] 0")]),
        merged([("[TP00-PP00] 41", "[TP00-PP00] 0"), ("[TP00-PP01] 41", "[TP00-PP01] 0")], True),
        merged([("41 rank 0", "7 rank 0"), ("9 rank 1", "0 rank 1")], by_time=True),
        merged([(41, 0), (42, 0)]),
        merged([(41, 1), (42, 0)]),
        merged([(99, 0), (100, 1)], by_time=True),
        merged([(0, 0), (1, 1)], by_time=True),
    ],
)
def test_each_process_is_a_rank(proflint, trace):
    sql = "SELECT rank, count(*), max(device_compute_ns) FROM steps GROUP BY rank"
    path = proflint.write("t.json", trace)
    assert proflint.rows(sql, path) == [(0, 3, 3_000_000), (1, 3, 9_000_000)]
    assert proflint.rows("SELECT DISTINCT partial FROM profile", path) == [(None,)]


def test_a_helper_process_is_no_rank(proflint):
    trace = steps(lambda trace, at: trace.op("aten::mm", at, 30), count=30)
    trace.add("cpu_op", "log", 5, 5, pid=7)
    assert proflint.value("SELECT count(*) FROM profile", proflint.write("t.json", trace)) == 1
