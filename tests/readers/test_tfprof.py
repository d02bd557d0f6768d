"""TensorFlow's graph-mode files, through the neutral views."""

import gzip
import json
import os
import random

import pytest
from support import tensorflow as tf
from support.tensorflow import graph, node, record, run_metadata
from support.xspace import field

DENSE_FILES = ("graph", "log", "step0", "step1")
TEXT_GRAPH = """# A comment.
node { name: "w" op: "VariableV2" from_the_future { a: 1 }
       attr { key: "dtype" value { type: DT_FLOAT } }
       attr { key: "shape" value { shape { dim { size: 3 } dim { size: 5 } } } } }
node { name: "read" op: "Identity" input: "w" }
"""


def messages(report):
    return " ".join(each["message"] for each in report["diagnostics"])


def test_joins_a_runs_files_in_any_order(proflint):
    tf.write_dense(proflint)
    for files in (DENSE_FILES, DENSE_FILES[::-1], ["."]):
        sql = "SELECT name, calls, host_ns, float_ops FROM op"
        assert proflint.rows(sql, *files) == [
            ("MatMul", 2, 6_001_000, 256),
            ("Relu", 2, 4_000_000, None),
            ("ReluGrad", 1, 1_500_000, None),
        ]
        sql = "SELECT phase, dur_ns FROM steps"
        assert proflint.rows(sql, *files) == [("train", 6_500_000), ("eval", 5_001_000)]


def test_a_gradient_has_the_line_of_its_forward_node(proflint):
    tf.write_dense(proflint)
    sql = "SELECT line, total_host_ns FROM code WHERE file = '/src/net.py' AND NOT library"
    assert proflint.rows(sql, *DENSE_FILES) == [(3, 6_001_000), (4, 5_500_000)]


def test_a_graph_alone_counts_the_model_and_not_its_inputs_or_initialisers(proflint):
    sql = "SELECT sum(parameters), sum(float_ops) FROM scope"
    assert proflint.rows(sql, proflint.write("graph", tf.DENSE)) == [(8, 128)]


def test_optimiser_slots_are_not_parameters(proflint):
    variables = [node(name, "VarHandleOp", size=[10]) for name in ("w", "slot")]
    sql = "SELECT name FROM nodes WHERE parameters > 0"
    trained = graph(*variables, node("apply", "ResourceApplyMomentum", "w", "slot"))
    assert proflint.rows(sql, proflint.write("graph", trained)) == [("w",)]
    collected = tf.meta_graph(graph(*variables), trainable=["w"])
    assert proflint.rows(sql, proflint.write("meta", collected)) == [("w",)]


@pytest.mark.parametrize(
    ("op", "operands", "result", "settings", "count"),
    [
        ("MatMul", [[7, 3], [7, 5]], [3, 5], {"transpose_a": True}, 2 * 15 * 7),
        ("BatchMatMulV2", [[2, 7, 3], [2, 7, 5]], [2, 3, 5], {"adj_x": True}, 2 * 30 * 7),
        ("Einsum", [[2, 3, 7], [7, 5]], [2, 3, 5], {"equation": "...c,cd->...d"}, 2 * 30 * 7),
        ("Conv2D", [[1, 4, 4, 3], [2, 2, 3, 5]], [1, 3, 3, 5], {}, 2 * 45 * 12),
        ("Conv2DBackpropFilter", [[1, 4, 4, 3], [4], [1, 3, 3, 5]], [2, 2, 3, 5], {}, 2 * 45 * 12),
        ("_FusedMatMul", [[3, 7], [7, 5], [5]], [3, 5], {}, 2 * 15 * 7 + 15),
        ("AddN", [[6], [6], [6]], [6], {}, 12),
        ("MatMul", [[-1, 7], [7, 5]], [-1, 5], {}, 2 * 5 * 7),
        ("MatMul", [[3, -1], [-1, 5]], [3, 5], {}, None),
    ],
)
def test_float_ops_come_from_shapes(proflint, op, operands, result, settings, count):
    inputs = [f"source:{output}" for output in range(len(operands))]
    nodes = graph(
        node("source", "Source", out=operands),
        node("it", op, *inputs, "^source", out=[result], **settings),
    )
    sql = "SELECT float_ops FROM nodes WHERE name = 'it'"
    assert proflint.value(sql, proflint.write("graph", nodes)) == count


def test_time_goes_to_the_operator_that_really_ran(proflint):
    tf.write_dense(proflint)
    fused = record("dense/Relu", 0, 50, "_MklNativeFusedMatMul(x, dense/w, b)", out=[8, 2])
    step = proflint.write("fused", run_metadata([fused]))
    sql = "SELECT name, host_ns, float_ops FROM op WHERE calls"
    assert proflint.rows(sql, "graph", "log", step) == [("_MklNativeFusedMatMul", 50_000, 144)]


def test_a_kernel_counts_once_and_has_its_launch(proflint):
    kernel, copy = record("mm:MatMul", 30, 400), record("edge_1_x:MEMCPYHtoD", 0, 20)
    devices = {
        tf.GPU: [record("mm", 10, 15, "MatMul(x, w)", in_use=4096, allocator="GPU_0_bfc")],
        tf.STREAM: [kernel, copy],
        tf.ALL_STREAMS: [kernel, copy],
        "/device:GPU:0/memcpy": [copy],
    }
    for kept in (devices, {name: each for name, each in devices.items() if name != tf.STREAM}):
        step = proflint.write("step", run_metadata(kept))
        sql = "SELECT kind, role, launcher IS NOT NULL FROM events ORDER BY start_ns"
        assert proflint.rows(sql, step) == [
            ("memcpy", "host_to_device", 0),
            ("op", None, 0),
            ("kernel", None, 1),
        ]
        assert proflint.value("SELECT device_ns FROM op WHERE name = 'MatMul'", step) == 400_000
        assert proflint.value("SELECT allocated_bytes FROM memory_peaks", step) == 4096


def test_an_untraced_gpu_has_unknown_time_and_a_warning(proflint):
    step = proflint.write("step", run_metadata({tf.GPU: [record("mm", 0, 15, "MatMul(x, w)")]}))
    assert proflint.value("SELECT device_ns FROM op", step) is None
    assert "streams were not traced" in messages(proflint.check(step))


def test_tfprofs_summaries_are_said_once_and_keep_their_keys(proflint):
    ops = ["Conv2D", "MatMul", "Relu", "Mul", "Add", "Sum"]
    devices = {
        tf.GPU: [record(op, 2000 * at, 1900, f"{op}()") for at, op in enumerate(ops)],
        tf.ALL_STREAMS: [record(op, 2000 * at + 5, 900 >> at) for at, op in enumerate(ops)],
    }
    step = proflint.write("step", run_metadata(devices))
    report = proflint.check(step, "--output", "advice=advice.json")
    rules = {finding["rule"] for finding in report["findings"]}
    assert {"host/device-idle", "tfprof/expensive-operation"} <= rules
    assert not {"compute/hot-op", "tfprof/accelerator-utilization"} & rules
    checkers = json.loads((proflint.folder / "advice.json").read_text())["checkers"]
    assert "underused" in checkers["AcceleratorUtilizationChecker"]["reports"][0]
    assert "Conv2D, MatMul, Relu" in checkers["ExpensiveOperationChecker"]["reports"][0]


def test_waiting_for_data_is_input_time(proflint):
    records = [record("next", 0, 700, "IteratorGetNext(it)"), record("mm", 700, 300, "MatMul(a)")]
    step = proflint.write("step", run_metadata(records))
    assert proflint.rows("SELECT input_ns, host_compute_ns FROM steps", step) == [
        (700_000, 300_000)
    ]


def test_a_step_that_two_files_hold_counts_once(proflint):
    flags = tf.write_dense(proflint)
    proflint.run("tfprof", *flags, "--write_profile=profile")
    proflint.write("again.gz", gzip.compress(tf.DENSE_STEPS[0]))
    assert proflint.value("SELECT count(*) FROM steps", "profile") == 2
    assert proflint.value("SELECT count(*) FROM steps", ".") == 2


def test_functions_are_listed_under_their_calls(proflint):
    layer = tf.function(
        "layer",
        ["a", "b"],
        node("MatMul", "MatMul", "a", "b", out=[[8, 2]]),
        node("Relu", "Relu", "MatMul:product:0"),
        node("again", "PartitionedCall", call="layer"),
    )
    inputs = [node("x", "Placeholder", size=[8, 4]), node("w", "VarHandleOp", size=[4, 2])]
    calls = [node(name, "StatefulPartitionedCall", "x", "w", call="layer") for name in "pq"]
    model = graph(*inputs, *calls, functions=[layer])
    sql = "SELECT name, float_ops FROM nodes WHERE float_ops"
    assert proflint.rows(sql, proflint.write("graph", model)) == [
        ("p/MatMul", 128),
        ("q/MatMul", 128),
    ]
    # In a SavedModel, the two calls are two signatures of one model.
    proflint.write("model/saved_model.pb", tf.saved_model(model))
    assert proflint.rows(sql, "model") == [("p/MatMul", 128)]


def test_functions_that_multiply_are_cut_off_with_a_warning(proflint):
    def calls(level):
        return [node(name * 200, "PartitionedCall", call=f"f{level}") for name in "ab"]

    functions = [tf.function(f"f{level}", [], *calls(level + 1)) for level in range(60)]
    path = proflint.write("graph", graph(*calls(0), functions=functions))
    assert "too often" in messages(proflint.check(path))


def test_cost_graph_alone_or_in_run_metadata(proflint):
    def cost_node(name, number, rest):
        return field(1, field(1, name) + field(2, tf.CPU) + field(3, number) + rest)

    output = field(1, 64)
    costs = cost_node("a", 1, field(5, output + field(2, -1)) + field(12, 7)) + cost_node(
        "b", 2, field(4, field(1, 1)) + field(5, output) + field(8, 1) + field(9, 5) + field(6, 32)
    )
    for content in (costs, run_metadata([record("b", 0, 5, "Relu(a)")], costs)):
        path = proflint.write("file", content)
        sql = """SELECT name, cost_ns, temporary_bytes, persistent_bytes, output_bytes,
                        aliased_bytes, control_inputs FROM cost"""
        assert proflint.rows(sql, path) == [("a", 0, 0, 7, 64, 0, 0), ("b", 5000, 32, 0, 64, 64, 1)]
        sql = "SELECT source, target, output, aliased FROM cost_edges"
        assert proflint.rows(sql, path) == [(0, 1, 0, 1), (0, 1, None, 0)]


def test_event_file(proflint):
    events = tf.event_file(tf.DENSE, dict(zip((100, 200), tf.DENSE_STEPS, strict=True)))
    sql = "SELECT name FROM steps"
    assert proflint.rows(sql, proflint.write("whole", events)) == [("step 100",), ("step 200",)]
    report = proflint.check(proflint.write("cut", events[:-9]))
    assert report["profile"]["steps"] == 1
    assert "cut short" in messages(report)
    assert "event file" in proflint.error("check", proflint.write("bare", tf.event_file()))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_as_people_save_it(proflint, encoding):
    path = proflint.write("graph", TEXT_GRAPH.replace("\n", "\r\n").encode(encoding))
    assert proflint.rows("SELECT name, parameters FROM nodes", path) == [("w", 15), ("read", 0)]


def test_bad_text_is_named_with_its_line(proflint):
    path = proflint.write("graph.pbtxt", TEXT_GRAPH.replace("size: 5", "size: five"))
    assert "graph.pbtxt: line 4" in proflint.error("check", path)
    foreign = proflint.write("other.pbtxt", 'node { calculator: "Gate" }')
    assert "not a profile" in proflint.error("check", foreign)


def test_limits_apply_to_names_and_to_the_nesting_of_text(proflint):
    long = proflint.write("long", graph(node("n" * 2000, "NoOp")))
    said = proflint.error("check", long, "--limit", "string=1KiB")
    assert "long: holds a name of 2000 bytes" in said
    frozen = proflint.write("frozen", graph(node("w", "Const", weights="w" * 2000)))
    proflint.run("check", frozen, "--limit", "string=1KiB")
    deep = proflint.write("deep", TEXT_GRAPH + "future { " * 150 + "}" * 150)
    assert "--limit depth" in proflint.error("check", deep)
    proflint.run("check", deep, "--limit", "depth=200")


@pytest.mark.parametrize("call", ["PartitionedCall", "TPUPartitionedCall", "__inference_step_9"])
def test_a_call_only_waits_for_its_nodes(proflint, call):
    records = [record("call", 0, 900, f"{call}()"), record("call/mm", 100, 300, "MatMul(a)")]
    step = proflint.write("step", run_metadata(records))
    assert proflint.value("SELECT host_compute_ns FROM steps", step) == 300_000


def test_files_that_hold_no_times_say_what_to_do(proflint):
    untraced = proflint.write("untraced", field(3, tf.DENSE))
    assert "FULL_TRACE" in proflint.error("check", untraced)
    report = proflint.check(proflint.write("graph", tf.DENSE), untraced, exits=(2,))
    assert "FULL_TRACE" in messages(report)
    shapeless = proflint.write("shapeless", graph(node("mm", "MatMul")))
    assert "add_shapes" in messages(proflint.check(shapeless))
    assert "pass the graph" in proflint.error("check", proflint.write("log", tf.DENSE_LOG))


def test_a_cut_off_step_gives_its_first_records(proflint):
    path = proflint.write("step", tf.DENSE_STEPS[0][:-10])
    assert proflint.value("SELECT count(*) FROM events", path) == 2
    assert "cut short" in messages(proflint.check(path))


def test_damage_gives_an_answer_or_names_the_file(proflint):
    proflint.run("tfprof", *tf.write_dense(proflint), "--write_profile=profile")
    rng = random.Random(3)
    for name in ("graph", "step0", "profile"):
        for _ in range(15):
            content = bytearray((proflint.folder / name).read_bytes())
            for _ in range(3):
                content[rng.randrange(len(content))] = rng.randrange(256)
            path = proflint.write("broken", bytes(content))
            done = proflint.run("check", path, exits=(0, 1, 2))
            assert done.returncode != 2 or "broken" in done.stderr


def test_counts_as_tensorflow_does(proflint, shared):
    folder = shared / "corpus/tfprof/recorded/mlp"
    sql = "SELECT sum(parameters), sum(float_ops) FROM scope"
    logged = proflint.rows(sql, folder / "graph.pb", folder / "op_log.pb")
    for name in ("graph.pb", "graph.pbtxt", "ckpt.meta", "saved_model_v1"):
        assert proflint.rows(sql, folder / name) == logged


def test_show_accounts_an_op_logs_types_and_devices(proflint):
    tf.write_dense(proflint)

    def shown(view, pattern, column):
        args = ("show", view, *DENSE_FILES, "--account", pattern, "--format", "json")
        return {row["name"]: row[column] for row in json.loads(proflint.run(*args).stdout)}

    assert shown("op", "^mine$", "host_ns") == {"Relu": 4_000_000}
    assert shown("scope", "_trainable_variables", "total_parameters") == {"dense": 8, "w": 8}
    assert set(shown("op", "replica:0.*cpu:0", "calls")) == {"MatMul", "Relu", "ReluGrad"}
    assert shown("op", "gpu:0", "calls") == {}


def test_a_profile_file_keeps_runs_that_overlap_and_repeats_none(proflint):
    proflint.write("graph", tf.DENSE)
    proflint.write("outer", run_metadata([record("dense/MatMul", 0, 9000)]))
    proflint.write("inner", run_metadata([record("dense/Relu", 2000, 1000)]))
    inputs = ("--graph_path=graph", "--run_meta_path=outer,inner")
    proflint.run("tfprof", "op", *inputs, "--write_profile=profile")
    proflint.write("copy", (proflint.folder / "profile").read_bytes())
    sql = "SELECT name, calls FROM op"
    for files in (["profile"], ["."]):
        assert proflint.rows(sql, *files) == [("MatMul", 1), ("Relu", 1)]
    assert "Left out" not in messages(proflint.check("."))


def test_a_timeline_that_was_written_later_is_no_other_run(proflint):
    for name, content in (("graph", tf.DENSE), ("step0", tf.DENSE_STEPS[0])):
        os.utime(proflint.write(f"out/{name}", content), (1000, 1000))
    proflint.write("out/timeline.json", '[{"ph":"X","name":"op","ts":1,"dur":1}]')
    assert proflint.value("SELECT format FROM profile", "out") == "tfprof"
