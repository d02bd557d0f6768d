"""The SDK and the manual's examples, as a team meets them."""

import random
import subprocess

import pytest
from support.command import ROOT
from support.machine import Machine, period_ms
from support.manual import blocks
from support.rules import pack, rule
from support.trace import steps

WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]

# Counts the events of which the SDK and SQL say different things.
AGREEMENT = """
#include "proflint/sdk.hpp"
using namespace proflint::sdk;

static void Check(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const Table sql = run.Query(
      "SELECT exposed_ns, user_function, "
      "name = 'range' OR inside(rank, id, 'name', 'range') AS in_range FROM events");
  const NameSet range = timeline.Names({"range"});
  int checked = 0, wrong = 0;
  for (const Event event : timeline.AllWhere([](Event each) { return each.steady(); })) {
    const EventSet alone(timeline, {event.id()});
    ++checked;
    wrong += ExposedTime(alone).length_ns() != sql["exposed_ns"].Int(event.id());
    wrong += event.Inside(range) != (sql["in_range"].Int(event.id()) != 0);
    wrong += UserLocation(alone).function != sql["user_function"].Text(event.id());
  }
  run.Report({.values = {{"checked", checked}, {"wrong", wrong}}});
}
PROFLINT_CHECKER({.name = "agreement", .check = Check, .views = PROFLINT_TIMELINE_VIEWS});
"""


def compile_plugin(proflint, *arguments):
    command = ["c++", "-std=c++20", "-shared", "-fPIC", f"-I{ROOT}/plugins/include", *WARNINGS]
    subprocess.run([*command, *arguments, "-o", "team.so"], cwd=proflint.folder, check=True)
    return "team.so"


def manual(page, language):
    return blocks((ROOT / "docs" / page).read_text(), language)[0]


def job(gpu_is_busy):
    """Each step of 100 ms logs for 30 ms, and copies for 20 ms of that."""

    def fill(trace, at):
        trace.kernel("gemm", at + 100, 99_000 if gpu_is_busy else 1000, launch=at + 10)
        trace.python("train.py(12): report", at + 9000, 32_000)
        trace.annotation("log", at + 10_000, 30_000)
        trace.op("aten::contiguous", at + 15_000, 20_000)

    return steps(fill, length=100_000)


@pytest.mark.parametrize(
    ("example", "saving_ms"),
    [("acme/costly-copy", 20), ("house/slow-logging", 30), ("new/rule", 15), ("new/plugin", 15)],
)
def test_no_example_counts_host_time_that_the_gpu_hides(proflint, example, saving_ms):
    flags = []
    if example == "acme/costly-copy":
        rules = proflint.write("manual.yaml", manual("writing-rules.md", "yaml"))
    elif example == "new/rule":
        proflint.run("rules", "new", example, exits=(0,))
        rules = "rule.yaml"
    elif example == "new/plugin":
        proflint.run("rules", "new", example, "--plugin", exits=(0,))
        source = (proflint.folder / "plugin/checker.cc").read_text()
        assert source.replace(example, "acme/slow-op") == manual("writing-plugins.md", "cpp")
        rules = "plugin/rules.yaml"
        flags = ["--plugin", compile_plugin(proflint, "plugin/checker.cc")]
    else:
        rules = ROOT / "plugins/examples/house_rules.yaml"
    proflint.run("rules", "test", rules, *flags, exits=(0,))

    flags += ["--rules", rules, "--select", example]
    [finding] = proflint.findings(example, proflint.write("idle.json", job(False)), *flags)
    assert finding["saving_ms"] == saving_ms
    assert proflint.findings(example, proflint.write("busy.json", job(True)), *flags) == []


def test_the_sdk_and_sql_agree_in_a_plugin_of_several_files(proflint):
    generator = random.Random(1)

    def fill(trace, at):
        trace.python("train.py(3): main", at + 1, 9990)
        for start in range(at + 100, at + 9000, 300):
            if generator.random() < 0.3:
                trace.annotation("range", start, 250)
            if generator.random() < 0.5:
                trace.python(generator.choice(["a.py(1): a", "torch/b.py(2): b"]), start + 5, 240)
            trace.op("op", start + 10, generator.randrange(30, 200))
            trace.call("cudaLaunchKernel", start + 20, 5)
            cat, name, stream = generator.choice(
                [
                    ("kernel", "gemm", 7),
                    ("kernel", "ncclKernel_AllReduce", 8),
                    ("gpu_memset", "m", 9),
                ]
            )
            begin, length = start + generator.randrange(30, 300), generator.randrange(1, 400)
            trace.device(cat, name, begin, length, stream=stream * 10**6 + start)

    sources = [
        proflint.write("check.cc", AGREEMENT),
        proflint.write("main.cc", '#include "proflint/definitions.hpp"\nPROFLINT_PLUGIN()'),
    ]
    plugin = compile_plugin(proflint, "-DPROFLINT_SDK_SEPARATE", *sources)
    agreement = rule(
        "a", None, checker="agreement", severity="note", message="{wrong} of {checked}"
    )
    flags = ["--plugin", plugin, "--rules", proflint.write("team.yaml", pack(agreement))]
    [finding] = proflint.findings("t/a", proflint.write("t.json", steps(fill)), *flags)
    wrong, checked = map(int, finding["message"].split(" of "))
    assert wrong == 0 and checked > 200


EDITS = """
#include "proflint/sdk.hpp"
using namespace proflint::sdk;

static void Check(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  const EventSet reads = timeline.AllWhere(
      [](Event each) { return each.steady() && each.name() == "aten::item"; });
  const EventSet kernels = timeline.AllWhere(
      [](Event each) { return each.steady() && each.name() == "gemm"; });
  run.Report({.edits = (DropWait(reads) + Scale(kernels, run.Number("factor"))).edits});
}
PROFLINT_PLUGIN({.name = "edits",
                 .check = Check,
                 .views = PROFLINT_TIMELINE_VIEWS,
                 .parameters = "factor:number"})
"""


def test_the_edits_of_a_plugin_are_replayed_and_a_wrong_one_fails_its_rule(proflint):
    def program(machine):
        machine.kernel("gemm", 9000)
        machine.read()
        machine.host("aten::add", 4000)

    def flags(factor):
        edits = rule("a", None, checker="edits", params={"factor": factor})
        return ["--plugin", plugin, "--rules", proflint.write("team.yaml", pack(edits))]

    plugin = compile_plugin(proflint, proflint.write("edits.cc", EDITS))
    path = proflint.write("t.json", Machine().run(program))
    [finding] = proflint.findings("t/a", path, "--select=t/a", *flags(0.5))
    fixed_ms = period_ms(program, scale={"gemm": 0.5}, dropped=["aten::item"])
    assert finding["saving_ms"] == pytest.approx(period_ms(program) - fixed_ms, rel=0.03)

    report = proflint.check(path, "--select=t/a", *flags(5000), exits=(2,))
    assert "from 0 to 1000" in report["diagnostics"][0]["message"]


# The portable wheel has a libstdc++ of its own, which this plugin's is then loaded beside.
STREAMS = """
#include <future>
#include <iostream>
#include <sstream>
#include "proflint/plugin.h"

static bool Works() {
  std::stringstream text;
  text.imbue(std::locale("C"));
  text << 1.5 << ' ' << 42;
  std::cerr << "wrote " << text.str() << std::endl;
  try {
    std::async(std::launch::async, [] { return std::stoi("none"); }).get();
  } catch (const std::invalid_argument&) {
    return std::use_facet<std::ctype<char>>(text.getloc()).toupper('a') == 'A';
  }
  return false;
}

const proflint_plugin* proflint_plugin_main() {
  static const proflint_plugin plugin = {sizeof(plugin), PROFLINT_ABI_VERSION, nullptr, 0};
  return Works() ? &plugin : nullptr;
}
"""


def test_a_plugin_may_use_streams_threads_and_exceptions(proflint):
    plugin = compile_plugin(proflint, "-pthread", proflint.write("streams.cc", STREAMS))
    assert "wrote 1.5 42" in proflint.run("rules", "list", "--plugin", plugin, exits=(0,)).stderr
