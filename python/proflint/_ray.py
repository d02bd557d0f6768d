"""The map step as Ray tasks, and the merging of their snapshots in a tree."""

import json
import os
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from proflint import _remote
from proflint._command import KilledError, Paths, ProflintError, flags, run

FAN_IN = 8
RETRIES = 3

Note = dict[str, str]


@dataclass(frozen=True)
class Mapped:
    snapshot: bytes | None
    errors: list[str]


@dataclass(frozen=True)
class Plan:
    parts: list[list[str]]
    notes: list[Note]
    partial: str | None = None


def plan(paths: list[str], baseline: Paths | None = None) -> Plan:
    """The groups of files that can be read apart, chosen as `proflint check` would."""
    with tempfile.TemporaryDirectory(prefix="proflint-") as folder:
        local, urls, roots = [], {}, {}
        for at, path in enumerate(paths):
            if _remote.is_url(path):
                mirror, copies = _remote.mirror_heads(path, Path(folder, str(at)))
                urls.update(copies)
                roots[mirror] = path.rstrip("/")
            local.append(mirror if _remote.is_url(path) else path)

        def with_urls(message: str) -> str:
            for mirror, url in roots.items():
                message = message.replace(mirror, url)
            return message

        try:
            planned = json.loads(
                run("snapshot", "--plan", *flags("mapped-baseline", baseline), "--", *local).stdout
            )
        except ProflintError as error:
            if len(urls) == len(paths):  # Single files, which may need more than their start.
                return Plan([[path] for path in paths], [])
            raise ProflintError(with_urls(str(error))) from error
    parts = [
        [urls.get(file) or os.path.abspath(file) for file in part] for part in planned["parts"]
    ]
    notes = [{**note, "message": with_urls(note["message"])} for note in planned["diagnostics"]]
    return Plan(parts, notes, planned.get("partial"))


def _snapshot(files: list[str], rule_flags: list[str], cwd: str) -> bytes:
    # In the driver's folder, relative paths and proflint.yaml are the driver's.
    folder = cwd if os.path.isdir(cwd) else None
    return run("snapshot", "--jobs=1", "--output=-", *rule_flags, "--", *files, cwd=folder).stdout


def _map(files: list[str], rule_flags: list[str], cwd: str) -> Mapped:
    with tempfile.TemporaryDirectory(prefix="proflint-") as folder:
        local = {}
        try:
            for file in files:
                local[_remote.fetch(file, Path(folder)) if _remote.is_url(file) else file] = file
            return Mapped(_snapshot(list(local), rule_flags, cwd), [])
        except KilledError:
            raise
        except ProflintError as error:
            message = str(error)
            for copy, file in local.items():
                message = message.replace(copy, file)
            return Mapped(None, [message])


def _merge(cwd: str, *children: Mapped) -> Mapped:
    errors = [error for child in children for error in child.errors]
    snapshots = [child.snapshot for child in children if child.snapshot is not None]
    if len(snapshots) <= 1:
        return Mapped(snapshots[0] if snapshots else None, errors)
    with tempfile.TemporaryDirectory(prefix="proflint-") as folder:
        files = [Path(folder, str(at)) for at in range(len(snapshots))]
        for file, snapshot in zip(files, snapshots, strict=True):
            file.write_bytes(snapshot)
        return Mapped(_snapshot(list(map(str, files)), [], cwd), errors)


def _run_tasks(ray: Any, parts: list[list[str]], rule_flags: list[str]) -> Mapped:
    task = ray.remote(max_retries=RETRIES, retry_exceptions=[KilledError])
    map_task, merge_task, cwd = task(_map), task(_merge), os.getcwd()
    level = [map_task.remote(part, rule_flags, cwd) for part in parts]
    while len(level) > 1:
        groups = [level[at : at + FAN_IN] for at in range(0, len(level), FAN_IN)]
        level = [merge_task.remote(cwd, *group) for group in groups]
    try:
        merged: Mapped = ray.get(level[0])
    except ray.exceptions.RayError as error:
        raise ProflintError(f"a Ray task failed: {error}") from error
    return merged


def map_and_merge(
    paths: list[str],
    rule_flags: list[str],
    address: str,
    folder: Path,
    baseline: Paths | None = None,
) -> list[str]:
    """Leaves one snapshot of all ranks that could be read in `folder`.

    Returns the last arguments for `check`, with which it reports as if it had read the ranks.
    """
    try:
        import ray
    except ImportError as error:
        raise ProflintError("Ray is missing: pip install ray fsspec") from error

    planned = plan(paths, baseline)
    with ExitStack() as stack:
        if not ray.is_initialized():
            try:
                ray.init(address=address, log_to_driver=False)
            except (ConnectionError, ValueError) as error:
                raise ProflintError(f"cannot reach Ray at {address}: {error}") from error
            stack.callback(ray.shutdown)
        merged = _run_tasks(ray, planned.parts, rule_flags)
    if merged.snapshot is None:
        raise ProflintError(merged.errors[0])
    snapshot = folder / "job.snapshot"
    snapshot.write_bytes(merged.snapshot)
    diagnostics = [f"{note['severity']}={note['message']}" for note in planned.notes]
    diagnostics += [f"error={error}" for error in merged.errors]
    return [
        *flags("mapped-path", paths),
        *flags("mapped-diagnostic", diagnostics),
        *flags("mapped-partial", planned.partial),
        str(snapshot),
    ]
