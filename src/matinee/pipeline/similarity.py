"""How alike two films are, and in what."""

import numpy as np

from matinee.data.arrays import Array
from matinee.data.films import Film
from matinee.models.fitted import Fitted
from matinee.models.relations import Terms, Vectors
from matinee.pipeline.features import FeatureExtractor
from matinee.pipeline.phrases import shared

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


class ItemSimilarity:
    def __init__(self, fitted: Fitted) -> None:
        self.films, self.evidence = fitted.films, fitted.cached(FeatureExtractor)
        self.content, self.years = self.evidence.content, fitted.films.number("year")
        self.spaces = {name: Vectors(v.directions) for name, v in self.evidence.vectors.items() if name in WEIGHTS}
        self.tables: list[Terms | Vectors] = [self.content.terms, *self.spaces.values()]
        self.names = [*self.content.fields, *self.spaces, "era"]
        self.at = {name: place for place, name in enumerate(self.names)}
        self.weights = np.array([WEIGHTS.get(name, 0) for name in self.names], np.float32)[:, None, None]
        self.scarce = [self.at[name] for name in SCARCE if name in self.at]
        self.rated = [self.at[name] for name in FROM_RATINGS if name in self.at]
        self.credits = [self.at[name] for name in ("director", "cast", "keywords", "tags") if name in self.at]
        self.firsts = self.content.terms.fields.argmax(1)  # a film that has a field has a term in its first column

    def parts(self, films: Array, others: Array) -> tuple[Array, Array]:
        """Names by films by each film's others: how alike the two are in that, from 0 to 1, and its share in all."""
        films, others = films[:, None].astype(np.intp), others.astype(np.intp)  # as the look-ups were compiled for
        whole = np.ones((len(films), 1, 1), np.float32)
        cosines = [table.affinity(films, whole, others)[:, :, 0].swapaxes(0, 1) for table in self.tables]
        era = np.exp2(np.abs(self.years[films] - self.years[others]) / -12)
        parts = np.fmax(np.concatenate([*cosines, era[None]]), 0)
        parts[self.at["series"]] = self._kinship(parts)
        parts[self.scarce] = np.sqrt(parts[self.scarce])
        weights = self.weights * self._known(films) * self._known(others)
        shares = parts * weights
        shares /= (weights.sum(0) + self.weights.sum()) / 2
        return parts, shares

    def _known(self, films: Array) -> Array:
        """How far each part is known of these films. Ratings count as far as a film has them."""
        known = np.ones((len(self.names), *films.shape), np.float32)
        known[: len(self.firsts)] = self.content.terms.ids.take(films, 0).transpose(2, 0, 1)[self.firsts] > 0
        known[self.rated] = np.sqrt(1 - 12 / (self.evidence.watched[films] + 12), dtype=np.float32)
        return known

    def _kinship(self, parts: Array) -> Array:
        """A sequel's mark on a shared title tells of a series. The same words alone (Heat, The Heat) need support."""
        stem, title, genres = (parts[self.at[name]] if name in self.at else 1 for name in ("series", "title", "genres"))
        support = np.minimum(4 * parts[self.credits].sum(0) + 0.35 * genres, 1)
        marked = np.sqrt(genres) * (title < 0.99)
        kinship: Array = np.maximum(stem * np.maximum(support, marked), title**1.5 * support * ("title" in self.at))
        return kinship

    def between(self, films: Array, others: Array) -> Array:
        """Films by others, which are the same for all or a row for each."""
        others = np.broadcast_to(others, (len(films), others.shape[-1]))
        return np.where(films[:, None] == others, np.float32(1), self.parts(films, others)[1].sum(0))

    def respects(self, film: Array, other: Array) -> dict[str, float]:
        parts, shares = self.parts(film, other[None])
        counted = zip(self.names, parts.ravel().tolist(), shares.ravel(), strict=True)
        return {
            name: round(part, 3)
            for name, part, share in counted
            if name in WEIGHTS and (share or name not in FROM_RATINGS)
        }

    def explain(self, film: int, others: Array) -> list[str]:
        if not len(others):
            return []
        parts, shares = (array[:, 0].T for array in self.parts(np.array([film]), others[None]))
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
