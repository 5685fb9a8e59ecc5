"""Lists for a film, a person, a group, and everyone: a method ranks, and the list is reranked and explained."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache, partial

import numpy as np

from matinee.data.arrays import Array
from matinee.data.fields import find_field
from matinee.data.films import Film
from matinee.data.options import ListOptions, RecommendOptions, SimilarOptions
from matinee.data.picks import Picks
from matinee.data.progress import track
from matinee.data.ratings import Ratings, Taste, no_films
from matinee.data.reasons import counted, listed
from matinee.data.selection import Selection
from matinee.kernels.threads import blas_on_one_thread, in_parallel
from matinee.models.fitted import Fitted
from matinee.models.methods import Ranked, Recommender, SimilarMethod
from matinee.pipeline.group import rank_for_group
from matinee.pipeline.methods import recommender, similar_method
from matinee.pipeline.paging import CHOICE, Ranker, first_length, is_top_of, page, past_the_end, stage_lengths
from matinee.pipeline.rerank import SPARE, best, best_of_each, depth
from matinee.pipeline.retrieve import blocks
from matinee.pipeline.rewatch import WORTH_REPEATING, Rewatching, disliked
from matinee.pipeline.stars import StarPredictor

# The first stage of a list is as long as the default methods give at no more cost than one film.
SIMILAR_LENGTH = 20
RECOMMEND_LENGTH = 50
TASTE_SHARE = 0.2  # of its score, that a similar film loses for being the last that a person would choose
MAX_CHUNK = 2048  # people that a thread takes at a time
MIN_CHUNKS = 8  # so that every core has work, and progress shows
SCORE_ROUNDING = 1e-6  # a score that shows as `min_score` passes it


def as_picks(
    subject: Film | str,
    fitted: Fitted,
    ranked: Ranked,
    options: ListOptions,
    explain: Callable[[], list[str]],
    predict: Callable[[], Mapping[str, Array]] = dict,
    notes: Sequence[str] = (),
) -> Picks:
    shown = fitted.cached(_field_finder)(options.show) if options.show else ()
    return Picks(subject, fitted.films, *ranked, explain, predict, list(notes), options.offset, shown)


def _field_finder(fitted: Fitted) -> Callable[[Sequence[str]], Sequence[str]]:
    """Remembers the last, since a list for everyone asks again and again."""
    return lru_cache(1)(lambda names: tuple(dict.fromkeys(find_field(fitted.films, name) for name in names)))


def on_offer(selection: Selection, taste: Taste, options: ListOptions, spared: Sequence[int] = ()) -> Selection:
    """Without the films that `seen` rules out for this person, unless they are `spared`."""
    is_out = np.full(len(selection.allowed), options.seen == "only")
    is_out[taste.films] = False
    is_out[ruled_out([taste], options)] = True
    is_out[list(spared)] = False
    return selection.without(is_out) if is_out.any() else selection


def similar(
    fitted: Fitted, film: int, options: SimilarOptions, selection: Selection, taste: Taste | None = None
) -> Picks:
    method = similar_method(fitted, options)
    offered = selection if taste is None else on_offer(selection, taste, options)
    picks = _film_list(fitted, method, film, partial(method.rank, film), options, offered, taste)
    if len(selection.rows) and not len(offered.rows):
        picks.notes += _why_none_for([taste] if taste is not None else [], options, selection)
    return picks


def similar_to_all(fitted: Fitted, options: SimilarOptions, selection: Selection) -> Iterator[Picks]:
    """The first stage of every list is ranked together."""
    method = similar_method(fitted, options)
    length = next(stage_lengths(options, first_length(method, options, SIMILAR_LENGTH)))
    first_stage = (selection.widened(CHOICE * length), depth(options, length))
    is_plain = is_top_of(length, options) and options.min_score is None

    def rank(film: int, first: Ranked, offered: Selection, count: int) -> Ranked:
        return first if (offered, count) == first_stage else method.rank(film, offered, count)

    def list_of(film: int, first: Ranked) -> Picks:
        if is_plain and len((ranked := best(*first, options.n))[0]):
            return as_picks(fitted.films[film], fitted, ranked, options, partial(method.explain, film, ranked[0]))
        return _film_list(fitted, method, film, partial(rank, film, first), options, selection)

    every = zip(track("Listing films", range(len(fitted.films))), method.rank_all(*first_stage), strict=True)
    withdrawn = set(fitted.withdrawn.tolist())
    return (list_of(film, first) for film, first in every if film not in withdrawn)


def _film_list(
    fitted: Fitted,
    method: SimilarMethod,
    film: int,
    ranker: Ranker,
    options: SimilarOptions,
    selection: Selection,
    taste: Taste | None = None,
) -> Picks:
    leaning = None
    if taste:
        from matinee.pipeline.leaning import Leaning

        leaning = Leaning(fitted, taste)

    def rank(offered: Selection, count: int) -> Ranked:
        others, scores = ranker(offered, count + SPARE if leaning else count)
        if leaning:
            others, scores = best(others, scores, count + SPARE)
            scores = scores - TASTE_SHARE * np.abs(scores) * (1 - leaning.liking(others))
        if options.min_score is not None:
            scores = np.where(scores >= options.min_score - SCORE_ROUNDING, scores, -np.inf)
        return others, scores

    def reasons() -> list[str]:
        plain = method.explain(film, rows)
        return leaning.reasons(rows, plain) if leaning else plain

    first = SIMILAR_LENGTH if leaning else first_length(method, options, SIMILAR_LENGTH)
    rows, scores = page(fitted, rank, selection, options, first)
    notes = []
    if not len(rows) and len(selection.rows):
        notes.append(_why_none_alike(film, ranker, options, selection))
    return as_picks(fitted.films[film], fitted, (rows, scores), options, reasons, notes=notes)


def _why_none_alike(film: int, ranker: Ranker, options: SimilarOptions, selection: Selection) -> str:
    if options.offset:
        return past_the_end(options)
    others = len(selection.rows) - int(selection.allowed[film])
    best_score = ranker(selection, SIMILAR_LENGTH)[1].max(initial=-np.inf)
    if not others:
        return "Nothing is left: the only film to choose from is the one that was asked about."
    if best_score > -np.inf and options.min_score is not None:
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
        offered = selection.without(~np.isin(np.arange(len(fitted.films)), people.films))
        offered.whole = False
    if len(group) > 1 or len(group[0].unwanted) or options.seen != "exclude":
        excluded = Ratings.of([Taste.of("", ruled_out(group, options))] * len(group))

    def rank(offered: Selection, count: int) -> Ranked:
        if len(group) > 1:
            return rank_for_group(fitted, method, people, excluded, offered, count)
        (films,), (scores,) = method.rank(people, excluded, offered, count)
        return films, scores

    first = RECOMMEND_LENGTH if len(group) > 1 else first_length(method, options, RECOMMEND_LENGTH)
    rows, scores = page(fitted, rank, offered, options, first)
    details = Details(fitted, method, people, range(len(group)), rows)
    notes = [] if len(rows) else _why_none_for(group, options, selection)
    names = listed([taste.name for taste in group])
    return as_picks(names, fitted, (rows, scores), options, details.reasons, details.stars, notes)


def ruled_out(group: Sequence[Taste], options: ListOptions) -> Array:
    """The films that anyone has turned down or seen. Of the seen ones, rewatches rule out only the disliked."""
    seen = [taste.films if options.seen == "exclude" else disliked(taste) for taste in group]
    return np.concatenate([*seen, *(taste.unwanted for taste in group)])


def _why_none_for(group: Sequence[Taste], options: ListOptions, selection: Selection) -> list[str]:
    """An empty selection says why itself."""
    films = selection.rows
    if not len(films):
        return []
    if options.offset:
        return [past_the_end(options)]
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
    fitted: Fitted,
    people: Ratings,
    options: RecommendOptions,
    selection: Selection,
    unwanted: Mapping[str, Array] | None = None,
) -> Iterator[Picks]:
    """`unwanted` has the films that some of the people have turned down."""
    unwanted = unwanted or {}

    def alone(taste: Taste) -> Picks:
        return recommend(fitted, [replace(taste, unwanted=unwanted.get(taste.name, no_films()))], options, selection)

    if options.seen != "exclude":  # then each person has a choice of films of their own
        yield from (alone(people[person]) for person in track("Listing people", range(len(people))))
        return
    method = recommender(fitted, options)

    def lists_of(chunk: Ratings) -> tuple[Ratings, dict[int, Ranked]]:
        lists: dict[int, Ranked] = {}
        for block in blocks(chunk):
            ranked = _pages(fitted, method, chunk.take(block), options, selection)
            lists.update(zip(block.tolist(), ranked, strict=True))
        return chunk, lists

    size = min(max(len(people) // MIN_CHUNKS, 1), MAX_CHUNK)
    firsts = track("Listing people", range(0, len(people), size))
    chunks = (people.between(first, min(first + size, len(people))) for first in firsts)
    with blas_on_one_thread():
        for chunk, lists in in_parallel(lists_of, chunks):
            for person, name in enumerate(chunk.people):
                if name in unwanted:
                    yield alone(chunk[person])
                    continue
                rows, scores = lists[person]
                details = Details(fitted, method, chunk, (person,), rows)
                notes = [] if len(rows) else _why_none_for([chunk[person]], options, selection)
                yield as_picks(name, fitted, (rows, scores), options, details.reasons, details.stars, notes)


def _pages(
    fitted: Fitted, method: Recommender, people: Ratings, options: RecommendOptions, selection: Selection
) -> list[Ranked]:
    """A page for each person. They are ranked together, at each stage that any of them needs."""
    first = first_length(method, options, RECOMMEND_LENGTH)
    ranked = cache(partial(method.rank, people, people))
    if len(selection.rows) and is_top_of(first, options):
        return best_of_each(*ranked(selection, first), options.n)

    def rank(person: int, offered: Selection, count: int) -> Ranked:
        films, scores = ranked(offered, count)
        return films[person], scores[person]

    return [page(fitted, partial(rank, person), selection, options, first) for person in range(len(people))]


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
