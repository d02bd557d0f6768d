"""Runs the built command as a user would."""

import json
import os
import resource
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("PROFLINT_BINARY", ROOT / "build/bin/proflint"))


@dataclass
class Proflint:
    binary: Path
    folder: Path

    def write(self, name, content):
        """Saves text, bytes or an object with to_bytes() in the working folder."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if hasattr(content, "to_bytes"):
            content = content.to_bytes()
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def run(self, *args, exits=(0, 1), stdin=b"", env=None, memory_mb=None):
        def cap_memory():
            resource.setrlimit(resource.RLIMIT_DATA, (memory_mb << 20, memory_mb << 20))

        done = subprocess.run(
            [self.binary, *map(str, args)],
            cwd=self.folder,
            input=stdin,
            env={**os.environ, "COLUMNS": "", **(env or {})},
            capture_output=True,
            timeout=300,
            check=False,
            preexec_fn=cap_memory if memory_mb else None,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert done.returncode in exits, f"exit {done.returncode}: {done.stderr}"
        return done

    def error(self, *args):
        """What the command says when it cannot do the job."""
        return self.run(*args, exits=(2,)).stderr

    def check(self, *args, exits=(0, 1)):
        return json.loads(self.run("check", *args, "--format", "json", exits=exits).stdout)

    def findings(self, rule, *args):
        return [each for each in self.check(*args)["findings"] if each["rule"] == rule]

    def query(self, sql, *paths):
        return json.loads(self.run("query", sql, *paths, "--format", "json", exits=(0,)).stdout)

    def rows(self, sql, *paths):
        return [tuple(row.values()) for row in self.query(sql, *paths)]

    def value(self, sql, *paths):
        [(value,)] = self.rows(sql, *paths)
        return value
