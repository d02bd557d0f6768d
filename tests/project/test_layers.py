"""Static libraries link into one program, so the linker cannot see a wrong dependency."""

import re

from support.command import ROOT

MAY_INCLUDE = {
    "engine/base": set(),
    "engine/io": {"base"},
    "engine/model": {"base"},
    "engine/names": {"base", "io", "model"},
    "engine/analysis": {"base", "model"},
    "engine/readers": {"analysis", "base", "io", "model", "names"},
    "engine/replay": {"analysis", "base", "model"},
    "engine/memory": {"analysis", "base", "model"},
    "engine/views": {"analysis", "base", "memory", "model", "replay"},
    "engine/drawing": {"analysis", "base", "model", "replay", "views"},
    "engine/sql": {"base", "model"},
    "engine/rules": {"base", "io", "model", "names"},
    "engine/host": {"base", "model", "rules", "sql", "views"},
    "engine/advisor": {
        "io",
        "analysis",
        "base",
        "host",
        "model",
        "replay",
        "rules",
        "sql",
        "views",
    },
    "engine/compare": {"analysis", "base", "model", "views"},
    "engine/job": {
        "advisor",
        "analysis",
        "base",
        "compare",
        "drawing",
        "host",
        "io",
        "model",
        "names",
        "readers",
        "replay",
        "views",
    },
    "engine/history": {"base", "compare", "io", "job", "model", "print"},
    "engine/print": {"base"},
    "engine/report": {"analysis", "base", "drawing", "model", "print", "views"},
    "engine/show": {"base", "model", "print", "views"},
    "engine/authoring": {
        *("advisor", "analysis", "base", "host", "io", "job"),
        *("model", "names", "print", "readers", "rules", "views"),
    },
    "engine/tfprof": {"advisor", "base", "io", "model", "print", "readers", "report", "rules"},
    "checkers": set(),
    "include": set(),
    "plugins": set(),
}


def test_each_folder_includes_only_the_parts_of_the_engine_that_it_may():
    assert {f"engine/{each.name}" for each in (ROOT / "engine").iterdir()} <= MAY_INCLUDE.keys()
    wrong = [
        f"{source.relative_to(ROOT)} includes engine/{part}"
        for folder, allowed in MAY_INCLUDE.items()
        for source in (ROOT / folder).rglob("*.[ch]*")
        for part in re.findall(r'#include "engine/(\w+)/', source.read_text())
        if part not in allowed and f"engine/{part}" != folder
    ]
    assert wrong == []
