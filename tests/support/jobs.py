"""Whole synthetic jobs, for tests of ranks, snapshots and baselines."""

import bisect
import random

from support.trace import Trace

LOADER = "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__"
OPERATORS = {
    "aten::addmm": 3000,
    "aten::embedding_bag": 2500,
    "aten::sort": 1500,
    "aten::relu": 1200,
    "aten::add": 800,
    "aten::mul": 600,
    "aten::sum": 400,
}


def cpu_job(
    seed=0, steps=8, speed=1.0, grown=None, loading=0, rank=None, extra=None, rows=None, **header
):
    """Steps of about 10 ms that jitter by 2%. `grown` multiplies single operators' times.

    `extra` maps steps to the length of one more operator in them. With `rows`, shapes are
    recorded: it gives single operators another size than 64.
    """
    if rank is not None:
        header["distributedInfo"] = {"backend": "gloo", "rank": rank}
    jitter, trace, now = random.Random(seed), Trace(**header), 0
    for step in range(steps):
        start = now
        if loading:
            trace.annotation(LOADER, now, round(loading * speed))
            now += round(loading * speed)
        for name, time in OPERATORS.items():
            length = round(time * speed * (grown or {}).get(name, 1) * jitter.gauss(1, 0.02))
            shapes = {"Input Dims": [[(rows or {}).get(name, 64), 32]], "Input type": ["float"]}
            trace.op(name, now, length, None if rows is None else shapes)
            now += length
        if step in (extra or {}):
            trace.op("aten::topk", now, extra[step])
            now += extra[step]
        trace.step(step, start, now - start)
    return trace


def time_sliced(trace, seed=0, running=3000, stopped=3000):
    """The trace on a host that also runs other work, in turns of about these lengths."""
    chance, stops, lost = random.Random(seed), [0], [0, 0]
    while stops[-1] < max(event["ts"] + event["dur"] for event in trace.events):
        stops.append(stops[-1] + running * chance.uniform(0.7, 1.4))
        lost.append(lost[-1] + round(stopped * chance.uniform(0.6, 1.5)))
    for event in trace.events:
        start, end = (
            at + lost[bisect.bisect(stops, at)] for at in (event["ts"], event["ts"] + event["dur"])
        )
        event.update(ts=start, dur=end - start)
    return trace
