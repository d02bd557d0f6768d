"""The rules compute/* and precision/* on PyTorch traces. Their YAML holds the simplest cases."""

import pytest
from support.trace import A100, steps

SCORES = [8, 512, 512]


def tensors(*dims, dtype="float", strides=None):
    args = {"Input Dims": list(dims), "Input type": [dtype] * len(dims)}
    return {**args, "Input Strides": strides} if strides else args


def findings(proflint, rule, trace):
    return proflint.findings(rule, proflint.write("t.json", trace), "--select", rule)


def attention(softmax="aten::_softmax", scores=SCORES, shapes=True):
    def fill(trace, at):
        batch, queries, keys = scores
        trace.python("model.py(7): attend", at + 1, 9000)
        for name, start, dur, dims in [
            ("aten::bmm", 10, 2000, [[batch, queries, 64], [batch, 64, keys]]),
            ("aten::mul", 2100, 1000, [scores]),
            (softmax, 3200, 3000, [scores]),
            ("aten::bmm", 6300, 2000, [scores, [batch, keys, 64]]),
        ]:
            trace.op(name, at + start, dur, tensors(*dims) if shapes else None)

    return steps(fill)


@pytest.mark.parametrize("trace", [attention(), attention("aten::exp"), attention(shapes=False)])
def test_attention_written_out(proflint, trace):
    [finding] = findings(proflint, "compute/unfused-attention", trace)
    assert finding["saving_ms"] == pytest.approx(0.8 * 4)
    assert (finding["location"]["file"], finding["location"]["line"]) == ("model.py", 7)


@pytest.mark.parametrize("trace", [attention(scores=[8, 1, 512]), attention("aten::_log_softmax")])
def test_what_is_not_attention_worth_fusing(proflint, trace):
    assert findings(proflint, "compute/unfused-attention", trace) == []


@pytest.mark.parametrize(
    ("source", "saving_ms"),
    [([1, 512], 4.0), ([1024, 1], None), ([0, 1], None)],
    ids=["transposed", "sliced", "broadcast"],
)
def test_only_a_copy_in_another_order_converts_a_layout(proflint, source, saving_ms):
    def fill(trace, at):
        for start in range(at, at + 8000, 2000):
            trace.op("aten::contiguous", start, 1000).op("aten::clone", start + 1, 998)
            copy = tensors([512, 512], [512, 512], strides=[[512, 1], source])
            trace.op("aten::copy_", start + 2, 996, copy).op("aten::mm", start + 1000, 1000)

    found = findings(proflint, "compute/layout-conversion", steps(fill))
    assert [each["saving_ms"] for each in found] == ([saving_ms] if saving_ms else [])


def test_cudnn_conversions_ask_for_channels_last(proflint):
    def fill(trace, at):
        for layer in range(3):
            call, start = at + 50 * layer, at + 50 + 3000 * layer
            trace.op("aten::cudnn_convolution", call, 40)
            trace.kernel("cudnn::ops::nchwToNhwcKernel<__half>", start, 1000, call + 5)
            trace.kernel("sm80_xmma_fprop_implicit_gemm_f16f16", start + 1000, 2000, call + 20)

    [finding] = findings(proflint, "compute/layout-conversion", steps(fill))
    assert finding["saving_ms"] == pytest.approx(0.8 * 3)
    assert "channels_last" in finding["fix"]


def products(kernel, **device):
    def fill(trace, at):
        trace.op("aten::mm", at, 40).kernel(kernel, at + 50, 9000, at + 5)

    return steps(fill, deviceProperties=[{**A100, **device}])


@pytest.mark.parametrize(
    ("trace", "saving_ms", "dtype"),
    [
        (products("ampere_sgemm_128x64_nn"), 7.9, "torch.bfloat16"),
        (products("cutlass_80_tensorop_s1688gemm_64x64"), 4.5, "torch.bfloat16"),
        (products("volta_sgemm_128x64_nn", name="V100", computeMajor=7), 7.2, "torch.float16"),
        (products("Cijk_Ailk_Bljk_SB_MT64", name="AMD Instinct MI300X"), 7.2, "torch.bfloat16"),
    ],
)
def test_mixed_precision_advice_suits_the_device(proflint, trace, saving_ms, dtype):
    [finding] = findings(proflint, "precision/no-mixed-precision", trace)
    assert finding["saving_ms"] == pytest.approx(saving_ms, rel=0.01)
    assert dtype in finding["fix"]


@pytest.mark.parametrize(
    "trace",
    [
        products("maxwell_sgemm_128x64_nn", name="NVIDIA TITAN Xp", computeMajor=6),
        products("volta_sgemm_128x64_nn", name="NVIDIA GeForce GTX 1650", computeMajor=7),
        products("new_gemm_kernel"),
    ],
)
def test_old_devices_and_unknown_kernels_get_no_precision_advice(proflint, trace):
    assert findings(proflint, "precision/no-mixed-precision", trace) == []
    assert findings(proflint, "precision/tf32-off", trace) == []


BF16_FALLBACK = "void magma_sgemmEx_kernel<float, __nv_bfloat16, __nv_bfloat16>(int)"


@pytest.mark.parametrize(
    ("device", "count"),
    [
        ({"name": "Tesla T4", "computeMajor": 7, "computeMinor": 5}, 1),
        ({"name": "Quadro GV100", "computeMajor": 7}, 1),
        ({"name": "Tesla P100", "computeMajor": 6}, 0),
        ({}, 0),
    ],
)
def test_bf16_is_a_fault_only_where_fp16_alone_has_tensor_cores(proflint, device, count):
    found = findings(proflint, "precision/unsupported-type", products(BF16_FALLBACK, **device))
    assert ["torch.float16" in each["fix"] for each in found] == [True] * count


def test_a_finding_names_the_kernel_and_not_its_wrapper(proflint):
    name = "cutlass_80_simt_sgemm_128x64_8x5_nn_align1"
    trace = products(f"void cutlass::Kernel2<{name}>({name}::Params)")
    [finding] = findings(proflint, "precision/tf32-off", trace)
    assert name in str(finding)
    assert "Kernel2" not in str(finding)


def test_float64_needs_shapes_on_a_cpu(proflint):
    path = proflint.write("t.json", steps(lambda trace, at: trace.op("aten::mm", at, 9000)))
    [skipped] = proflint.check(path, "--select", "precision/float64")["skipped"]
    assert "record_shapes" in skipped["reason"]


@pytest.mark.parametrize(("around", "fires"), [("aten::my_norm", True), ("aten::linear", False)])
def test_autocast_is_no_cast_churn(proflint, around, fires):
    def fill(trace, at):
        for start in range(at, at + 8000, 2000):
            trace.op(around, start, 1900).op("aten::to", start + 1, 1000, tensors([4096]))
            copy = {"Input Dims": [[4096], [4096]], "Input type": ["c10::Half", "float"]}
            trace.op("aten::copy_", start + 2, 990, copy)

    assert bool(findings(proflint, "precision/cast-churn", steps(fill))) == fires


@pytest.mark.parametrize(
    ("function", "count"),
    [("torch/nn/functional.py(6): multi_head_attention_forward", 0), ("model.py(6): attend", 1)],
)
def test_copies_inside_torchs_attention_are_not_the_users_to_drop(proflint, function, count):
    def fill(trace, at):
        trace.python(function, at + 1, 9000)
        for start in range(at + 10, at + 8000, 2000):
            trace.python("<built-in method contiguous of Tensor object>", start - 1, 1002)
            trace.op("aten::contiguous", start, 1000).op("aten::clone", start + 1, 998)
            trace.op("aten::copy_", start + 2, 996).op("aten::mm", start + 1005, 900)

    assert len(findings(proflint, "compute/layout-conversion", steps(fill))) == count


def test_the_hottest_operator_has_one_time_though_streams_overlap(proflint):
    def fill(trace, at):
        for stream in (7, 8):
            trace.kernel("gemm", at + 100, 8000, launch=at + 10 * stream, stream=stream)
        for place in range(9):
            trace.kernel(f"small{place}", at + 8200 + 100 * place, 50, launch=at + 200 + 10 * place)

    [finding] = findings(proflint, "compute/hot-op", steps(fill))
    values, first_row = finding["evidence"][:2]
    assert values["self_ns"] == first_row["self_ns"] < 10_000_000
