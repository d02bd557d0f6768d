"""Collectives, copies and compiled regions, as vendors and compilers spell them."""

import pytest
from support.trace import Trace
from support.xspace import XSpace

DEVICE_WORK = {
    "void dpsk::ep::internode::dispatch<false, 8>(int4*)": ("kernel", "collective"),
    "void deep_ep::internode_ll::combine<true, 7168>(void*)": ("kernel", "collective"),
    "_ZN7deep_ep9intranode8dispatchILi8ELi768EEEvP4int4": ("kernel", "collective"),
    "void deep_ep::layout::get_dispatch_layout<256, 32, 8>(long const*)": ("kernel", None),
    "EpCombineInterNodeV1Kernel_bf16": ("kernel", "collective"),
    "StepDispatchKernel": ("kernel", None),
    "void tensorrt_llm::kernels::moe_comm::moeA2ADispatchKernel<8>(int)": ("kernel", "collective"),
    "triton_poi_fused_all_reduce_0": ("kernel", None),
    "MEMORY_COPY_HOST_TO_DEVICE": ("memcpy", "host_to_device"),
    "MEMORY_COPY_DEVICE_TO_DEVICE": ("memcpy", "device_to_device"),
    "__amd_rocclr_copyBuffer": ("memcpy", None),
    "__amd_rocclr_fillBufferAligned": ("memset", None),
}


def test_device_work_is_known_by_its_name(proflint):
    trace = Trace()
    for at, name in enumerate(DEVICE_WORK):
        trace.kernel(name, 100 + 10 * at, 5)
    rows = proflint.rows("SELECT name, kind, role FROM events", proflint.write("t.json", trace))
    assert {name: (kind, role) for name, kind, role in rows} == DEVICE_WORK


@pytest.mark.parametrize(
    ("name", "args", "expected"),
    [
        ("Memcpy", {"copy kind": "HtoD", "src kind": "pageable"}, ("host_to_device", "pageable")),
        ("Memcpy", {"copy kind": "DtoH", "dst kind": "pinned"}, ("device_to_host", "pinned")),
        ("Memcpy M2D (MEMORY(Unknown) -> DEVICE)", {}, ("host_to_device", "pageable")),
        ("Memcpy D2H (DEVICE -> HOST)", {}, ("device_to_host", "pinned")),
        ("Memcpy DtoH (Device -> Pageable)", {}, ("device_to_host", "pageable")),
    ],
)
def test_a_copy_has_a_direction_in_every_spelling(proflint, name, args, expected):
    trace = Trace().call("urEventWait", 10, 50).device("gpu_memcpy", name, 20, 30, args)
    rows = proflint.rows("SELECT role, host_memory FROM events", proflint.write("t.json", trace))
    assert set(rows) == {("sync", None), expected}


def test_a_compiled_region_and_a_graph_are_opened_into_their_kernels(proflint):
    gemm = "void cutlass::Kernel2<cutlass_80_simt_sgemm_nt>(T1::Params)"
    trace = Trace().op("Torch-Compiled Region: 0/0", 10, 200).op("CompiledFunction", 20, 150)
    trace.kernel("triton_poi_fused_add_0", 300, 40, launch=30)
    trace.op("aten::mm", 50, 20).kernel(gemm, 340, 30, launch=55)
    trace.call("cudaGraphLaunch", 220, 10).device("kernel", gemm, 400, 20)
    saved = proflint.write("t.json", trace)
    sql = "SELECT name, category, calls, device_ns FROM op WHERE device_ns ORDER BY device_ns DESC"
    assert proflint.rows(sql, saved) == [
        ("triton_poi_fused_add_0", "fused", 1, 40_000),
        ("aten::mm", "matmul", 1, 30_000),
        ("cutlass_80_simt_sgemm_nt", "matmul", 1, 20_000),
    ]
    assert "Kernel2" not in proflint.run("show", "kernels", saved).stdout
    assert "Kernel2" in proflint.run("show", "kernels", saved, "--select", "name").stdout


def test_jax_names_a_collective_after_its_primitive(proflint):
    space = XSpace()
    names = ["psum_invariant.7", "all_gather.3", "reduce_scatter.7", "ppermute.3", "gather.1"]
    for at, name in enumerate(names):
        space.host.line("tf_XLAEigen/1").add(name, 10 * at, 5, hlo_op=name)
    sql = "SELECT collective FROM events WHERE role = 'collective' ORDER BY start_ns"
    rows = proflint.rows(sql, proflint.write("h.xplane.pb", space))
    assert rows == [("all_reduce",), ("all_gather",), ("reduce_scatter",), ("send_recv",)]


def test_a_tpu_waits_for_an_asynchronous_collective_in_a_fusion(proflint):
    space = XSpace()
    tpu = space.tpu()
    for at, name in enumerate(["async-collective-done.1", "fusion.2"]):
        text = f"%{name} = f32[8]{{0}} fusion(f32[8]{{0}} %a), kind=kCustom"
        tpu.metadata(text, hlo_category="custom fusion")
        tpu.line("XLA Ops").add(text, 100 * at, 40 + at)
    sql = "SELECT collective_ns, device_compute_ns FROM steps"
    assert proflint.rows(sql, proflint.write("h.xplane.pb", space)) == [(40_000, 41_000)]
