"""Reads the manual, so that tests can run what it shows."""

import os
import re
import subprocess
import sys

from support.command import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FINDINGS_ARE_FINE = 'proflint() { command proflint "$@" || [ $? = 1 ]; }\n'


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def python_under(page, heading):
    """The first Python example after a heading of a page in docs/."""
    _, after = re.split(rf"(?m)^#+ {heading}$", (ROOT / "docs" / page).read_text())
    return blocks(after, "python")[0]


def shell_with(page, words):
    """The shell block of a page in docs/ that holds these words."""
    [block] = (each for each in blocks((ROOT / "docs" / page).read_text(), "sh") if words in each)
    return block


def run_shell(proflint, script, **env):
    """Runs in the working folder, with the command and this Python on the PATH. It must succeed."""
    path = f"{proflint.binary.parent}:{os.path.dirname(sys.executable)}:{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script],
        cwd=proflint.folder,
        env=os.environ | {"PATH": path} | env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr
    return done
