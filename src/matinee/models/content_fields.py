"""The fields of content: how each is read as terms, and what it counts for. To add one, append it to FIELDS."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from matinee.data.films import Films
from matinee.data.genres import genre_key
from matinee.data.reasons import CREDITS
from matinee.models import words
from matinee.models.base import Signal

SERIES_COUNT = 3
Reader = Callable[[Films], Iterable[list[str]]]
_SEQUEL = re.compile(r"(:| - |,? (part|vol|volume|chapter|episode)\b| (\d\d?|[ivx]{1,4})\b| and the ).*|^(the|an?) ")


@dataclass(frozen=True)
class ContentField:
    """A phrase with "{}" is filled with the values that two films share in the catalogue's column of the same name."""

    signal: Signal
    read: Reader  # each film's terms
    max_terms: int
    personal: bool = False  # people's histories are matched on it too, and not only single films
    billed: bool = False  # its first terms matter most, not its rarest
    uses_idf: bool = True
    scarce: bool = False  # even close films share few of its terms, so similarity is the cosine's root
    lead: float = 0.3  # how far a shared term goes to make a film a candidate
    cold_start_weight: float = 1.0
    normal: Callable[[str], str] = str.lower  # the term for one of the column's values

    @property
    def name(self) -> str:
        return self.signal.name


def listed_in(column: str, normal: Callable[[str], str] = str.lower) -> Reader:
    """A term for each value of a column."""

    def read(films: Films) -> Iterator[list[str]]:
        return (list(map(normal, cell.split("|"))) if cell else [] for cell in films.text(column))

    return read


def words_in(*columns: str) -> Reader:
    """A term for each word of these columns, without a final s."""

    def read(films: Films) -> Iterator[list[str]]:
        texts = map(" ".join, zip(*map(films.text, columns), strict=True))
        return (words.split(f"{text} ".replace("s ", " ")) for text in texts)

    return read


def _series(films: Films) -> Iterator[list[str]]:
    """The title without what marks a sequel, and the catalogue's word for the series, which counts for more."""
    for series, title in zip(films.text("series"), films.text("title"), strict=True):
        yield [_stem(title), *[_stem(series)] * SERIES_COUNT] if series else [_stem(title)]


def _title_words(films: Films) -> Iterator[list[str]]:
    """Without "the", by which The Heat would differ from Heat as a sequel does."""
    return ([word for word in own if word != "the"] for own in words_in("title")(films))


def _stem(title: str) -> str:
    return _SEQUEL.sub("", title.lower()).removesuffix("s")


def _kind(films: Films) -> Iterator[list[str]]:
    """Coarse facts. How much a catalogue says about a film is itself a sign of how well known it is."""
    numbers = (np.nan_to_num(films.number(name)).astype(int).tolist() for name in ("year", "runtime", "votes"))
    texts = map(films.text, ("genres", "languages", "certificate", "keywords", "tagline", "overview"))
    for year, runtime, votes, genres, languages, rated, keywords, tagline, plot in zip(*numbers, *texts, strict=True):
        yield [
            f"{genres} {year // 10}",
            f"genres {genres}",
            f"{genres[:5]}: {year // 10}",
            f"rated {rated}",
            f"year {year}",
            f"years {year // 4}",
            f"runtime {runtime // 15}",
            f"language {languages[:2]}",
            f"votes {votes.bit_length()}",
            f"told {len(keywords).bit_length()} {bool(tagline)}",
            f"keywords {(keywords.count('|') ** 2).bit_length()}",
            f"plot {len(plot) // 100}",
            f"{genres.count('|')} genres",
            f"{languages.count('|')} languages",
        ]


def _standing(films: Films) -> Iterator[list[str]]:
    """The guide's reach and liking, in steps. Each step shares a term with the next."""
    for reach, liking in zip(films.number("reach").tolist(), films.number("liking").tolist(), strict=True):
        if reach >= 0 and liking >= 0:
            yield [f"reach {reach // 1}", f"reach ~{(reach + 1) // 2}", f"liking {liking // 0.3}"]
        else:
            yield []


# The similarity weights were set by reading lists. Reasons name the first of these that two films share.
FIELDS = [
    ContentField(
        Signal("director", prior_weight=0.1, similarity_weight=0.35, tie=0.7, phrase=CREDITS["director"], salience=4),
        listed_in("director"),
        max_terms=2,
        personal=True,
        billed=True,
        lead=0.2,
        cold_start_weight=0.8,
    ),
    ContentField(
        Signal("series", prior_weight=0.1, similarity_weight=1, tie=0.6, salience=4),
        _series,
        max_terms=2,
        personal=True,
        cold_start_weight=0.8,
    ),
    ContentField(
        Signal("cast", prior_weight=0.2, similarity_weight=0.45, tie=0.5, phrase=CREDITS["cast"], salience=2),
        listed_in("cast"),
        max_terms=6,
        personal=True,
        billed=True,
        scarce=True,
    ),
    ContentField(
        Signal("keywords", prior_weight=0.4, similarity_weight=1, tie=0.3, phrase="{}"),
        listed_in("keywords"),
        max_terms=12,
        personal=True,
        scarce=True,
        lead=0.6,
    ),
    ContentField(
        Signal("genres", prior_weight=0.15, similarity_weight=1, tie=1.3, phrase="{}", salience=0.2),
        listed_in("genres", genre_key),
        max_terms=6,
        personal=True,
        lead=0.1,
        cold_start_weight=0.7,
        normal=genre_key,
    ),
    ContentField(Signal("title"), _title_words, max_terms=4, lead=0.2, cold_start_weight=0.4),
    ContentField(
        Signal("tags", similarity_weight=0.5, phrase="tagged {}"),
        listed_in("tags"),
        max_terms=10,
        scarce=True,
        cold_start_weight=0.7,
    ),
    ContentField(
        Signal("plot", similarity_weight=0.6, phrase="a similar story", phrase_from=0.45),
        words_in("overview", "tagline"),
        max_terms=24,
        scarce=True,
        lead=0.6,
        cold_start_weight=0.7,
    ),
    ContentField(Signal("kind"), _kind, max_terms=14, uses_idf=False, cold_start_weight=1.7),
    ContentField(Signal("standing"), _standing, max_terms=3, uses_idf=False, lead=0, cold_start_weight=1.7),
]
