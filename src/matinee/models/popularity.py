"""How many people watched each film, when, and what they made of it."""

from functools import partial

import numpy as np

from matinee.data.arrays import Array, Arrays
from matinee.data.films import Films
from matinee.data.ratings import DAY, LIKED, Ratings
from matinee.models.histories import PERSON_DOUBT, Histories
from matinee.models.partitions import PartitionedRatings

ERAS = 32  # stretches of time with equally many ratings
FILM_DOUBT = 5  # a film's mean is believed as if it had this many more, average, ratings
YEAR = 31_557_600
# `buffs` is how much a film's viewers watch, and `return share` how many of them came to it after their first day.
# The first three are also compared with a person's films.
TRAITS = ("fame", "quality", "age", "liked share", "buffs", "return share")
FEATURES = (
    *TRAITS,
    *(f"{trait} gap/{weighing}" for weighing in ("watched", "last2", "last10") for trait in TRAITS[:3]),
    *("in their time", "since their time", "years after their time"),
    *("history length", "generosity", "dated", "last sitting", "days active", "usual fame"),
)


def tally(block: Ratings, size: int) -> Arrays:
    starred = ~np.isnan(block.stars)
    per_film = partial(np.bincount, block.films, minlength=size)
    return {
        "people": np.array(np.count_nonzero(block.lengths)),
        "watched": per_film(),
        "starred": per_film(starred),
        "stars": per_film(np.where(starred, block.stars, 0)),
        "histogram": np.bincount(np.rint(block.stars[starred] * 2).astype(int), minlength=11),
    }


def surprises(block: Ratings, usual_stars: Array) -> Array:
    """The stars less what the film usually gets and the person usually adds; 0 without stars."""
    starred = ~np.isnan(block.stars)
    surprise = np.where(starred, block.stars - usual_stars[block.films], 0)
    offsets = (block.sums(surprise) / (block.sums(starred) + PERSON_DOUBT)).astype(np.float32)
    return np.where(starred, surprise - offsets.repeat(block.lengths), 0)


def _details(block: Ratings, usual_stars: Array, edges: Array) -> Arrays:
    size, lengths = len(usual_stars), np.maximum(block.lengths, 1)
    per_film = partial(np.bincount, block.films, minlength=size)
    voice = (lengths**-0.5).repeat(block.lengths) * (block.times > 0)
    return {
        "surprise": per_film(surprises(block, usual_stars)),
        "liked share": per_film(~(block.stars < LIKED)),
        "buffs": per_film(np.log(lengths).repeat(block.lengths)),
        "return share": per_film(block.times - block.times[block.starts[block.owners()]] > DAY),
        "eras": np.bincount(block.films * np.int64(ERAS) + edges.searchsorted(block.times), voice, size * ERAS),
    }


def fit(films: Films, crowd: PartitionedRatings) -> Arrays:
    size, dates = len(films), crowd.sample.times[crowd.sample.times > 0]
    edges = np.quantile(dates if len(dates) else [0], np.arange(1, ERAS + 1) / ERAS).astype(np.uint32)
    totals = crowd.total(partial(tally, size=size))
    watched, starred = totals["watched"], totals["starred"]
    mean = totals["stars"].sum() / starred.sum() if starred.any() else 3.5
    rough = ((totals["stars"] + FILM_DOUBT * mean) / (starred + FILM_DOUBT)).astype(np.float32)
    details = crowd.total(partial(_details, usual_stars=rough, edges=edges[:-1]))
    quality = (details["surprise"] + (rough - mean) * starred) / (starred + FILM_DOUBT)

    def share(name: str) -> Array:
        usual = details[name].sum() / max(watched.sum(), 1)
        shares: Array = (details[name] + FILM_DOUBT * usual) / (watched + FILM_DOUBT)
        return shares

    years = films.number("year")
    rated_years = years[(watched > 0) & (years > 0)]
    newest = np.array(rated_years.max() if len(rated_years) else np.nanmax(years, initial=0))
    eras = details["eras"].reshape(size, ERAS)
    eras = (eras / np.maximum(eras.sum(0), 1e-9) + 2e-5) / (eras.sum(1, keepdims=True) / max(eras.sum(), 1e-9) + 2e-5)
    traits = [np.log1p(watched), quality, age(years, newest), *map(share, TRAITS[3:])]
    return {
        **totals,
        "mean": np.array(mean, np.float32),
        "newest": newest,
        "edges": edges,
        "eras": eras.astype(np.float32),  # how much more watched than usual, in each era
        "traits": np.stack(traits, 1).astype(np.float32),
    }


def age(years: Array, newest: Array) -> Array:
    """Films newer than every rated one count as just out; films with no year, as middle-aged."""
    ages: Array = np.log(5 + np.nan_to_num(newest - years, nan=15).clip(0, 150))
    return ages


class Popularity:
    """Features of candidates by themselves, and beside a person's habits."""

    def __init__(self, arrays: Arrays) -> None:
        self.traits, self.eras, self.edges = arrays["traits"], arrays["eras"], arrays["edges"]
        self.usual_stars = arrays["mean"] + self.traits[:, 1]
        self.newest = float(arrays["newest"])
        gap = np.arange(ERAS, dtype=np.float32) - np.arange(ERAS, dtype=np.float32)[:, None]
        around, after = np.exp2(-abs(gap) / 1.5), np.exp2(-abs(gap) / 2) * (gap >= 0)
        self.around, self.after = around / around.sum(1, keepdims=True), after / after.sum(1, keepdims=True)

    def features(self, people: Histories, candidates: Array) -> Array:
        """People by FEATURES by candidates."""
        out = np.empty((len(people), len(FEATURES), candidates.shape[1]), np.float32)
        traits = out[:, :6]
        traits[:] = self.traits.take(candidates, 0).mT
        shares = people.weights[:, [0, 3, 4]]
        shares /= shares.sum(2, keepdims=True) + 1e-9
        known = self.traits.take(people.films, 0)[..., :3]
        usual = shares @ known
        spread = np.sqrt(np.maximum(shares @ np.square(known) - np.square(usual), 0) + 0.03)
        out[:, 6:15] = ((traits[:, None, :3] - usual[..., None]) / spread[..., None]).reshape(len(people), 9, -1)

        # Someone with no dates, or with dates after the library's last, lives at its end.
        times, dated = people.times, people.times[:, :1] > 0
        present = np.where(times > 0, np.minimum(times, self.edges[-1]), self.edges[-1])
        era = self.edges[:-1].searchsorted(present)
        periods = np.concatenate([shares[:, :1] @ self.around.take(era, 0), self.after.take(era[:, :1], 0)], 1)
        out[:, 15:17] = np.log(periods @ self.eras.take(candidates, 0).mT + 1e-3) * dated[..., None]
        released = self.newest + 5 - np.exp(traits[:, 2])
        out[:, 17] = np.arcsinh(released - (1970 + present[:, :1] / YEAR).astype(np.float32)) * dated

        length, days_ago = people.real.sum(1, keepdims=True), (times[:, :1] - times) * (times > 0) / DAY
        sitting = ((days_ago < 1) & people.real).sum(1, keepdims=True) / np.maximum(length, 1)
        active = np.log1p(days_ago.max(1, keepdims=True))
        habits = [np.log1p(length), people.offset, dated, sitting, active, usual[:, 0, :1]]
        out[:, 18:] = np.concatenate(habits, 1)[..., None]
        return out
