"""Bar charts, saved as files."""

from collections.abc import Mapping, Sequence

from matinee.cli.terminal import note, plain
from matinee.data.errors import MatineeError

MOST_BARS = 50


def save_bars(path: str, panels: Mapping[str, Sequence[tuple[str, float]]]) -> None:
    """One panel for each title, with a labelled bar for each value."""
    from matplotlib.figure import Figure

    heights = [min(len(bars), MOST_BARS) + 2 for bars in panels.values()]
    figure = Figure(figsize=(9, 0.32 * sum(heights)), dpi=144, layout="constrained")
    for axes, (title, bars) in zip(
        figure.subplots(len(panels), squeeze=False, height_ratios=heights)[:, 0], panels.items(), strict=True
    ):
        bars = bars[:MOST_BARS]
        axes.bar_label(
            axes.barh(range(len(bars)), [value for _, value in bars], color="#2a7f92"), fmt="%.3g", padding=4
        )
        axes.set_yticks(range(len(bars)), [plain(label)[:60] for label, _ in bars], parse_math=False)
        axes.set_title(plain(title), loc="left", fontweight="bold", parse_math=False)
        axes.invert_yaxis()
        axes.margins(x=0.1, y=0.02)
        axes.set_xticks([])
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    try:
        figure.savefig(path)
    except ValueError as error:
        raise MatineeError(f"Cannot save a chart as {path}. End its name with .png, .svg or .pdf.") from error
    note(f"Saved the chart as {path}.")
