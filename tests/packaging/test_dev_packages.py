"""How tools/dev gets packages from conda-forge, with a stand-in for conda."""

import shutil
import subprocess

import pytest
from support.command import ROOT

CONDA = '#!/bin/sh\necho "$*" >>"$HOME/calls"; mkdir "$7"; exit "${STATUS:-0}"'


@pytest.fixture
def use(tmp_path):
    """Runs on a system with no apt, no Python and no conda."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for tool in ("awk", "bash", "flock", "grep", "mkdir", "rm", "sed", "uname", "xargs", "echo"):
        (folder / tool).symlink_to(shutil.which(tool))

    def run(stage, **variables):
        script = f'source tools/packages.sh; use_packages {stage}; echo "$PATH ${{CXXFLAGS:-}}"'
        return subprocess.run(
            ["bash", "-euo", "pipefail", "-c", script],
            cwd=ROOT,
            env={"PATH": str(folder), "HOME": str(tmp_path), **variables},
            capture_output=True,
            text=True,
            check=False,
        )

    return run


@pytest.fixture
def calls(tmp_path):
    (tmp_path / "bin/conda").write_text(CONDA)
    (tmp_path / "bin/conda").chmod(0o755)
    return lambda: (tmp_path / "calls").read_text().splitlines()


def test_without_apt_the_packages_are_installed_once_from_conda_forge(use, calls, tmp_path):
    for _ in range(2):
        done = use("build", CXXFLAGS="-march=native")
        assert done.stdout == f"{tmp_path}/.cache/proflint/conda/build/bin:{tmp_path}/bin \n"
    [call] = calls()
    assert "--override-channels --channel conda-forge" in call and "ARCH" not in call


def test_a_failed_installation_is_tried_again(use, calls):
    assert use("build", STATUS="1").returncode == 1
    assert use("build").returncode == 0 and len(calls()) == 2


@pytest.mark.parametrize(
    ("stage", "variables", "said"),
    [
        ("build", {}, "needs micromamba, mamba or conda"),
        ("sanitize", {}, "needs Debian 12, and its packages clang-22"),
        ("build", {"PROFLINT_PACKAGES": "yum"}, "not yum"),
    ],
)
def test_what_cannot_be_installed_is_explained(use, stage, variables, said):
    done = use(stage, **variables)
    assert done.returncode == 2 and said in done.stderr
