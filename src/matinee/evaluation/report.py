"""What an evaluation gives: a row of figures for each method."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from matinee.data.arrays import Array

Figures = dict[str, float | None]
FEW_CASES = 30


class MethodTable:
    methods: list[dict[str, Any]]  # a row of figures for each; None where one does not apply
    notes: list[str]

    def __getitem__(self, method: str) -> dict[str, Any]:
        return {row["method"]: row for row in self.methods}[method]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)  # type: ignore[call-overload, no-any-return]

    def to_pandas(self) -> Any:
        import pandas as pd

        return pd.DataFrame(self.methods).set_index("method")


@dataclass(frozen=True)
class Report(MethodTable):
    """Of methods of `recommend`."""

    split: str
    seed: int
    n: int
    people: int  # who have a liked film to find
    hidden: int  # ratings
    methods: list[dict[str, Any]]
    notes: list[str]


@dataclass(frozen=True)
class SimilarReport(MethodTable):
    """Of methods of `similar`."""

    against: str  # "pairs" or "ratings"
    seed: int
    n: int
    cases: int  # pairs, or films that were asked about
    methods: list[dict[str, Any]]
    notes: list[str]


def rounded(figure: float | None, digits: int = 6) -> float | None:
    return round(float(figure), digits) if figure is not None and np.isfinite(figure) else None


def with_intervals(**intervals: Array) -> Figures:
    """Each is a mean and the ends of its interval."""
    figures: Figures = {}
    for name, interval in intervals.items():
        mean, low, high = map(rounded, interval)
        figures |= {name: mean, f"{name}_low": low, f"{name}_high": high}
    return figures


def note_if_few(count: int, cases: str, notes: list[str]) -> None:
    if count < FEW_CASES:
        notes.append(f"With {count} to test, there are too few {cases} for the figures or their intervals to hold.")
