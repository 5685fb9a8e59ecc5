"""Films by title, person or description."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from matinee.data import titles
from matinee.data.arrays import Array
from matinee.data.errors import MatineeError, NotFoundError
from matinee.data.films import Film
from matinee.data.finder import IMDB_ID, LONGEST, Finder
from matinee.data.names import AKA
from matinee.data.options import SearchOptions
from matinee.data.picks import Picks
from matinee.data.ratings import Ratings, Taste
from matinee.ranking.filters import Selection
from matinee.ranking.order import arrange, best, depth
from matinee.ranking.personal import Personal
from matinee.ranking.reasons import PHRASES, listed
from matinee.signals import words
from matinee.signals.encoders import index
from matinee.signals.encoders.meaning import Meaning
from matinee.signals.encoders.stems import stem
from matinee.signals.model import Model
from matinee.signals.standing import Standing

# A score is a sum of points, of which BM25 gives its own value.
POINTS = {"meaning": 25.0, "fame": 8.0, "person": 8.0, "taste": 4.0}
TITLE_POINTS = {"this title": 40.0, "a title like this": 16.0, "the title starts so": 5.0}
UNRELATED, CLOSE = 0.2, 0.35  # cosines of meaning
HALF = 15.0  # the points that show as a score of 0.5
CANDIDATES = 200  # looked at closely for names and taste


@dataclass(frozen=True)
class Evidence:
    """What a text was found to say."""

    spaced: str  # its words, with a space on each side of each
    rarities: dict[str, float]
    titled: dict[int, str]
    cosines: Array

    def people(self, film: Film, field: str) -> list[str]:
        return [name for name in film.values(field) if " " in name and _spaced(name) in self.spaced]


def _spaced(text: str) -> str:
    return f" {' '.join(titles.words(text))} "


def search(
    model: Model, finder: Finder, text: str, options: SearchOptions, selection: Selection, taste: Taste | None = None
) -> Picks:
    if not (asked := text.strip()[:LONGEST]):
        raise MatineeError('Say what to look for, as in: matinee search "a jury argues in one room"')
    if options.method != "hybrid":
        raise NotFoundError(f"search has no method {options.method!r}, only hybrid.")
    count, meaning = max(CANDIDATES, depth(options)), model.part(Meaning)
    points, rarities = model.part(index.Index).score([stem(word) for word in words.split(asked)])
    rows = np.flatnonzero((points > 0) & selection.allowed)
    cosines = meaning.cosines(asked, selection.allowed, best(rows, points[rows], count)[0])
    evidence = Evidence(_spaced(asked), rarities, _titled(finder, asked), cosines)
    points += POINTS["meaning"] * (cosines - UNRELATED).clip(0)
    for row, how in evidence.titled.items():
        points[row] += TITLE_POINTS[how]
    rows = np.flatnonzero((points > 0) & selection.allowed)
    rows, points = best(rows, points[rows] + POINTS["fame"] * model.part(Standing.of).fame(rows), count)
    if len(rarities) > 1:
        films = [model.films[row] for row in rows.tolist()]
        points += [
            POINTS["person"] * len({*evidence.people(f, "director"), *evidence.people(f, "cast")}) for f in films
        ]
    liking = _liking(model, taste, rows) if taste and len(rows) else np.zeros(len(rows))
    points = points + POINTS["taste"] * liking
    suited = set(rows[liking > 0.8].tolist())
    rows, scores = arrange(model, rows, points / (points + HALF), options)
    explain, notes = partial(_why, model, evidence, suited), [meaning.trouble] * bool(meaning.trouble)
    return Picks(text, model.films, rows, scores, lambda: [explain(row) for row in rows.tolist()], notes=notes)


def _titled(finder: Finder, text: str) -> dict[int, str]:
    """The films that the text may name, each with a key of TITLE_POINTS."""
    exact, near, start = TITLE_POINTS
    if text[:3].lower() == "id:" or IMDB_ID.fullmatch(text):
        with suppress(NotFoundError):
            return {finder.find(text).row: exact}
    (title, year), names = titles.split_year(text), finder.names
    key = titles.key(title)
    starting = np.sort(names.rows[names.starting(key)])[:CANDIDATES].tolist() if len(key) > 2 else []
    found = dict.fromkeys(starting, start)
    for row, kind in reversed(names.called(key)):
        found[row] = exact if kind <= AKA and year in (None, finder.films[row].year) else near
    if exact not in found.values() and len(text.split()) < 6:
        with suppress(NotFoundError):
            found[finder.find(text).row] = near
    return found


def _liking(model: Model, taste: Taste, rows: Array) -> Array:
    """From 0 to 1: where each film stands among these in the person's own list. What they watched is not left out."""
    allowed, liking = np.zeros(len(model.films), bool), np.zeros(len(model.films))
    allowed[rows] = True
    nothing = Ratings.of([Taste.of("", [])])
    (films,), (scores,) = model.part(Personal, False).rank(Ratings.of([taste]), nothing, Selection(allowed), len(rows))
    ranked = best(films, scores, len(rows))[0]
    liking[ranked] = 1 - np.log1p(np.arange(len(ranked)) / 5) / np.log1p(len(rows) / 5)
    return liking[rows]


def _why(model: Model, evidence: Evidence, suited: set[int], row: int) -> str:
    film, how = model.films[row], evidence.titled.get(row, "")
    phrases, told = [how], set(map(stem, words.split(evidence.spaced))) if TITLE_POINTS.get(how, 0) > HALF else set()
    for field in ("director", "cast"):
        if people := evidence.people(film, field):
            phrases.append(PHRASES[field].format(listed(people)))
            told |= set(map(stem, words.split(" ".join(people))))
    own = {stem(word): word for field in reversed(index.fields(model)) for word in words.split(film.text(field))}
    matched = sorted(
        (root for root in evidence.rarities if root in own.keys() - told), key=evidence.rarities.__getitem__
    )
    if matched:
        phrases.append("matches " + ", ".join(own[root] for root in matched[::-1][:5]))
    if not told and evidence.cosines[row] > (CLOSE if matched else UNRELATED):
        phrases.append("close in meaning" if evidence.cosines[row] > CLOSE else "loosely related in meaning")
    phrases.append("suits your taste" * (row in suited))
    return "; ".join(filter(None, phrases))
