"""Why a person got these picks, and how many stars they would give them."""

from functools import cached_property

import numpy as np

from matinee.data.arrays import Array
from matinee.data.ratings import Ratings
from matinee.models.fitted import Fitted
from matinee.models.histories import WEIGHINGS, Histories
from matinee.models.item_stats import ItemStats
from matinee.pipeline.features import FeatureExtractor
from matinee.pipeline.phrases import PHRASES, listed, shared
from matinee.pipeline.rank import Rankers

FOND = 3.5  # stars from which a reason says "liked", not "watched"
BROAD = ("genres", "keywords")  # so many films share these that they are named only for the films in the reason


class Explainer:
    def __init__(self, fitted: Fitted, person: Ratings, films: Array) -> None:
        self.fitted, self.person, self.taste, self.films = fitted, person, person[0], films

    @cached_property
    def _evidence(self) -> tuple[Histories, Array, Array]:
        evidence = self.fitted.cached(FeatureExtractor)
        person = evidence.histories(self.person)
        return person, *evidence.itemised(person, self.films)

    def stars(self) -> Array:
        person, features, _ = self._evidence
        stars: Array = self.fitted.cached(Rankers, False).stars(person, self.films[None], features)[0]
        return stars

    def credit(self, blends: Rankers) -> Array:
        """Channels by the person's films by picks: each film's share of each feature, times the blend's slope there."""
        person, features, pairs = self._evidence
        # Half way from no history to this one, the slope stands for the whole rise.
        summed, features = len(pairs) * len(WEIGHINGS), features.copy()
        features[:, :summed] /= 2
        slopes = blends.rated.slopes(features)
        if (unrated := blends.evidence.watched[self.films] == 0).any():
            slopes = np.where(unrated, blends.unrated.slopes(features), slopes)
        by_weighing = slopes[0, :summed].reshape(len(pairs), len(WEIGHINGS), -1)
        credit: Array = pairs * ((person.weights[0] * ~person.disliked).T @ by_weighing)
        return credit

    def reasons(self, blends: Rankers) -> list[str]:
        credit, (person, _, pairs) = self.credit(blends), self._evidence
        fond, first, second = self._causes(credit.sum(0).T.copy())
        fields = [name for name in PHRASES if name in blends.evidence.channels]
        channels = np.array([blends.evidence.channels.index(name) for name in fields], int)
        # Whom a pick may be said to share a field with: its two causes, and the film that it gained most from there.
        places, by_field = np.empty((3, len(fields), len(self.films)), int), credit[channels]
        places[0], places[1], places[2] = first, second, np.where(by_field.sum(1) > 0, by_field.argmax(1), -1)
        places[2, [field in BROAD for field in fields]] = -1
        places[pairs[channels[:, None], places, np.arange(len(self.films))] <= 0] = -1
        rows = np.append(person.films[0], -1)  # of the catalogue, for each place in the history
        columns = self.films, fond, rows[first], rows[second], rows[places].T
        return [self._reason(fields, *pick) for pick in zip(*(column.tolist() for column in columns), strict=True)]

    def _causes(self, credit: Array) -> tuple[Array, Array, Array]:
        """For each pick: whether liked films speak for it, and the places of the two that do most; -1 for none."""
        of_liked = credit * (self.taste.stars[::-1] >= FOND) if len(self.taste) else credit
        fond = of_liked.max(1) > 0.5 * credit.max(1)
        credit = np.where(fond[:, None], of_liked, credit)
        first, most = credit.argmax(1), credit.max(1)
        credit[np.arange(len(credit)), first] = 0
        return fond, np.where(most > 0, first, -1), np.where(credit.max(1) > 0.4 * abs(most), credit.argmax(1), -1)

    def _reason(self, fields: list[str], row: int, fond: bool, first: int, second: int, alike: list[list[int]]) -> str:
        films, film = self.fitted.films, self.fitted.films[row]
        if first < 0:
            standing = self.fitted.cached(ItemStats.of)
            known = standing.votes[row] > 0 and standing.fame(np.array(row)) > 0.5
            return "a well-known film" if known else "little in your films speaks for it"
        causes, title = [films[cause] for cause in (first, second) if cause >= 0], film.title
        names = listed([str(cause) if (name := cause.title) == title else name for cause in causes])
        why = f"because you {'liked' if fond else 'watched'} {names}"
        for field, rows in zip(fields, alike, strict=True):  # the most telling field comes first
            if max(rows) >= 0 and (fact := shared(field, film, [films[other] for other in rows if other >= 0])):
                return f"{why}; {fact}"
        return why
