"""A team's own names, from proflint.yaml."""

import pytest
from support.trace import Trace

CONFIG = """\
names:
  - {kind: kernel, function: "acme::shuffle", role: collective, collective: all_to_all, tags: ours}
  - {match: tick, role: step}
  - {match: refill, role: input}
  - {contains: sgemm, category: none}
"""


@pytest.fixture
def saved(proflint):
    trace = Trace()
    for at in range(100, 40_100, 10_000):
        trace.annotation("tick", at, 10_000).annotation("refill", at + 10, 2_000)
        trace.kernel("void acme::shuffle<8>(int*)", at + 2_100, 6_000, launch=at + 2_050)
        trace.kernel("sgemm_128x64_tn", at + 8_100, 1_000, launch=at + 2_060)
    return proflint.write("t.json", trace)


def test_they_win_over_the_built_in_ones(proflint, saved):
    proflint.write("proflint.yaml", CONFIG)
    assert proflint.rows("SELECT short_name, role, category, tags FROM kernels", saved) == [
        ("acme::shuffle", "collective", None, "ours"),
        ("sgemm_128x64_tn", None, None, None),
    ]
    sql = "SELECT DISTINCT name, dur_ns, input_ns, collective_ns FROM steps"
    assert proflint.rows(sql, saved) == [("tick", 10e6, 2e6, 6e6)]


def test_every_command_reads_with_them(proflint, saved):
    config = ("--config", proflint.write("team.yaml", CONFIG))
    assert proflint.check(saved, *config)["verdict"].startswith("Communication-bound")
    assert not proflint.check(saved)["verdict"].startswith("Communication-bound")
    assert "collective" in proflint.run("show", "kernels", saved, *config).stdout
    assert proflint.rows("SELECT sum(collective_ns) FROM steps", saved, *config) == [(24e6,)]
    proflint.run("snapshot", saved, "--output", "run.snapshot", *config)
    assert proflint.check("run.snapshot")["verdict"].startswith("Communication-bound")


def test_a_rule_case_reads_with_them(proflint):
    proflint.write("proflint.yaml", CONFIG)
    rule = """\
rules:
  - id: acme/shuffle
    summary: Our shuffle ran
    severity: note
    checker: sql
    query: SELECT name FROM kernels WHERE tags = 'ours' AND role = 'collective'
    message: "{name} ran"
    fix: Shuffle less.
    cases:
      - name: tagged
        events: [{name: "acme::shuffle(int*)", kind: kernel, start_ns: 0, dur_ns: 1ms}]
        expect: [{message: ran}]
"""
    proflint.run("rules", "test", proflint.write("acme.yaml", rule), exits=(0,))


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("{match: a, role: colective}", 'did you mean "collective"?'),
        ("{matches: a, role: input}", 'unknown key "matches"'),
        ("{match: a}", "does not say what its names mean"),
        ("{role: input}", "has no pattern"),
        ("{match: [], role: input}", '"match" is empty'),
        ("{match: a, role: }", '"role" needs a value'),
        ("{contains: a*, tags: b}", 'only "match" and "stem" take *'),
        ("{stem: My_Op, tags: b}", "lower-case letters"),
        ("{match: a, tags: b c}", "[one, two]"),
        ("acme_kernel", "must be a map"),
    ],
)
def test_a_mistake_is_pointed_at(proflint, saved, entry, message):
    proflint.write("proflint.yaml", f"names:\n  - {entry}\n")
    for command in (("check", saved), ("show", "op", saved)):
        error = proflint.error(*command)
        assert "proflint.yaml:2:" in error
        assert message in error
