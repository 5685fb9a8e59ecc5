"""Bar charts, saved as files."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

from matinee.cli.terminal import note, plain
from matinee.data.errors import MatineeError

MOST_BARS = 50


def save_bars(path: str, panels: Mapping[str, Sequence[tuple[str, float]]]) -> None:
    """One panel for each title, with a labelled bar for each value."""
    from matplotlib.figure import Figure

    if Path(path).suffix.lower() not in (".png", ".svg", ".pdf", ".jpg", ".jpeg"):
        raise MatineeError(f"Cannot save a chart as {path}. End its name with .png, .svg or .pdf.")
    if not (panels := {title: bars for title, bars in panels.items() if bars}):
        note("There is nothing to chart.")
        return
    heights = [min(len(bars), MOST_BARS) + 2 for bars in panels.values()]
    figure = Figure(figsize=(9, 0.32 * sum(heights)), dpi=144, layout="constrained")
    column = figure.subplots(len(panels), squeeze=False, height_ratios=heights)[:, 0]
    for axes, (title, bars) in zip(column, panels.items(), strict=True):
        bars = bars[:MOST_BARS]
        values = [value for _, value in bars]
        figures = [format(value, ",.0f" if value >= 100 else ".3g") for value in values]
        axes.bar_label(axes.barh(range(len(bars)), values, color="#2a7f92"), figures, padding=4)
        axes.set_yticks(range(len(bars)), [plain(label)[:60] for label, _ in bars], parse_math=False)
        axes.set_title(plain(title), loc="left", fontweight="bold", parse_math=False)
        axes.invert_yaxis()
        axes.margins(x=0.1, y=0.02)
        axes.set_xticks([])
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    with warnings.catch_warnings(record=True) as warned:
        figure.savefig(path)
    if any("missing from" in str(warning.message) for warning in warned):
        note("The chart's font lacks some letters of these titles, which show as boxes.")
    note(f"Saved the chart as {path}.")
