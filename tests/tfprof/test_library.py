import subprocess
from pathlib import Path

import pytest
from support.command import ROOT


@pytest.mark.needs_build_folder
@pytest.mark.unsanitized("it installs the ordinary build")
@pytest.mark.usefixtures("dense")
def test_a_program_with_its_own_messages_uses_a_moved_installation(tmp_path):
    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run("cmake", "--install", ROOT / "build", "--prefix", "first")
    prefix = (tmp_path / "first").rename(tmp_path / "moved")
    source = Path(__file__).with_name("library")
    run("cmake", "-G", "Ninja", "-S", source, "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "build")
    assert run("build/user").splitlines() == [
        "before 0",
        "after 6500",
        "coverage 0.375",
        "traces 1",
        "op dense/MatMul 128",
        "reports 3",
        "deepest chain299",
        "copy 308 7",
        "log: is an OpLogProto, not a GraphDef",
    ]
