"""Third-party plugins. All but the scaffolded one are built against the frozen first header."""

import shutil
import subprocess
from pathlib import Path

import pytest
from support.command import ROOT, Proflint
from support.rules import advise, busy_trace, outline, pack, rule, saves, write_ranks

SOURCE = """
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include "proflint/plugin.h"

static void good(const proflint_host* host, proflint_run* run, const void* data) {
  proflint_column calls = {sizeof(calls)};
  host->column(host->table(run, "op"), "calls", &calls);
  proflint_field field = {{"calls", 5}, {PROFLINT_INT, proflint_cell_int(&calls, 0)}};
  proflint_finding finding = {sizeof(finding), {&field, 1}, .saving_ns = 7000000, .has_saving = 1};
  host->report(run, &finding);
}
static void odd(const proflint_host* host, proflint_run* run, const void* data) { %(body)s; }

const proflint_plugin* proflint_plugin_main(void) {
  static const proflint_checker a = {sizeof(a), "good", good, 0, "op", 0, "calls"};
  static const proflint_checker b = {sizeof(b), "odd", odd, 0, 0, "%(parameters)s"};
  static const proflint_checker* const checkers[] = {&a, &b};
  static proflint_plugin plugin = {sizeof(plugin), PROFLINT_ABI_VERSION, checkers, 2};
  %(entry)s;
  return &plugin;
}
"""


def compile_plugin(proflint, source, name="team.so"):
    proflint.write(
        "v1/proflint/plugin.h", Path(__file__).with_name("plugin_v1.h.frozen").read_text()
    )
    command = ["cc", "-shared", "-fPIC", "-Iv1", "-xc", "-", "-o", name]
    subprocess.run(command, input=source.encode(), cwd=proflint.folder, check=True)
    return name


def build(proflint, body="", entry="", parameters=""):
    return compile_plugin(
        proflint, SOURCE % {"body": body, "entry": entry, "parameters": parameters}
    )


def uses(checker, name, **keys):
    return rule(name, None, checker=checker, **keys)


def advise_with_failure(proflint, plugin, limits="{}", profile=None):
    """The names of the rules that fired, and the one error."""
    proflint.write("proflint.yaml", f"limits: {limits}")
    rules = [uses("good", "a"), uses("odd", "b"), uses("good", "c"), saves("sql", 30)]
    report = advise(proflint, *rules, profile=profile, flags=("--plugin", plugin), exits=(2,))
    [error] = [each["message"] for each in report["diagnostics"] if each["severity"] == "error"]
    assert "t/b" in [each["rule"] for each in report["skipped"]] and plugin in error
    return [each[0] for each in outline(report)], error


@pytest.mark.parametrize(
    ("body", "limits", "words"),
    [
        ("good(host, run, 0); *(volatile int*)0 = 1", "{}", "crashed (Segmentation fault)"),
        ("abort()", "{}", "crashed (Aborted)"),
        ("odd(host, run, data); good(host, run, 0)", "{}", "crashed"),
        ("exit(0)", "{}", "exited with status 0"),
        ("for (;;) pause()", "{plugin_time: 2s}", "did not finish within 2 s"),
        pytest.param(
            "for (;;) memset(malloc(1 << 20), 1, 1 << 20)",
            "{plugin_memory: 64MiB}",
            "crashed (Segmentation fault) while out of memory (the limit is 64 MiB)",
            marks=pytest.mark.unsanitized("its allocator escapes the cap on memory"),
        ),
        ('for (int i = 0; i < 99999; ++i) puts("hello")', "{}", 'printed to stdout ("hello")'),
        ('good(host, run, 0); host->fail(run, "no luck")', "{}", "no luck"),
        ('host->query(run, "SELECT nil")', "{}", "no such column"),
        ('for (int fd = 3; fd < 9; ++fd) write(fd, "0123456789abcdef", 16)', "{}", "damaged"),
    ],
)
def test_a_checker_that_goes_wrong_costs_only_its_own_findings(proflint, body, limits, words):
    fired, error = advise_with_failure(proflint, build(proflint, body), limits)
    assert fired == ["sql", "a", "c"] and "t/b" in error and words in error


def test_a_crash_after_a_handled_failure_to_allocate_is_only_a_crash(proflint):
    plugin = build(proflint, "free(malloc((size_t)1 << 60)); *(volatile int*)0 = 1")
    _, error = advise_with_failure(proflint, plugin)
    assert "crashed (Segmentation fault)" in error and "of memory" not in error


@pytest.mark.parametrize(
    ("how", "words"),
    [
        ({"entry": "plugin.abi_version = 2"}, "ABI version 2"),
        ({"entry": "abort()"}, "crashed"),
        ({"entry": "return 0"}, "null"),
        ({"entry": 'puts("loaded")'}, "printed to stdout"),
        ({"parameters": "limit:time"}, "limit:time"),
        (
            {
                "entry": 'static proflint_checker c = {sizeof(c), "odd", odd, 0, "later"};'
                " static const proflint_checker* all[] = {&a, &c}; plugin.checkers = all"
            },
            '"later"',
        ),
    ],
)
def test_a_plugin_that_does_not_load_costs_only_its_own_rules(proflint, how, words):
    fired, error = advise_with_failure(proflint, build(proflint, **how))
    assert fired == ["sql"] and words in error


def test_a_snapshot_notices_a_plugin_that_was_rebuilt_with_other_code(proflint):
    rules = proflint.write("t.yaml", pack(uses("odd", "a", severity="error")))
    flags = ("--plugin", build(proflint), "--rules", rules, "--select=t")
    proflint.run("snapshot", proflint.write("t.json", busy_trace()), *flags, "-o", "saved")
    build(proflint)
    proflint.check("saved", *flags, exits=(0,))
    build(proflint, "good(host, run, 0)")
    [finding] = proflint.check("saved", *flags, exits=(1,))["findings"]
    assert "cannot be checked" in finding["message"]


def test_a_file_that_is_no_plugin_is_named(proflint):
    proflint.write("text.so", "text")
    for name in ("text.so", "absent.so", compile_plugin(proflint, "int other;")):
        assert advise_with_failure(proflint, name)[0] == ["sql"]


def test_a_hang_is_waited_for_once_and_not_on_every_rank(proflint):
    plugin = build(proflint, 'fputc(1, fopen("calls", "a")); fflush(0); for (;;) pause()')
    job = write_ranks(proflint, [10] * 4)
    assert advise_with_failure(proflint, plugin, "{plugin_time: 2s}", job)[0] == ["sql", "a", "c"]
    assert (proflint.folder / "calls").stat().st_size == 1


def test_a_runaway_query_costs_only_its_own_findings(proflint):
    proflint.write("proflint.yaml", "limits: {query_time: 100ms}")
    query = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"
    job = write_ranks(proflint, [10] * 3)
    report = advise(proflint, rule("endless", query), saves("a", 30), profile=job, exits=(2,))
    [error] = [each["message"] for each in report["diagnostics"] if each["severity"] == "error"]
    assert outline(report) == [("a", "error", 30)] and "t/endless" in error and "100 ms" in error


def test_structs_from_older_and_newer_headers_are_read_as_far_as_both_know(proflint):
    body = """
      struct { proflint_finding known; char added[64]; } newer =
          {{sizeof(newer), .subject = {"new", 3}}};
      host->report(run, &newer.known);
      proflint_finding older = {offsetof(proflint_finding, saving_ns), .subject = {"old", 3},
                                .saving_ns = 50000000, .has_saving = 1};
      host->report(run, &older);
      proflint_column absent = {offsetof(proflint_column, dictionary_size), .dictionary_size = 77};
      host->column(host->table(run, "none"), "none", &absent);
      if (absent.dictionary_size != 77 || !proflint_cell_is_null(&absent, 5)) abort()"""
    report = advise(proflint, uses("odd", "a"), flags=("--plugin", build(proflint, body)))
    assert outline(report) == [("a", "note", None)] * 2


def test_a_rule_is_held_to_what_its_checker_declares(proflint):
    plugin = build(proflint, parameters="limit:duration")
    for wrong, words in [
        (uses("odd", "a"), 'needs the parameter "limit"'),
        (uses("odd", "a", params={"limit": "5%"}), "of type duration"),
        (uses("good", "a", message="{call}"), 'did you mean "calls"'),
    ]:
        path = proflint.write("team.yaml", pack(wrong))
        assert words in proflint.error("rules", "validate", path, "--plugin", plugin)


def test_only_the_user_can_bring_a_plugin_in(proflint):
    build(proflint, entry='fopen("loaded", "w")')
    proflint.write("proflint.yaml", pack(uses("good", "a", message="{calls}"), plugins=["team.so"]))
    trace = proflint.write("trace.json", busy_trace())
    assert "--config" in proflint.error("check", trace)
    assert "--config" in proflint.error("rules", "validate", "proflint.yaml")
    proflint.run("check", trace, exits=(2,), env={"PROFLINT_PLUGIN_PATH": ":"})
    assert not (proflint.folder / "loaded").exists()

    assert proflint.findings("t/a", trace, "--config", "proflint.yaml")[0]["message"] == "4"
    assert "t/a" in proflint.run("check", trace, env={"PROFLINT_PLUGIN_PATH": "none:."}).stdout


@pytest.mark.needs_build_folder
def test_the_examples_pass_their_cases(proflint):
    examples = ROOT / "plugins/examples"
    frozen = compile_plugin(proflint, (examples / "long_kernel/long_kernel.c").read_text())
    built = proflint.binary.parents[1] / "plugins/examples/host_branch/host_branch.so"
    packs = [examples, examples / "long_kernel", examples / "host_branch"]
    said = proflint.run("rules", "test", *packs, "--plugin", frozen, "--plugin", built, exits=(0,))
    assert said.stdout == "5 rules: 11 cases passed, 0 failed.\n"


@pytest.mark.needs_build_folder
@pytest.mark.unsanitized("it installs the ordinary build")
def test_a_new_plugin_builds_and_runs_against_a_moved_installation(tmp_path):
    install = ["cmake", "--install", ROOT / "build", "--prefix", tmp_path / "first"]
    subprocess.run(install, check=True, capture_output=True)
    prefix = shutil.move(tmp_path / "first", tmp_path / "moved here")
    installed = Proflint(prefix / "bin/proflint", tmp_path)
    steps = installed.run("rules", "new", "t/slow", "--plugin", exits=(0,)).stdout.splitlines()[1:]

    trace = installed.write("trace.json", busy_trace())
    script = "\n".join(steps).replace("PROFILE", f"{trace} --select t")
    script = f"PATH='{prefix}/bin':$PATH\n{script}"
    done = subprocess.run(
        ["sh", "-ec", script], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "3 cases passed" in done.stdout and "aten::mm takes 60 ms" in done.stdout


def test_a_snapshot_notices_that_a_plugin_changed(proflint):
    rules = proflint.write("team.yaml", pack(uses("good", "a", severity="warning")))
    flags = ("--rules", rules, "--plugin", build(proflint), "--select", "t")
    proflint.run("snapshot", proflint.write("t.json", busy_trace()), "-o", "old", *flags)
    assert proflint.check("old", *flags)["skipped"] == []
    build(proflint, body='puts("")')
    report = proflint.check("old", *flags)
    assert "has changed" in report["skipped"][0]["reason"]
    assert ("a", "warning", 7) in outline(report)
