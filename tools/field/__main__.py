"""Records jobs with common mistakes, and scores proflint's advice on them. See docs/accuracy.md."""

import argparse
import itertools
import json
import os
import subprocess
import sys
from pathlib import Path

from .jobs import FieldError, Job, find_jobs
from .record import Recording, recordings_of
from .score import Finding, Score, describe, figures, judge_flawed, misleading

HERE = Path(__file__).resolve().parent
BINARY = os.environ.get("PROFLINT_BINARY") or str(HERE.parents[1] / "build/bin/proflint")


def check(recording: Recording) -> list[Finding]:
    command = [BINARY, "check", str(recording.profile), "--format=json", "--fail-on=never"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise FieldError(f"proflint exited with {done.returncode}: {done.stderr.strip()}")
    return list(json.loads(done.stdout)["findings"])


def score_job(job: Job, recordings: dict[str, Recording]) -> Score:
    sound = recordings[job.variants[-1]]
    flawed = recordings.get("flawed")
    catch = judge_flawed(job.label, check(flawed), flawed, sound) if flawed else None
    return Score(catch, misleading(job.label, check(sound)))


def describe_times(recordings: dict[str, Recording]) -> str:
    plain = " > ".join(f"{each.plain_ms:.0f}" for each in recordings.values())
    recorded = " > ".join(f"{each.recorded_ms:.0f}" for each in recordings.values())
    noise = max(each.noise for each in recordings.values())
    return f"{plain:>10} ms, recorded {recorded:>10}, noise {noise:4.0%}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/dev field", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="ROUND|JOB", help="default: all")
    parser.add_argument("--record", action="store_true", help="drop the kept recordings first")
    parser.add_argument("--turns", type=int, default=3, help="runs of each variant (default: 3)")
    parser.add_argument("--cache", type=Path, required=True, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.turns < 1:
        parser.error("--turns must be 1 or more")
    try:
        jobs = find_jobs(HERE, args.names)
    except FieldError as error:
        parser.error(str(error))

    print(f"Recordings are in {args.cache}", flush=True)
    status = 0
    for name, jobs_of_round in itertools.groupby(jobs, lambda job: job.round):
        scores = []
        for job in jobs_of_round:
            try:
                recordings = recordings_of(job, args.cache.resolve(), args.turns, args.record)
                scores.append(score_job(job, recordings))
                line = f"{describe_times(recordings)}  {describe(scores[-1])}"
            except (FieldError, OSError) as error:
                status, line = 2, f"FAILED: {error}"
            print(f"  {job.name:22}{line}", flush=True)
        print(f"{name}: {figures(scores)}", flush=True)
    return status


if __name__ == "__main__":
    sys.exit(main())
