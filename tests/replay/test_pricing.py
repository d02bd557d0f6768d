"""The savings of findings, against a second run of the same program with the fix made."""

import pytest
from support.machine import Machine, period_ms
from support.trace import steps


def rule(name, edits, more=""):
    return f"""
  - id: team/{name}
    summary: A fault
    severity: auto
    checker: sql
    query: SELECT '{name}' AS name {more}
    edits: {edits}
    message: Found.
    fix: Mend it."""


def scale(name, factor, more=""):
    edits = (
        f"SELECT id AS event, 'scale' AS action, {factor} AS factor "
        f"FROM events WHERE name = '{name}'"
    )
    return rule(name, edits, more)


def check(proflint, trace, *rules, exits=(0, 1)):
    pack = proflint.write("rules.yaml", "rules:" + "".join(rules))
    path = proflint.write("t.json", trace)
    return proflint.check(path, "--rules", pack, "--select", "team", exits=exits)


def two_kernels(machine):
    machine.kernel("big", 6000)
    machine.kernel("small", 4000)
    machine.host("work", 4000)
    machine.synchronize()


def test_each_fix_is_priced_on_top_of_those_before_it(proflint):
    report = check(proflint, Machine().run(two_kernels), scale("small", 0), scale("big", 0))
    first, second = report["findings"]
    assert (first["rule"], first["next_bottleneck"]) == ("team/big", "compute")
    assert first["saving_ms"] == pytest.approx(6, abs=0.02)
    assert second["saving_ms"] == pytest.approx(0, abs=0.02)
    assert (second["severity"], second["saving_alone_ms"]) == ("error", pytest.approx(4, abs=0.02))
    fixed_ms = period_ms(two_kernels, scale={"big": 0, "small": 0})
    assert report["fixed_step_ms"] == pytest.approx(fixed_ms, abs=0.03)


def test_a_fix_of_hidden_work_is_not_reported(proflint):
    assert check(proflint, Machine().run(two_kernels), scale("work", 0))["findings"] == []


def test_a_snapshot_keeps_what_the_replay_found(proflint):
    report = check(proflint, Machine().run(two_kernels), scale("small", 0), scale("big", 0))
    options = ("--rules", "rules.yaml", "--select", "team")
    proflint.run("snapshot", "t.json", "-o", "t.snapshot", *options)
    again = proflint.check("t.snapshot", *options)
    assert again["findings"] == report["findings"]
    assert again["fixed_step_ms"] == report["fixed_step_ms"]


def test_overlapped_work_is_a_floor_for_the_step(proflint):
    def program(machine):
        machine.host("load", 7000)
        machine.host("aten::mm", 3000)

    overlap = rule(
        "load", "SELECT id AS event, 'overlap' AS action FROM events WHERE name = 'load'"
    )
    [finding] = check(proflint, Machine().run(program), overlap)["findings"]
    assert finding["saving_ms"] == pytest.approx(3, abs=0.01)


def test_where_the_replay_is_not_trusted_the_saving_is_a_bound(proflint):
    def fill(trace, at):
        trace.kernel("first", at + 10, 2000, launch=at)
        trace.kernel("second", at + 6000, 3980, launch=at + 20)
        trace.call("cudaDeviceSynchronize", at + 30, 9960)

    report = check(proflint, steps(fill), scale("first", 0.5))
    [finding] = report["findings"]
    assert (finding["saving_ms"], finding["saving_is_bound"]) == (1, True)
    assert "cannot be replayed" in report["diagnostics"][0]["message"]
    text = proflint.run("check", "t.json", "--rules=rules.yaml", "--select=team").stdout
    assert "saves at most 1 ms" in text


@pytest.mark.parametrize("every", [1, 3, 400])
def test_a_few_steps_stand_for_many_however_seldom_the_fault_comes(proflint, every):
    def program(machine):
        if len(machine.ends) // 60 % every == every // 2:
            machine.host("pause", 500 * every)
        for _ in range(60):
            machine.kernel("gemm", 30)
        machine.synchronize()

    [finding] = check(proflint, Machine().run(program, 1200), scale("pause", 0))["findings"]
    assert finding["saving_ms"] == pytest.approx(0.5, rel=0.05)
    assert proflint.value("SELECT steps FROM replay", "t.json") < 400


def test_a_scalar_read_costs_the_lead_that_the_host_loses(proflint):
    def program(machine):
        machine.kernel("gemm", 9000)
        machine.read()
        for _ in range(20):
            machine.kernel("norm", 10)
            machine.host("aten::add", 200)

    path = proflint.write("t.json", Machine().run(program))
    [finding] = proflint.findings("sync/scalar-read", path)
    gain_ms = period_ms(program) - period_ms(program, dropped=["aten::item"])
    assert gain_ms > 3.5
    assert finding["saving_ms"] == pytest.approx(gain_ms, rel=0.05)


def test_a_short_wait_that_costs_much_is_not_scaled_by_its_length(proflint):
    def program(machine):
        # The device's first pause after the read is three times as long later in the recording.
        pause = 100 if len(machine.ends) < 12_000 else 300
        machine.kernel("gemm", 9000)
        machine.read()
        machine.host("aten::add", pause)
        for _ in range(40):
            machine.kernel("norm", 10)
            machine.host("aten::add", 100)
        machine.host("aten::add", 300 - pause + 1)

    path = proflint.write("t.json", Machine().run(program, 1000))
    assert proflint.value("SELECT steps FROM replay", path) < 400
    [finding] = proflint.findings("sync/scalar-read", path)
    gain_ms = period_ms(program) - period_ms(program, dropped=["aten::item"])
    assert finding["saving_ms"] == pytest.approx(gain_ms, rel=0.1)


def test_waits_that_pay_only_together_share_their_saving(proflint):
    def program(machine):
        machine.kernel("gemm", 9000)
        machine.read()
        machine.synchronize()
        machine.host("aten::add", 4000)

    path = proflint.write("t.json", Machine().run(program))
    findings = proflint.check(path, "--select=sync")["findings"]
    assert len(findings) == 2
    assert sum(each["saving_ms"] for each in findings) == pytest.approx(4, rel=0.05)
    assert all("other waits" in each["message"] for each in findings)


@pytest.mark.parametrize(
    ("edits", "said"),
    [
        ("SELECT 0 AS event, 'halve' AS action", 'the action "halve"'),
        ("SELECT 0 AS event, 'scale' AS action", "a number as the factor"),
        ("SELECT 0 AS event, 'scale' AS action, -1 AS factor", "from 0 to 1000"),
        ("SELECT 99999 AS event, 'remove' AS action", "no `id` of `events`"),
    ],
)
def test_a_wrong_edit_fails_its_rule(proflint, edits, said):
    report = check(proflint, Machine().run(two_kernels), rule("wrong", edits), exits=(2,))
    assert said in report["diagnostics"][0]["message"]


def test_edits_need_their_columns(proflint):
    pack = proflint.write("rules.yaml", "rules:" + rule("wrong", "SELECT id FROM events"))
    assert "must give event and action" in proflint.error("rules", "validate", pack)


@pytest.mark.parametrize("every", [2, 4])
def test_a_scalar_read_in_some_steps_only(proflint, every):
    def program(machine):
        machine.kernel("gemm", 9000)
        machine.host("aten::add", 3000)
        if len(machine.ends) % every == 0:
            machine.read()
            machine.host("aten::add", 5000)

    path = proflint.write("t.json", Machine().run(program, 16))
    [finding] = proflint.findings("sync/scalar-read", path)
    gain_ms = period_ms(program) - period_ms(program, dropped=["aten::item"])
    assert finding["saving_ms"] == pytest.approx(gain_ms, rel=0.15)
