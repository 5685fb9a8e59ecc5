"""Bar charts and heat maps, saved as files."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from matinee.cli.terminal import note, plain
from matinee.data.arrays import Array
from matinee.data.errors import MatineeError

SUFFIXES = (".png", ".svg", ".pdf", ".jpg", ".jpeg")
DPI = 144
MAX_BARS = 50
MAX_HEAT_MAP_FILMS = 60
MAX_NUMBERED_FILMS = 16  # in a heat map whose cells show their scores


def save_bars(path: str, panels: Mapping[str, Sequence[tuple[str, float]]]) -> None:
    """One panel for each title, with a labelled bar for each value."""
    _check_suffix(path)
    panels = {title: bars[:MAX_BARS] for title, bars in panels.items() if bars}
    if not panels:
        note("There is nothing to chart.")
        return
    heights = [len(bars) + 2 for bars in panels.values()]
    figure = Figure(figsize=(9, 0.32 * sum(heights)), dpi=DPI, layout="constrained")
    column = figure.subplots(len(panels), squeeze=False, height_ratios=heights)[:, 0]
    for axes, (title, bars) in zip(column, panels.items(), strict=True):
        values = [value for _, value in bars]
        figures = [format(value, ",.0f" if value >= 100 else ".3g") for value in values]
        drawn = axes.barh(range(len(bars)), values, color="#2a7f92")
        axes.bar_label(drawn, figures, padding=4)
        axes.set_yticks(range(len(bars)), [_shortened(label, 60) for label, _ in bars], parse_math=False)
        axes.set_title(plain(title), loc="left", fontweight="bold", parse_math=False)
        axes.invert_yaxis()
        axes.margins(x=0.1, y=0.02)
        axes.set_xticks([])
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    _save(figure, path)


def save_heat_map(path: str, title: str, labels: Sequence[str], matrix: Array) -> None:
    """The colours span the pairs of different films: the diagonal would wash them all out, and is grey."""
    _check_suffix(path)
    count = len(labels)
    if count > MAX_HEAT_MAP_FILMS:
        raise MatineeError(f"A heat map has at most {MAX_HEAT_MAP_FILMS} films, not {count}.")
    pairs = np.ma.masked_array(matrix, np.eye(count, dtype=bool))
    limit = float(abs(pairs).max()) or 1
    is_signed = pairs.min() < 0
    is_numbered = count <= MAX_NUMBERED_FILMS
    side = max(2.5, count * (0.55 if is_numbered else 0.25))
    figure = Figure(figsize=(side, side), dpi=DPI)
    axes = figure.add_axes((0, 0, 1, 1), facecolor="#eeeeee")
    image = axes.imshow(pairs, cmap="RdBu" if is_signed else "Blues", vmin=-limit if is_signed else 0, vmax=limit)
    figure.colorbar(image, axes.inset_axes((1 + 0.15 / side, 0, 0.15 / side, 1)))
    labels = [_shortened(label, 40) for label in labels]
    axes.set_xticks(range(count), labels, rotation=40, ha="right", rotation_mode="anchor", parse_math=False)
    axes.set_yticks(range(count), labels, parse_math=False)
    axes.set_title(plain(title), loc="left", fontweight="bold", parse_math=False)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    if is_numbered:
        for (row, column), score in np.ndenumerate(matrix):
            is_dark = row != column and abs(score) > 0.6 * limit
            axes.text(column, row, f"{score:.2f}", ha="center", va="center", color="white" if is_dark else "black")
    _save(figure, path, crop=True)


def _shortened(label: str, length: int) -> str:
    label = plain(label)
    return label if len(label) <= length else f"{label[: length - 1]}…"


def _check_suffix(path: str) -> None:
    if Path(path).suffix.lower() not in SUFFIXES:
        raise MatineeError(f"Cannot save a chart as {path}. End its name with .png, .svg or .pdf.")


def _save(figure: Figure, path: str, crop: bool = False) -> None:
    with warnings.catch_warnings(record=True) as warned:
        figure.savefig(path, bbox_inches="tight" if crop else None)
    if any("missing from" in str(warning.message) for warning in warned):
        note("The chart's font lacks some letters of these titles, which show as boxes.")
    note(f"Saved the chart as {path}.")
