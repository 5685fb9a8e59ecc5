"""Why a person got these picks, and how many stars they would give them."""

from functools import cached_property

import numpy as np

from matinee.data.arrays import Array
from matinee.data.ratings import Ratings, Taste
from matinee.ranking.blends import Blends
from matinee.ranking.evidence import Evidence
from matinee.ranking.reasons import PHRASES, listed, shared
from matinee.signals.histories import WEIGHINGS, Histories
from matinee.signals.model import Model
from matinee.signals.standing import Standing

FOND = 3.5  # stars from which a reason says "liked", not "watched"
BROAD = ("genres", "keywords")  # so many films share these that they are named only for the films in the reason


class Account:
    def __init__(self, model: Model, taste: Taste, films: Array) -> None:
        self.model, self.taste, self.films = model, taste, films

    @cached_property
    def _evidence(self) -> tuple[Histories, Array, Array]:
        evidence = self.model.part(Evidence)
        person = evidence.histories(Ratings.of([self.taste]))
        return person, *evidence.itemised(person, self.films)

    def stars(self) -> Array:
        person, features, _ = self._evidence
        stars: Array = self.model.part(Blends, False).stars(person, self.films[None], features)[0]
        return stars

    def credit(self, blends: Blends) -> Array:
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

    def reasons(self, blends: Blends) -> list[str]:
        credit, history, films = self.credit(blends), self._evidence[0].films[0].tolist(), self.model.films
        totals = credit.sum(0)
        of_liked = totals * (self.taste.stars[::-1, None] >= FOND) if len(self.taste) else totals
        fond = of_liked.max(0) > 0.5 * totals.max(0)
        totals = np.where(fond, of_liked, totals)
        strongest = np.argsort(-totals, 0, kind="stable")[:2]
        counts = np.take_along_axis(totals, strongest, 0) > np.maximum(0.4 * totals.max(0), 0)
        # The most telling thing is named that the pick shares with those films, or with another that it gained from.
        channels = blends.evidence.channels
        fields = {channels.index(name): name for name in PHRASES if name in channels}
        by_field = credit[list(fields)]
        raised, sources = by_field.sum(1).T.tolist(), by_field.argmax(1).T.tolist()
        reasons = []
        for at, (row, places) in enumerate(zip(self.films.tolist(), strongest.T.tolist(), strict=True)):
            causes = [films[history[place]] for place in places[: counts[:, at].sum()]]
            if not causes:
                known = self.model.part(Standing.of).fame(self.films[at]) > 0.5
                reasons.append("a well-known film" if known else "little in your films speaks for it")
                continue
            facts = (
                shared(field, films[row], causes + [films[history[source]]] * (gain > 0 and field not in BROAD))
                for field, gain, source in zip(fields.values(), raised[at], sources[at], strict=True)
            )
            names = listed([str(film) if film.title == films[row].title else film.title for film in causes])
            why = f"because you {'liked' if fond[at] else 'watched'} {names}"
            reasons.append(f"{why}; {fact}" if (fact := next(filter(None, facts), "")) else why)
        return reasons
