"""How many people watched each film, when, and what they made of it."""

from functools import partial

import numpy as np

from matinee.data.arrays import Array, Arrays
from matinee.data.ratings import DAY, LIKED, Ratings
from matinee.data.splice import resized
from matinee.models.base import Feature, FilmUpdate, Model
from matinee.models.fitted import Fitted
from matinee.models.histories import BY_LAST2, BY_LAST10, BY_WATCHED, USER_SHRINKAGE, WEIGHTINGS, Histories
from matinee.models.partitions import PartitionedRatings
from matinee.models.relations import Head

YEAR = 31_557_600  # seconds
ERAS = 32  # stretches of time with equally many ratings
ERA_SMOOTHING = 2e-5  # added to a film's share of an era's viewings
ITEM_SHRINKAGE = 5  # a film's mean is believed as if it had this many more, average, ratings
USUAL_STARS = 3.5  # where a library has none
AGE_OFFSET = 5  # years added before the logarithm, so that the newest films are not far from all others
UNKNOWN_AGE = 15
MIN_VARIANCE = 0.03  # of a trait within one history
MAX_HEAD = 8192  # dense films-by-films matrices cover at most this many films
MIN_HEAD = 1000  # and at least this many, if so many are rated
HEAD_RATINGS = 10  # beyond that, only films with this many ratings: fewer give no weights worth keeping

# `buffs` is how much a film's viewers watch, and `return share` how many of them came to it after their first day.
TRAITS = ("fame", "quality", "age", "liked share", "buffs", "return share")
FAME, QUALITY, AGE, LIKED_SHARE = range(4)
COMPARED = TRAITS[:3]  # with the person's own films, in these weightings
COMPARED_BY = [BY_WATCHED, BY_LAST2, BY_LAST10]
HABITS = ("history length", "generosity", "dated", "last sitting", "days active", "usual fame")


class Popularity(Model):
    """Counts and biases, and features of candidates by themselves and beside a person's habits."""

    name = "popularity"
    needs_ratings = True
    features = (
        *map(Feature, TRAITS),
        *(
            Feature(f"{trait} gap/{WEIGHTINGS[weighting]}", sequential=weighting == BY_LAST2)
            for weighting in COMPARED_BY
            for trait in COMPARED
        ),
        Feature("in their time", needs_ratings=True),
        Feature("since their time", needs_ratings=True),
        Feature("years after their time"),
        *map(Feature, HABITS),
    )

    def __init__(self, fitted: Fitted) -> None:
        super().__init__(fitted)
        self.people = int(self.arrays["people"])
        self.watched = self.arrays["watched"]
        self.starred = self.arrays["starred"]
        self.star_sums = self.arrays["stars"]
        self.histogram = self.arrays["histogram"]  # ratings by half star
        self.mean_stars = self.arrays["mean"]
        self.traits = self.arrays["traits"]  # films by TRAITS
        self.era_ends = self.arrays["edges"]  # all 0 where the ratings have no times
        self.newest_year = float(self.arrays["newest"])  # of a rated film
        gap = np.arange(ERAS, dtype=np.float32) - np.arange(ERAS, dtype=np.float32)[:, None]
        self._eras_around = _rows_to_shares(np.exp2(-abs(gap) / 1.5))
        self._eras_after = _rows_to_shares(np.exp2(-abs(gap) / 2) * (gap >= 0))

    @classmethod
    def recount(cls, fitted: Fitted, ratings: PartitionedRatings) -> Arrays:
        return ratings.map_reduce(partial(_tally, size=len(fitted.films)))

    @classmethod
    def fit(cls, fitted: Fitted, ratings: PartitionedRatings) -> Arrays:
        totals = cls.recount(fitted, ratings)
        watched = totals["watched"]
        starred = totals["starred"]
        mean = totals["stars"].sum() / starred.sum() if starred.any() else USUAL_STARS
        shrunken_means = ((totals["stars"] + ITEM_SHRINKAGE * mean) / (starred + ITEM_SHRINKAGE)).astype(np.float32)
        era_ends = _era_ends(ratings.sample)
        details = ratings.map_reduce(partial(_details, expected_stars=shrunken_means, era_ends=era_ends))

        def shrunken_share(name: str) -> Array:
            usual = details[name].sum() / max(watched.sum(), 1)
            shares: Array = (details[name] + ITEM_SHRINKAGE * usual) / (watched + ITEM_SHRINKAGE)
            return shares

        quality = (details["residuals"] + (shrunken_means - mean) * starred) / (starred + ITEM_SHRINKAGE)
        years = fitted.films.number("year")
        rated_years = years[(watched > 0) & (years > 0)]
        newest = rated_years.max() if len(rated_years) else np.nanmax(years, initial=0)
        traits = [np.log1p(watched), quality, _log_age(years, newest), *map(shrunken_share, TRAITS[3:])]
        return {
            **totals,
            "mean": np.array(mean, np.float32),
            "newest": np.array(newest),
            "edges": era_ends,
            "eras": _era_lifts(details["eras"].reshape(-1, ERAS)),
            "traits": np.stack(traits, 1).astype(np.float32),
        }

    def extend(self, update: FilmUpdate) -> Arrays:
        known = len(self.watched)
        arrays = {name: resized(self.arrays[name], len(update.order)) for name in _BY_FILM}
        arrays["eras"][known:] = 1
        arrays["traits"][known:] = self.traits.mean(0)
        arrays["traits"][update.rows, AGE] = _log_age(update.fresh.number("year"), self.newest_year)
        return arrays

    def cold_start_targets(self, films: Array) -> Array:
        return self.traits.take(films, 0)

    def with_guesses(self, films: Array, guesses: Array) -> Arrays:
        traits = self.traits.copy()
        traits[films] = guesses
        traits[films, AGE] = self.traits[films, AGE]
        eras = self.arrays["eras"].copy()
        eras[films] = 1
        return {"traits": traits, "eras": eras}

    @property
    def expected_stars(self) -> Array:
        """What each film gets from a person with no bias."""
        stars: Array = self.mean_stars + self.traits[:, QUALITY]
        return stars

    @property
    def last_year(self) -> int:
        """The year in which the ratings end."""
        return int(1970 + self.era_ends[-1] / YEAR if self.era_ends[-1] else self.newest_year)

    @property
    def head_size(self) -> int:
        fewest = min(MIN_HEAD, int(np.count_nonzero(self.watched)))
        return min(MAX_HEAD, max(fewest, int(np.count_nonzero(self.watched >= HEAD_RATINGS))))

    def head(self, most: int = MAX_HEAD) -> Head:
        """The most watched films, for a dense films-by-films matrix."""
        return Head.most_watched(self.watched, min(self.head_size, most))

    def confidence(self, films: Array, half_believed: float = ITEM_SHRINKAGE) -> Array:
        """How far the ratings know each film. A pair with so many ratings each is `half_believed`."""
        watched = self.watched[films]
        confidence: Array = np.sqrt(watched / (watched + half_believed), dtype=np.float32)
        return confidence

    def surprise(self, films: Array) -> Array:
        """In bits: 1 for a film that half of the people like, 10 for one in a thousand."""
        admirers = self.watched[films] * self.traits[films, LIKED_SHARE]
        bits: Array = np.log2((self.people + 2) / (admirers + 1))
        return bits

    def feature_values(self, histories: Histories, candidates: Array) -> Array:
        traits = self.traits.take(candidates, 0).mT
        shares = histories.weights[:, COMPARED_BY]
        shares /= shares.sum(2, keepdims=True) + 1e-9
        own_traits = self.traits.take(histories.films, 0)[..., : len(COMPARED)]
        usual = shares @ own_traits
        variance = np.maximum(shares @ np.square(own_traits) - np.square(usual), 0)
        gaps = (traits[:, None, : len(COMPARED)] - usual[..., None]) / np.sqrt(variance + MIN_VARIANCE)[..., None]

        values = np.zeros((len(histories), len(self.features), candidates.shape[1]), np.float32)
        first_timed = len(TRAITS) + len(COMPARED) * len(COMPARED_BY)
        values[:, : len(TRAITS)] = traits
        values[:, len(TRAITS) : first_timed] = gaps.reshape(len(histories), -1, candidates.shape[1])
        if histories.times.any():
            values[:, first_timed : -len(HABITS)] = self._timeliness(histories, shares[:, :1], candidates, traits)
        values[:, -len(HABITS) :] = _habits(histories, usual[:, 0, :1])[..., None]
        return values

    def _timeliness(self, histories: Histories, shares: Array, candidates: Array, traits: Array) -> Array:
        """People by 3 by candidates: how popular each was in and since the person's time, and how much newer it is."""
        times = histories.times
        end = self.era_ends[-1]
        present = np.where(times > 0, np.minimum(times, end), end)  # who comes after the ratings lives at their end
        era = self.era_ends[:-1].searchsorted(present)
        periods = np.concatenate([shares @ self._eras_around.take(era, 0), self._eras_after.take(era[:, :1], 0)], 1)
        lifts = np.log(periods @ self.arrays["eras"].take(candidates, 0).mT + 1e-3)
        released = self.newest_year + AGE_OFFSET - np.exp(traits[:, AGE])
        years_after = np.arcsinh(released - (1970 + present[:, :1] / YEAR).astype(np.float32))
        timeliness: Array = np.concatenate([lifts, years_after[:, None]], 1) * (times[:, :1, None] > 0)
        return timeliness


_BY_FILM = ("watched", "starred", "stars", "eras", "traits")


def residuals(block: Ratings, expected_stars: Array) -> Array:
    """The stars less the film's expected stars and the person's bias; 0 without stars."""
    starred = ~np.isnan(block.stars)
    above = np.where(starred, block.stars - expected_stars[block.films], 0)
    user_bias = (block.sums(above) / (block.sums(starred) + USER_SHRINKAGE)).astype(np.float32)
    return np.where(starred, above - user_bias.repeat(block.lengths), 0)


def _tally(block: Ratings, size: int) -> Arrays:
    starred = ~np.isnan(block.stars)
    per_film = partial(np.bincount, block.films, minlength=size)
    return {
        "people": np.array(np.count_nonzero(block.lengths)),
        "watched": per_film(),
        "starred": per_film(starred),
        "stars": per_film(np.where(starred, block.stars, 0)),
        "histogram": np.bincount(np.rint(block.stars[starred] * 2).astype(int), minlength=11),
    }


def _details(block: Ratings, expected_stars: Array, era_ends: Array) -> Arrays:
    size = len(expected_stars)
    lengths = np.maximum(block.lengths, 1)
    per_film = partial(np.bincount, block.films, minlength=size)
    details = {
        "residuals": per_film(residuals(block, expected_stars)),
        "liked share": per_film(~(block.stars < LIKED)),
        "buffs": per_film(np.log(lengths).repeat(block.lengths)),
        "return share": np.zeros(size),
        "eras": np.zeros(size * ERAS),
    }
    if era_ends[-1] and len(block.films):
        first_times = block.times[block.starts[block.owners()]]
        voices = (lengths**-0.5).repeat(block.lengths) * (block.times > 0)  # keen raters must not drown the rest
        cells = block.films * np.int64(ERAS) + era_ends[:-1].searchsorted(block.times)
        details["return share"] = per_film(block.times - first_times > DAY)
        details["eras"] = np.bincount(cells, voices, size * ERAS)
    return details


def _era_ends(sample: Ratings) -> Array:
    dates = sample.times[sample.times > 0]
    return np.asarray(np.quantile(dates if len(dates) else [0], np.arange(1, ERAS + 1) / ERAS), np.uint32)


def _era_lifts(viewings: Array) -> Array:
    """Films by eras: how many times its usual share of the viewings each film had then."""
    in_era = viewings / np.maximum(viewings.sum(0), 1e-9)
    overall = viewings.sum(1, keepdims=True) / max(viewings.sum(), 1e-9)
    return np.asarray((in_era + ERA_SMOOTHING) / (overall + ERA_SMOOTHING), np.float32)


def _log_age(years: Array, newest: float) -> Array:
    """Films newer than every rated one count as just out."""
    ages: Array = np.log(AGE_OFFSET + np.nan_to_num(newest - years, nan=UNKNOWN_AGE).clip(0, 150))
    return ages


def _habits(histories: Histories, usual_fame: Array) -> Array:
    """People by HABITS."""
    times = histories.times
    days_ago = (times[:, :1] - times) * (times > 0) / DAY
    last_sitting = ((days_ago < 1) & histories.mask).sum(1, keepdims=True) / np.maximum(histories.lengths, 1)
    days_active = np.log1p(days_ago.max(1, keepdims=True))
    dated = times[:, :1] > 0
    habits = [np.log1p(histories.lengths), histories.user_bias, dated, last_sitting, days_active, usual_fame]
    return np.concatenate(habits, 1)


def _rows_to_shares(weights: Array) -> Array:
    shares: Array = weights / weights.sum(1, keepdims=True)
    return shares
