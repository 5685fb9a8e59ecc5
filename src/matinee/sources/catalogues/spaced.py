"""The tutorials' movie_dataset.csv, which joins its lists with spaces. No word is changed or moved here."""

import json
import re
from collections import Counter
from functools import cache
from itertools import accumulate, pairwise, product
from typing import Any

NAMES = 5  # the file keeps this many of a cast
KNOWN_NAME = 3  # points for a whole name that is known, which outweighs a known first and last name
BAD_EDGE = 4  # points off for a name that ends in "van" or begins with "Jr.", which outweighs even that
PARTICLES = frozenset(("de", "del", "di", "da", "du", "van", "von", "der", "la", "le", "st."))
LINKS = frozenset(("a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "one's", "the", "to", "vs", "with"))


def mend(columns: dict[str, list[Any]]) -> None:
    blank = [""] * len(next(iter(columns.values())))
    for field in ("genres", "cast", "director", "keywords"):
        columns[field] = [unescaped(cell) for cell in columns.get(field, blank)]
    columns["genres"] = ["|".join(re.findall(r"Science Fiction|TV Movie|[^\s|]+", cell)) for cell in columns["genres"]]
    columns["cast"] = casts([cell.replace("|", ", ").split() for cell in columns["cast"]], columns["director"])
    columns["keywords"] = phrases([cell.replace("|", " ").split() for cell in columns["keywords"]])


def unescaped(cell: str) -> str:
    return re.sub(r"(\\u[0-9a-f]{4})+", lambda found: json.loads(f'"{found[0]}"'), cell) if "\\" in cell else cell


@cache
def cuts(words: int) -> list[list[tuple[int, int]]]:
    """The ways to part so many words into names that stray least from two words a name."""
    counts = {min(NAMES, words // 2), min(NAMES, (words + 1) // 2)}
    ways = [way for count in counts for way in product((1, 2, 3, 4), repeat=count) if sum(way) == words]
    least = [way for way in ways if sum(abs(size - 2) for size in way) == abs(words - 2 * len(way))]
    return [list(pairwise(accumulate(way, initial=0))) for way in least or [(words,)]]


def casts(rows: list[list[str]], directors: list[str]) -> list[str]:
    """Ten words are nearly always five names of two, and these teach what first and last names look like."""
    known = {(words[at], words[at + 1]) for words in rows if len(words) == 2 * NAMES for at in range(0, 2 * NAMES, 2)}
    firsts = {first for first, _ in known}
    lasts = {last for _, last in known}
    names: set[tuple[str, ...]] = {*known, *(tuple(director.split()) for director in directors)}

    @cache
    def likeness(name: tuple[str, ...]) -> int:
        bad_end = name[-1].lower() in PARTICLES or bool(re.fullmatch(r"\w\.|.*,", name[-1]))
        bad_start = name[0] in ("Jr.", "Sr.", "III") or name[0].islower()
        known_parts = (name[0] in firsts) + (name[-1] in lasts)
        return KNOWN_NAME * (name in names) + known_parts - BAD_EDGE * (bad_end + bad_start)

    def split(words: tuple[str, ...]) -> str:
        ways = cuts(len(words))
        best = max(ways, key=lambda way: sum(likeness(words[a:b]) for a, b in way)) if ways[1:] else ways[0]
        return "|".join([" ".join(words[a:b]) for a, b in best])

    return [split(tuple(words)) for words in rows]


def phrases(rows: list[list[str]]) -> list[str]:
    """Words stay together if they mostly come together, or if one is a word such as "of"."""
    alone = Counter(word for words in rows for word in words)
    paired = Counter(pair for words in rows for pair in pairwise(words))

    def gap(a: str, b: str) -> str:
        return " " if a in LINKS or b in LINKS or 2 * paired[a, b] > max(3, min(alone[a], alone[b])) else "|"

    return ["".join(words[:1] + [gap(a, b) + b for a, b in pairwise(words)]) for words in rows]
