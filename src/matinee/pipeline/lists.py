"""Lists for a film, a person, a group, and everyone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from matinee.data.arrays import Array
from matinee.data.options import RecommendOptions, SimilarOptions
from matinee.data.picks import Picks
from matinee.data.progress import track
from matinee.data.ratings import Ratings, Taste
from matinee.kernels.threads import blas_on_one_thread, in_parallel
from matinee.models.fitted import Fitted
from matinee.pipeline.explain import Explainer
from matinee.pipeline.filters import Selection
from matinee.pipeline.hybrid import HybridRecommender
from matinee.pipeline.methods import ForFilms, ForPeople, for_films, for_people
from matinee.pipeline.phrases import listed
from matinee.pipeline.rank import Rankers
from matinee.pipeline.rerank import arrange, arrange_each, best, depth
from matinee.pipeline.retrieve import blocks

CHUNK = 2048  # people that a thread takes at a time
GROUP_DEPTH = 150  # each member puts this many films forward
HATED = 3.0  # predicted stars below which a film spoils someone's evening


def similar(fitted: Fitted, film: int, options: SimilarOptions, selection: Selection) -> Picks:
    method = for_films(fitted, options)
    return _film_list(fitted, method, film, *method.rank(film, selection, depth(options)), options)


def similar_to_all(fitted: Fitted, options: SimilarOptions, selection: Selection) -> Iterator[Picks]:
    method = for_films(fitted, options)
    ranked = method.rank_all(len(fitted.films), selection, depth(options))
    withdrawn = set(fitted.withdrawn.tolist())
    return (
        _film_list(fitted, method, film, *candidates, options)
        for film, candidates in zip(track("Listing films", range(len(fitted.films))), ranked, strict=True)
        if film not in withdrawn
    )


def _film_list(
    fitted: Fitted, method: ForFilms, film: int, others: Array, scores: Array, options: SimilarOptions
) -> Picks:
    if options.min_score is not None:
        scores = np.where(scores >= options.min_score - 1e-6, scores, -np.inf)
    rows, scores = arrange(fitted, others, scores, options)
    return Picks(fitted.films[film], fitted.films, rows, scores, partial(method.explain, film, rows))


def recommend(fitted: Fitted, group: Sequence[Taste], options: RecommendOptions, selection: Selection) -> Picks:
    method = for_people(fitted, options)
    people = Ratings.of(group)
    barred = people
    if len(group) > 1 or len(group[0].unwanted):
        ruled_out = np.concatenate([films for taste in group for films in (taste.films, taste.unwanted)])
        barred = Ratings.of([Taste.of("", ruled_out)] * len(group))
    if not len(selection.rows):
        films, scores = selection.rows, np.zeros(0)
    elif len(group) > 1:
        films, scores = _agreed(fitted, method, people, barred, selection, depth(options))
    else:
        (films,), (scores,) = method.rank(people, barred, selection, depth(options))
    rows, scores = arrange(fitted, films, scores, options)
    story = Story(fitted, method, people, range(len(group)), rows)
    return Picks(listed([taste.name for taste in group]), fitted.films, rows, scores, story.reasons, story.stars)


def recommend_to_all(
    fitted: Fitted, people: Ratings, options: RecommendOptions, selection: Selection
) -> Iterator[Picks]:
    method = for_people(fitted, options)

    def lists_of(chunk: Ratings) -> tuple[Ratings, dict[int, tuple[Array, Array]]]:
        lists: dict[int, tuple[Array, Array]] = {}
        for block in blocks(chunk):
            some, nothing = chunk.take(block), np.zeros((len(block), 0), int)
            ranked = method.rank(some, some, selection, depth(options)) if len(selection.rows) else (nothing, nothing)
            lists.update(zip(block.tolist(), arrange_each(fitted, *ranked, options), strict=True))
        return chunk, lists

    firsts = range(0, len(people), size := int(np.clip(len(people) // 8, 1, CHUNK)))
    chunks = (people.between(first, min(first + size, len(people))) for first in track("Listing people", firsts))
    with blas_on_one_thread():
        for chunk, lists in in_parallel(lists_of, chunks):
            for person, name in enumerate(chunk.people):
                story = Story(fitted, method, chunk, (person,), lists[person][0])
                yield Picks(name, fitted.films, *lists[person], story.reasons, story.stars)


def _agreed(
    fitted: Fitted, method: ForPeople, people: Ratings, barred: Ratings, selection: Selection, n: int
) -> tuple[Array, Array]:
    """Of the films that anyone would pick, those that suit everyone and suit best the one they suit least."""
    deep = max(GROUP_DEPTH, n)
    offered = np.zeros(len(fitted.films), bool)
    for films, scores in zip(*method.rank(people, barred, selection, deep), strict=True):
        offered[best(films, scores, deep)[0]] = True
    rows = np.flatnonzero(offered)
    if not len(rows):
        return rows, np.zeros(0)
    # Places, unlike scores, mean the same for every person and method.
    places = np.full((len(people), len(rows)), len(rows))
    for own, films, scores in zip(places, *method.rank(people, barred, Selection(offered), len(rows)), strict=True):
        ranked = best(films, scores, len(rows))[0]
        own[rows.searchsorted(ranked)] = np.arange(len(ranked))
    joy = 1 - np.log1p(places / 10) / np.log1p(len(rows) / 10 + 1)
    if (personal := fitted.cached(HybridRecommender, False)).blends.has_stars:
        stars = personal.predict(people, np.tile(rows, (len(people), 1)))
        joy *= (stars / 5) * np.exp(3 * np.minimum(stars - HATED, 0))
    return rows, np.sqrt(np.sqrt(joy.mean(0) * joy.min(0)))


@dataclass
class Story:
    """The reasons and stars of a list for some of these people."""

    fitted: Fitted
    method: ForPeople
    people: Ratings
    members: Sequence[int]
    rows: Array

    @cached_property
    def accounts(self) -> list[Explainer]:
        alone = [self.people] if len(self.people) == 1 else [self.people.between(at, at + 1) for at in self.members]
        return [Explainer(self.fitted, person, self.rows) for person in alone if len(self.rows)]

    def reasons(self) -> list[str]:
        reasons = [self.method.explain(account) for account in self.accounts]
        if len(reasons) == 1:
            return reasons[0]
        names = [account.taste.name for account in self.accounts]
        return ["; ".join(map(_for, names, whys)) for whys in zip(*reasons, strict=True)]

    def stars(self) -> dict[str, Array]:
        has_stars = self.fitted.cached(Rankers, False).has_stars
        return {account.taste.name: account.stars() for account in self.accounts if has_stars}


def _for(name: str, why: str) -> str:
    name, first = {"me": "you"}.get(name, f"user {name}" if name.isdecimal() else name), why.partition("; ")[0]
    return f"{name} {first.removeprefix('because you ')}" if first.startswith("because you ") else f"{name}: {first}"
