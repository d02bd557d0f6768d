"""The `gaps` view."""

from support.trace import Trace

LOADER = "enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__"


def test_a_gap_has_its_cause_and_the_hosts_activity(proflint):
    trace = Trace().step(0, 1000, 1000).step(1, 2000, 1000)
    for start in (1000, 2000):
        trace.annotation(LOADER, start, 400)
        trace.kernel("first", start + 410, 100, launch=start + 400)
        trace.kernel("queued", start + 512, 100, launch=start + 420)
        trace.op("aten::sort", start + 612, 250)
        trace.kernel("last", start + 900, 50, launch=start + 890)
    rows = proflint.rows(
        "SELECT g.dur_ns / 1000, cause, activity, queued, e.name FROM gaps g"
        " LEFT JOIN events e ON e.id = next WHERE g.step = 0 ORDER BY g.start_ns",
        proflint.write("trace.json", trace),
    )
    assert rows == [
        (410, "input", LOADER, 0, "first"),
        (2, "other", None, 1, "queued"),
        (288, "host_compute", "aten::sort", 0, "last"),
        (50, "other", None, 0, "first"),
    ]


def test_the_profilers_own_work_does_not_hide_the_hosts_python_call(proflint):
    trace = Trace().step(0, 0, 1000).python("train.py(3): log", 100, 800)
    trace.kernel("a", 10, 90, launch=0).kernel("b", 910, 90, launch=900)
    for at in range(20):
        trace.add("overhead", "Activity Buffer Request", 20 + at, 1)
    sql = "SELECT activity FROM gaps ORDER BY dur_ns DESC LIMIT 1"
    assert proflint.value(sql, proflint.write("trace.json", trace)) == "train.py(3): log"


def test_work_on_any_stream_closes_a_gap(proflint):
    trace = Trace().step(0, 1000, 1000)
    trace.kernel("a", 1010, 500, launch=1000).kernel("b", 1400, 500, launch=1005, stream=8)
    path = proflint.write("trace.json", trace)
    assert proflint.rows("SELECT dur_ns FROM gaps", path) == [(10_000,), (100_000,)]


def test_a_profile_with_no_device_has_no_gaps(proflint):
    path = proflint.write("trace.json", Trace().step(0, 1000, 1000).op("aten::mm", 1000, 10))
    assert proflint.value("SELECT count(*) FROM gaps", path) == 0


def test_a_kernel_that_is_slow_to_reach_an_idle_device_was_not_queued(proflint):
    def queued(kernel_us, lag_us):
        trace = Trace().step(0, 1000, 4000)
        for at in range(1000, 3000, 20):
            trace.kernel("add", at + lag_us, kernel_us, launch=at)
        sql = "SELECT DISTINCT queued FROM gaps WHERE dur_ns < 20000 AND start_ns > 500000"
        return proflint.value(sql, proflint.write("trace.json", trace))

    assert queued(kernel_us=2, lag_us=60) == 0
    assert queued(kernel_us=18, lag_us=60) == 1
    assert queued(kernel_us=2, lag_us=1000) == 1
