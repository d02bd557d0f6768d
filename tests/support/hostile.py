"""A name that means something to every consumer of our output, and a profile that holds it."""

import re

from .trace import Trace

NAME = '=conv</script><img src=x onerror=alert(1)>|"a",[b](c)@d'
NAME += " ##[error]x ##teamcity[a]\n::error::forged\x1b[31m\u202e"


def hostile_trace():
    trace = Trace()
    for step in range(3):
        start = 1000 * step
        trace.step(step, start, 1000).annotation(NAME, start + 5, 900).op(NAME, start + 10, 800)
        trace.op("::error::leading", start + 950, 20)
    return trace


def assert_inert(text):
    """Neither a terminal nor a CI runner would obey any of it."""
    assert "forged" in text
    assert not {"\x1b", "\u202e"} & set(text)
    assert not re.search(r"##\w*\[", text)
    assert not [line for line in text.splitlines() if line.strip().startswith("::error::")]
