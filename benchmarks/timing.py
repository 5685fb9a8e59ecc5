"""What the benchmarks share: clocks, a cache of results, and Markdown tables."""

import json
import os
import subprocess
import sys
import time
import zlib
from pathlib import Path
from typing import NamedTuple

CACHE = Path(os.environ.get("MATINEE_BENCH_CACHE") or Path(__file__).parents[1] / ".bench_cache")
MATINEE = [sys.executable, "-m", "matinee"]
# A small parent in between, since a child's peak counts the memory of the process that started it.
MEASURED = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Row(NamedTuple):
    job: str
    peer: str
    peer_seconds: float
    our_seconds: float
    accuracy: str = ""  # NDCG@10 of the peer, and of Matinee

    @property
    def ratio(self):
        return self.peer_seconds / self.our_seconds


def timed(work, budget=2.0, most=50):
    """The least seconds that `work()` took and its answer, repeating it for about `budget` seconds."""
    seconds = []
    while not seconds or (sum(seconds) < budget and len(seconds) < most):
        start = time.perf_counter()
        answer = work()
        seconds.append(time.perf_counter() - start)
    return min(seconds), answer


def process(*words, **environment):
    """The seconds that a command takes, and its peak memory in GB."""
    variables = os.environ | {name: str(value) for name, value in environment.items()}
    variables.pop("PYTHONDONTWRITEBYTECODE", None)  # else every process compiles its imports
    variables.pop("PYTHONUNBUFFERED", None)
    command = [sys.executable, "-c", MEASURED, *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, env=variables)
    if done.returncode:
        sys.exit(done.stderr)
    seconds, peak = map(float, done.stdout.split())
    return seconds, peak / (1e9 if sys.platform == "darwin" else 1e6)


def cached(name, work, *depends_on):
    """The answer of `work()`, kept as JSON until what it depends on changes."""
    key = zlib.crc32(repr((name, depends_on)).encode())
    path = CACHE / f"{Path(name).name} {key:08x}.json".replace(" ", "_")
    if not path.exists():
        CACHE.mkdir(exist_ok=True)
        path.write_text(json.dumps(work()))
    return json.loads(path.read_text())


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def table(rows):
    """Timed rows, as Markdown."""
    lines = [
        "| job | peer | peer's time | Matinee's time | ratio | NDCG@10: peer, Matinee |",
        "|---|---|--:|--:|--:|--:|",
    ]
    for row in rows:
        times = f"{duration(row.peer_seconds)} | {duration(row.our_seconds)}"
        lines.append(
            f"| {row.job} | {row.peer} | {times} | {row.ratio:.{1 if row.ratio >= 1 else 2}f}x | {row.accuracy} |"
        )
    return "\n".join(lines)


def show(title, rows):
    """Print dictionaries as a Markdown table."""
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    print(f"### {title}\n\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}")
    for row in rows:
        cells = (row.get(heading, "") for heading in headings)
        print(f"| {' | '.join(f'{cell:.3f}' if isinstance(cell, float) else str(cell) for cell in cells)} |")
    print(flush=True)
