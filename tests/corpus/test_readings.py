"""What `check` says of each real profile, against readings.txt.

To accept a change, run `PROFLINT_REWRITE=1 tools/dev test tests/corpus`, and read the diff.
"""

import os
from pathlib import Path

import pytest
from support.command import ROOT
from support.report_schema import valid

CORPUS = ROOT.parent / "shared/corpus"
READINGS = Path(__file__).with_name("readings.txt")


def profiles():
    """Files down to AREA/GROUP/NAME; a folder at that depth is one run."""
    files = [each for depth in ("*/*", "*/*/*") for each in CORPUS.glob(depth) if each.is_file()]
    runs = [each for each in CORPUS.glob("*/*/*") if each.is_dir()]
    kept = [each for each in files + runs if each.suffix != ".py" and each.name != "SOURCES.md"]
    return sorted(str(each.relative_to(CORPUS)) for each in kept)


def reviewed():
    return dict(entry.strip().split("\n", 1) for entry in READINGS.read_text().split("\n\n"))


def finding_line(finding):
    saving = "" if finding["saving_ms"] is None else f" saves {finding['saving_ms']:.3g} ms"
    return f"{finding['severity']} {finding['rule']}{saving}"


def reading(proflint, name):
    done = proflint.run("check", CORPUS / name, "--format", "json", exits=(0, 1, 2))
    report = valid(done.stdout)
    assert (report["error"] is not None) == (done.returncode == 2)
    if "profile" not in report:
        return "  refused"
    job = report["profile"]
    steps = f"{job['steps']} steps, {job['steady_steps']} steady"
    if job["steady_step_ms"] is not None:
        steps += f" of {job['steady_step_ms']:.4g} ms"
    lines = [f"exit {done.returncode}; {job['ranks']} ranks; {steps}", report["verdict"]]
    return "\n".join(f"  {line}" for line in [*lines, *map(finding_line, report["findings"])])


@pytest.fixture(scope="module")
def expected():
    readings = reviewed()
    yield readings
    if os.environ.get("PROFLINT_REWRITE"):
        entries = [f"{name}\n{text}\n" for name, text in sorted(readings.items())]
        READINGS.write_text("\n".join(entries))


@pytest.mark.usefixtures("shared")
@pytest.mark.parametrize("name", profiles() or ["none"])
def test_a_real_profile_reads_as_reviewed(proflint, expected, name):
    if os.environ.get("PROFLINT_REWRITE"):
        expected[name] = reading(proflint, name)
    elif name not in expected:
        pytest.skip(f"{name} has no entry in {READINGS.name}")
    else:
        assert reading(proflint, name) == expected[name]
