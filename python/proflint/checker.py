"""Checkers in Python, which `proflint --plugin FILE.py` loads. See docs/writing-plugins.md."""

from __future__ import annotations

import array
import struct
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from proflint._checker_link import INT, REAL, TEXT, Link, encode, encode_row
from proflint._checker_tables import Table, Text

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    # A mask over the rows of `events`, or their ids.
    Events = NDArray[np.bool_] | NDArray[np.integer[Any]] | Iterable[int]

__all__ = ["Edit", "Run", "Table", "Text", "checker", "drop_wait", "overlap", "remove", "scale"]

ParameterType = Literal["duration", "bytes", "percent", "number", "text"]
Severity = Literal["note", "warning", "error"]
_SEVERITIES = {None: 0, "note": 1, "warning": 2, "error": 3}


@dataclass(frozen=True)
class Edit:
    """What a fix would change. proflint replays the steps with it to find the saving."""

    _encoded: bytes


def scale(events: Events, factor: float) -> Edit:
    """The events, with all that they hold or launch, take `factor` times as long."""
    return _edit(1, factor, events)


def remove(events: Events) -> Edit:
    """They are gone, and so are their waits for the device."""
    return _edit(2, 0, events)


def drop_wait(events: Events) -> Edit:
    """The host no longer waits for the device in them."""
    return _edit(3, 1, events)


def overlap(events: Events, factor: float = 1) -> Edit:
    """They run beside the step, and take `factor` times as long there."""
    return _edit(4, factor, events)


def _edit(action: int, factor: float, events: Any) -> Edit:
    if not 0 <= factor <= 1000:
        raise ValueError(f"the factor is {factor}, and must be from 0 to 1000")
    if not hasattr(events, "dtype"):
        ids = array.array("i", events).tobytes()
    else:
        rows = events.nonzero()[0] if events.dtype == bool else events
        ids = rows.astype("int32", casting="same_kind").tobytes()
    return Edit(encode(action, float(factor), ids))


class Run:
    """One rule, being checked on one rank or job."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self._findings: list[bytes] = []
        self._skipped = ""

    def view(self, name: str) -> Table:
        """One of those that `proflint query --tables` lists."""
        return self._table("view", name, f"this rule can read no view called {name}")

    def query(self, sql: str) -> Table:
        """One SELECT, in which `:name` is a parameter of the rule."""
        return self._table("query", sql, "the query failed")

    def steady(self) -> NDArray[np.bool_]:
        """For each row of `events`, whether it is in a steady step."""
        import numpy as np

        steps = self.view("steps")
        steady = steps.integers("step")[steps.integers("steady") == 1]
        return np.isin(self.view("events").integers("step"), steady)

    def number(self, name: str) -> float:
        """A parameter of the rule. A duration is in nanoseconds, and 10% is 0.1."""
        value = self._parameter(name)
        if isinstance(value, str):
            raise TypeError(f"the parameter {name} is text")
        return value

    def text(self, name: str) -> str:
        value = self._parameter(name)
        if not isinstance(value, str):
            raise TypeError(f"the parameter {name} is a number")
        return value

    def report(
        self,
        values: Mapping[str, object] | None = None,
        *,
        edits: Iterable[Edit] = (),
        subject: str = "",
        variant: str = "",
        saving_ns: float | None = None,
        file: str = "",
        line: int = 0,
        function: str = "",
        scope: str = "",
        claims: Iterable[tuple[int, int]] = (),
        evidence: Iterable[Mapping[str, object]] = (),
        least_severity: Severity | None = None,
        most_severity: Severity | None = None,
    ) -> None:
        """Adds a finding. `values` fill the placeholders of the rule's wording.

        The events of `edits` give the saving, place, scope, claims and evidence, where those are
        left out, and the values `time_ns`, `time_share` and `calls`.
        """
        rows, changes = [encode_row(row) for row in evidence], [edit._encoded for edit in edits]
        times = array.array("q", [int(time) for start, end in claims for time in (start, end)])
        saving = -1 if saving_ns is None else max(0, round(saving_ns))
        parts = [
            encode_row(values or {}),
            encode(str(subject or ""), str(variant or ""), int(saving)),
            encode(str(file or ""), int(line or 0), str(function or ""), str(scope or "")),
            encode(times.tobytes(), len(rows)),
            *rows,
            encode(_SEVERITIES[least_severity], _SEVERITIES[most_severity], len(changes)),
            *changes,
        ]
        self._findings.append(b"".join(parts))

    def skip(self, reason: str) -> None:
        """The profile lacks what the rule needs: a key of its `skips`, or a word of `needs`."""
        self._skipped = str(reason)

    def _table(self, request: str, text: str, otherwise: str) -> Table:
        self._link.send(request, str(text))
        table = Table(self._link)
        if not table.columns:
            raise LookupError(otherwise)
        return table

    def _parameter(self, name: str) -> float | str:
        self._link.send("parameter", str(name))
        kind = self._link.integer()
        if kind == INT:
            return self._link.integer()
        if kind == REAL:
            return float(struct.unpack("d", self._link.data())[0])
        if kind == TEXT:
            return self._link.text()
        raise KeyError(f"the rule does not set the parameter {name}")


_Check = Callable[[Run], object]
_declared: list[tuple[str, str, str, _Check]] = []


def checker(
    name: str, *, views: Sequence[str] = (), parameters: Mapping[str, ParameterType] | None = None
) -> Callable[[_Check], _Check]:
    """Declares a function as the checker that rules call `name`, with what it reads and needs."""
    if not isinstance(name, str):
        raise TypeError('give the checker a name, as in @checker("acme/slow-op")')

    def declare(check: _Check) -> _Check:
        needed = " ".join(f"{key}:{kind}" for key, kind in (parameters or {}).items())
        _declared.append(
            (name, views if isinstance(views, str) else " ".join(views), needed, check)
        )
        return check

    return declare
