import pytest
from support.command import Proflint
from support.rules import busy_trace, configure, outline, pack, rule

LIMITED = rule("limited", "SELECT :limit AS saving_ns", params={"limit": "10ms"})


def run(proflint, *flags):
    return proflint.check(proflint.write("trace.json", busy_trace()), *flags)


def ours(report):
    return sorted(each["rule"] for each in report["findings"] if each["rule"][:2] in ("t/", "u/"))


def test_the_nearest_file_above_is_read_and_its_paths_are_its_own(proflint):
    configure(proflint, packs=["perf"], rules=[rule("inline")])
    proflint.write("perf/a.yml", pack(rule("packed")))
    below = Proflint(proflint.binary, proflint.folder / "a/b")
    assert ours(run(below)) == ["t/inline", "t/packed"]
    assert ours(run(below, "--rules", "../../perf/a.yml")) == ["t/inline", "t/packed"]
    assert ours(run(below, "--config", below.write("other.yaml", ""))) == []


@pytest.mark.parametrize(
    ("keys", "flags", "expected"),
    [
        ({}, "", "t/a t/b u/c"),
        ({}, "--select t", "t/a t/b"),
        ({}, "--select t/a,u", "t/a u/c"),
        ({}, "--select */[bc] --ignore u", "t/b"),
        ({}, "--select extra", "t/off"),
        ({}, "--select t/off", "t/off"),
        ({"packs": ["extra"]}, "--ignore u", "t/a t/b t/off"),
        ({"select": ["t"]}, "", "t/a t/b"),
        ({"select": ["t"]}, "--select u", "u/c"),
        ({"ignore": ["t/a"]}, "--ignore u", "t/b"),
        ({"ignore": ["t"]}, "--select t/a", "t/a"),
    ],
)
def test_selection(proflint, keys, flags, expected):
    configure(proflint, rules=[rule("a"), rule("b"), rule("c", id="u/c")], **keys)
    extra = proflint.write("extra.yaml", pack(rule("off"), pack="extra", enabled=False))
    assert ours(run(proflint, "--rules", extra, *flags.split())) == expected.split()


@pytest.mark.parametrize(
    ("override", "expected"),
    [
        ({"params": {"limit": "30 ms"}}, ("error", 30)),
        ({"severity": "error"}, ("error", 10)),
        ({"params": {"limit": "30ms"}, "most_severity": "note"}, ("note", 30)),
    ],
)
def test_overrides(proflint, override, expected):
    configure(proflint, rules=[LIMITED], select="t", overrides={"t/limited": override})
    assert outline(run(proflint)) == [("limited", *expected)]


def test_an_override_does_not_break_the_cases_of_its_rule(proflint):
    tested = {**LIMITED, "cases": [{"expect": [{"saving": "10ms"}]}]}
    configure(proflint, rules=[tested], overrides={"t": {"params": {"limit": "1s"}}})
    assert "1 case passed" in proflint.run("rules", "test", "proflint.yaml", exits=(0,)).stdout


def test_a_suppression_hides_only_what_it_names_and_shows_its_reason(proflint):
    query = "SELECT '/src/log.py' AS file, 'a' AS name UNION SELECT '/src/catalog.py', 'b'"
    suppress = [{"rule": "t/a", "file": "log.py", "reason": "We need it."}]
    configure(proflint, rules=[rule("a", query)], select="t", suppress=suppress)
    report = run(proflint)
    assert [each["location"]["file"] for each in report["findings"]] == ["/src/catalog.py"]
    assert "t/a (a) is suppressed: We need it." in str(report["diagnostics"])


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("\nignor: [input]", "2:1", 'did you mean "ignore"'),
        ("ignore: [input/bond]", "1:10", 'did you mean "input/bound"'),
        ("packs: [gone.yaml]", "1:9", "gone.yaml"),
        ("overrides: {imput: {severity: note}}", "1:13", 'did you mean "input"'),
        ("overrides: {input/no-workers: {params: {min_shar: 1%}}}", "1:41", '"min_share"'),
        ("overrides: {input/no-workers: {params: {min_share: 5ms}}}", "1:52", "percentage"),
        ("overrides: {input: {params: {min_share: 1%}}}", "1:30", "input/bound has no parameter"),
        ("overrides: {input: {severity: }}", "1:20", "a value"),
        ("suppress: [{rule: input}]", "1:12", '"reason"'),
        ("budgets: {steptime: 1s}", "1:11", 'did you mean "step_time"'),
        ("budgets: {step_time: 120}", "1:22", "not a duration"),
        ("budgets: {step_time: }", "1:11", "expected one value"),
        ("budgets: {causes: {inputs: 5%}}", "1:20", 'did you mean "input"'),
        ("budgets:\n# step_time: 1ms", "1:1", "sets no budget"),
        ("budgets: {ops: }", "1:11", "sets no budget"),
        ("budgets: {syncs: 1}\nbudgets: {launches: 1}", "2:1", "twice"),
        ("packs: [input]", "1:9", "no file, folder or pack"),
        ("ignore: ['*/regression']", "1:10", "exact id"),
        (
            "rules: [{id: steps/regression, summary: s, severity: note, checker: sql, message: m}]",
            "1:14",
            "built-in",
        ),
        ("budgets: {syncs: 1}\n---\nbudgets: {syncs: 2}", "3:10", "twice"),
    ],
)
def test_a_mistake_is_pointed_at(proflint, text, place, words):
    proflint.write("proflint.yaml", text)
    said = proflint.error("check", proflint.write("trace.json", busy_trace()))
    assert f"proflint.yaml:{place}" in said and words in said


def test_a_misspelt_flag_value_is_an_error(proflint):
    said = proflint.error("check", proflint.write("trace.json", busy_trace()), "--ignore", "imput")
    assert 'did you mean "input"' in said


def test_a_selection_that_runs_nothing_is_pointed_out(proflint):
    [warning] = run(proflint, "--select", "budget")["diagnostics"]
    assert warning["severity"] == "warning" and "no rule ran" in warning["message"]


def test_rules_that_are_off_can_be_chosen_for_testing(proflint):
    assert "1 rule: " in proflint.run("rules", "test", "--select", "budget/op", exits=(0,)).stdout


def test_a_second_configuration_does_not_pass_unread(proflint):
    good, bad = proflint.write("a/proflint.yaml", ""), proflint.write("b/proflint.yaml", "ignor: x")
    assert "one at a time" in proflint.error("rules", "validate", good, bad)
    proflint.run("rules", "validate", good, "--config", "a/proflint.yaml", exits=(0,))


def test_two_configurations_in_one_folder_are_refused(proflint):
    proflint.write("proflint.yaml", "")
    proflint.write("proflint.yml", "budgets: {step_time: 1ms}")
    said = proflint.error("check", proflint.write("trace.json", busy_trace()))
    assert "proflint.yaml and proflint.yml" in said


def test_rule_files_in_subfolders_run_once_and_other_files_are_passed_over(proflint):
    proflint.write("perf/a.yaml", pack(rule("top", cases=[{"expect": [{}]}])))
    proflint.write("perf/team/deep/b.YML", pack(rule("deep", cases=[{"expect": [{}]}])))
    proflint.write("elsewhere/c.yaml", pack(rule("linked")))
    proflint.write("perf/.old/d.yaml", pack(rule("hidden")))
    proflint.write("perf/team/proflint.yaml", "budgets: {step_time: 1ms}")
    proflint.write("perf/cases/steps.yaml", "steps: [{dur_ns: 1ms}]")
    (proflint.folder / "perf/team/loop").symlink_to("..")
    (proflint.folder / "perf/shared").symlink_to("../elsewhere")
    assert ours(run(proflint, "--rules", "perf")) == ["t/deep", "t/linked", "t/top"]
    assert "3 rules" in proflint.run("rules", "validate", "perf").stdout
    assert "2 cases passed" in proflint.run("rules", "test", "perf").stdout
    configure(proflint, packs=["perf"])
    assert ours(run(proflint)) == ["t/deep", "t/linked", "t/top"]
    assert "t/deep" in proflint.run("rules", "list").stdout


def test_a_template_in_a_subfolder_is_passed_over_with_a_note(proflint):
    proflint.write("perf/a.yaml", pack(rule("top")))
    proflint.write("perf/ci/helm.yaml", "a: {{ .Values.x }}\n- b")
    report = run(proflint, "--rules", "perf")
    assert ours(report) == ["t/top"]
    assert any("helm.yaml is passed over" in each["message"] for each in report["diagnostics"])


@pytest.mark.parametrize(
    "text",
    [
        "rule: [{checker: sql}]",
        "- checker: sql",
        "rules: 1",
        "rules: [",
        "rules\n- a: b",
        '{"rules": [',
        "rule: [{checker: sql",
    ],
)
def test_a_mistaken_rule_file_in_a_subfolder_is_not_passed_over(proflint, text):
    proflint.write("perf/a.yaml", pack(rule("top")))
    proflint.write("perf/team/b.yaml", text)
    assert "team/b.yaml:" in proflint.error("rules", "validate", "perf")


def test_a_pack_with_no_rule_file_or_a_broken_link_is_refused(proflint):
    proflint.write("perf/cases/steps.yaml", "steps: []")
    assert "no .yaml file of rules" in proflint.error("rules", "validate", "perf")
    (proflint.folder / "perf/cases/gone.yaml").symlink_to("nowhere")
    assert "gone.yaml" in proflint.error("rules", "validate", "perf")


def test_an_unset_variable_does_not_pass_for_no_configuration(proflint):
    said = proflint.error("check", proflint.write("trace.json", busy_trace()), "--config", "")
    assert "--config" in said and "empty" in said


def test_a_question_mark_and_null_are_names_between_brackets(proflint):
    proflint.write("proflint.yaml", "budgets: {ranges: {why?: 1ms, a?b: 1ms, null: 1ms}}")
    found = proflint.findings("budget/range", proflint.write("trace.json", busy_trace()))
    assert sorted(each["subject"] for each in found) == ["a?b", "null", "why?"]
