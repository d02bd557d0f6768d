"""What the PyTorch reader makes of each kind of event."""

import json

import pytest
from support.command import ROOT
from support.trace import A100, Trace


def rows(proflint, trace, sql):
    return proflint.rows(sql, proflint.write("trace.json", trace))


def test_inputs_take_neutral_forms(proflint):
    args = {
        "Input Dims": [[2, 3], [], [[4], [5]], []],
        "Input type": ["c10::BFloat16", "Double", "TensorList", ""],
        "Input Strides": [[3, 1], [], [], []],
        "Concrete Inputs": ["", "0.5", "", ""],
    }
    trace = Trace().op("aten::foo", 1, 2, args)
    assert rows(proflint, trace, "SELECT shapes, dtypes, strides, scalars FROM events") == [
        (
            "[[2,3],[],[[4],[5]],[]]",
            "bfloat16,scalar,tensor_list,",
            "[[3,1],[],[],[]]",
            '["","0.5","",""]',
        )
    ]


def test_runtime_calls_of_both_vendors_get_the_same_roles(proflint):
    roles = {
        "LaunchKernel": "launch",
        "GraphLaunch": "graph_launch",
        "MemcpyAsync": "copy_call",
        "StreamSynchronize": "sync",
        "StreamWaitEvent": None,
        "Malloc": "allocate",
        "MallocAsync": None,
        "Free": "free",
    }
    trace, wanted = Trace(), []
    for vendor in ("cuda", "hip"):
        for call, role in roles.items():
            trace.call(vendor + call, 1 + len(wanted), 1)
            wanted.append((vendor + call, role))
    assert rows(proflint, trace, "SELECT name, role FROM events") == wanted


def test_old_categories_are_told_apart_by_name(proflint):
    host = {"ph": "X", "cat": "Operator", "pid": 9, "tid": "55"}
    events = [
        {**host, "name": "ProfilerStep#1", "ts": 10, "dur": 90},
        {**host, "name": "AddmmBackward", "ts": 20, "dur": 30},
        {**host, "name": "aten::mm", "ts": 21, "dur": 9, "args": {"Input dims": [[2]]}},
        {**host, "cat": "Runtime", "name": "cudaLaunchKernel", "tid": 55, "ts": 22, "dur": 1}
        | {"args": {"correlation": 4}},
        {**host, "cat": "Kernel", "name": "gemm", "pid": 0, "tid": "stream 7", "ts": 30, "dur": 5}
        | {"args": {"correlation": 4, "device": 0, "stream": 7}},
    ]
    sql = "SELECT kind, role, parent, launcher, shapes FROM events"
    assert rows(proflint, json.dumps(events), sql) == [
        ("annotation", "step", None, None, None),
        ("op", "backward", 0, None, None),
        ("op", None, 1, None, "[[2]]"),
        ("runtime", "launch", 2, None, None),
        ("kernel", None, None, 3, None),
    ]


def test_external_id_joins_only_where_there_is_no_correlation(proflint):
    trace = Trace()
    trace.add("cuda_runtime", "hipLaunchKernel", 1, 1, {"External id": 5})
    trace.add("kernel", "joined", 3, 1, {"External id": 5}, tid=0, pid=2)
    trace.add("kernel", "early", 5, 1, {"External id": 5, "correlation": 5}, tid=0, pid=2)
    sql = "SELECT name, launcher FROM events WHERE kind = 'kernel'"
    assert rows(proflint, trace, sql) == [("joined", 0), ("early", None)]


def test_collectives_have_a_size_and_a_group(proflint):
    args = {
        "Collective name": "_allgather_base",
        "In msg nelems": 10,
        "Out msg nelems": 80,
        "dtype": "Half",
        "Group size": 8,
        "Process Group Name": "tp",
    }
    trace = Trace().kernel("ncclDevKernel_Generic", 20, 5, launch=10, args=args)
    trace.annotation("gloo:all_reduce", 1, 5, {"Input Dims": [[3, 4]], "Input type": ["float"]})
    sql = "SELECT collective, bytes, process_group, group_size FROM events WHERE role='collective'"
    assert rows(proflint, trace, sql) == [
        ("all_reduce", 48, None, None),
        ("all_gather", 160, "tp", 8),
    ]


@pytest.mark.parametrize(
    ("file", "library"),
    [
        ("train.py", 0),
        ("datasets/coco.py", 0),
        ("/home/me/torch/train.py", 0),
        ("torch/nn/functional.py", 1),
        ("contextlib.py", 1),
        ("<frozen os>", 1),
        ("/env/lib/python3.11/site-packages/anything/x.py", 1),
        ("/src/sglang/python/sglang/srt/layers/sampler.py", 1),
    ],
)
def test_the_users_files_are_told_from_libraries(proflint, file, library):
    trace = Trace().python(f"{file}(12): run", 1, 5)
    sql = "SELECT file, line, function, library FROM events"
    assert rows(proflint, trace, sql) == [(file, 12, "run", library)]


def test_python_calls_lose_addresses_and_gain_roles(proflint):
    trace = Trace().python("<built-in method get of dict object at 0x7f2e8b95>", 1, 1)
    trace.python("nn.Module: Conv2d_1", 3, 1).python("Python GC", 5, 1)
    trace.python("torch/serialization.py(918): save", 7, 1)
    assert rows(proflint, trace, "SELECT name, role FROM events") == [
        ("<built-in method get of dict object>", None),
        ("Conv2d_1", "module"),
        ("Python GC", "gc"),
        ("torch/serialization.py(918): save", "checkpoint"),
    ]


def test_call_stack_and_module_hierarchy(proflint):
    args = {
        "Call stack": "torch/nn/conv.py(5): forward;train.py(9): <module>;",
        "Module Hierarchy": "TOP(Net)::forward.conv(Conv2d)::forward.SELF(Conv2d)::_conv.",
    }
    trace = Trace().op("aten::conv2d", 1, 5, args)
    assert rows(proflint, trace, "SELECT file, line, library FROM code ORDER BY depth") == [
        ("train.py", 9, 0),
        ("torch/nn/conv.py", 5, 1),
    ]
    sql = "SELECT path FROM scope JOIN events ON events.scope = scope.id"
    assert rows(proflint, trace, sql) == [("TOP(Net)/conv(Conv2d)",)]


def test_a_loader_on_a_producer_thread_is_not_a_wait(proflint):
    loader = "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__"
    trace = Trace().step(1, 1, 100).op("aten::mm", 1, 20).annotation(loader, 30, 60, tid=2)
    assert rows(proflint, trace, "SELECT role FROM events WHERE name LIKE 'enum%'") == [
        ("input_stage",)
    ]
    assert rows(proflint, trace, "SELECT input_ns FROM steps") == [(0,)]


@pytest.mark.parametrize(
    ("server", "prefill", "decode"),
    [
        ("vllm", "execute_context_1(888)_generation_3(3)", "execute_context_0(0)_generation_4(4)"),
        ("sglang", "step[EXTEND bs=1 toks=888]", "step[DECODE bs=4]"),
    ],
)
def test_a_servers_steps_have_phases(proflint, server, prefill, decode):
    trace = Trace().step(1, 1, 300).annotation(prefill, 2, 100).annotation(decode, 200, 90)
    trace.op("aten::mm", 3, 90).op("aten::mm", 201, 80)
    assert rows(proflint, trace, "SELECT phase, dur_ns, server FROM steps, profile") == [
        ("prefill", 198_000, server),
        ("decode", 90_000, server),
    ]


def test_compiled_regions_have_a_function_and_version(proflint):
    trace = Trace().op("Torch-Compiled Region: 3/2", 1, 5)
    trace.annotation("_compile.compile_inner (dynamo_timed)", 10, 5)
    assert rows(proflint, trace, "SELECT role, function, version FROM events") == [
        ("compiled_call", "3", 2),
        ("compile", None, None),
    ]


def test_only_used_devices_are_kept_and_amd_has_no_capability(proflint):
    trace = Trace(deviceProperties=[A100, {**A100, "id": 1}]).kernel("gemm", 9, 5, launch=1)
    sql = "SELECT number, compute_major FROM devices"
    assert rows(proflint, trace, sql) == [(0, 8)]
    assert rows(proflint, trace.call("hipMalloc", 20, 1), sql) == [(0, None)]


def test_launches_with_no_kernels_leave_device_time_unknown(proflint):
    trace = Trace().op("aten::mm", 1, 9).call("cudaLaunchKernel", 2, 5)
    assert rows(proflint, trace, "SELECT device_time_unknown FROM profile") == [(1,)]


def test_the_bundled_example_waits_for_its_loader(proflint):
    first = proflint.check(ROOT / "examples/slow_loader.pt.trace.json.gz")["findings"][0]
    assert first["rule"] == "input/no-workers"
    assert first["location"]["file"] == "slow_loader.py"


@pytest.mark.parametrize(
    ("first", "line"), [("torch/profiler/profiler.py(9): step", None), ("a.py(1): f", 30)]
)
def test_the_line_at_which_recording_began_is_kept_only_while_it_runs(proflint, first, line):
    trace = Trace().python("train.py(50): <module>", 1, 1000).python("train.py(30): train", 2, 998)
    trace.python(first, 3, 10).python("train.py(7): forward", 20, 900).op("aten::mm", 30, 800)
    sql = "SELECT nullif(line, 0) FROM code WHERE file = 'train.py' ORDER BY id"
    assert rows(proflint, trace, sql) == [(50,), (line,), (7,)]
