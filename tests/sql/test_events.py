"""What SQL can ask of any event: what it is inside, its exposed time and the user's code."""

import pytest
from support.trace import Trace, steps


def training(trace, at):
    trace.python("train.py(10): step", at + 10, 9000)
    trace.python("torch/nn/functional.py(99): linear", at + 100, 1000)
    trace.op("aten::linear", at + 200, 800)
    trace.op("aten::addmm", at + 300, 600)
    trace.kernel("gemm", at + 500, 1000, launch=at + 400)
    trace.annotation("my backward", at + 2000, 3000)
    trace.python("model.py(7): back", at + 2100, 2800)
    trace.op("autograd::engine::evaluate_function: AddmmBackward0", at + 2200, 500, tid=2)
    trace.kernel("wgrad", at + 2400, 1000, launch=at + 2300, tid=2)
    trace.annotation("Optimizer.step#SGD.step", at + 6000, 1000)
    trace.op("aten::add_", at + 6100, 100)
    trace.kernel("axpy", at + 6200, 100, launch=at + 6150)
    trace.op("aten::item", at + 8000, 200)
    trace.call("cudaStreamSynchronize", at + 8050, 100)


@pytest.fixture
def trace(proflint):
    return proflint.write("trace.json", steps(training))


def names(proflint, condition, path):
    sql = f"SELECT DISTINCT name FROM events WHERE {condition} ORDER BY name"
    return [name for (name,) in proflint.rows(sql, path)]


@pytest.mark.parametrize(
    ("kind", "column", "pattern", "expected"),
    [
        ("kernel", "role", "optimizer", ["axpy"]),
        ("kernel", "name", "aten::lin*", ["gemm"]),
        ("kernel", "name", "*: linear", ["gemm"]),
        ("kernel", "name", "my backward", ["wgrad"]),
        ("kernel", "name", "model.py(*): back", ["wgrad"]),
        ("kernel", "name", "train.py*", ["axpy", "gemm", "wgrad"]),
        ("kernel", "name", "linear", []),
        ("python", "name", "my backward", ["model.py(7): back"]),
        ("op", "kind", "op", ["aten::addmm"]),
        ("runtime", "tags", "scalar_read", ["cudaStreamSynchronize"]),
        ("runtime", "tags", "scalar", []),
    ],
)
def test_inside(proflint, trace, kind, column, pattern, expected):
    condition = f"kind = '{kind}' AND inside(rank, id, '{column}', '{pattern}')"
    assert names(proflint, condition, trace) == expected


def test_inside_stays_within_the_rank(proflint):
    for rank, outer in enumerate(["this", "that"]):
        trace = Trace(distributedInfo={"rank": rank, "world_size": 2})
        proflint.write(f"job/{rank}.json", trace.op(outer, 0, 100).op(f"in {outer}", 10, 10))
    assert names(proflint, "inside(rank, id, 'name', 'that')", "job") == ["in that"]


def test_inside_is_null_of_no_event(proflint, trace):
    calls = [f"inside({event}, 'name', '*')" for event in ("0, NULL", "0, -1", "0, 9e18", "5, 0")]
    assert proflint.rows(f"SELECT {', '.join(calls)}", trace) == [(None,) * 4]


def test_inside_takes_a_pattern_for_each_row(proflint, trace):
    sql = """SELECT count(*) FROM events e JOIN events c ON c.id = e.owner
             WHERE NOT inside(e.rank, e.id, 'name', c.name) OR inside(0, e.id, 'name', e.id)"""
    assert proflint.value(sql, trace) == 0


@pytest.mark.parametrize(
    ("arguments", "said"),
    [("'role', 'optimiser'", "optimizer"), ("'tag', 'x'", "'tags'"), ("'dur_ns', '5'", "text")],
)
def test_inside_refuses_a_misspelling(proflint, trace, arguments, said):
    assert said in proflint.error("query", f"SELECT inside(0, 0, {arguments})", trace)


def test_exposed_time_is_what_no_device_work_hides(proflint):
    trace = Trace().step(0, 0, 1000)
    trace.kernel("gemm", 100, 200, launch=10)
    trace.call("cudaMemcpyAsync", 20, 5)
    trace.device("gpu_memcpy", "Memcpy HtoD (Pinned -> Device)", 250, 150, stream=8)
    trace.op("hidden", 120, 100).op("partly", 350, 150).op("bare", 600, 100)
    sql = "SELECT name, exposed_ns / 1000 FROM events WHERE kind != 'runtime'"
    assert dict(proflint.rows(sql, proflint.write("t.json", trace))) == {
        "ProfilerStep#0": 700,
        "hidden": 0,
        "partly": 100,
        "bare": 100,
        "gemm": 200,
        "Memcpy HtoD (Pinned -> Device)": 100,
    }


def test_exposed_time_is_unknown_if_the_kernels_were_not_traced(proflint):
    def fill(trace, at):
        for call in range(20):
            trace.op("aten::mm", at + 100 * call, 50)
            trace.call("cudaLaunchKernel", at + 100 * call + 10, 5)

    path = proflint.write("t.json", steps(fill))
    assert proflint.value("SELECT count(exposed_ns) FROM events", path) == 0


def test_each_event_has_the_users_code_past_libraries(proflint, trace):
    sql = """SELECT DISTINCT name, user_file, user_line, user_function FROM events
             WHERE name IN ('gemm', 'aten::linear', 'ProfilerStep#0') ORDER BY name"""
    assert proflint.rows(sql, trace) == [
        ("ProfilerStep#0", None, None, None),
        ("aten::linear", "train.py", 10, "step"),
        ("gemm", "train.py", 10, "step"),
    ]
