import csv
import importlib.util
import io
import re
import sqlite3
import statistics

import pytest
from support.command import ROOT
from support.hostile import NAME, assert_inert, hostile_trace
from support.trace import Trace


def nested(rank):
    """Each step runs outer > middle > inner; on rank 1 the names differ."""
    trace = Trace(distributedInfo={"rank": rank, "world_size": 2})
    for step in range(2):
        trace.step(step, 100 * step, 100)
        for depth, name in enumerate(["outer", "middle", "inner"]):
            trace.op(f"{name}{rank}", 100 * step + 10 * (depth + 1), 70 - 20 * depth)
    return trace


@pytest.fixture
def one(proflint):
    return proflint.write("one.json", nested(0))


@pytest.fixture
def job(proflint):
    for rank in (0, 1):
        proflint.write(f"job/rank{rank}.json", nested(rank))
    return proflint.folder / "job"


def test_statistics_match_pythons(proflint, one):
    numbers = [3, 1, 4, 1, 5, 9, 2, 6]
    table = f"(SELECT value AS x FROM json_each('{numbers}') UNION ALL SELECT NULL)"
    sql = "SELECT median(x), percentile(x, 90), percentile(x, 0), percentile(x, 100), stddev(x)"
    ninetieth = statistics.quantiles(numbers, n=10, method="inclusive")[-1]
    expected = (3.5, ninetieth, 1, 9, statistics.stdev(numbers))
    assert proflint.rows(f"{sql} FROM {table}", one) == [pytest.approx(expected)]
    assert proflint.rows(f"{sql} FROM {table} WHERE x > 99", one) == [(None,) * 5]


def test_intervals(proflint, one):
    sql = "SELECT union_ns(start_ns, dur_ns), sum(dur_ns) FROM events WHERE kind = 'op'"
    assert proflint.rows(sql, one) == [(140_000, 300_000)]
    sql = "SELECT overlap_ns(0, 10, 4, 20), overlap_ns(0, 10, 11, 5), overlap_ns(0, NULL, 0, 1)"
    assert proflint.rows(sql, one) == [(6, 0, None)]
    assert proflint.value("SELECT overlap_ns(9e18, 9e18, -9e18, 1)", one) == 0


def test_regexp_matches_any_part(proflint, one):
    sql = "SELECT name FROM op WHERE name REGEXP 'ner|^mid' ORDER BY name"
    assert proflint.rows(sql, one) == [("inner0",), ("middle0",)]


@pytest.mark.parametrize(
    ("walk", "start", "expected"),
    [
        ("ancestors", "inner1", [("middle1", 1), ("outer1", 2), ("ProfilerStep#1", 3)]),
        ("descendants", "outer1", [("middle1", 1), ("inner1", 2)]),
    ],
)
def test_ancestry_stays_within_the_rank(proflint, job, walk, start, expected):
    sql = f"""SELECT other.name, distance FROM events e, {walk}('events', e.rank, e.id) w
              JOIN events other ON other.rank = e.rank AND other.id = w.id
              WHERE e.name = '{start}' AND e.step = 1 ORDER BY distance"""
    assert proflint.rows(sql, job) == expected


@pytest.mark.parametrize(
    "condition",
    [
        "a.id = b.parent AND a.rank = b.rank",
        "a.id = b.parent",
        "a.name = b.name AND a.step = b.step",
        "a.id = '2'",
        "a.id = 2.0 AND b.id = 2.5",
        "a.id = -1 OR a.id = 9999",
        "a.parent IN (0, 1, NULL) AND b.dur_ns = 50000",
        "a.name = 'OUTER0' COLLATE NOCASE",
        "a.name = 3",
    ],
)
def test_lookups_agree_with_plain_sqlite_on_the_export(proflint, job, one, condition):
    sql = f"SELECT a.rank, a.id, b.rank, b.id FROM events a, events b WHERE {condition}"
    for path in (one, job):
        proflint.run("query", "--export", "views.db", path, exits=(0,))
        with sqlite3.connect(proflint.folder / "views.db") as plain:
            assert sorted(proflint.rows(sql, path)) == sorted(plain.execute(sql))


def test_export_is_a_sound_database_of_every_table(proflint, one):
    proflint.run("query", "--export", "views.db", one, exits=(0,))
    with sqlite3.connect(proflint.folder / "views.db") as plain:
        names = [
            row[0] for row in plain.execute("SELECT name FROM sqlite_master WHERE type='table'")
        ]
    listed = proflint.run("query", "--tables", "--format", "csv").stdout
    assert names == [row["table"] for row in csv.DictReader(io.StringIO(listed))]
    with sqlite3.connect(proflint.folder / "views.db") as plain:
        assert plain.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert "pipe or a device" in proflint.error("query", "--export", "/dev/stdout", one)


@pytest.mark.parametrize(
    "sql",
    [
        "ATTACH 'written.db' AS other",
        "VACUUM INTO 'written.db'",
        "CREATE TABLE t(x)",
        "DELETE FROM op",
        "UPDATE sqlite_master SET name = 1",
        "PRAGMA query_only = 0",
        "BEGIN",
        "SELECT load_extension('x')",
        "SELECT 1; ATTACH 'written.db' AS other",
    ],
)
def test_a_query_can_only_read(proflint, one, sql):
    assert proflint.error("query", sql, one).startswith("error: ")
    assert [path.name for path in proflint.folder.iterdir()] == [one.name]


@pytest.mark.parametrize(
    ("sql", "said"),
    [
        ("SELECT 1,\n  hots_ns FROM op", "did you mean host_ns?\n    hots_ns FROM op\n    ^"),
        ("SELECT * FROM kernel", "did you mean kernels?"),
        ("SELECT * FROM nothing_like_it", "the tables are profile, "),
        ('SELECT * FROM op WHERE name = "aten::mm"', "in single"),
        ("SELECT * FROM kernels WHERE name REGEXP '('", "bad REGEXP pattern"),
        ("SELECT * FROM op WHERE name REGEXP '(' || name", "bad REGEXP pattern"),
        ("SELECT hots_ns FROM OP", "did you mean host_ns?"),
        ("SELECT percentile(calls, 101) FROM op", "from 0 to 100"),
        ("SELECT * FROM ancestors('op', 0, 1)", "id and parent"),
        ("SELECT * FROM ancestors('events', 1)", "three arguments"),
        (" ", "empty"),
    ],
)
def test_mistakes_are_explained(proflint, one, sql, said):
    assert said in proflint.error("query", sql, one)


def test_output_forms(proflint, one):
    sql = "SELECT 12 AS n, 0.5 AS n, NULL AS none, 'a,b' AS text; -- A comment."
    assert proflint.query(sql, one) == [{"n": 12, "n:2": 0.5, "none": None, "text": "a,b"}]
    assert proflint.run("query", sql, one).stdout == " n  n:2  none  text\n12  0.5  NULL  a,b\n"
    as_csv = proflint.run("query", sql, one, "--format", "csv").stdout
    assert as_csv == 'n,n:2,none,text\n12,0.5,,"a,b"\n'
    assert proflint.query("SELECT * FROM op WHERE 0", one) == []


def test_a_long_result_is_whole(proflint, one):
    sql = "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 8192) SELECT i FROM n"
    assert [i for (i,) in proflint.rows(sql, one)] == list(range(1, 8193))
    assert len(proflint.run("query", sql, one).stdout.splitlines()) == 8193


def test_names_stay_text(proflint):
    path = proflint.write("hostile.json", hostile_trace())
    sql = "SELECT name, calls FROM op ORDER BY host_ns DESC"
    assert proflint.rows(sql, path)[0] == (NAME, 3)
    for form in ("table", "json", "csv"):
        text = proflint.run("query", sql, path, "--format", form).stdout
        assert_inert(text)
    [_, (name, calls), _] = csv.reader(io.StringIO(text))
    assert name.startswith("'=conv</script>") and calls == "3"


def test_the_table_reference_is_current():
    spec = importlib.util.spec_from_file_location("reference", ROOT / "tools/table_reference.py")
    tool = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(tool)
    page = tool.reference()
    assert "|  |\n" not in page, "a table or column has no documentation"
    assert tool.PAGE.read_text(encoding="utf-8") == page, "run tools/table_reference.py"


def test_the_manuals_examples_run(proflint):
    page = (ROOT / "docs/exploring.md").read_text()
    example = ROOT / "examples/slow_loader.pt.trace.json.gz"
    spread, launches, inside = re.findall("```sql\n(.*?)```", page, re.DOTALL)
    assert proflint.query(spread, example) and proflint.query(inside, example)
    trace = Trace().kernel("late", 50, 10, launch=0)
    assert proflint.rows(launches, proflint.write("gpu.json", trace)) == [("late", 50_000)]


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        (" =1+1", "' =1+1"),
        ("\t\r+1", "'\\t\\r+1"),
        ("\u00a0\ufeff@a", "'\u00a0\ufeff@a"),
        ("\uff1d1", "'\uff1d1"),
        ("a; -1;b", "a;' -1;b"),
        (" a=1", " a=1"),
    ],
)
def test_no_csv_cell_or_head_is_a_formula(proflint, one, name, cell):
    sql = f"SELECT '{name}' AS \"{name}\", -1 AS number"
    text = proflint.run("query", sql, one, "--format", "csv").stdout
    assert list(csv.reader(io.StringIO(text))) == [[cell, "number"], [cell, "-1"]]
