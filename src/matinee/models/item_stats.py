"""How well known and how well liked each film is, from the ratings, the catalogue's figures and the guide together."""

from functools import cached_property

import numpy as np

from matinee.data.arrays import Array, Arrays
from matinee.data.films import Films
from matinee.models.base import Feature, FilmUpdate, Model
from matinee.models.fitted import Fitted
from matinee.models.histories import BY_LIKED, Histories
from matinee.models.partitions import PartitionedRatings
from matinee.models.popularity import FAME, ITEM_SHRINKAGE, QUALITY, Popularity

PASSED_OVER = 0.125  # the audience of a film that is older than the ratings, and that nobody rated
MIN_GUESSED_FAME = 0.4  # the logarithm of the audience of one that is newer
TOP_REACH = 10  # the guide's reach of the best-known films; each step below it halves the audience
UNLISTED_REACH = -1  # of a film that the guide has not heard of
# What the guide's estimates count for beside real counts: as much as this many of a film's ratings.
REACH_WORTH = 3000  # of the best-known film's
LIKING_WORTH = 100
# Of the films that people usually like.
USUAL_LOG_AUDIENCE = -2.2  # beside the best-known film's
USUAL_QUALITY = 0.4
USUAL_YEAR = 2005
LONGEST_HISTORY = 300  # longer ones go no deeper
ERA_HALF_LIFE = 12  # years
ERA_FLOOR = 0.1  # so that old films are not shut out for someone who names new ones


def audience_of(films: Films, watched: Array) -> Array:
    """How many people each film has reached, on the scale of the library's own counts."""
    counts = watched if watched.any() else np.nan_to_num(films.number("votes")).clip(0) + 1
    if "reach" not in films:
        return counts.astype(np.float32)
    most = float(counts.max())
    reach = films.number("reach")
    estimated = max(most, 2.0**TOP_REACH) * np.exp2(np.nan_to_num(reach, nan=UNLISTED_REACH) - TOP_REACH)
    trust = np.full(len(films), most / (most + REACH_WORTH))
    trust[np.isnan(reach)] = np.maximum(trust[0], 0.5)
    if watched.any():
        counts = _with_time_to_be_seen(films, watched, estimated)
    else:
        trust[counts == 1] = 0
    return np.asarray((counts + 1) ** trust * estimated ** (1 - trust), np.float32)


def _with_time_to_be_seen(films: Films, watched: Array, estimated: Array) -> Array:
    """Ratings build up over the years. So the newest films get at least what older ones of their reach usually have."""
    years = np.nan_to_num(films.number("year"))
    is_new = years >= years[watched > 0].max() - 1
    log_ratios = np.log((watched + 1) / estimated)
    usual = np.exp(np.average(log_ratios, weights=np.where(is_new, 1e-9, estimated)))
    return np.where(is_new, np.maximum(watched, usual * estimated), watched)


class ItemStats(Model):
    name = "item_stats"
    needs_ratings = True
    requires = (Popularity,)
    reads_guesses = True
    features = (
        Feature("audience", prior_weight=0.4, learned=False),
        Feature("regard", prior_weight=0.8, learned=False),
        # Each matters more to a person whose own films have more of it.
        Feature("audience by theirs", prior_weight=0.2, learned=False),
        Feature("regard by theirs", prior_weight=1.5, learned=False),
        Feature("audience by history length", prior_weight=-0.08, learned=False),  # keen viewers go deeper
        Feature("their era", prior_weight=0.45, learned=False),
    )

    def __init__(self, fitted: Fitted) -> None:
        super().__init__(fitted)
        self.audience = self.arrays["audience"]  # people who watched, or would have
        self.quality = self.arrays["quality"]  # stars above the usual, believed as far as the evidence allows
        self.expected_stars = self.arrays["expected_stars"]  # from a person with no bias
        self.judged = self.arrays["judged"]  # whether anyone's opinion of the film itself is behind those
        self.votes = self.arrays["votes"]  # real ones only
        self.stars = self.arrays["stars"]  # their plain mean; NaN for unknown

    @classmethod
    def fit(cls, fitted: Fitted, ratings: PartitionedRatings | None = None) -> Arrays:
        films = fitted.films
        popularity = fitted.cached(Popularity)
        starred = popularity.starred
        votes = np.nan_to_num(films.number("votes")).clip(0)
        from_catalogue = (films.number("stars") > 0) & (votes >= starred)
        quality = np.where(from_catalogue, _catalogue_quality(films, votes), popularity.traits[:, QUALITY])
        # The library's own people say best what its people will give.
        bias = np.where(starred < ITEM_SHRINKAGE, quality, popularity.traits[:, QUALITY])
        if "liking" in films:
            liking = films.number("liking") - popularity.mean_stars + _generosity(films, popularity)
            quality = _with_liking(quality, liking, np.where(from_catalogue, votes, starred))
            bias = _with_liking(bias, liking, starred)
        mean_stars = popularity.star_sums / np.where(starred, starred, np.nan)
        return {
            "audience": _audience(films, popularity),
            "quality": quality.astype(np.float32),
            "expected_stars": (popularity.mean_stars + bias).astype(np.float32),
            "judged": (starred > 0) | from_catalogue | (films.number("liking") > 0),
            "votes": np.maximum(popularity.watched, votes).astype(np.int32),
            "stars": np.where(from_catalogue, films.number("stars"), mean_stars).astype(np.float32),
        }

    def extend(self, update: FilmUpdate) -> Arrays:
        return self.fit(update.fitted)

    def feature_values(self, histories: Histories, candidates: Array) -> Array:
        audience = self._log_audience(candidates)
        quality = self.quality[candidates]
        their_audience = histories.mean_of_liked(self._log_audience(histories.films) - USUAL_LOG_AUDIENCE)
        their_quality = histories.mean_of_liked(self.quality[histories.films] - USUAL_QUALITY)
        by_person = [audience * their_audience.clip(-1.5, 1), quality * their_quality.clip(-0.5, 0.5)]
        by_length = audience * np.log1p(histories.lengths.clip(max=LONGEST_HISTORY), dtype=np.float32)
        return np.stack([audience, quality, *by_person, by_length, self._era_affinity(histories, candidates)], 1)

    def _log_audience(self, films: Array) -> Array:
        """0 for the best-known film."""
        logs: Array = np.log(self.audience[films]) - self._top_fame
        return logs

    def _era_affinity(self, histories: Histories, candidates: Array) -> Array:
        """The logarithm of the mean closeness in years of each candidate to the person's liked films."""
        years = self._years
        liked = histories.weights[:, BY_LIKED, None]
        closeness = np.exp2(abs(years[histories.films][..., None] - years[candidates][:, None]) / -ERA_HALF_LIFE)
        affinity: Array = np.log((liked @ closeness)[:, 0] / (liked.sum(2) + 1e-9) + ERA_FLOOR)
        return affinity

    def fame(self, films: Array | slice) -> Array:
        """From 0 to 1, for the best-known film."""
        fame: Array = np.log1p(self.audience[films]) / self._top_fame
        return fame

    @property
    def knows_fame(self) -> bool:
        return "reach" in self.fitted.films or bool(self.votes.any())

    @cached_property
    def _years(self) -> Array:
        return np.nan_to_num(self.fitted.films.number("year"), nan=USUAL_YEAR)

    @cached_property
    def _top_fame(self) -> np.float32:
        return np.float32(np.log1p(self.audience.max()))


def _audience(films: Films, popularity: Popularity) -> Array:
    """A film that came after the ratings is as well known as its terms suggest. An older one was passed over."""
    audience = audience_of(films, popularity.watched)
    if not popularity.watched.any():
        return audience
    is_new = ~(films.number("year") < popularity.last_year)
    guessed = np.where(is_new, np.expm1(popularity.traits[:, FAME].clip(MIN_GUESSED_FAME)), PASSED_OVER)
    is_known = (popularity.watched > 0) | (films.number("reach") >= 0)
    return np.where(is_known, audience, guessed).astype(np.float32)


def _catalogue_quality(films: Films, votes: Array) -> Array:
    """The catalogue's stars above their mean, shrunk where a film has few votes."""
    stars = films.number("stars")
    if not (stars > 0).any():
        return np.zeros(len(films))
    shrinkage = np.median(votes[votes > 0]) / 4 if votes.any() else 1
    trust = np.where(votes > 0, votes / (votes + shrinkage), 0.5)
    quality: Array = (stars - stars[stars > 0].mean()) * trust
    return quality


def _generosity(films: Films, popularity: Popularity) -> float:
    """How many more stars the library's people give than the guide expects, believed as far as they are many."""
    listed = films.number("liking") > 0
    counts = popularity.starred[listed]
    excess = popularity.star_sums[listed].sum() - counts @ films.number("liking")[listed]
    return float(excess / max(counts.sum(), 1) * popularity.people / (popularity.people + REACH_WORTH))


def _with_liking(quality: Array, liking: Array, ratings: Array) -> Array:
    trust = ratings / (ratings + LIKING_WORTH)
    return np.where(np.isnan(liking), quality, trust * quality + (1 - trust) * liking)
