"""Where the cells of a text table lie: its separator, and its header below any title rows."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from matinee.sources.tables.limits import MAX_ROW_BYTES

HEAD_LENGTH = 2**16  # of a text's beginning, which shows its layout
HEAD_ROWS = 50
FIRST_LINE_LENGTH = 2000
NO_SEPARATOR = "\x1f"
ONE_COLUMN_FIT = 0.5  # every row fits a single column, which says nothing for that layout
IMDB_KEYS = ("tconst", "nconst", "titleId")  # IMDb's files begin with one of these, and do not quote
# Words that tell a header from a title above it.
HEADER_WORDS = {
    *("title", "name", "year", "genres", "director", "position"),
    *("id", "movieid", "itemid", "const", "tconst", "userid", "user", "rating", "yourrating"),
}


@dataclass(frozen=True)
class Layout:
    separator: str
    header: list[str]
    skip: int = 0  # lines before the first row
    quote: str = '"'


class Merit(NamedTuple):
    known_words: int  # in the header
    fit: float  # the share of rows that are as wide as the header
    width: int


ML_100K_GENRES = (
    "unknown Action Adventure Animation Children's Comedy Crime Documentary Drama Fantasy Film-Noir Horror Musical "
    "Mystery Romance Sci-Fi Thriller War Western"
)
ML_100K_FILM = ["movieId", "title", "released", "video", "url", *ML_100K_GENRES.split()]
EVENT = ["userId", "movieId", "rating", "timestamp"]
# MovieLens's files without a header, by their first line.
HEADERLESS = {
    r"\d+::\d+::[\d.]+::\d+": Layout("::", EVENT, quote=""),
    r"\d+::\d+::.+::\d+": Layout("::", ["userId", "movieId", "tag", "timestamp"], quote=""),
    r"\d+::[MF]::\d+::\d+::.*": Layout("::", ["userId", "gender", "age", "occupation", "zip"], quote=""),
    r"\d+::.+::.*": Layout("::", ["movieId", "title", "genres"], quote=""),
    r"\d+\t\d+\t[\d.]+\t\d+": Layout("\t", EVENT, quote=""),
    r"\d+,\d+,[\d.]+,\d+": Layout(",", EVENT),
    r"\d+\|.*(\|[01]){19}": Layout("|", ML_100K_FILM, quote=""),
}


def plain(heading: str) -> str:
    """`Your Rating`, `your_rating` and `yourRating` are all `yourrating`."""
    return re.sub(r"[\W_]", "", heading.casefold())


def find(text: str, separators: str = ",;\t|") -> Layout:
    """The likeliest layout of a text that begins so."""
    first_line = text[:FIRST_LINE_LENGTH].partition("\n")[0].strip()
    for shape, layout in HEADERLESS.items():
        if layout.separator[0] in f"{separators}:" and re.fullmatch(shape, first_line):
            return layout
    candidates = [_split_by(separator, text[:HEAD_LENGTH]) for separator in separators]
    _, layout = max(candidates, key=lambda candidate: candidate[0])
    if layout.separator == "\t" and layout.header[0] in IMDB_KEYS:
        return replace(layout, quote="")
    return layout


def _split_by(separator: str, text: str) -> tuple[Merit, Layout]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    rows = []
    last_lines = []  # of each row
    with suppress(csv.Error):
        for row in islice(reader, HEAD_ROWS):
            if "".join(row).strip():
                rows.append(row)
                last_lines.append(reader.line_num)
    if not rows:
        return Merit(0, 0, 0), Layout(NO_SEPARATOR, ["title"])
    widths = Counter(map(len, rows))
    usual_width = max(widths, key=lambda width: (widths[width], width))
    known_words = [len(HEADER_WORDS.intersection(map(plain, row))) for row in rows]
    if max(known_words) >= min(2, usual_width):
        at = known_words.index(max(known_words))
    else:
        at = _first_full_row(rows, usual_width)
    header = rows[at]
    if len(header) == 1:
        return Merit(known_words[at], ONE_COLUMN_FIT, 1), Layout(NO_SEPARATOR, header, last_lines[at])
    merit = Merit(known_words[at], widths[len(header)] / len(rows), len(header))
    return merit, Layout(separator, header, last_lines[at])


def _first_full_row(rows: list[list[str]], width: int) -> int:
    """The first that is of full width, and mostly filled."""
    filled = [sum(map(bool, row)) for row in rows]
    return next((at for at, row in enumerate(rows) if len(row) >= width and 2 * filled[at] > max(filled)), 0)


def with_quotes_closed(text: str, separator: str) -> str:
    """A quote that opens a cell and never closes it is only a character. It would swallow the rows below."""
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_ROW_BYTES))
    lines = text.split("\n")
    start = _next_bad_row(lines, 0, separator)
    while start < len(lines):
        if lines[start].count('"') % 2:
            cells = lines[start].replace('"', '""').split(separator)
            lines[start] = separator.join(f'"{cell}"' for cell in cells)
        start = _next_bad_row(lines, start + 1, separator)
    return "\n".join(lines)


def _next_bad_row(lines: list[str], start: int, separator: str) -> int:
    """The line at which the next row begins that is not valid CSV."""
    rest = (lines[at] for at in range(start, len(lines)))
    reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
    good_lines = 0
    with suppress(csv.Error):
        for _ in reader:
            good_lines = reader.line_num
    return start + good_lines
