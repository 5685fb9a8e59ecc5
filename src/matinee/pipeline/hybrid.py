"""The default method for people: shortlist, gather evidence, blend."""

from typing import NamedTuple, cast

import numpy as np

from matinee.data.arrays import Array
from matinee.data.ratings import Ratings
from matinee.models.fitted import Fitted
from matinee.models.histories import Histories
from matinee.models.item_stats import PASSED_OVER, ItemStats
from matinee.models.mlp import MLP, RARITY
from matinee.models.relations import HEAD
from matinee.pipeline.explain import Explainer
from matinee.pipeline.filters import Selection
from matinee.pipeline.rank import Rankers
from matinee.pipeline.retrieve import CANDIDATES, Pool
from matinee.pipeline.similarity import ItemSimilarity

DISLIKE = 8.0  # how far a film falls for being just like a disliked one, where 1 is e times less likely
MOST_AVOIDED = 32  # only the latest count
SHORTLISTED = 0.3  # about this share of the films that people go on to like are on their shortlist
HALF_SCORE = 1 / 40  # the share of a shortlist's chances that scores 0.5


class Pools(NamedTuple):
    rated: Pool | None
    unrated: Pool | None
    share: float  # of the audience, that the unrated films would have
    new: int  # how many of those came after the ratings


class HybridRecommender:
    def __init__(self, fitted: Fitted, recent: bool) -> None:
        self.fitted, self.recent, self.blends = fitted, recent, fitted.cached(Rankers, recent)
        self.evidence, self.standing = self.blends.evidence, fitted.cached(ItemStats.of)

    def rank(self, people: Ratings, barred: Ratings, selection: Selection, n: int) -> tuple[Array, Array]:
        """People by candidates, and their scores from 0 to 1; -inf pads."""
        histories, pools = self.evidence.histories(people), self._pools(selection, n + int(barred.lengths.max()))
        liked = histories.weights[:, 1]
        own = (liked * (self.evidence.watched[histories.films] == 0)).sum(1, keepdims=True)
        own /= 1.1 * liked.sum(1, keepdims=True) + 1e-9  # the share of a person's likes that nobody here has rated
        films, real, rated = self._shortlist(histories, barred, pools, max(pools.share, own.max()), n)
        features = self.evidence.features(histories, films, self.recent)
        handicap = np.where(real, self._push(histories, films), 1e4)
        chances = np.empty(films.shape)
        if rated:
            logits = self.blends.rated(features[..., :rated]) - handicap[:, :rated]
            chances[:, :rated] = _shares(logits) * (1 - own) * (1 - 0.9 * pools.share)
        if rated < films.shape[1]:
            logits = self.blends.unrated(features[..., rated:]) - handicap[:, rated:]
            chances[:, rated:] = self._unrated_chances(logits, films[:, rated:], pools, own)
        return films, np.where(real, chances / (chances + HALF_SCORE), -np.inf)

    def _shortlist(
        self, people: Histories, barred: Ratings, pools: Pools, unrated_share: float, n: int
    ) -> tuple[Array, Array, int]:
        """People by candidates, which of them count, and how many rated films stand before the unrated."""
        count = max(CANDIDATES, 2 * n)
        films, real = np.zeros((len(people), 0), int), np.zeros((len(people), 0), bool)
        if pools.rated:
            films, real = pools.rated.shortlist(people, barred, count, self.recent)
        rated = films.shape[1]
        if unrated_share <= 0.3 and real.sum(1).min() >= n:  # then a few new films are enough
            count = min(count // 4, pools.new)
        if pools.unrated and count:
            more, more_real = pools.unrated.shortlist(people, barred, count)
            films, real = np.concatenate([films, more], 1), np.concatenate([real, more_real], 1)
        return films, real, rated

    def _unrated_chances(self, logits: Array, films: Array, pools: Pools, own: Array) -> Array:
        """On the scale of the rated films' shares, so that both stand in one list."""
        if not isinstance(self.blends.unrated, MLP):
            shares: Array = _shares(logits) * np.maximum(own, pools.share if pools.rated else 1)
            return shares
        chances: Array = np.exp((logits - RARITY).clip(-600, 0), dtype=float) / SHORTLISTED * (1 + 4 * own)
        if pools.rated:  # the blend takes every film to be new, but nobody chose to watch an old one
            chances *= np.where(self.standing.audience[films] > PASSED_OVER, 1, 0.05)
            # Content is too sure of itself when there are few films to go by.
            most = 2.2 * np.maximum(own, max(pools.share, 0.15))
            chances /= np.maximum(chances.sum(1, keepdims=True) / most, 1)
        return chances

    def _pools(self, selection: Selection, needed: int) -> Pools:
        size = 2048 if needed < 1024 else 2 ** (2 * needed).bit_length()
        if (name := f"pools {size}") not in selection.prepared:
            rows, audience, watched = selection.rows, self.standing.audience, self.evidence.watched
            rated, unrated = rows[watched[rows] > 0], rows[watched[rows] == 0]
            share, new = float(audience[unrated].sum() / audience[rows].sum()), (audience[unrated] > PASSED_OVER).sum()
            links = self.evidence.links.get("ease")
            rated = rated[: max(size, len(links.targets) - 1 if links and selection.whole else HEAD)]
            if len(rated):
                likeliest = np.argsort(-audience[unrated], kind="stable")[: size * (4 if share > 0.1 else 1)]
                unrated = np.sort(unrated[likeliest])
            first, second = (Pool(self.evidence, films) if len(films) else None for films in (rated, unrated))
            selection.prepared[name] = Pools(first, second, share, int(new))
        return cast(Pools, selection.prepared[name])

    def _push(self, people: Histories, films: Array) -> Array:
        """Nobody in the ratings names films to avoid, so the blend cannot learn what that means."""
        push = np.zeros(films.shape, np.float32)
        if people.avoided.any():
            person, place = np.nonzero(people.avoided * ((people.avoided > 0).cumsum(1) <= MOST_AVOIDED))
            alike = self.fitted.cached(ItemSimilarity).between(people.films[person, place], films[person])
            np.maximum.at(push, person, DISLIKE * alike * people.avoided[person, place, None])
        return push

    def predict(self, people: Ratings, films: Array) -> Array:
        return self.blends.stars(self.evidence.histories(people), films)

    def explain(self, account: Explainer) -> list[str]:
        return account.reasons(self.blends)


def _shares(logits: Array) -> Array:
    odds: Array = np.exp(np.maximum(logits - logits.max(1, keepdims=True), -600), dtype=float)
    odds /= odds.sum(1, keepdims=True)
    return odds
