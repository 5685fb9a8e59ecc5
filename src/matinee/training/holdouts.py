"""Hold-out tasks: ratings are hidden from the models, and a ranker learns to find them."""

from dataclasses import dataclass, replace

import numpy as np

from matinee.data.arrays import Array
from matinee.data.ratings import DAY, LIKED, Ratings
from matinee.models.histories import FAVOURITE
from matinee.pipeline.rank import RECENT, STARS, WHOLE

MAX_USERS = 4000  # of the sample, whose ratings are held out
HOLDOUT_FRACTION = 0.15  # of a history, at random
UNDATED_FRACTION = 0.1  # of the people are shown without their dates
RETURNING_FRACTION = 0.7  # of the people who came back after a break are cut there; the others give their last few
SIDE_OF_BREAK = 5  # ratings, at least, on each side of such a break
BREAK_HALF_LIFE = 40  # late breaks are likelier, and hide less: by half for this many ratings after them
MAX_RETURNED = 40  # ratings after a break that are to be found
NEXT_FILMS = 10
LEAD_IN = (3, 11)  # hidden ratings that a second task for `--recent` shows, from and below
NAMED = (2, 8)  # favourites that a newcomer names, on average, from and to
# Coming back is the real case, but a few returning people would be learnt by heart. So its weight is the square of
# their number over RETURNING_PEOPLE, within these bounds.
RETURNING_PEOPLE = 140
RETURN_WEIGHTS = (0.8, 7.0)
NEWCOMER_WEIGHT = 0.8


@dataclass(frozen=True)
class HoldoutTask:
    """For the same people: what is shown, what is to be found, and what is neither right nor wrong."""

    ranker: str
    shown: Ratings
    hidden: Ratings
    excluded: Ratings
    weight: float = 1.0
    rewards_discovery: bool = True  # a hit counts for more, the fewer people like the film


def holdouts(people: Ratings, seed: int) -> tuple[Ratings, list[HoldoutTask]]:
    """What the models may learn from, and tasks on the rest."""
    rng = np.random.default_rng(seed)
    takes_part = people.owners() < MAX_USERS
    after_break = _after_a_break(people, rng) & takes_part
    last_few = _last_few(people, after_break, rng) & takes_part
    future = after_break | last_few
    at_random = takes_part & ~future & (rng.random(len(future)) < HOLDOUT_FRACTION)
    known = ~future & ~at_random
    training = people.where(known)
    past = people.where(~future)

    undated = replace(people, times=people.times * ~_some_people(people, UNDATED_FRACTION, rng))
    gaps = (undated.where(known), people.where(at_random), people.where(~at_random))
    newcomers = _favourites(people, known, rng)
    returned = people.where(first_of_each(people, after_break, MAX_RETURNED))
    return_weight = float(np.clip((np.count_nonzero(returned.lengths) / RETURNING_PEOPLE) ** 2, *RETURN_WEIGHTS))
    # Any stretch of what is hidden at the end can be followed on from.
    lead_in = first_of_each(people, future, rng.integers(*LEAD_IN, len(people)).clip(max=people.sums(future) // 2))
    led_in = people.where(~future | lead_in)
    return training, [
        HoldoutTask(STARS, *gaps),
        HoldoutTask(WHOLE, *gaps),
        HoldoutTask(STARS, newcomers, people.where(at_random), training),
        HoldoutTask(WHOLE, newcomers, people.where(~known), training, NEWCOMER_WEIGHT),
        HoldoutTask(WHOLE, past, returned, past, return_weight),
        HoldoutTask(RECENT, past, people.where(first_of_each(people, last_few, NEXT_FILMS)), past),
        HoldoutTask(RECENT, led_in, people.where(first_of_each(people, future & ~lead_in, NEXT_FILMS)), led_in),
    ]


def first_of_each(people: Ratings, marked: Array, most: int | Array) -> Array:
    """Marks the first few marked ratings of each person."""
    counts = people.sums(marked)
    before = counts.cumsum() - counts
    first: Array = marked & (marked.cumsum() <= (before + most).repeat(people.lengths))
    return first


def _as_newcomers(people: Ratings, named: Array) -> Ratings:
    """Only the marked films, as favourites: five stars, and no dates."""
    return replace(people, stars=np.full_like(people.stars, 5), times=np.zeros_like(people.times)).where(named)


def _favourites(people: Ratings, known: Array, rng: np.random.Generator) -> Ratings:
    """Drawn from each person's top ratings or, where those are few, from all that they liked."""
    loved = known & (people.stars >= FAVOURITE)
    has_enough = (people.sums(loved) >= NAMED[1]).repeat(people.lengths)
    liked = np.where(has_enough, loved, known & ~(people.stars < LIKED))
    chance = rng.uniform(*NAMED, len(people)) / np.maximum(people.sums(liked), 1)
    return _as_newcomers(people, liked & (rng.random(len(liked)) < chance.repeat(people.lengths)))


def _some_people(people: Ratings, fraction: float, rng: np.random.Generator) -> Array:
    """Marks every rating of a random fraction of the people."""
    return (rng.random(len(people)) < fraction).repeat(people.lengths)


def _ratings_after(people: Ratings) -> Array:
    """For each rating, how many of the person's come after it."""
    after: Array = people.starts[1:].repeat(people.lengths) - 1 - np.arange(len(people.films))
    return after


def _after_a_break(people: Ratings, rng: np.random.Generator) -> Array:
    """Marks what people rated on coming back after a break of a day, drawn at random."""
    owners = people.owners()
    places = np.arange(len(owners))
    after = _ratings_after(people)
    is_return = (np.diff(people.times.astype(np.int64), prepend=0) >= DAY) & (people.times[places - 1] > 0)
    is_return &= (places - people.starts[owners] >= SIDE_OF_BREAK) & (after >= SIDE_OF_BREAK - 1)
    is_return &= _some_people(people, RETURNING_FRACTION, rng)
    lots = is_return * rng.random(len(places)) * np.exp2(-after / BREAK_HALF_LIFE)
    highest = np.zeros(len(people))
    np.maximum.at(highest, owners, lots)
    drawn = np.flatnonzero((lots > 0) & (lots == highest[owners]))
    cuts = np.full(len(people), len(places))
    cuts[owners[drawn]] = drawn
    marked: Array = places >= cuts[owners]
    return marked


def _last_few(people: Ratings, after_break: Array, rng: np.random.Generator) -> Array:
    """Marks the last few ratings of the people who have dates, and were not cut at a break."""
    owners = people.owners()
    is_dated = people.sums(people.times != people.times[people.starts[owners]]) > 0
    counts = np.minimum(people.lengths // 5, NEXT_FILMS) * (is_dated & (people.sums(after_break) == 0))
    marked: Array = _ratings_after(people) < (counts * rng.uniform(1, 2, len(people))).astype(int)[owners]
    return marked
