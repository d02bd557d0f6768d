import os
import re
import shutil
import subprocess
import sys

import pytest
from support.command import ROOT

DEMO = ROOT / "examples/slow_loader.pt.trace.json.gz"

pytestmark = [
    pytest.mark.needs_build_folder,
    pytest.mark.unsanitized("it packages the ordinary build"),
]


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


def advises(binary):
    return "input/no-workers" in output(binary, "check", DEMO, "--fail-on", "never", cwd="/")


@pytest.mark.skipif(
    "CMAKE_PREFIX_PATH" in os.environ or not shutil.which("dpkg-shlibdeps"),
    reason="a .deb needs Debian's tools and libraries",
)
def test_the_deb_holds_a_working_installation(tmp_path):
    output("cpack", "--config", ROOT / "build/CPackConfig.cmake", "-B", tmp_path)
    [deb] = tmp_path.glob("*.deb")
    output("dpkg-deb", "--extract", deb, tmp_path / "root")
    usr = tmp_path / "root/usr"
    assert advises(usr / "bin/proflint")
    assert "libprotobuf" in output("dpkg-deb", "--field", deb, "Depends")
    for path in (
        "include/proflint/plugin.h",
        "lib/cmake/proflint/proflint-config.cmake",
        "share/man/man1/proflint.1",
        "share/bash-completion/completions/proflint",
    ):
        assert (usr / path).is_file()


def test_pip_builds_and_installs_the_checkout(tmp_path):
    output(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    python = tmp_path / "venv/bin/python"
    # With the compiler and flags of the development build, ccache has every object already.
    werror = re.search("PROFLINT_WERROR:BOOL=(.*)", (ROOT / "build/CMakeCache.txt").read_text())[1]
    same_flags = f"--config-settings=cmake.define.PROFLINT_WERROR={werror}"
    pip = (sys.executable, "-m", "pip", "--python", python)
    output(*pip, "install", same_flags, ROOT, env={"CC": "cc", "CXX": "c++", **os.environ})

    assert advises(tmp_path / "venv/bin/proflint")
    code = f"import proflint; print(proflint.check({str(DEMO)!r}).findings[0].rule)"
    assert output(python, "-c", code, cwd=tmp_path) == "input/no-workers\n"


def test_a_missing_library_is_named_with_its_package(tmp_path):
    hidden = ("-DCMAKE_DISABLE_FIND_PACKAGE_simdjson=ON", "-DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON")
    command = ["cmake", "-G", "Ninja", "-S", ROOT, "-B", tmp_path, *hidden]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert "apt-get install libfmt-dev libsimdjson-dev" in done.stderr


@pytest.mark.parametrize(
    ("line", "completions"),
    [
        ("ch", "check"),
        ("check --base", "--baseline"),
        ("check --fail-on w", "warning"),
        ("rules ex", "explain"),
        ("rules explain input/no-w", "input/no-workers"),
    ],
)
def test_shell_completion(proflint, line, completions):
    script = f"""source {ROOT}/packaging/completion.sh
        COMP_WORDS=({proflint.binary} {line}) COMP_CWORD={len(line.split())}
        _proflint; echo "${{COMPREPLY[*]}}" """
    assert output("bash", "-c", script).strip() == completions


def test_the_man_page_has_every_command_and_flag_of_check(proflint):
    page = (ROOT / "packaging/proflint.1").read_text().replace("\\-", "-")
    commands = proflint.run("--help").stdout.split("Commands:")[1]
    for command in re.findall(r"^  (\w+) ", commands, re.MULTILINE):
        assert f'"{command} "' in page
    for flag in re.findall(r"--[a-z-]+", proflint.run("check", "--help").stdout):
        assert flag in page
