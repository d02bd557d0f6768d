"""Text fits its width, and says what it had no room for."""

import ast
import json
import re
import textwrap
import unicodedata

import pytest
from support.rules import busy_trace, pack, rule
from support.trace import steps

WIDE = "注意力" * 30 + "ＡＢ😀e\u0301"
KERNEL = "void at::native::scale_kernel<4, " + "at::native::Functor<float>, " * 20 + "int>(int)"
REAL = [
    "pytorch/public/v100_dlrm_8ranks",
    "pytorch/public/h100_bert_small_stack_memory.pt.trace.json.gz",
    "pytorch/public/nvidia_inference_2022_fragment.pt.trace.json.gz",
    "released/phases.snapshot",
]


def cells(line):
    return sum(
        0 if unicodedata.combining(each) else 2 if unicodedata.east_asian_width(each) in "WF" else 1
        for each in line
    )


def fitted(proflint, *args, columns=""):
    text = proflint.run(*args, env={"COLUMNS": str(columns)}).stdout
    assert [line for line in text.splitlines() if cells(line) > (columns or 80)] == []
    assert not re.search(r"\bvoid\b", text)
    return text


@pytest.fixture
def long_names(proflint):
    def fill(trace, start):
        for depth in range(25):
            frame = f"{'folder/' * 12}{WIDE}.py({depth + 1}): level_{depth}"
            trace.python(frame, start + depth, 9000 - 2 * depth)
        trace.annotation(WIDE, start + 100, 8000)
        trace.op("aten::" + "long_" * 40, start + 200, 7000)
        trace.kernel(KERNEL, start + 1000, 500, launch=start + 300)

    return proflint.write(f"{WIDE[:40]}/{'t' * 100}.json", steps(fill, count=5))


@pytest.mark.parametrize("columns", ["", 60, 130])
def test_every_view_and_report_fits(proflint, long_names, columns):
    views = json.loads(proflint.run("query", "--tables", "--format=json").stdout)
    for view in ["overview", *(each["table"] for each in views)]:
        fitted(proflint, "show", view, long_names, columns=columns)
    base = proflint.write("base.json", busy_trace())
    fitted(proflint, "check", long_names, "--baseline", base, columns=columns)
    fitted(proflint, "diff", base, long_names, columns=columns)
    fitted(proflint, "whatif", long_names, f"--scale={WIDE}=0.5", columns=columns)
    fitted(proflint, "rules", "list", columns=max(columns or 0, 80))


@pytest.mark.parametrize("name", REAL)
def test_real_profiles_fit(proflint, shared, name):
    path = shared / "corpus" / name
    fitted(proflint, "check", path)
    for view in (
        []
        if path.suffix == ".snapshot"
        else ["overview", "op", "kernels", "steps", "code", "transfers"]
    ):
        fitted(proflint, "show", view, path)


def test_a_table_says_in_what_width_nothing_is_lost(proflint, long_names):
    text = " ".join(fitted(proflint, "show", "op", long_names).split())
    [needed] = re.findall(r"No room for: .*whole names. Use COLUMNS=(\d+)", text)
    whole = fitted(proflint, "show", "op", long_names, columns=int(needed))
    assert "long_" * 40 in whole and "No room" not in whole


def test_selected_columns_are_never_left_out(proflint, long_names):
    names = ["dur", "start", "device_compute", "host_compute", "launch", "other", "ops", "kernels"]
    text = fitted(proflint, "show", "steps", long_names, "--select", ",".join(names), columns=40)
    assert all(name.split("_")[-1] in text for name in names) and "No room" not in text


def code_of(text):
    return ast.dump(ast.parse(textwrap.dedent(text)))


@pytest.mark.parametrize(
    "code",
    [
        "options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL",
        'parts = [checkpoint(chunk_loss, *c, note="a, # (b", use_reentrant=False) for c in chunks]',
        "batch.record_stream(torch.cuda.current_stream())  # Or its memory is reused too early.",
        "if x:\n    step = tf.function(step, input_signature=[tf.TensorSpec((8,), tf.float32)])",
    ],
)
def test_code_that_is_wrapped_means_the_same(proflint, code):
    fix = "Paste:\n" + textwrap.indent(code, "  ")
    rules = proflint.write("r.yaml", pack(rule("paste", severity="error", fix=fix)))
    text = fitted(proflint, "check", proflint.write("t.json", busy_trace()), "--rules", rules)
    assert code_of(text.split("Paste:\n")[1].split("\n\n")[0]) == code_of(code)


def test_the_fixes_of_all_rules_fit(proflint):
    fitted(proflint, "rules", "explain", "*", columns=74)  # A report indents them by 6 more.
