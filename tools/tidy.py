"""Runs clang-tidy on the batches that hold the given sources, unless they passed as they are."""

import argparse
import hashlib
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
BATCHES_INCLUDE_SOURCES = "--checks=-bugprone-suspicious-include"
TIDY = ("clang-tidy-22", "--quiet", f"-p={BUILD}", "--extra-arg=-w", BATCHES_INCLUDE_SOURCES)


class Batch(NamedTuple):
    path: Path
    settings: Path  # Those of its sources, as the batch lies in the build folder.
    stamp: Path


@cache
def digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


def project_includes() -> dict[Path, list[Path]]:
    """Each compiled source with the project's files that it reads, from the last build."""
    listing = subprocess.check_output(["ninja", "-C", BUILD, "-t", "deps"], text=True)
    includes = {}
    for block in listing.split("\n\n"):
        lines = [line.strip() for line in block.splitlines() if line.startswith(" ")]
        paths = [(BUILD / line).resolve() for line in lines if not line.startswith("/usr/")]
        if paths:
            includes[paths[0]] = paths
    return includes


def settings_of(source: Path) -> Path:
    return next(file for folder in source.parents if (file := folder / ".clang-tidy").exists())


def passes(batch: Batch) -> bool:
    if batch.stamp.exists():
        return True
    command = [*TIDY, f"--config-file={batch.settings}", str(batch.path)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        print(done.stdout or done.stderr, flush=True)
        return False
    batch.stamp.touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, required=True)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("files", nargs="+", type=Path)
    args = parser.parse_args()
    args.cache.mkdir(parents=True, exist_ok=True)

    wanted = {path.resolve() for path in args.files}
    includes = project_includes()
    settings = subprocess.check_output([TIDY[0], "--version"]) + digest(ROOT / ".clang-tidy")
    batches = []
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        read = [path for path in includes.get(source, [source]) if "Unity" not in path.parts]
        if own := [path for path in read if path in wanted and path.suffix in {".c", ".cc"}]:
            command = entry["command"].replace(str(ROOT), "").encode()
            contents = b"".join(map(digest, read))
            stamp = args.cache / hashlib.sha256(settings + command + contents).hexdigest()
            batches.append(Batch(source, settings_of(own[0]), stamp))

    with ThreadPoolExecutor(args.jobs) as pool:
        failed = list(pool.map(passes, batches)).count(False)
    print(f"clang-tidy: {len(batches)} batches, {failed} with findings")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
