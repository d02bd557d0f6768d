"""The manual's commands that install proflint, or that need an installation."""

import platform
import shutil

import pytest
from support.command import ROOT
from support.jobs import cpu_job
from support.manual import FINDINGS_ARE_FINE, run_shell, shell_with


@pytest.fixture
def packages(proflint, monkeypatch):
    """The wheel and the tarball that were built last."""
    monkeypatch.delenv("PROFLINT_BINARY", raising=False)
    for suffix in ("whl", "tar.gz"):
        built = list(ROOT.glob(f"dist/proflint-*{platform.machine()}.{suffix}"))
        if not built:
            pytest.skip("dist/ has no packages; tools/dev test-wheel runs this")
        shutil.copy(max(built, key=lambda path: path.stat().st_mtime), proflint.folder)


def test_the_wheel_installs_and_its_prefix_is_found(proflint, packages):
    script = "python -m venv venv; . venv/bin/activate; unset PYTHONPATH\n"
    script += shell_with("installing.md", "pip install") + shell_with("installing.md", "PREFIX=")
    said = run_shell(proflint, script + "command -v proflint").stdout
    assert "\ninclude\n" in said and said.endswith("/venv/bin/proflint\n")


def test_the_tarball_installs(proflint, packages):
    said = run_shell(proflint, shell_with("installing.md", "tar -xf") + "command -v proflint")
    assert said.stdout.endswith(f"-linux-{platform.machine()}/bin/proflint\n")


@pytest.mark.unsanitized("it installs the ordinary build")
def test_a_plugin_builds_with_cmake_and_without(proflint):
    prefix = proflint.binary.parents[1]
    proflint.write("trace.json", cpu_job())
    script = "".join(shell_with("writing-plugins.md", each) for each in ("cmake -B", "c++ -std"))
    script += "proflint rules test rules.yaml --plugin slow-op.so"
    said = run_shell(proflint, FINDINGS_ARE_FINE + script, PREFIX=str(prefix)).stdout
    assert said.count("3 cases passed, 0 failed") == 2
