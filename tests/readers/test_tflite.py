"""benchmark_model's statistics become one mean inference, from any of its encodings."""

import csv
import io
import re
import struct
from dataclasses import dataclass

import pytest

RUNS = 10
IOS = "2024-03-05 10:11:12.123456+0900 My Benchmark[812:40417] "
OPS = "SELECT name, calls, host_ns + device_ns FROM op ORDER BY name"
TITLE = "============================== {} =============================="


@dataclass
class Node:
    type: str
    name: str
    call_us: float
    calls: int = 1


MAIN = [
    Node("Convolution (NHWC, F32) IGEMM", "Delegate/Convolution (NHWC, F32) IGEMM:0", 150, 2),
    Node("SIN", "[net/block 1/sin;net/other, second]:3", 100),
    Node("WHILE", "[while]:4", 600),
]
BODY = [Node("ADD", "[body/add]:0", 12.5, 40)]
START_UP = [Node("AllocateTensors", "AllocateTensors/0", 5000)]
EXPECTED = [
    ("ADD", 40, 500_000),
    ("Convolution (NHWC, F32) IGEMM", 2, 300_000),
    ("SIN", 1, 100_000),
    ("WHILE", 1, 100_000),
]


def table(nodes, runs=RUNS, as_csv=False):
    total = sum(node.call_us * node.calls for node in nodes)
    header = "\t[node type]\t[first]\t[avg ms]\t[%]\t[cdf%]\t[mem KB]\t[times called]\t[Name]"
    if as_csv:
        header = "node type, first, avg_ms, %, cdf%, mem KB, times called, name"
    rows = []
    for node in nodes:
        share, mean = f"{100 * node.call_us * node.calls / total:.3f}%", f"{node.call_us / 1e3:.3f}"
        name = node.name.replace(",", "\t") if as_csv else node.name
        cells = [node.type, mean, mean, share, "0%", "0.000", str(node.calls), name]
        rows.append(", ".join(cells) if as_csv else "\t" + "\t  ".join(cells))
    lines = [TITLE.format("Run Order"), header, *rows, ""]
    lines += [TITLE.format("Top by Computation Time"), header, rows[0], ""]
    lines.append(f"Timings (microseconds): count={runs} first=1 curr=1 avg={total} std=1")
    return lines


def log(as_csv=False):
    return [
        "INFO: STARTING!",
        "INFO: Num threads: [1]",
        "INFO: Profiling Info for Benchmark Initialization:",
        *table(START_UP, 1, as_csv),
        "INFO: Operator-wise Profiling Info for Regular Benchmark Runs:",
        "Primary graph (name: main) profile:",
        *table(MAIN, as_csv=as_csv),
        "Subgraph (index: 1, name: while_body) profile:",
        *table(BODY, as_csv=as_csv),
    ]


def message():
    """BenchmarkProfilingData as (name, number, value) fields."""

    def graph(index, nodes, runs):
        rows = []
        for order, node in reversed(list(enumerate(nodes))):
            count = node.calls * runs
            time = [("stddev", 4, 2.0), ("min", 6, 7), ("max", 7, 9000)]
            time += [("sum", 8, int(node.call_us * count)), ("count", 9, count)]
            memory = [("sum", 8, 440 if runs == 1 else 0), ("count", 9, count)]
            row = [("node_type", 1, node.type), ("inference_microseconds", 2, time)]
            row += [("mem_kb", 3, memory), ("times_called", 4, node.calls)]
            rows.append(
                ("per_op_profiles", 3, [*row, ("name", 5, node.name), ("run_order", 6, order)])
            )
        return ("subgraph_profiles", 1, [("subgraph_index", 2, index), *rows])

    return [
        ("init_profile", 2, [graph(0, START_UP, 1)]),
        ("runtime_profile", 3, [graph(0, MAIN, RUNS), graph(1, BODY, RUNS)]),
    ]


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def as_binary(fields):
    out = b""
    for _, number, value in fields:
        if isinstance(value, int):
            out += varint(number << 3) + varint(value)
        elif isinstance(value, float):
            out += varint(number << 3 | 5) + struct.pack("<f", value)
        else:
            body = value.encode() if isinstance(value, str) else as_binary(value)
            out += varint(number << 3 | 2) + varint(len(body)) + body
    return out


def as_text(fields):
    lines = []
    for name, _, value in fields:
        if isinstance(value, list):
            lines += [f"{name} {{", *(f"  {line}" for line in as_text(value)), "}"]
        else:
            lines.append(f'{name}: "{value}"' if isinstance(value, str) else f"{name}: {value}")
    return lines


def logcat(lines):
    other = "03-14 09:26:53.589   871   902 D Battery : level: 50% 20%"
    return "\n".join(f"03-14 09:26:53.589  43  43 I tflite  : {line}\n{other}" for line in lines)


def resaved(**dialect):
    """The CSV as a spreadsheet saves it, with its rows padded to one width."""
    out = io.StringIO()
    rows = csv.reader(log(as_csv=True), skipinitialspace=True)
    csv.writer(out, **dialect).writerows(row + [""] * (9 - len(row)) for row in rows)
    return out.getvalue()


def rearranged(order, write):
    """The CSV with its columns in that order. `write` joins the cells of a line."""
    rows = [re.split(r", (?!F32)", line) if "%" in line else [line] for line in log(as_csv=True)]
    return "\n".join(write([[*row, *[""] * 9][at] for at in order]) for row in rows)


def quoted(cells):
    return ";".join(f'"{cell}"' for cell in cells)


ENCODINGS = {
    "log": lambda: "\n".join(log()),
    "csv": lambda: "\n".join(log(as_csv=True)),
    "csv, quoted": lambda: resaved(quoting=csv.QUOTE_ALL),
    "csv with tabs": lambda: resaved(delimiter="\t"),
    "csv with decimal commas": lambda: resaved(delimiter=";").replace(".", ","),
    "csv, reversed": lambda: rearranged(range(7, -1, -1), ",".join),
    "csv, name first": lambda: rearranged([7, *range(7)], quoted),
    "csv, shares swapped": lambda: rearranged([0, 1, 2, 4, 3, 5, 6, 7], ", ".join),
    "csv, a column added": lambda: rearranged([8, *range(8)], ",".join),
    "csv, headings in capitals": lambda: re.sub(
        "node type.*", lambda found: found[0].upper(), ENCODINGS["csv"]()
    ),
    "binary": lambda: as_binary(message()),
    "text": lambda: "\n".join(as_text(message())),
    "text on one line": lambda: " ".join(as_text(message())),
    "text in a log": lambda: "INFO: STARTING!\nINFO: " + "\n".join(as_text(message())) + "\n$ ls",
    "text in logcat": lambda: logcat(as_text(message())),
    "logcat": lambda: logcat(log()),
    "logcat, late": lambda: "--------- beginning of main\n" + "noise\n" * 20000 + logcat(log()),
    "logcat, brief": lambda: "\n".join(f"I/tflite  ( 43): {line}" for line in log()),
    "logcat in colour": lambda: "\n".join(f"\x1b[38;5;40mI/tflite: {x}\x1b[0m" for x in log()),
    "logcat, headers bare": lambda: "\n".join(x if "[%]" in x else logcat([x]) for x in log()),
    "ios, some lines": lambda: "\n".join(IOS * (at % 2) + x for at, x in enumerate(log())),
    "ios, the others": lambda: "\n".join(IOS * (1 - at % 2) + x for at, x in enumerate(log())),
    "quoted in an issue": lambda: "Slow?\n" + "\n".join("> " + " ".join(x.split()) for x in log()),
    "from a web page": lambda: "\n".join(log()).replace("\t", "\xa0\xa0"),
    "powershell": lambda: "\r\n".join(log()).encode("utf-16"),
    "after another run": lambda: "\n".join(["STARTING!", *table(BODY), *log()]),
}


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_encoding_gives_one_inference(proflint, encoding):
    saved = proflint.write("profile", ENCODINGS[encoding]())
    assert proflint.rows(OPS, saved) == EXPECTED
    assert proflint.rows("SELECT dur_ns, host_compute_ns FROM steps", saved) == [(10**6, 10**6)]


def test_cells_that_left_their_headings_are_not_read(proflint):
    title, header, *rows = table(MAIN, as_csv=True)[:5]
    text = "\n".join([title, header, *(",".join(row.split(",")[::-1]) for row in rows)])
    proflint.error("check", proflint.write("moved.csv", text))


def test_a_log_that_ends_before_its_last_profile_is_partial(proflint):
    saved = proflint.write("two.log", "\n".join([*log(), *log()[:2]]))
    assert proflint.value("SELECT partial FROM profile", saved) == "two.log is incomplete"


def test_a_log_that_ends_before_its_last_totals_is_partial(proflint):
    saved = proflint.write("cut.log", "\n".join(log()[:-1]))
    assert proflint.value("SELECT cut_off FROM profile", saved) == 1


def test_a_log_and_a_csv_of_one_benchmark_are_one_run(proflint):
    proflint.write("out/bench.log", "\n".join(log()))
    proflint.write("out/profile.csv", "\n".join(log(as_csv=True)))
    assert proflint.rows(OPS, "out") == EXPECTED
    proflint.write("out/profile.csv", "\n".join(table(BODY, as_csv=True)))
    assert "several runs" in proflint.error("check", "out")


def test_two_files_are_not_two_ranks(proflint):
    paths = [proflint.write(name, ENCODINGS[name]()) for name in ("log", "csv")]
    assert proflint.rows(OPS, *paths) == EXPECTED


def test_op_stats_has_every_statistic(proflint):
    saved = proflint.write("p.pb", as_binary(message()))
    columns = "phase, subgraph, op, provider, total_ns, self_ns, avg_ns, samples, avg_bytes"
    assert proflint.rows(f"SELECT {columns} FROM op_stats", saved) == [
        ("init", 0, "AllocateTensors", None, 5_000_000, None, 5_000_000, 1, 440_000),
        ("inference", 0, MAIN[0].type, "XNNPACK", 300_000, 300_000, 150_000, 20, None),
        ("inference", 0, "SIN", "CPU", 100_000, 100_000, 100_000, 10, None),
        ("inference", 0, "WHILE", "CPU", 600_000, 100_000, 600_000, 10, None),
        ("inference", 1, "ADD", "CPU", 500_000, 500_000, 12_500, 400, None),
    ]
    spread = "SELECT DISTINCT min_ns, max_ns, stddev_ns FROM op_stats"
    assert proflint.rows(spread, saved) == [(7000, 9_000_000, 2000)]


def test_the_first_output_names_the_scope(proflint):
    saved = proflint.write("log", "\n".join(log()))
    assert (
        proflint.value("SELECT host_ns FROM scope WHERE path = 'net/block 1/sin'", saved) == 100_000
    )


def test_a_branch_counts_as_often_as_it_ran(proflint):
    lines = [*table([Node("IF", "[if]:0", 100)]), "Subgraph (index: 1, name: then) profile:"]
    saved = proflint.write("log", "\n".join(lines + table([Node("MUL", "[m]:0", 400)], runs=2)))
    assert proflint.rows("SELECT name, host_ns FROM op", saved) == [("MUL", 80_000), ("IF", 20_000)]


@pytest.mark.parametrize(
    ("inner_us", "expected"),
    [
        (300, [("Sin", 300_000), ("TfLiteHexagonDelegate", 100_000)]),
        (300_000, [("TfLiteHexagonDelegate", 400_000)]),
    ],
    ids=["times", "cycles"],
)
def test_rows_inside_a_partition_count_once(proflint, inner_us, expected):
    lines = [*table([Node("TfLiteHexagonDelegate", "[out]:9", 400)]), "Delegate internal: "]
    lines += table([Node("DelegateOpInvoke", "Delegate/Sin:2", inner_us)])
    saved = proflint.write("log", "\n".join(lines))
    assert proflint.rows("SELECT name, device_ns FROM op", saved) == expected
    assert proflint.value("SELECT device_compute_ns FROM steps", saved) == 400_000


def test_a_summary_alone_is_enough(proflint):
    saved = proflint.write(
        "log",
        "[Node type] [count] [avg ms] [avg %] [cdf %] [mem KB] [times called]\n"
        "CONV_2D 3 7.5e+02 75.000% 75.000% 0.000 3\nADD 2 250.000 25.000% 100.000% 0.000 2\n",
    )
    assert proflint.rows(OPS, saved) == [("ADD", 2, 250 * 10**6), ("CONV_2D", 3, 750 * 10**6)]


def test_old_logs_with_wrong_percentages(proflint):
    saved = proflint.write(
        "log",
        "[node type] [start] [first] [avg ms] [%] [cdf%] [mem KB] [times called] [Name]\n"
        "ADD 3.0 1.1 1.000 0.500% 2.000% 0.000 0 [b]\n"
        "CONV_2D 0.0 3.1 3.000 1.500% 1.5% 0.000 0 [a]\n"
        "Timings (microseconds): count=50 first=1 curr=1 min=1 max=1 avg=4001 std=1\n",
    )
    assert proflint.rows("SELECT name, dur_ns FROM events", saved) == [
        ("CONV_2D", 3e6),
        ("ADD", 1e6),
    ]
    assert proflint.value("SELECT cut_off FROM profile", saved) == 0


@pytest.mark.parametrize(
    "content", ["\n".join(table(MAIN)[:4]), as_binary(message())[:-90]], ids=["log", "binary"]
)
def test_a_cut_file_says_so(proflint, content):
    done = proflint.run("query", "SELECT cut_off FROM profile", proflint.write("cut", content))
    assert done.stdout.split()[-1] == "1"
    assert "cut off" in done.stderr


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        ("STARTING!\nInference timings in us: Init: 1\n", "--enable_op_profiling=true"),
        ("STARTING!\nERROR: Benchmarking failed.\n", "failed"),
        ("\n".join(log()[:11]), "--op_profiling_output_file"),
        (b"\x1c\0\0\0TFL3" + bytes(40), "model, not a profile"),
    ],
    ids=["no flag", "failed", "start-up only", "model"],
)
def test_refusals_say_what_to_run(proflint, content, advice):
    assert advice in proflint.error("check", proflint.write("file", content))


@pytest.mark.parametrize("encoding", ["log", "binary"])
def test_the_string_limit_holds_for_names(proflint, encoding):
    saved, longest = proflint.write("profile", ENCODINGS[encoding]()), len(MAIN[0].name)
    assert "--limit string" in proflint.error("check", saved, "--limit", f"string={longest - 1}")
    proflint.run("check", saved, "--limit", f"string={longest}")


@pytest.mark.parametrize(
    ("delegate", "device_ns"),
    [("Vx Delegate", 400_000), ("NeutronGraph", 400_000), ("TfLiteXNNPackDelegate", 0)],
)
def test_a_partition_on_an_npu_is_device_time(proflint, delegate, device_ns):
    saved = proflint.write("b.log", "\n".join(table([Node(delegate, "[out]:9", 400)])))
    assert proflint.value("SELECT coalesce(device_compute_ns, 0) FROM steps", saved) == device_ns
