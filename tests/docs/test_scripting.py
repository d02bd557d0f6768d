import json

from support import stand_in_job
from support.command import ROOT
from support.manual import blocks, run_shell

PAGE = (ROOT / "docs/scripting.md").read_text()


def test_the_loop_finds_that_a_change_is_faster(proflint):
    stand_in_job.install(proflint)
    proflint.write("train.py", stand_in_job.JOB)
    commit = "git init -q; git add .; git -c user.name=a -c user.email=a@b commit -qm a\n"
    change = """sed -i 's/"ms": "10"/"ms": "5"/' train.py\n"""
    [loop] = blocks(PAGE, "sh")
    work = "mkdir work; mv onnxruntime train.py work; cd work\n"
    done = run_shell(proflint, work + commit + loop.replace("# 5.", change + "# 5."))
    assert '"predicted_step_ms": 5' in done.stdout and '"outcome": "faster"' in done.stdout


def test_the_failure_is_the_real_one(proflint):
    assert proflint.check("gone.json", exits=(2,)) == json.loads(blocks(PAGE, "json")[0])
