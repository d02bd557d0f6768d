"""Prints the time and peak memory of `proflint check`, beside simdjson and each installed peer."""

import argparse
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from . import make_history, make_nsys, make_pytorch, make_tensorflow, make_torch_memory, peers
from .make_axes import AXES, make_axis

ROOT = Path(__file__).resolve().parents[2]
SIMDJSON = ROOT / "build/tools/bench/simdjson_load"
SQLITE_SCAN = ROOT / "build/tools/bench/sqlite_scan"
PROFLINT = ROOT / "build/bin/proflint"
LARGEST_DOM = 2**32 - 1
RUNS = 3


@dataclass(frozen=True)
class Case:
    file: str
    make: Callable[[Path, int], None]
    size: int
    unit: str
    command: tuple[str, ...] = ("check", "--fail-on", "never")


def _copy_example(path: Path, _size: int) -> None:
    shutil.copy(ROOT / "examples/slow_loader.pt.trace.json.gz", path)


CASES = {
    "small": Case("trace.json.gz", _copy_example, 1, "bundled example"),
    "pytorch": Case("trace.json", make_pytorch.make_trace, 300, "MB"),
    "xspace": Case("host.xplane.pb", make_tensorflow.make_xspace, 100, "MB"),
    "graph": Case("run", make_tensorflow.make_graph, 100_000, "nodes"),
    "nsys": Case("report.sqlite", make_nsys.make_export, 200_000, "kernels"),
    "memory": Case("memory.pickle", make_torch_memory.make_snapshot, 300, "MB"),
    "ranks": Case("job", make_pytorch.make_ranks, 1024, "ranks"),
    "history": Case("perf", make_history.make_snapshots, 1000, "snapshots", ("history",)),
}


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_bytes: int


def measure(command: list[str], runs: int, folder: Path) -> Cost | str:
    """The least time and the most memory of the runs, or the last words of one that failed."""
    costs = []
    for _ in range(runs):
        with tempfile.TemporaryFile() as errors:
            start = time.perf_counter()
            child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=errors)
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - start
            child.returncode = os.waitstatus_to_exitcode(status)
            if child.returncode != 0:
                errors.seek(0)
                last_line = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
                return f"failed with {child.returncode}: {last_line[:100]}"
        costs.append(Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss << 10))
    best = min(costs, key=lambda cost: cost.seconds)
    return Cost(best.seconds, best.cpu_seconds, max(cost.peak_bytes for cost in costs))


def show(name: str, cost: Cost | str, ours: Cost | str) -> None:
    if isinstance(cost, Cost):
        text = (
            f"{cost.seconds:8.3f} s {cost.cpu_seconds:8.2f} s CPU {cost.peak_bytes / 1e6:7.0f} MB"
        )
        if isinstance(ours, Cost) and cost is not ours:
            text += f" {cost.seconds / ours.seconds:8.2f} x time"
            text += f" {cost.peak_bytes / ours.peak_bytes:6.1f} x memory"
    else:
        text = f"   {cost}"
    print(f"  {name:24}{text}", flush=True)


def generate(case: Case, size: int, folder: Path) -> Path:
    """In another process: a child's peak memory is never reported below its parent's."""
    folder.mkdir()
    maker = multiprocessing.Process(target=case.make, args=(folder / case.file, size))
    maker.start()
    maker.join()
    if maker.exitcode != 0:
        sys.exit(f"could not generate {case.file}")
    return folder / case.file


def bytes_of(path: Path) -> int:
    return sum(each.stat().st_size for each in (path.rglob("*") if path.is_dir() else [path]))


def run_case(name: str, options: argparse.Namespace, scratch: Path) -> None:
    def check(path: Path, *flags: str) -> Cost | str:
        command = [str(PROFLINT), *case.command, str(path)]
        return measure([*command, *flags], RUNS, scratch)

    case = CASES[name]
    size = options.size or case.size
    if options.input:
        # Peers write caches beside a profile, so they get a copy.
        profile = scratch / "input" / case.file
        profile.parent.mkdir()
        (shutil.copytree if options.input.is_dir() else shutil.copy)(options.input, profile)
    else:
        profile = generate(case, size, scratch / "input")
    about = options.input or f"{size:,} {case.unit}"
    print(f"{name}: {about} ({bytes_of(profile) / 1e6:.1f} MB on disk)", flush=True)
    ours = check(profile)
    show(f"proflint {case.command[0]}", ours, ours)
    if name != "small" and not options.input and size >= 10:
        show("  a tenth of the input", check(generate(case, size // 10, scratch / "tenth")), ours)
    if name == "pytorch":
        scan = Path(__file__).with_name("scan_checker")
        flags = f"--plugin={scan}.py", f"--rules={scan}.yaml"
        show("  with a Python checker", check(profile, *flags), ours)
        with (scratch / "trace.json.gz").open("wb") as packed:
            subprocess.run(["gzip", "-c", profile], stdout=packed, check=True)
        show("  gzipped", check(scratch / "trace.json.gz"), ours)
        if bytes_of(profile) <= LARGEST_DOM:
            show("simdjson DOM", measure([str(SIMDJSON), str(profile)], RUNS, scratch), ours)
    if name == "nsys":
        show("a bare SQLite scan", measure([str(SQLITE_SCAN), str(profile)], RUNS, scratch), ours)
    if name == "memory":
        query = [str(PROFLINT), "query", "SELECT * FROM memory_peaks"]
        show("  only reading it", measure([*query, str(profile)], RUNS, scratch), ours)
    if not options.no_peers:
        for peer, command in peers.commands(name, profile, options.python or ["python3"]).items():
            show(peer, measure(command, 1, scratch) if command else "not installed", ours)


def run_growth(size: int, scratch: Path) -> None:
    print(f"growth: CPU time for {size // 10:,} and {size:,} along each axis", flush=True)
    for axis in AXES:
        seconds = []
        for count in (size // 10, size):
            folder = scratch / f"{axis} {count}"
            make_axis(axis, folder, count)
            command = ["check", "trace.json", "--rules=rules.yaml", "--fail-on=never"]
            cost = measure([str(PROFLINT), *command], RUNS, folder)
            if isinstance(cost, str):
                sys.exit(f"{axis}: {cost}")
            seconds.append(cost.cpu_seconds)
            shutil.rmtree(folder)
        small, large = seconds
        print(f"  {axis:24}{small:8.3f} s {large:8.3f} s {large / small:8.1f} x", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev bench", description=__doc__)
    names = [*CASES, "growth"]
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(names)}")
    parser.add_argument("--size", type=int, help="of one case's input: MB, nodes, kernels or ranks")
    parser.add_argument("--input", type=Path, help="an uncompressed profile to use for one case")
    parser.add_argument("--python", action="append", help="an interpreter that has peers")
    parser.add_argument("--no-peers", action="store_true", help="leave the peers out")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(names):
        parser.error(f"no case named {', '.join(sorted(unknown))}")
    if (options.size or options.input) and len(options.cases) != 1:
        parser.error("--size and --input need exactly one case")
    for name in options.cases or names:
        with tempfile.TemporaryDirectory(prefix="proflint-bench-") as scratch:
            if name == "growth":
                run_growth(options.size or 20_000, Path(scratch))
            else:
                run_case(name, options, Path(scratch))


if __name__ == "__main__":
    main()
