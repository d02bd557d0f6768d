import pytest
from support.baseline import against
from support.jobs import cpu_job
from support.rules import advise, pack, rule, saves


def changed(proflint, before, now):
    """The report of the rules `now`, against a snapshot that was taken with the rules `before`."""
    trace = proflint.write("t.json", cpu_job(speed=10))
    proflint.run("snapshot", trace, "--rules", proflint.write("old.yaml", pack(*before)), "-o", "s")
    return advise(proflint, *now, profile=trace, flags=("--baseline", "s"))


def novelty(report):
    return {each["rule"]: each["novelty"] for each in report["findings"]}


def test_a_finding_stays_known_when_its_rule_changes(proflint):
    report = changed(proflint, [saves("a", 30)], [saves("a", 31), saves("added", 25)])
    assert novelty(report) == {"t/a": "known", "t/added": "new"}
    assert "t/added did not run" in report["comparison"]["caveats"][0]


def test_a_finding_stays_known_when_its_line_and_checkout_move(proflint):
    def at(root, line):
        places = (
            f"SELECT '{root}/{file}:{line}' AS subject, '{root}/{file}' AS file,"
            f" {line} AS line, 'forward' AS function"
            for file in ("a.py", "b.py")
        )
        return [rule("a", " UNION ALL ".join(places), severity="error")]

    report = changed(proflint, at("/home/me", 10), at("/builds/7", 14))
    assert [each["novelty"] for each in report["findings"]] == ["known", "known"]


@pytest.mark.parametrize(("time_ms", "expected"), [(40, "known"), (70, "worse")])
def test_a_larger_saving_is_worse_only_with_more_time_behind_it(proflint, time_ms, expected):
    def found(saving, time):
        return [rule("a", f"SELECT {saving}e6 AS saving_ns, {time}e6 AS time_ns")]

    assert novelty(changed(proflint, found(5, 40), found(30, time_ms))) == {"t/a": expected}


def test_a_symptom_is_neither_new_nor_fixed_when_its_cause_goes_or_comes(proflint):
    symptom = saves("symptom", 30, (0, 30))
    with_cause = [saves("cause", 30, (0, 30), folds="t/symptom"), symptom]
    without = [rule("cause", "SELECT 1 WHERE 0", folds="t/symptom"), symptom]
    assert novelty(changed(proflint, with_cause, without)) == {"t/symptom": "known"}
    assert changed(proflint, without, with_cause)["comparison"]["fixed_findings"] == []


def test_a_finding_whose_rule_is_skipped_is_not_fixed(proflint):
    report = changed(proflint, [saves("a", 30)], [saves("a", 30, needs="stacks")])
    assert report["comparison"]["fixed_findings"] == []


def test_a_known_finding_fails_only_when_it_gets_worse(proflint):
    def exit_status(loading):
        now = proflint.write("now", cpu_job(1, loading=loading))
        base = proflint.write("base", cpu_job(loading=5000))
        flags = ("--baseline", base, "--ignore", "steps/regression")
        return proflint.run("check", now, *flags).returncode

    assert (exit_status(5200), exit_status(9000)) == (0, 1)


def test_diff_lists_what_changed_and_what_was_fixed(proflint):
    base, now = proflint.write("base", cpu_job(loading=9000)), proflint.write("now", cpu_job())
    text = proflint.run("diff", base, now, exits=(0,)).stdout
    assert "faster" in text and "input/no-workers" in text


def test_a_finding_that_only_a_new_threshold_hides_is_not_fixed(proflint):
    proflint.run("snapshot", proflint.write("t", cpu_job(loading=9000)), "-o", "s")
    proflint.write("proflint.yaml", "overrides: {input/no-workers: {params: {min_share: 90%}}}")
    assert proflint.check("t", "--baseline", "s")["comparison"]["fixed_findings"] == []


def test_nor_is_one_that_the_rest_of_the_step_outgrew(proflint):
    now = cpu_job(grown={"aten::addmm": 200}, loading=9000)
    report = against(proflint, now, cpu_job(loading=9000))
    assert "input/no-workers" not in novelty(report)
    assert report["comparison"]["fixed_findings"] == []


def test_nor_one_without_a_saving_whose_rule_changed(proflint):
    report = changed(proflint, [rule("a", "SELECT 1 AS n")], [rule("a", "SELECT 1 AS n WHERE 0")])
    assert report["comparison"]["fixed_findings"] == []


def test_nor_a_note_that_comes_and_goes(proflint):
    note = rule("a", "SELECT 1 AS n FROM profile WHERE steps = 8", severity="note")
    flags = ("--baseline", proflint.write("base", cpu_job()))
    report = advise(proflint, note, profile=proflint.write("now", cpu_job(steps=9)), flags=flags)
    assert report["comparison"]["fixed_findings"] == []
