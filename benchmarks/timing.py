"""What the speed comparisons share. A comparison is a function that returns rows."""

import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

SHARED = Path(__file__).parents[2] / "shared"
DATA = SHARED / "data"
CACHE = Path(__file__).parents[1] / ".bench_cache"


class Row(NamedTuple):
    job: str
    peer: str
    peer_seconds: float
    our_seconds: float


def timed(work, budget=2.0, most=50):
    """The least seconds that `work()` took and its answer, repeating it for about `budget` seconds."""
    seconds = []
    while not seconds or (sum(seconds) < budget and len(seconds) < most):
        start = time.perf_counter()
        answer = work()
        seconds.append(time.perf_counter() - start)
    return min(seconds), answer


def fastest(rows):
    return min(rows, key=lambda row: row.peer_seconds)


def process(*words):
    """The seconds that a command takes, and its peak memory in GB."""
    measured = (
        "import resource, subprocess, sys, time; t = time.perf_counter(); subprocess.run(sys.argv[1:], check=True, "
    )
    measured += "stdout=-3); print(time.perf_counter() - t, resource.getrusage(-1).ru_maxrss)"
    # A small parent in between, since a child's peak counts the memory of the process that started it.
    done = subprocess.run([sys.executable, "-c", measured, *map(str, words)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    seconds, peak = map(float, done.stdout.split())
    return seconds, peak / (1e9 if sys.platform == "darwin" else 1e6)


def synthetic(scale):
    """A folder of made-up data. Scale 1 is the size of MovieLens 32M."""
    folder = CACHE / f"synthetic-{scale}"
    if not (folder / "ratings.csv").exists():
        subprocess.run([sys.executable, SHARED / "tools/synth.py", folder, str(scale)], check=True)
    return folder


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def table(rows):
    """As Markdown."""
    lines = ["| job | peer | peer's time | Matinee's time | ratio |", "|---|---|--:|--:|--:|"]
    for job, peer, theirs, ours in rows:
        lines.append(f"| {job} | {peer} | {duration(theirs)} | {duration(ours)} | {theirs / ours:.1f}x |")
    return "\n".join(lines)
