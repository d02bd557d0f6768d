"""Nsight Systems exports. Times are microseconds here, and nanoseconds in the file."""

import gzip
import os
import sqlite3

import pytest
from support.archives import zipped
from support.nsys import SECRET, Export, training


@pytest.mark.parametrize(
    "marker",
    ["frame {}", "Batch {}", "step_{}", "ProfilerStep#{}", "TrainIteration", "epoch 1, iter {}"],
)
def test_a_step_runs_from_marker_to_marker(proflint, marker):
    steps = proflint.rows(
        "SELECT dur_ns, input_ns, device_compute_ns FROM steps", training(marker).save(proflint)
    )
    assert steps == [(1e6, 790e3, 100e3)] * 3 + [(200e3, 0, 100e3)]


@pytest.mark.parametrize("name", ["layer {}", "batch_norm {}", "Epoch {}"])
def test_other_numbered_ranges_are_no_markers(proflint, name):
    assert (
        proflint.value("SELECT step_origin FROM profile", training(name).save(proflint))
        != "markers"
    )


def test_without_nvtx_a_loop_that_uploads_gives_the_steps(proflint):
    export = Export().kernel("initialise", 10, 5).kernel("evaluate", 9000, 5)
    for start in range(1000, 7000, 1000):
        export.call("cudaMemcpyAsync", start, start).work(
            "MEMCPY", start + 10, 5, start, copyKind=1
        )
        export.kernel("forward", start + 100, 50).kernel("update", start + 200, 50)
    steps = proflint.rows("SELECT dur_ns FROM steps WHERE steady", export.save(proflint))
    assert steps == [(1e6,)] * 5


def test_pytorch_operators(proflint):
    saved = training().save(proflint)
    assert proflint.rows("SELECT name, calls, device_ns FROM op", saved) == [("aten::mm", 4, 400e3)]
    assert (
        proflint.value("SELECT DISTINCT shapes FROM events WHERE kind = 'op'", saved)
        == "[[8,4],[4,2]]"
    )
    assert proflint.value("SELECT framework FROM profile", saved) == "pytorch"


def test_backward_work_counts_for_the_range_of_its_forward(proflint):
    export = Export().range("encoder", 100, 50).range("aten::mm, seq = 7, op_id = 1", 110, 20)
    export.range("autograd::engine::evaluate_function: MmBackward0, op_id = 2", 200, 50, tid=11)
    export.range("MmBackward0, seq = 7, op_id = 3", 205, 40, tid=11).kernel(
        "sgemm", 210, 70, tid=11
    )
    saved = export.save(proflint)
    assert proflint.value("SELECT total_device_ns FROM scope WHERE name = 'encoder'", saved) == 70e3
    assert proflint.value("SELECT count(*) FROM events WHERE role = 'backward'", saved) == 1


def test_xla_ranges(proflint):
    export = Export().range("XlaCompile:#module=jit_f#", 100, 500)
    thunk = export.string("Thunk:#name=jit(f)/dense/dot,hlo_op=gemm_fusion.3#")
    saved = export.range(None, 700, 30, textId=thunk).kernel("gemm", 705, 50).save(proflint)
    assert proflint.rows("SELECT name, device_ns FROM op", saved) == [("gemm_fusion", 50e3)]
    assert proflint.value("SELECT function FROM events WHERE role = 'compile'", saved) == "jit_f"
    assert proflint.value("SELECT total_device_ns FROM scope WHERE name = 'dense'", saved) == 50e3


def test_processes_are_ranks_in_the_order_of_their_gpus(proflint):
    export = Export().range("loading", 100, 10, pid=30, tid=30)
    for pid, gpu, name in [(10, 5, "second"), (20, 4, "first")]:
        export.range(f"aten::{name}", 95, 30, pid, pid).kernel(
            "ncclDevKernel_AllReduce_Sum", 100, pid, pid, pid
        )
        export.add("TARGET_INFO_CUDA_DEVICE", pid=pid, cudaId=0, gpuId=gpu)
        export.add("TARGET_INFO_GPU", id=gpu, name=f"GPU {gpu}", smCount=108)
    saved = export.save(proflint)
    assert proflint.rows("SELECT rank, name, device_ns FROM op", saved) == [
        (0, "aten::first", 20e3),
        (1, "aten::second", 10e3),
    ]
    assert proflint.rows("SELECT name FROM devices", saved) == [("GPU 4",), ("GPU 5",)]
    assert proflint.rows("SELECT collective_ns FROM steps", saved) == [(20e3,), (10e3,)]


def test_copies_and_whole_graphs(proflint):
    export = Export().call("cudaMemcpyAsync_v3020", 100, 1).call("cudaGraphLaunch_v10000", 200, 2)
    export.work("MEMCPY", 110, 20, 1, bytes=4096, copyKind=1, srcKind=0, dstKind=2)
    export.work("GRAPH_TRACE", 210, 300, 2, graphId=3)
    sql = "SELECT e.name, e.role, e.bytes, e.host_memory, l.name AS launcher FROM events e"
    sql += " JOIN events l ON l.id = e.launcher"
    assert proflint.rows(sql + " ORDER BY e.id", export.save(proflint)) == [
        ("Memcpy HtoD", "host_to_device", 4096, "pageable", "cudaMemcpyAsync"),
        ("CUDA graph 3", None, None, None, "cudaGraphLaunch"),
    ]


def test_a_launch_during_capture_starts_nothing(proflint):
    export = Export().call("cudaStreamBeginCapture_v10000", 100, 1).call("cudaLaunchKernel", 110, 2)
    saved = export.call("cudaStreamEndCapture_v10000", 120, 3).kernel("k", 200, 50).save(proflint)
    roles = proflint.rows("SELECT role FROM events WHERE name = 'cudaLaunchKernel'", saved)
    assert roles == [(None,), ("launch",)]


def test_a_range_that_waits_for_the_device_counts_once(proflint):
    export = Export().range("WaitForGPU", 100, 50).range("WaitForGPU", 200, 50)
    saved = export.call("cudaStreamSynchronize", 210, 1).save(proflint)
    waits = proflint.rows("SELECT name FROM events WHERE role = 'sync'", saved)
    assert waits == [("WaitForGPU",), ("cudaStreamSynchronize",)]


def test_ranges_that_never_closed_or_cross_others(proflint):
    export = Export().add("ANALYSIS_DETAILS", duration=10**6).range("outer", 100, 100)
    export.range("open", 50, None).range("open on another clock", 120, 10**9)
    export.range("nested", 110, 20, kind=60).range("prefetch", 140, 100, kind=60)
    saved = export.save(proflint)
    assert proflint.rows("SELECT name, self_ns FROM events", saved) == [
        ("outer", 80e3),
        ("nested", 20e3),
        ("prefetch", 100e3),
    ]


def test_nothing_of_the_environment_passes(proflint):
    saved = training().save(proflint)
    proflint.run("query", "--export", "all.db", saved)
    proflint.run("check", saved, "--output", "json=report.json")
    for name in ("all.db", "report.json"):
        assert SECRET.encode() not in (proflint.folder / name).read_bytes()


def test_compressed_and_oddly_named_files(proflint):
    saved = training().save(proflint, "a?b#c%41 d.sqlite")
    packed = proflint.write("packed", gzip.compress(saved.read_bytes()))
    (proflint.folder / "tmp").mkdir()
    for path in (saved, packed):
        done = proflint.run("query", "SELECT steps FROM profile", path, env={"TMPDIR": "tmp"})
        assert done.stdout.split()[-1] == "4"
    assert not list((proflint.folder / "tmp").iterdir())


@pytest.mark.unsanitized("TSan makes a temporary file of its own")
@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped({"a.sqlite": content})])
def test_a_copy_never_has_a_name_that_a_kill_could_leave(proflint, pack):
    packed = pack(training().save(proflint).read_bytes())
    (scratch := proflint.folder / "tmp").mkdir()
    # A folder's time changes whenever a name in it comes or goes.
    os.utime(scratch, (0, 0))
    sql = "SELECT steps FROM profile"
    done = proflint.run("query", sql, "-", stdin=packed, env={"TMPDIR": "tmp"})
    assert done.stdout.split()[-1] == "4"
    assert scratch.stat().st_mtime == 0


def test_a_view_in_the_file_is_never_run(proflint):
    saved = Export().range("only", 100, 10).save(proflint)
    with sqlite3.connect(saved) as database:
        endless = "WITH RECURSIVE n(start) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT * FROM n"
        database.execute(f"CREATE VIEW CUPTI_ACTIVITY_KIND_KERNEL AS {endless}")
    assert proflint.value("SELECT count(*) FROM events", saved) == 1


def test_refusals(proflint):
    assert "--trace=cuda,nvtx" in proflint.error("check", Export().save(proflint, "bare.sqlite"))
    cut = proflint.write("cut.sqlite", training().save(proflint).read_bytes()[:9000])
    assert "cut off or damaged" in proflint.error("check", cut)
    with sqlite3.connect(proflint.folder / "shop.db") as database:
        database.execute("CREATE TABLE orders (id)")
    assert "not an export of Nsight" in proflint.error("check", "shop.db")


@pytest.mark.parametrize("order", [1, -1])
def test_sglang_is_known_though_it_calls_vllms_operators(proflint, order):
    export = Export()
    for at, name in enumerate(["sglang::attention", "vllm::all_reduce"][::order]):
        export.range(name, 100 + 50 * at, 10)
    assert proflint.value("SELECT server FROM profile", export.save(proflint)) == "sglang"
