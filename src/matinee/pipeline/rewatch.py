"""Films that a person has seen, ranked and explained by any method as if they had not.

A film in a history is its own best evidence, and would lead every list. So a history is cut into folds, as in
cross-validation, and the films of each are scored from the others.
"""

from dataclasses import dataclass

import numpy as np

from matinee.data.arrays import Array
from matinee.data.ratings import ENTRIES, LIKED, Ratings, Taste
from matinee.data.reasons import Reason
from matinee.data.selection import Selection
from matinee.models.methods import Ranked, Recommender
from matinee.pipeline.rerank import best
from matinee.pipeline.stars import MOST_STARS

FOLDS = 5
WORTH_REPEATING = 3.0  # a film with fewer stars is never offered again


@dataclass(frozen=True)
class Rewatch(Reason):
    """The reason for a film that the person has seen, with their stars if they gave any."""

    stars: float | None = None

    def __str__(self) -> str:
        return f"{self.about('you')}; {super().__str__()}" if self.causes else self.about("you")

    def about(self, name: str) -> str:
        return f"{name} saw it and gave it {self.stars:g} stars" if self.stars else f"{name} saw it before"


class Rewatching(Recommender):
    def __init__(self, method: Recommender) -> None:
        self.method = method

    def rank(self, people: Ratings, excluded: Ratings, selection: Selection, n: int) -> Ranked:
        lists = [self._rank(people[at], excluded[at].films, selection, n) for at in range(len(people))]
        films = np.zeros((len(people), max(len(own) for own, _ in lists)), int)
        scores = np.full(films.shape, -np.inf)
        for person, (own_films, own_scores) in enumerate(lists):
            films[person, : len(own_films)] = own_films
            scores[person, : len(own_films)] = own_scores
        return films, scores

    def explain(self, person: Ratings, films: Array) -> list[Reason]:
        taste = person[0]
        stars = dict(zip(taste.films.tolist(), np.nan_to_num(taste.stars).tolist(), strict=True))
        reasons: dict[int, Reason] = {}
        for rest, picks in [(taste, np.setdiff1d(films, taste.films)), *_folds(taste, films)]:
            if len(picks):
                reasons |= dict(zip(picks.tolist(), self.method.explain(Ratings.of([rest]), picks), strict=True))
        for film in stars.keys() & reasons.keys():
            reason = reasons[film]
            reasons[film] = Rewatch(reason.remark, reason.causes, reason.verb, round(stars[film], 1))
        return [reasons[film] for film in films.tolist()]

    def _rank(self, taste: Taste, excluded: Array, selection: Selection, n: int) -> Ranked:
        """One person's unseen films, and the seen ones of each fold."""
        folds = _folds(taste, selection.rows)
        tastes = [taste, *(rest for rest, _ in folds)]
        ruled_out = Ratings.of([Taste.of("", np.union1d(each.films, excluded)) for each in tastes])
        films, scores = self.method.rank(Ratings.of(tastes), ruled_out, selection, n)
        fondness = np.ones(len(selection.allowed))
        fondness[taste.films] = np.nan_to_num(taste.stars, nan=LIKED) / MOST_STARS
        scores = np.where(scores > 0, scores * fondness[films], scores)
        for row, (_, held_out) in enumerate(folds, 1):
            scores[row, ~np.isin(films[row], held_out)] = -np.inf
        return best(films.ravel(), scores.ravel(), n)


def disliked(taste: Taste) -> Array:
    films: Array = taste.films[taste.stars < WORTH_REPEATING]
    return films


def _folds(taste: Taste, wanted: Array) -> list[tuple[Taste, Array]]:
    """For each fold with some of the wanted films: the history without those, and the films."""
    folds = []
    is_wanted = np.isin(taste.films, wanted)
    for fold in range(FOLDS):
        is_held = is_wanted & (np.arange(len(taste)) % FOLDS == fold)
        if is_held.any():
            rest = Taste(taste.name, *(getattr(taste, column)[~is_held] for column in ENTRIES))
            folds.append((rest, taste.films[is_held]))
    return folds
