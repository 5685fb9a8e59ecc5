"""Ways to hide some ratings. For ratings listed by person and film id, a seed hides what it does in holdout.py."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from matinee.data.arrays import Array
from matinee.data.errors import MatineeError
from matinee.data.films import Films
from matinee.data.ratings import DAY, LIKED, Ratings


class Description(NamedTuple):
    hides: str
    needs: str  # of a person


SPLITS = {
    "random": Description("a random fifth of each person's ratings", "five ratings"),
    "later": Description(
        "what each person rated after their last break of a day", "five ratings on each side of a day's break"
    ),
    "next": Description("each person's latest fifth, ten at most", "five ratings"),
    "cold": Description("every rating of a random 15% of the films", "a rating of one of the films drawn"),
    "newcomer": Description(
        "a fifth of the people, who each name five favourites", "ten films with 4.5 stars or more, or with no stars"
    ),
}
MAX_PEOPLE = 10_000  # who are tested, by default
ONE_IN = 5  # ratings, or people, is hidden
MAX_NEXT = 10
MIN_SESSION = 5  # ratings on each side of a break
COLD_FRACTION = 0.15
FAVOURITE = 4.5  # stars
MIN_FAVOURITES = 10
NAMED_FAVOURITES = 5
NAMED_STARS = 5.0  # as `--like` gives


@dataclass(frozen=True, eq=False)
class Split:
    films: Films  # in order of id, since a library's own order tells how often a film was rated
    rows: Array  # where each of them is in the library
    train: Ratings  # what a method may learn from
    shown: Ratings  # the histories of the people who are tested
    hidden: Ratings  # of the same people
    among: Array | None = None  # the films to choose from, if not all
    tests_strangers: bool = False  # then `shown` is no part of `train`


def liked(ratings: Ratings) -> Ratings:
    """A watch without stars counts too."""
    return ratings.where(~(ratings.stars < LIKED))


def reindexed(ratings: Ratings, order: Array) -> Ratings:
    """The same ratings, for the catalogue `films.take(order)`."""
    return ratings.renumbered(order.argsort().astype(np.int32))


def make_split(films: Films, ratings: Ratings, name: str, seed: int, max_people: int) -> Split:
    _check(ratings, name)
    _check_sampling(seed, max_people)
    rows = _by_id(films)
    films = films.take(rows)
    ratings = reindexed(ratings, rows)
    rng = np.random.default_rng(seed)
    shuffled_people = np.random.default_rng([seed, 1]).permutation(len(ratings))
    if name == "newcomer":
        split = _hide_people(films, rows, ratings, shuffled_people, max_people, rng)
    else:
        split = _hide_ratings(films, rows, ratings, np.sort(shuffled_people[:max_people]), name, rng)
    if not len(split.hidden) or not len(split.train.films):
        raise MatineeError(f"Too few ratings for the split {name!r}: it tests people who have {SPLITS[name].needs}.")
    return split


def hold_out_half(films: Films, ratings: Ratings, seed: int, max_people: int) -> Split:
    """Hides every rating of a random half of the people."""
    _check_sampling(seed, max_people)
    rows = _by_id(films)
    ratings = reindexed(ratings, rows)
    shuffled_people = np.random.default_rng([seed, 1]).permutation(len(ratings))
    count = min(max_people, len(ratings) // 2)
    hidden = ratings.take(np.sort(shuffled_people[:count]))
    train = ratings.take(np.sort(shuffled_people[count:]))
    shown = hidden.where(np.zeros(len(hidden.films), bool))
    return Split(films.take(rows), rows, train, shown, hidden, tests_strangers=True)


def _by_id(films: Films) -> Array:
    ids = films.text("id")
    return np.array(sorted(range(len(ids)), key=lambda row: (len(ids[row]), ids[row])))


def _check_sampling(seed: int, max_people: int) -> None:
    if seed < 0 or max_people < 1:
        raise MatineeError("The seed must be 0 or more, and the number of people 1 or more.")


def _check(ratings: Ratings, name: str) -> None:
    if name not in SPLITS:
        raise MatineeError(f"There is no split {name!r}. Choose from {', '.join(SPLITS)}.")
    if not len(ratings.films):
        raise MatineeError("This library has no ratings to hide. Build one with ratings or watches to evaluate on.")
    if name in ("later", "next") and ratings.times.min() == ratings.times.max():
        raise MatineeError(f"The split {name!r} needs the time of each rating, which this library lacks. Try random.")


def _hide_ratings(
    films: Films, rows: Array, ratings: Ratings, sample: Array, name: str, rng: np.random.Generator
) -> Split:
    """Weak generalisation: the people who are tested are in the training data too."""
    is_sampled = np.isin(np.arange(len(ratings)), sample)
    among = None
    if name == "cold":
        rated = np.flatnonzero(np.bincount(ratings.films))
        among = rated[rng.random(len(rated)) < COLD_FRACTION]
        is_hidden = np.isin(ratings.films, among)
    else:
        sampled = ratings.take(sample)
        chosen = _after_break(sampled) if name == "later" else _fifth(sampled, rng, latest=name == "next")
        is_hidden = np.zeros(len(ratings.films), bool)
        is_hidden[is_sampled.repeat(ratings.lengths)] = chosen
    known = ratings.where(~is_hidden)
    hidden = ratings.where(is_hidden)
    tested = np.flatnonzero(is_sampled & (hidden.lengths > 0))
    train = known.take(np.flatnonzero(known.lengths))
    return Split(films, rows, train, known.take(tested), hidden.take(tested), among)


def _hide_people(
    films: Films, rows: Array, ratings: Ratings, shuffled_people: Array, max_people: int, rng: np.random.Generator
) -> Split:
    """Strong generalisation: the fit never meets the people who are tested."""
    has_enough = ratings.sums(_is_favourite(ratings)) >= MIN_FAVOURITES
    count = min(max_people, max(1, len(ratings) // ONE_IN))
    tested = np.sort(shuffled_people[has_enough[shuffled_people]][:count])
    train = ratings.take(np.setdiff1d(np.flatnonzero(ratings.lengths), tested))
    newcomers = ratings.take(tested)
    is_named = _ranks(newcomers, _lots(newcomers, rng), ~_is_favourite(newcomers)) < NAMED_FAVOURITES
    named = newcomers.where(is_named)
    shown = replace(
        named,
        stars=np.full_like(named.stars, NAMED_STARS),
        times=np.zeros_like(named.times),
        plays=np.ones_like(named.plays),
    )
    return Split(films, rows, train, shown, newcomers.where(~is_named), tests_strangers=True)


def _is_favourite(ratings: Ratings) -> Array:
    is_favourite: Array = ~(ratings.stars < FAVOURITE)
    return is_favourite


def _positions(ratings: Ratings) -> Array:
    """For each rating, how many of the person's come before it."""
    positions: Array = np.arange(len(ratings.films)) - ratings.starts[:-1].repeat(ratings.lengths)
    return positions


def _ranks(ratings: Ratings, *keys: Array) -> Array:
    """Each rating's place among the person's, from 0. As in `np.lexsort`, the last key counts most."""
    ranks = np.empty(len(ratings.films), int)
    ranks[np.lexsort((*keys, ratings.owners()))] = _positions(ratings)
    return ranks


def _lots(ratings: Ratings, rng: np.random.Generator) -> Array:
    """A random number for each rating, drawn in order of person and film."""
    lots = np.empty(len(ratings.films))
    lots[np.lexsort((ratings.films, ratings.owners()))] = rng.random(len(lots))
    return lots


def _after_break(ratings: Ratings) -> Array:
    """Marks what came after each person's last break of a day with five ratings on each side."""
    owners = ratings.owners()
    positions = _positions(ratings)
    remaining = ratings.lengths[owners] - positions
    previous_times = np.roll(ratings.times, 1).astype(np.int64)
    follows_break = (previous_times > 0) & (ratings.times - previous_times >= DAY)
    is_return = follows_break & (positions >= MIN_SESSION) & (remaining >= MIN_SESSION)
    last_return = np.zeros(len(ratings), int)
    np.maximum.at(last_return, owners[is_return], positions[is_return])
    is_later: Array = (positions >= last_return[owners]) & (last_return[owners] > 0)
    return is_later


def _fifth(ratings: Ratings, rng: np.random.Generator, latest: bool) -> Array:
    """Marks a random fifth of each person's ratings, or their latest fifth up to ten."""
    lengths = ratings.lengths.repeat(ratings.lengths)
    lots = _lots(ratings, rng)
    if latest:
        ranks = _ranks(ratings, lots, ratings.times)
        counts = np.minimum(lengths // ONE_IN, MAX_NEXT)
    else:
        ranks = _ranks(ratings, lots)
        counts = lengths // ONE_IN
    is_hidden: Array = ranks >= lengths - counts
    return is_hidden
