"""What the speed comparisons share. A comparison is a function that returns rows."""

import time
from typing import NamedTuple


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


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def table(rows):
    """As Markdown."""
    lines = ["| job | peer | peer's time | Matinee's time | ratio |", "|---|---|--:|--:|--:|"]
    for job, peer, theirs, ours in rows:
        lines.append(f"| {job} | {peer} | {duration(theirs)} | {duration(ours)} | {theirs / ours:.1f}x |")
    return "\n".join(lines)
