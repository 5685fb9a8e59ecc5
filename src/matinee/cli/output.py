"""Results on standard output: tables with bars, CSV and JSON."""

import csv
import json
import sys
from collections.abc import Iterable, Sequence
from types import SimpleNamespace
from typing import Any

from matinee.cli.terminal import pause, plain
from matinee.data.titles import spreadsheet_safe

_CSV = csv.writer(SimpleNamespace(write=str), lineterminator="\n")  # `writerow` gives back what `write` does


def bar(share: float, width: int = 8) -> str:
    whole, eighths = divmod(round(min(max(share, 0), 1) * width * 8), 8)
    return ("█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip()).ljust(width)


def table(title: str, headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """A cell is text, or text with a style. A heading that starts with ">" is set to the right."""
    styled = [
        [(plain(cell[0]), cell[1]) if isinstance(cell, tuple) else (plain(cell), "") for cell in row] for row in rows
    ]
    if any(names := [plain(heading.lstrip(">")) for heading in headings]):
        styled.insert(0, [(name, "dim") for name in names])
    pause()
    lay_out = _for_a_terminal if sys.stdout.isatty() else _for_a_pipe
    lines = lay_out(plain(title), [heading[:1] == ">" for heading in headings], styled)
    print("\n".join(line.rstrip() for line in lines), end="\n\n")


def _for_a_terminal(title: str, to_right: list[bool], rows: list[list[tuple[str, str]]]) -> list[str]:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    columns = (Column(justify="right" if right else "left", no_wrap=right, overflow="fold") for right in to_right)
    grid = Table(*columns, box=None, pad_edge=False, show_header=False)
    console = Console()
    for row in rows:
        grid.add_row(*(Text(*cell) for cell in row))
    with console.capture() as captured:
        if title:
            console.print(Text(title, "bold"))
        console.print(grid)
    return captured.get().splitlines()


def _for_a_pipe(title: str, to_right: list[bool], rows: list[list[tuple[str, str]]]) -> list[str]:
    """A line a row, however long, so that grep finds all of it."""
    widths = [max(len(text) for text, _ in column) for column in zip(*rows, strict=True)]
    forms = [f"{'>' if right else '<'}{width}" for right, width in zip(to_right, widths, strict=False)]
    lines = ["  ".join(map(format, (text for text, _ in row), forms)) for row in rows]
    return [title, *lines] if title else lines


def bars(title: str, values: dict[str, Any], form: str = ",", most: float | None = None) -> None:
    if values:
        most = most or max(values.values()) or 1
        table(
            title,
            ["", "", ">"],
            ([name, (bar(value / most, 24), "cyan"), format(value, form)] for name, value in values.items()),
        )


def cell(value: Any) -> Any:
    return spreadsheet_safe(plain(value)) if isinstance(value, str) else value


def csv_cells(cells: Iterable[Any]) -> str:
    """A row or a part of one, without its line's end. Text stays text in a spreadsheet."""
    line: str = _CSV.writerow(map(cell, cells))
    return line[:-1]


def write_csv(headings: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    write_lines(headings, (f"{csv_cells(row)}\n" for row in rows))


def write_lines(headings: Sequence[str], lines: Iterable[str]) -> None:
    """A CSV file whose rows are ready."""
    if sys.stdout.isatty():
        lines = list(lines)
        pause()
    print(csv_cells(headings))
    sys.stdout.writelines(lines)


def as_json(value: Any, indent: int | None = None) -> str:
    """JSON escapes the C0 controls; the others are escaped here."""
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    return (
        text.translate({code: f"\\u{code:04x}" for code in range(0x7F, 0xA0)})
        if not text.isascii() or "\x7f" in text
        else text
    )


def write_json(value: Any) -> None:
    pause()
    print(as_json(value, 2))


def write_rows(format: str, headings: Sequence[str], rows: Iterable[Sequence[Any]], title: str = "") -> None:
    if format == "csv":
        write_csv(headings, rows)
    elif format == "json":
        write_json([dict(zip(headings, row, strict=True)) for row in rows])
    else:
        table(title, headings, (["" if value is None else value for value in row] for row in rows))
