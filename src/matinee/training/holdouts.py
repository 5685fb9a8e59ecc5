"""Exercises for the blend: ratings are hidden from the signals, and the blend learns to find them."""

from dataclasses import dataclass, replace

import numpy as np

from matinee.data.arrays import Array
from matinee.data.ratings import DAY, LIKED, Ratings
from matinee.models.mlp import Lists
from matinee.pipeline.features import FeatureExtractor
from matinee.pipeline.retrieve import CANDIDATES, Pool, blocks

PUPILS = 4000  # people of the sample who do the exercises
HOLES = 0.15  # the share of a history hidden at random
STARRED = 24  # of a person's hidden ratings teach the stars
RETURN_WEIGHT = 0.8
NEWCOMER_WEIGHT = 0.8


@dataclass(frozen=True)
class Exercise:
    """For the same people: what is shown, what is to be found, and what is neither right nor wrong."""

    blend: str
    shown: Ratings
    hidden: Ratings
    barred: Ratings
    weight: float = 1.0


def _some(people: Ratings, share: float, rng: np.random.Generator) -> Array:
    """Marks every rating of a random share of the people."""
    return (rng.random(len(people)) < share).repeat(people.lengths)


def _tails(people: Ratings, rng: np.random.Generator) -> tuple[Array, Array]:
    """Marks what people rated on coming back after a break, and for the others their last few films."""
    owners, place = people.owners(), np.arange(len(people.films))
    before, after = place - people.starts[owners], people.starts[owners + 1] - 1 - place
    returns = (np.diff(people.times.astype(np.int64), prepend=0) >= DAY) & (before >= 5) & (after >= 4)
    returns &= (people.times[place - 1] > 0) & _some(people, 0.7, rng)
    lot = returns * rng.random(len(place)) * np.exp2(-after / 40)  # late breaks are likelier, and hide less
    best, cut = np.zeros(len(people)), np.full(len(people), len(place))
    np.maximum.at(best, owners, lot)
    drawn = np.flatnonzero((lot > 0) & (lot == best[owners]))
    cut[owners[drawn]] = drawn
    dated = people.sums(people.times != people.times[people.starts[owners]]) > 0
    last_few = np.minimum(people.lengths // 5, 10) * (dated & (best == 0))
    later: Array = place >= cut[owners]
    return later, after < (last_few * rng.uniform(1, 2, len(people))).astype(int)[owners]


def _first(people: Ratings, marked: Array, most: int | Array) -> Array:
    """The first few marked ratings of each person."""
    earlier = people.sums(marked).cumsum() - people.sums(marked)
    first: Array = marked & (marked.cumsum() <= (earlier + most).repeat(people.lengths))
    return first


def draw(people: Ratings, seed: int) -> tuple[Ratings, list[Exercise]]:
    """What the signals may learn from, and exercises on the rest."""
    rng = np.random.default_rng(seed)
    pupils = people.owners() < PUPILS
    later, following = (marks & pupils for marks in _tails(people, rng))
    past = ~later & ~following
    holes = pupils & past & (rng.random(len(past)) < HOLES)
    known = past & ~holes
    undated = replace(people, times=people.times * ~_some(people, 0.1, rng))
    # A newcomer names a few favourites, with no dates.
    liked = known & ~(people.stars < LIKED)
    chance = rng.uniform(1, 7, len(people)) / np.maximum(people.sums(liked), 1)
    named = liked & (rng.random(len(past)) < chance.repeat(people.lengths))
    newcomers = replace(people, stars=np.full_like(people.stars, 5), times=np.zeros_like(people.times))
    # Any stretch of what is hidden at the end can be followed on from.
    lead_in = _first(people, ~past, rng.integers(3, 11, len(people)).clip(max=people.sums(~past) // 2))
    seen, before, led_in = people.where(known), people.where(past), people.where(past | lead_in)
    with_holes = undated.where(known), people.where(holes), people.where(~holes)
    return seen, [
        Exercise("stars", *with_holes),
        Exercise("whole", *with_holes),
        Exercise("whole", newcomers.where(named), people.where(~known), seen, NEWCOMER_WEIGHT),
        Exercise("whole", before, people.where(_first(people, later, 40)), before, RETURN_WEIGHT),
        Exercise("recent", before, people.where(_first(people, following, 10)), before),
        Exercise("recent", led_in, people.where(_first(people, ~past & ~lead_in, 10)), led_in),
    ]


def ranking_lists(exercise: Exercise, pool: Pool) -> list[Lists]:
    """Each person's shortlist, with the hidden films that they liked as its targets."""
    liked = exercise.hidden.where(~(exercise.hidden.stars < LIKED))
    useful = np.flatnonzero((liked.lengths > 0) & (exercise.shown.lengths > 0))
    lists, recent = [], exercise.blend == "recent"
    for block in blocks(exercise.shown.take(useful)):
        shown, wanted = exercise.shown.take(useful[block]), liked.take(useful[block])
        people = pool.evidence.histories(shown)
        films, real = pool.shortlist(people, exercise.barred.take(useful[block]), CANDIDATES, recent)
        sought = np.zeros((len(block), len(pool) + 1), bool)
        sought[wanted.owners(), pool.places[wanted.films]] = True
        hits = np.take_along_axis(sought, pool.places[films], 1)
        worth = exercise.weight / wanted.lengths[:, None] ** 0.6  # keen raters must not drown the rest
        targets, weights = (hits * worth).astype(np.float32), real.astype(np.float32)
        if exercise.blend == "unrated":  # as `chance_slope` takes them
            weights *= worth * (shown.sums(~(shown.stars < LIKED)) + wanted.lengths)[:, None]
        found = hits.any(1)
        lists.append((pool.evidence.features(people, films, recent)[found], targets[found], weights[found]))
    return lists


def star_lists(exercise: Exercise, evidence: FeatureExtractor) -> list[Lists]:
    """Some of each person's hidden ratings, with how far the stars lie from the usual as targets."""
    hidden = exercise.hidden.where(_first(exercise.hidden, ~np.isnan(exercise.hidden.stars), STARRED))
    useful = np.flatnonzero(hidden.lengths)
    lists = []
    for block in blocks(exercise.shown.take(useful)):
        people, rated = evidence.histories(exercise.shown.take(useful[block])), hidden.take(useful[block])
        real = np.arange(STARRED) < rated.lengths[:, None]
        places = (rated.starts[:-1, None] + np.arange(STARRED)) * real
        films = rated.films[places].astype(np.intp)
        targets = rated.stars[places] - evidence.popularity.usual_stars[films] - people.offset
        lists.append((evidence.features(people, films), targets, real.astype(np.float32)))
    return lists
