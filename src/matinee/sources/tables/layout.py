"""Where the cells of a text table lie: its separator, and its header below any title rows."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

NO_SEPARATOR = "\x1f"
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
    encoding: str | None = None


ML_100K_GENRES = (
    "unknown Action Adventure Animation Children's Comedy Crime Documentary Drama Fantasy Film-Noir Horror Musical "
    "Mystery Romance Sci-Fi Thriller War Western"
)
EVENT = ["userId", "movieId", "rating", "timestamp"]
# MovieLens's files without a header, by their first line. Latin-1 is stated, as detectors misread these.
HEADERLESS = {
    rb"\d+::\d+::[\d.]+::\d+": Layout("::", EVENT, quote=""),
    rb"\d+::\d+::.+::\d+": Layout("::", ["userId", "movieId", "tag", "timestamp"], quote=""),
    rb"\d+::[MF]::\d+::\d+::.*": Layout("::", ["userId", "gender", "age", "occupation", "zip"], quote=""),
    rb"1::Toy Story \(1995\)::Animation.*": Layout("::", ["movieId", "title", "genres"], 0, "", "latin_1"),
    rb"\d+::.+::.*": Layout("::", ["movieId", "title", "genres"], quote=""),
    rb"\d+\t\d+\t[\d.]+\t\d+": Layout("\t", EVENT, quote=""),
    rb"\d+,\d+,[\d.]+,\d+": Layout(",", EVENT),
    rb"\d+\|.*(\|[01]){19}": Layout(
        "|", ["movieId", "title", "released", "video", "url", *ML_100K_GENRES.split()], 0, "", "latin_1"
    ),
}


def plain(heading: str) -> str:
    """`Your Rating`, `your_rating` and `yourRating` are all `yourrating`."""
    return re.sub(r"[\W_]", "", heading.casefold())


def known(head: bytes) -> Layout | None:
    line = head[:2000].partition(b"\n")[0].strip()
    return next((layout for pattern, layout in HEADERLESS.items() if re.fullmatch(pattern, line)), None)


def find(text: str, separators: str = ",;\t|") -> Layout:
    """The likeliest layout of a text that begins so."""
    _, layout = max((split_by(separator, text[: 2**16]) for separator in separators), key=lambda found: found[0])
    if layout.separator == "\t" and layout.header[0] in ("tconst", "nconst", "titleId"):
        return Layout("\t", layout.header, layout.skip, quote="")  # IMDb does not quote
    return layout


def with_quotes_closed(text: str, separator: str) -> str:
    """A quote that opens a cell and never closes it is only a character. It would swallow the rows below."""
    csv.field_size_limit(max(csv.field_size_limit(), 2**22))
    lines, start = text.split("\n"), 0
    while start < len(lines):
        first, rest = start, (lines[at] for at in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        with suppress(csv.Error):
            for _ in reader:
                start = first + reader.line_num
        if start < len(lines) and lines[start].count('"') % 2:
            lines[start] = separator.join(f'"{cell}"' for cell in lines[start].replace('"', '""').split(separator))
        start += 1
    return "\n".join(lines)


def split_by(separator: str, text: str) -> tuple[tuple[int, float, int], Layout]:
    """A layout, after its merit: the known words in its header, the share of rows that fit it, and its width."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    rows: list[tuple[list[str], int]] = []
    with suppress(csv.Error):
        rows.extend((row, reader.line_num) for row in islice(reader, 50) if "".join(row).strip())
    if not rows:
        return (0, 0, 0), Layout(NO_SEPARATOR, ["title"])
    widths = Counter(len(row) for row, _ in rows)
    width = max(widths, key=lambda width: (widths[width], width))
    words = [len(HEADER_WORDS.intersection(map(plain, row))) for row, _ in rows]
    if max(words) >= min(2, width):
        at = words.index(max(words))
    else:  # the first row that is full width, and mostly filled
        filled = [sum(map(bool, row)) for row, _ in rows]
        at = next((i for i, (row, _) in enumerate(rows) if len(row) >= width and 2 * filled[i] > max(filled)), 0)
    header, skip = rows[at]
    fit = widths[len(header)] / len(rows) if len(header) > 1 else 0.5
    return (words[at], fit, len(header)), Layout(separator if len(header) > 1 else NO_SEPARATOR, header, skip)
