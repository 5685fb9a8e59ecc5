"""Lists for a film, a person, a group, and everyone: a method ranks, and the list is reranked and explained."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from matinee.data.arrays import Array
from matinee.data.options import RecommendOptions, SimilarOptions
from matinee.data.picks import Picks
from matinee.data.progress import track
from matinee.data.ratings import Ratings, Taste
from matinee.data.reasons import listed
from matinee.data.selection import Selection
from matinee.kernels.threads import blas_on_one_thread, in_parallel
from matinee.models.fitted import Fitted
from matinee.models.methods import Ranked, Recommender, SimilarMethod
from matinee.pipeline.group import rank_for_group
from matinee.pipeline.methods import recommender, similar_method
from matinee.pipeline.rerank import depth, rerank, rerank_each
from matinee.pipeline.retrieve import blocks
from matinee.pipeline.stars import StarPredictor

MAX_CHUNK = 2048  # people that a thread takes at a time
MIN_CHUNKS = 8  # so that every core has work, and progress shows
SCORE_ROUNDING = 1e-6  # a score that shows as `min_score` passes it


def similar(fitted: Fitted, film: int, options: SimilarOptions, selection: Selection) -> Picks:
    method = similar_method(fitted, options)
    return _film_list(fitted, method, film, method.rank(film, selection, depth(options)), options)


def similar_to_all(fitted: Fitted, options: SimilarOptions, selection: Selection) -> Iterator[Picks]:
    method = similar_method(fitted, options)
    every = zip(
        track("Listing films", range(len(fitted.films))), method.rank_all(selection, depth(options)), strict=True
    )
    withdrawn = set(fitted.withdrawn.tolist())
    return (_film_list(fitted, method, film, ranked, options) for film, ranked in every if film not in withdrawn)


def _film_list(fitted: Fitted, method: SimilarMethod, film: int, ranked: Ranked, options: SimilarOptions) -> Picks:
    others, scores = ranked
    if options.min_score is not None:
        scores = np.where(scores >= options.min_score - SCORE_ROUNDING, scores, -np.inf)
    rows, scores = rerank(fitted, others, scores, options)
    return Picks(fitted.films[film], fitted.films, rows, scores, partial(method.explain, film, rows))


def recommend(fitted: Fitted, group: Sequence[Taste], options: RecommendOptions, selection: Selection) -> Picks:
    method = recommender(fitted, options)
    people = Ratings.of(group)
    excluded = people
    if len(group) > 1 or len(group[0].unwanted):
        ruled_out = np.concatenate([films for taste in group for films in (taste.films, taste.unwanted)])
        excluded = Ratings.of([Taste.of("", ruled_out)] * len(group))
    if not len(selection.rows):
        films, scores = selection.rows, np.zeros(0)
    elif len(group) > 1:
        films, scores = rank_for_group(fitted, method, people, excluded, selection, depth(options))
    else:
        (films,), (scores,) = method.rank(people, excluded, selection, depth(options))
    rows, scores = rerank(fitted, films, scores, options)
    details = Details(fitted, method, people, range(len(group)), rows)
    return Picks(listed([taste.name for taste in group]), fitted.films, rows, scores, details.reasons, details.stars)


def recommend_to_all(
    fitted: Fitted, people: Ratings, options: RecommendOptions, selection: Selection
) -> Iterator[Picks]:
    method = recommender(fitted, options)

    def lists_of(chunk: Ratings) -> tuple[Ratings, dict[int, Ranked]]:
        lists: dict[int, Ranked] = {}
        for block in blocks(chunk):
            some = chunk.take(block)
            nothing = np.zeros((len(block), 0), int)
            ranked = method.rank(some, some, selection, depth(options)) if len(selection.rows) else (nothing, nothing)
            lists.update(zip(block.tolist(), rerank_each(fitted, *ranked, options), strict=True))
        return chunk, lists

    size = min(max(len(people) // MIN_CHUNKS, 1), MAX_CHUNK)
    firsts = track("Listing people", range(0, len(people), size))
    chunks = (people.between(first, min(first + size, len(people))) for first in firsts)
    with blas_on_one_thread():
        for chunk, lists in in_parallel(lists_of, chunks):
            for person, name in enumerate(chunk.people):
                rows, scores = lists[person]
                details = Details(fitted, method, chunk, (person,), rows)
                yield Picks(name, fitted.films, rows, scores, details.reasons, details.stars)


@dataclass
class Details:
    """The reasons and stars of a list for some of these people, worked out only if they are read."""

    fitted: Fitted
    method: Recommender
    people: Ratings
    members: Sequence[int]
    rows: Array

    def reasons(self) -> list[str]:
        reasons = [self.method.explain(person, self.rows) for person in self._each]
        if len(reasons) == 1:
            return list(map(str, reasons[0]))
        names = [_as_named(person.people[0]) for person in self._each]
        by_pick = zip(*reasons, strict=True)
        return ["; ".join(reason.about(name) for name, reason in zip(names, own, strict=True)) for own in by_pick]

    def stars(self) -> dict[str, Array]:
        predictor = self.fitted.cached(StarPredictor)
        if not predictor.has_stars:
            return {}
        return {person.people[0]: predictor.predict(person, self.rows[None])[0] for person in self._each}

    @cached_property
    def _each(self) -> list[Ratings]:
        if not len(self.rows):
            return []
        return [self.people] if len(self.people) == 1 else [self.people.between(at, at + 1) for at in self.members]


def _as_named(name: str) -> str:
    if name == "me":
        return "you"
    return f"user {name}" if name.isdecimal() else name
