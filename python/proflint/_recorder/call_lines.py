"""The lines from which a PyTorch loop makes its calls.

The trace gives a function one line. For one that holds the whole loop, as a script's top level
does, that says nothing, but the profiler's tree of events knows each call's own.
"""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

HEAD_BYTES = 1 << 20
MOST_CALLS = 100_000


def call_lines(profile: Any, trace: Path) -> dict[int, int]:
    """By each call's start, on the trace's clock."""
    with trace.open("rb") as file:
        base = re.search(rb'"baseTimeNanoseconds": *(\d+)', file.read(HEAD_BYTES))
    base_ns = int(base[1]) if base else 0
    lines: dict[int, int] = {}
    for root in profile.profiler.kineto_results.experimental_event_tree():
        # A function that was running at the start has begun before anything has ended.
        first_end_ns, waiting = _first_end_ns(root), [root]
        while waiting and len(lines) < MOST_CALLS:
            event = waiting.pop()
            if event.start_time_ns < first_end_ns:
                waiting += reversed(event.children[:MOST_CALLS])
                continue
            caller = getattr(event.extra_fields, "caller", None)
            # The recorder's frames are dropped, so their lines would pass for the job's.
            if caller and "proflint/_recorder/" not in caller.file_name:
                lines[event.start_time_ns - base_ns] = caller.line_number
    return lines


def _first_end_ns(event: Any) -> int:
    while children := event.children:
        event = children[0]
    return int(event.end_time_ns)
