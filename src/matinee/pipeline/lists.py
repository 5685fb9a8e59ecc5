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
from matinee.data.reasons import counted, listed
from matinee.data.selection import Selection
from matinee.kernels.threads import blas_on_one_thread, in_parallel
from matinee.models.fitted import Fitted
from matinee.models.methods import Ranked, Recommender, SimilarMethod
from matinee.pipeline.group import rank_for_group
from matinee.pipeline.methods import recommender, similar_method
from matinee.pipeline.rerank import depth, rerank, rerank_each
from matinee.pipeline.retrieve import blocks
from matinee.pipeline.rewatch import WORTH_REPEATING, Rewatching, disliked
from matinee.pipeline.stars import StarPredictor

MAX_CHUNK = 2048  # people that a thread takes at a time
MIN_CHUNKS = 8  # so that every core has work, and progress shows
SCORE_ROUNDING = 1e-6  # a score that shows as `min_score` passes it


def similar(fitted: Fitted, film: int, options: SimilarOptions, selection: Selection) -> Picks:
    method = similar_method(fitted, options)
    return _film_list(fitted, method, film, method.rank(film, selection, depth(options)), options, selection)


def similar_to_all(fitted: Fitted, options: SimilarOptions, selection: Selection) -> Iterator[Picks]:
    method = similar_method(fitted, options)
    every = zip(
        track("Listing films", range(len(fitted.films))), method.rank_all(selection, depth(options)), strict=True
    )
    withdrawn = set(fitted.withdrawn.tolist())
    kept = ((film, ranked) for film, ranked in every if film not in withdrawn)
    return (_film_list(fitted, method, film, ranked, options, selection) for film, ranked in kept)


def _film_list(
    fitted: Fitted, method: SimilarMethod, film: int, ranked: Ranked, options: SimilarOptions, selection: Selection
) -> Picks:
    others, scores = ranked
    if options.min_score is not None:
        scores = np.where(scores >= options.min_score - SCORE_ROUNDING, scores, -np.inf)
    rows, scores = rerank(fitted, others, scores, options)
    picks = Picks(fitted.films[film], fitted.films, rows, scores, partial(method.explain, film, rows))
    if not len(rows) and len(selection.rows):
        picks.notes.append(_why_none_alike(film, ranked, options, selection))
    return picks


def _why_none_alike(film: int, ranked: Ranked, options: SimilarOptions, selection: Selection) -> str:
    others = len(selection.rows) - int(selection.allowed[film])
    best_score = ranked[1].max(initial=-np.inf)
    if not others:
        return "Nothing is left: the only film to choose from is the one that was asked about."
    if best_score > -np.inf:
        return f"Nothing is left: min-score is {options.min_score:g}, and the best film scores {best_score:.3g}."
    return f"Nothing is left: {options.method} finds nothing in common with the {counted(others)} to choose from."


def recommend(fitted: Fitted, group: Sequence[Taste], options: RecommendOptions, selection: Selection) -> Picks:
    method = recommender(fitted, options)
    people = Ratings.of(group)
    excluded = people
    offered = selection
    if options.seen != "exclude":
        method = Rewatching(method)
    if options.seen == "only":
        offered = Selection(selection.allowed & np.isin(np.arange(len(fitted.films)), people.films))
    if len(group) > 1 or len(group[0].unwanted) or options.seen != "exclude":
        excluded = Ratings.of([Taste.of("", ruled_out(group, options))] * len(group))
    if not len(offered.rows):
        films = offered.rows
        scores = np.zeros(0)
    elif len(group) > 1:
        films, scores = rank_for_group(fitted, method, people, excluded, offered, depth(options))
    else:
        (films,), (scores,) = method.rank(people, excluded, offered, depth(options))
    rows, scores = rerank(fitted, films, scores, options)
    details = Details(fitted, method, people, range(len(group)), rows)
    notes = [] if len(rows) else _why_none_for(group, options, selection)
    names = listed([taste.name for taste in group])
    return Picks(names, fitted.films, rows, scores, details.reasons, details.stars, notes)


def ruled_out(group: Sequence[Taste], options: RecommendOptions) -> Array:
    """The films that anyone has turned down or seen. Of the seen ones, rewatches rule out only the disliked."""
    seen = [taste.films if options.seen == "exclude" else disliked(taste) for taste in group]
    return np.concatenate([*seen, *(taste.unwanted for taste in group)])


def _why_none_for(group: Sequence[Taste], options: RecommendOptions, selection: Selection) -> list[str]:
    """An empty selection says why itself."""
    films = selection.rows
    if not len(films):
        return []
    choice = f"the {counted(len(films))} to choose from"
    is_seen = np.isin(films, np.concatenate([taste.films for taste in group]))
    if options.seen == "only" and not is_seen.any():
        return [f"Nothing is left: only seen films were asked for, and none of {choice} has been seen."]
    if options.seen == "exclude" and is_seen.any():
        seen = f"of {choice}, {is_seen.sum():,} {'has' if is_seen.sum() == 1 else 'have'} been seen"
        rest = "" if is_seen.all() else ", and the rest were turned down or may have been seen"
        return [f"Nothing is left: {seen}{rest}. For a rewatch, set seen to include."]
    poor = "may have been seen" if options.seen == "exclude" else f"given under {WORTH_REPEATING:g} stars"
    return [f"Nothing is left: of {choice}, all that could be picked were turned down or {poor}."]


def recommend_to_all(
    fitted: Fitted, people: Ratings, options: RecommendOptions, selection: Selection
) -> Iterator[Picks]:
    if options.seen != "exclude":  # then each person has a choice of films of their own
        everyone = track("Listing people", range(len(people)))
        yield from (recommend(fitted, [people[person]], options, selection) for person in everyone)
        return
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
                notes = [] if len(rows) else _why_none_for([chunk[person]], options, selection)
                yield Picks(name, fitted.films, rows, scores, details.reasons, details.stars, notes)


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
        return {person.people[0]: self._stars_of(person, predictor) for person in self._each}

    def _stars_of(self, person: Ratings, predictor: StarPredictor) -> Array:
        """A rewatch is expected to get the stars that it got before."""
        stars: Array = predictor.predict(person, self.rows[None])[0]
        if isinstance(self.method, Rewatching):
            rated = person.stars > 0
            _, picks, places = np.intersect1d(self.rows, person.films[rated], return_indices=True)
            stars[picks] = person.stars[rated][places]
        return stars

    @cached_property
    def _each(self) -> list[Ratings]:
        if not len(self.rows):
            return []
        return [self.people] if len(self.people) == 1 else [self.people.between(at, at + 1) for at in self.members]


def _as_named(name: str) -> str:
    if name == "me":
        return "you"
    return f"user {name}" if name.isdecimal() else name
