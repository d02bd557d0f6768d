"""One trace gives the same events as begins and ends, and as JSON Lines, whoever produced it."""

import json
import random

import pytest

EVENTS = "SELECT name, start_ns, dur_ns, self_ns, shapes FROM events ORDER BY 2, 3, 1"
PRODUCERS = {
    "pytorch": ("user_annotation", "ProfilerStep#1", "cpu_op", "aten::{}"),
    "onnxruntime": ("Session", "model_run", "Node", "{}_kernel_time"),
    "chrome": ("step", "step", "range", "{}"),
}


def complete_events(producer, steps=3):
    """Two threads. Operators of one name follow each other with no gap, and one holds another."""
    step_category, step, category, pattern = PRODUCERS[producer]
    events = []
    for at in range(1000, 1000 + 100 * steps, 100):
        spans = [("mm", 10, 20, 1), ("mm", 30, 20, 1), ("add", 50, 30, 1), ("mul", 55, 5, 1)]
        events.append({"cat": step_category, "name": step, "ts": at, "dur": 100, "tid": 1})
        for name, start, length, tid in [*spans, ("copy", 20, 50, 2)]:
            span = {"ts": at + start, "dur": length, "tid": tid}
            args = {"op_name": name, "Input Dims": [[length]]}
            events.append({"cat": category, "name": pattern.format(name), **span, "args": args})
    return [{"ph": "X", "pid": 1, **each} for each in events]


def halves(events, named):
    for each in events:
        yield {key: value for key, value in each.items() if key != "dur"} | {"ph": "B"}
        end = {"ph": "E", "pid": 1, "tid": each["tid"], "ts": each["ts"] + each["dur"]}
        yield end | {"name": each["name"]} if named else end


ORDERS = {
    "in pairs": list,
    "by time": lambda all_: sorted(all_, key=lambda each: (each["ts"], each["ph"] == "B")),
    "shuffled": lambda all_: random.Random(1).sample(all_, len(all_)),
}


def as_lines(events):
    return "".join(json.dumps(each) + "\n" for each in events)


def read(proflint, text):
    saved = proflint.write("t.json", text)
    profile = proflint.rows("SELECT format, steps, partial FROM profile", saved)
    return profile, proflint.rows(EVENTS, saved)


@pytest.mark.parametrize("producer", PRODUCERS)
@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("named", [True, False])
def test_begins_and_ends_are_the_complete_events(proflint, producer, order, named):
    events = complete_events(producer)
    spelt = ORDERS[order](list(halves(events, named)))
    assert read(proflint, json.dumps(spelt)) == read(proflint, json.dumps(events))


def test_a_named_end_may_follow_the_next_begin_of_its_moment(proflint):
    events = complete_events("pytorch")
    spelt = sorted(halves(events, named=True), key=lambda each: (each["ts"], each["ph"]))
    assert read(proflint, json.dumps(spelt)) == read(proflint, json.dumps(events))


def test_arguments_may_be_on_the_end_and_strays_are_counted(proflint):
    begin, end = halves(complete_events("pytorch")[1:2], named=False)
    end["args"] = begin.pop("args")
    events = [end | {"ts": 5}, begin, end, begin | {"ts": 5000}]
    saved = proflint.write("t.json", json.dumps(events))
    assert proflint.rows("SELECT dur_ns, shapes IS NOT NULL FROM events", saved) == [(20e3, 1)]
    assert "left out 2 event(s)" in proflint.run("query", "SELECT 1", saved).stderr


@pytest.mark.parametrize("producer", PRODUCERS)
def test_json_lines(proflint, producer):
    events = complete_events(producer)
    whole = read(proflint, json.dumps(events))
    lines = as_lines(events)
    for text in (lines, lines.rstrip(), "\n" + lines.replace("\n", "\r\n\r\n")):
        assert read(proflint, text) == whole
    assert read(proflint, lines.replace("\n", ",\n")) == whole
    assert read(proflint, lines[:-20])[0][0][2] == "t.json is incomplete"


def test_a_line_that_is_no_event_is_the_header(proflint):
    header = {"schemaVersion": 1, "distributedInfo": {"rank": 3, "world_size": 4}}
    saved = proflint.write("t.jsonl", as_lines([header, *complete_events("pytorch")]))
    assert proflint.rows("SELECT rank, world_size, events FROM profile", saved) == [(3, 4, 18)]


def test_halves_pair_across_the_blocks_of_a_large_file(proflint):
    events = complete_events("pytorch", steps=2000)
    spelt = as_lines(ORDERS["shuffled"](list(halves(events, named=False))))
    totals = "SELECT name, count(*), sum(self_ns) FROM events GROUP BY 1"
    assert proflint.rows(totals, proflint.write("a", spelt), "--jobs=4") == proflint.rows(
        totals, proflint.write("b", json.dumps(events))
    )
