"""How alike two films are, and which are worth offering to someone who asks for more like one."""

import numpy as np

from matinee.data.arrays import Array
from matinee.data.films import Film
from matinee.ranking.evidence import Evidence
from matinee.ranking.filters import Selection
from matinee.ranking.reasons import shared
from matinee.signals.model import Model
from matinee.signals.standing import Standing
from matinee.signals.tables import Vectors

# Set by reading lists, not fitted. A part that is unknown for either film counts half against them.
WEIGHTS = {
    "genres": 1.0,
    "keywords": 1.0,
    "plot": 0.6,
    "tags": 0.5,
    "director": 0.35,
    "cast": 0.45,
    "series": 1.0,
    "era": 0.25,
    "lsa": 0.6,
    "meaning": 1.6,
    "watched": 0.8,
    "liked": 0.4,
}
FROM_RATINGS = ("watched", "liked")
SCARCE = ("keywords", "plot", "tags", "cast")  # even close films share few of these, so a little counts for much
# What to say of a part that shares nothing nameable, and from what likeness.
WORDED = {
    "plot": ("a similar story", 0.3),
    "meaning": ("a similar story", 0.45),
    "lsa": ("similar themes", 0.6),
    "watched": ("watched by the same people", 0.25),
    "liked": ("liked by the same people", 0.5),
}
GROWN_UP = ("horror", "thriller", "crime", "war", "filmnoir")
SEQUELS = 3  # of a film's own series in any ten places
CANDIDATES = 64  # from each source
NEAR_VECTORS = 2048  # the best-known films, searched by their vectors


class Likeness:
    def __init__(self, model: Model) -> None:
        self.films, self.evidence, self.standing = model.films, model.part(Evidence), model.part(Standing.of)
        self.content, self.years = self.evidence.content, model.films.number("year")
        self.spaces = {name: Vectors(v.directions) for name, v in self.evidence.vectors.items() if name in WEIGHTS}
        self.names = [*self.content.fields, *self.spaces, "era"]
        self.at = {name: place for place, name in enumerate(self.names)}
        self.weights = np.array([WEIGHTS.get(name, 0) for name in self.names], np.float32)[:, None, None]
        self.scarce = [self.at[name] for name in SCARCE if name in self.at]
        self.rated = [self.at[name] for name in FROM_RATINGS if name in self.at]
        self.credits = [self.at[name] for name in ("director", "cast", "keywords", "tags") if name in self.at]
        self.firsts = self.content.terms.fields.argmax(1)  # a film that has a field has a term in its first column
        self.audiences = [self.content.numbers("genres", genres) for genres in (["children"], GROWN_UP)]

    def parts(self, films: Array, others: Array) -> tuple[Array, Array]:
        """Names by films by others: how alike the two are in that, from 0 to 1, and its share of their likeness."""
        era = np.exp2(np.abs(self.years[films][:, None] - self.years[others]) / -12)[None]
        tables = [
            self.content.terms.pairs(others, films).mT,
            *(space.pairs(films, others) for space in self.spaces.values()),
        ]
        parts = np.fmax(np.concatenate([*tables, era]), 0)
        weights = np.empty_like(parts)
        weights[:] = self.weights
        told = [self.content.terms.weights[rows[:, None], self.firsts].T > 0 for rows in (films, others)]
        weights[: len(self.firsts)] *= told[0][..., None] & told[1][:, None]
        parts[self.at["series"]] = self._kinship(parts)
        parts[self.scarce] = np.sqrt(parts[self.scarce])
        # Ratings count as far as both films have them.
        sure = [np.sqrt(1 - 12 / (self.evidence.watched[rows] + 12), dtype=np.float32) for rows in (films, others)]
        weights[self.rated] *= sure[0][:, None] * sure[1]
        shares = parts * weights
        shares /= (weights.sum(0) + self.weights.sum()) / 2
        return parts, shares

    def _kinship(self, parts: Array) -> Array:
        """A sequel's mark on a shared title tells of a series. The same words alone (Heat, The Heat) need support."""
        stem, title, genres = (parts[self.at[name]] if name in self.at else 1 for name in ("series", "title", "genres"))
        support = np.minimum(4 * parts[self.credits].sum(0) + 0.35 * genres, 1)
        marked = np.sqrt(genres) * (title < 0.99)
        kinship: Array = np.maximum(stem * np.maximum(support, marked), title**1.5 * support * ("title" in self.at))
        return kinship

    def between(self, films: Array, others: Array) -> Array:
        return np.where(films[:, None] == others, 1, self.parts(films, others)[1].sum(0))

    def respects(self, film: Array, other: Array) -> dict[str, float]:
        parts, shares = self.parts(film, other)
        counted = zip(self.names, parts.ravel().tolist(), shares.ravel(), strict=True)
        return {
            name: round(part, 3)
            for name, part, share in counted
            if name in WEIGHTS and (share or name not in FROM_RATINGS)
        }

    def rank(self, film: int, selection: Selection, n: int) -> tuple[Array, Array]:
        """Candidates and their scores: likeness, tempered by quality, fame and who the film is for."""
        others = self._candidates(film, selection, max(CANDIDATES, n))
        if not len(others):
            return others, np.zeros(0)
        parts, shares = self.parts(np.array([film]), others)
        kin = parts[self.at["series"], 0] > 0.3
        quality = np.minimum(self.standing.quality[others] - min(0.2, self.standing.quality[film]), 0.3)
        wanted = min(1, 0.4 + self.standing.fame(np.array(film)))  # who asks about a rare film will take a rare one
        worth = np.exp(0.35 * (quality - 0.3)) * (1 - 0.4 * np.maximum(wanted - self.standing.fame(others), 0))
        scores = np.sqrt(shares.sum(0)[0] * np.where(kin, np.sqrt(worth), worth) * self._suits(film, others))
        order = np.argsort(-scores, kind="stable")
        sequels, rest = order[kin[order]][SEQUELS:], scores[order[~kin[order]]]
        if len(sequels) and len(rest):
            behind = (np.arange(len(sequels)) // SEQUELS + 1) * (10 - SEQUELS) - 1
            scores[sequels] = np.minimum(scores[sequels], 0.999 * rest.take(behind, mode="clip"))
        return others, scores

    def _suits(self, film: int, others: Array) -> Array | float:
        """Children's films and grim ones for adults do not lead to each other."""
        if not len(self.audiences[0]):
            return 1.0
        genres = self.content.terms.ids[np.append(others, film), : int(self.content.arrays["widths"][0]), None]
        children, grim = ((genres == numbers).any((1, 2)) for numbers in self.audiences)
        grim &= ~children
        return np.where((children[-1] & grim[:-1]) | (grim[-1] & children[:-1]), 0.25, 1)

    def _candidates(self, film: int, selection: Selection, count: int) -> Array:
        related, shares = self.evidence.related(np.array([film]), np.ones(1))
        found = [_best(related, shares * selection.allowed[related], 2 * count)]
        known = selection.rows[: max(NEAR_VECTORS, count + 1)]
        rows = slice(len(known)) if len(known) and known[-1] == len(known) - 1 else known
        for name in ("watched", "meaning"):
            if space := self.spaces.get(name):
                found.append(_best(known, space.directions[rows] @ space.directions[film], count))
        others = np.concatenate(found)
        others = others[selection.allowed[others]]
        if not selection.whole or len(others) <= 2 * count:  # a term's champions may all be filtered out
            others = np.concatenate([others, known[: max(1024, count + 1)]])
        others.sort()
        return others.compress((np.diff(others, prepend=-1) > 0) & (others != film))

    def explain(self, film: int, others: Array) -> list[str]:
        if not len(others):
            return []
        parts, shares = (array[:, 0].T for array in self.parts(np.array([film]), others))
        return [
            self._why(self.films[film], self.films[row], *each)
            for row, *each in zip(others, parts, shares, strict=True)
        ]

    def _why(self, film: Film, other: Film, parts: Array, shares: Array) -> str:
        phrases = []
        for at in np.argsort(-shares, kind="stable")[: np.count_nonzero(shares > 0.005)]:
            name, part = self.names[at], parts[at]
            if name == "series":
                phrases.append("same series" if part > 0.6 else "a related title" if part > 0.3 else "")
            elif name in WORDED:
                phrases.append(WORDED[name][0] if part > WORDED[name][1] else "")
            else:
                phrases.append(shared(name, other, [film]))
        return "; ".join(list(dict.fromkeys(filter(None, phrases)))[:3]) or "little in common"


def _best(films: Array, scores: Array, count: int) -> Array:
    return films if len(films) <= count else films[scores.argpartition(-count)[-count:]]
