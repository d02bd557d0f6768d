"""The `proflint-ray` command."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from proflint._command import COULD_NOT_DO_THE_JOB, ProflintError, find_binary, flags, run
from proflint._ray import map_and_merge

RULE_OPTIONS = ("rules", "plugin", "config", "select", "ignore")
REPORT_OPTIONS = ("format", "output", "baseline", "fail-on")


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="proflint-ray", description="`proflint check`, with the ranks read by Ray tasks."
    )
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a path or an fsspec URL")
    parser.add_argument("--address", default="auto", help="of the Ray cluster (default: auto)")
    for name in RULE_OPTIONS + REPORT_OPTIONS:
        parser.add_argument(f"--{name}", dest=name, action="append", help="as in proflint check")
    options = vars(parser.parse_args())

    def given(names: tuple[str, ...]) -> list[str]:
        return [flag for name in names for flag in flags(name, options[name])]

    try:
        with tempfile.TemporaryDirectory(prefix="proflint-") as folder:
            rule_flags = given(RULE_OPTIONS)
            check = ["check", *rule_flags, *given(REPORT_OPTIONS)]
            run(*check, "--only-claim-outputs", "--", *options["paths"])
            job = map_and_merge(
                options["paths"], rule_flags, options["address"], Path(folder), options["baseline"]
            )
            command = [find_binary(), *check, *job]
            status = subprocess.run(command, check=False).returncode
    except (ProflintError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return COULD_NOT_DO_THE_JOB
    return COULD_NOT_DO_THE_JOB if status < 0 else status


if __name__ == "__main__":
    sys.exit(main())
