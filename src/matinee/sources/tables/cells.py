"""One cell of a catalogue, as the value of a field. Unknown is "" or None."""

import ast
import json
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta
from typing import Any
from unicodedata import normalize

from matinee.data.countries import country_code
from matinee.data.films import web_link
from matinee.data.languages import language_code
from matinee.data.suitability import suits_of
from matinee.sources.tables.scales import mark_of
from matinee.sources.tables.values import BLANKS, count

BILLED = 10  # names kept from a full list of credits
# "None" and "Na" may be names.
NOTHING = (BLANKS - {"na", "none", "null"}) | {"(no genres listed)", "no overview found.", "[]"}
LONGEST_NOTHING = max(map(len, NOTHING))
STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
NAME = re.compile(rf"""["']name["']: ?({STRING})""")
ISO_CODE = re.compile(rf"""["']iso_639_1["']: ?({STRING})""")
COUNTRY_CODE = re.compile(rf"""["']iso_3166_1["']: ?({STRING})""")
DIRECTING = re.compile(r"""["']job["']: ?["']Director["']""")
COMMA = re.compile(r",(?! ?[JS]r\b)")
YEAR = re.compile(r"(?<!\d)(1[,.'\s]?[89]\d\d|2[,.'\s]?0\d\d)(?:\d{4})?(?!\d)")  # also in 1,995 and 19951215
# As IMDb spells it, in any language.
TELEVISION = re.compile(r"s[eé]rie|[eé]pis[oó]d|folge|aflever|avsnitt|odcinek|show|season|^tv$", re.IGNORECASE)
OTHER_MEDIA = re.compile(r"game|videospiel|jeu|juego|gioco|jogo|podcast|music ?video|book|album|manga", re.IGNORECASE)
LAST_SHORT_YEAR = 29  # 1/2/29 is in 2029, and 1/2/30 in 1930
SPREADSHEET_DAY_ZERO = date(1899, 12, 30)
CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x1f\x7f-\x9f]")


def text(cell: str) -> str:
    if len(cell) > LONGEST_NOTHING:
        return cell
    return "" if cell.lower() in NOTHING or cell in ("NA", "NULL", "null") else cell


def one_line(cell: str) -> str:
    return " ".join(CONTROLS.sub(" ", cell).split())


def title(cell: str) -> str:
    return normalize("NFC", cell if cell.isprintable() else one_line(cell))


def unquoted(string: str) -> str:
    """A string of JSON or Python. Parsing whole cells would take a minute on The Movies Dataset."""
    if "\\" in string:
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError):
                return str(parse(string))
    return string[1:-1]


def items(cell: str) -> list[str]:
    """A list written with pipes, semicolons or commas, or as JSON or Python."""
    strings = NAME if "{" in cell else STRING
    if cell.startswith(("[", "{")) and (found := re.findall(strings, cell)):
        parts = [unquoted(string).replace("|", " ") for string in found]
    elif "|" in cell or ";" in cell:
        parts = cell.split("|" if "|" in cell else ";")
    else:
        parts = COMMA.split(text(cell).strip("[]"))
    return [item for part in parts if (item := part.strip())]


def listed(cell: str) -> str:
    return "|".join(items(cell))


def cast(cell: str) -> str:
    return "|".join(items(cell)[: BILLED if cell.startswith("[{") else None])


def directors(crew: str) -> str:
    credits = (crew[crew.rfind("{", 0, job.start()) : crew.find("}", job.end())] for job in DIRECTING.finditer(crew))
    return "|".join(name for credit in credits for name in items(credit))


def languages(cell: str) -> str:
    names = [unquoted(code) for code in ISO_CODE.findall(cell)] or items(cell)
    return "|".join(dict.fromkeys(filter(None, map(language_code, names))))


def countries(cell: str) -> str:
    names = [unquoted(code) for code in COUNTRY_CODE.findall(cell)] or items(cell)
    return "|".join(dict.fromkeys(map(country_code, names)))


def series(cell: str) -> str:
    return items(cell)[0] if cell.startswith("{") and NAME.search(cell) else text(cell)


def imdb(cell: str) -> str:
    found = cell and re.search(r"(?:\btt|^)(\d{1,9})(?:\.0)?(?:$|[/?])", cell, re.IGNORECASE)
    return f"tt{int(found[1]):07}" if found and int(found[1]) else ""


def tmdb(cell: str) -> str:
    id = count(cell) if cell else 0.0
    return str(int(id)) if id > 0 and id.is_integer() else ""


def medium(kind: str) -> str:
    """From a cell such as "TV Series" or "Video Game": "television", "other media", or "" for a film."""
    if OTHER_MEDIA.search(kind):
        return "other media"
    return "television" if TELEVISION.search(kind) else ""


def url(cell: str) -> str:
    return web_link(f"https://{cell}" if cell.lower().startswith("www.") else cell)


def kept(cell: str) -> str:
    """A cell of a column that is not known. Of a list of records in JSON, the names."""
    return listed(cell) if cell.startswith("[{") and NAME.search(cell) else text(cell)


def poster(cell: str) -> str:
    if re.fullmatch(r"/\w+\.(jpg|png)", cell):
        return f"https://image.tmdb.org/t/p/w342{cell}"
    return url(cell)


def year(cell: str) -> int | None:
    if found := YEAR.search(cell):
        return int("".join(filter(str.isdecimal, found[1])))
    if found := re.fullmatch(r"\d\d?[-/. ]\w+[-/. ](\d\d)", cell):
        return int(found[1]) + (2000 if int(found[1]) <= LAST_SHORT_YEAR else 1900)
    if re.fullmatch(r"[1-5]\d{4}", cell):  # a spreadsheet's count of days
        return (SPREADSHEET_DAY_ZERO + timedelta(int(cell))).year
    return None


def runtime(cell: str) -> float | None:
    if found := re.match(r"(?:PT)?(\d{1,2}) ?(?:h[a-z]*|:) ?(\d{0,2})", cell, re.IGNORECASE):
        return int(found[1]) * 60 + int(found[2] or 0)
    found = re.fullmatch(r"(?:PT)?(\d{1,5})(?:[.,]\d+)? ?(?:m[a-z]*\.?)?", cell, re.IGNORECASE)
    return (int(found[1]) or None) if found else None


def votes(cell: str) -> float | None:
    value = count(cell)
    return value if value >= 0 else None


def stars(cell: str) -> float | None:
    score = mark_of(cell).score
    return score if score > 0 else None


# A field that is not here is `kept`.
READERS: dict[str, Callable[[str], Any]] = {
    "id": str,
    "overview": text,
    "title": title,
    "aka": title,
    "year": year,
    "genres": listed,
    "director": listed,
    "crew": directors,
    "cast": cast,
    "keywords": listed,
    "tags": listed,
    "languages": languages,
    "countries": countries,
    "suits": suits_of,
    "series": series,
    "imdb": imdb,
    "tmdb": tmdb,
    "poster": poster,
    "url": url,
    "runtime": runtime,
    "votes": votes,
    "stars": stars,
}
