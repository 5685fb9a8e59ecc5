"""The default method for people: shortlist, gather evidence, blend."""

from typing import cast

import numpy as np

from matinee.data.arrays import Array, under
from matinee.data.ratings import Ratings, Taste
from matinee.ranking.candidates import Pool
from matinee.ranking.evidence import Evidence
from matinee.ranking.filters import Selection
from matinee.ranking.likeness import Likeness
from matinee.ranking.net import Linear, Net
from matinee.ranking.reasons import listed, shared
from matinee.signals.from_ratings import HEAD
from matinee.signals.histories import WEIGHINGS, Histories
from matinee.signals.model import Model
from matinee.signals.standing import Standing

CANDIDATES = 128
# Where there are too few ratings to learn a blend from, channels count by these weights.
FIXED = {
    "genres": 1.5,
    "director": 1,
    "cast": 2,
    "keywords": 4,
    "series": 1,
    "lsa cosine": 2,
    "meaning cosine": 4,
    "watched dot": 3,
    "ease": 4,
}
DISLIKE = 8.0  # how far a film falls for being just like a disliked one, where 1 is e times less likely


class Personal:
    def __init__(self, model: Model, recent: bool) -> None:
        self.model, self.recent = model, recent
        self.evidence, self.standing = model.part(Evidence), model.part(Standing.of)
        nets = {
            name: Net(**arrays)
            for name in ("whole", "recent", "unrated", "stars")
            if (arrays := under(f"blends.{name}", model.arrays))
        }
        mix = {"last2": 0.5, "last10": 0.5} if recent else {"liked": 0.8, "watched": 0.2}
        weights = {
            f"{channel}/{weighing}": w * share for channel, w in FIXED.items() for weighing, share in mix.items()
        }
        weights |= {"fame": 0.12, "quality": 0.8}
        fixed = Linear(np.array([weights.get(name, 0) for name in self.evidence.names], np.float32))
        self.rated = nets.get("recent" if recent else "whole") or nets.get("whole") or fixed
        self.unrated, self.stars = nets.get("unrated", fixed), nets.get("stars")
        self.has_stars = bool(model.arrays["popularity.histogram"].any())

    def rank(self, people: Ratings, barred: Ratings, selection: Selection, n: int) -> tuple[Array, Array]:
        """People by candidates, and their scores from 0 to 1; -inf pads."""
        histories, count = self.evidence.histories(people), max(CANDIDATES, 2 * n)
        rated, unrated, share = self._pools(selection, n + int(barred.lengths.max()))
        # Films with no ratings get as much of the list as they would have of the audience, or have of this person.
        liked = histories.weights[:, 1]
        own = (liked * (self.evidence.watched[histories.films] == 0)).sum(1, keepdims=True)
        shares = np.clip(own / (1.2 * liked.sum(1, keepdims=True) + 1e-9), max(share, 1e-4), 1).clip(max=1 - 1e-4)
        counts = [count, count if shares.max() > 0.3 else count // 4 if shares.max() > 0.01 else 0]
        shortlists = []
        if rated:
            shortlists.append((*rated.shortlist(histories, barred, count, self.recent), self.rated, 1 - shares))
        if not shortlists or shortlists[0][1].sum(1).min() < n:
            counts[1] = count
        if unrated and counts[1]:
            shortlists.append((*unrated.shortlist(histories, barred, counts[1]), self.unrated, shares))
        films = np.concatenate([shortlist[0] for shortlist in shortlists], 1)
        features, push = self.evidence.features(histories, films), self._push(histories, films)
        chances, start = [], 0
        for _, real, blend, part in shortlists:
            span = slice(start, start := start + real.shape[1])
            logits = np.where(real, blend(features[:, :, span]) - push[:, span], -1e9).astype(float)
            odds = np.exp((logits - logits.max(1, keepdims=True)).clip(-600))
            chances.append(np.where(real, odds * part / odds.sum(1, keepdims=True), np.nan))
        odds = 40 * np.concatenate(chances, 1)
        return films, np.fmax(odds / (1 + odds), -np.inf)

    def _pools(self, selection: Selection, needed: int) -> tuple[Pool | None, Pool | None, float]:
        """The allowed films with ratings and without, and the second's share of their audience."""
        size = 2048 if needed < 1024 else 2 ** (2 * needed).bit_length()
        if (name := f"pools {size}") not in selection.prepared:
            rows, audience, watched = selection.rows, self.standing.audience, self.evidence.watched
            rated, unrated = rows[watched[rows] > 0], rows[watched[rows] == 0]
            share = float(audience[unrated].sum() / audience[rows].sum())
            links = self.evidence.links.get("ease")
            rated = rated[: max(size, len(links.targets) - 1 if links and selection.whole else HEAD)]
            if len(rated):
                unrated = np.sort(
                    unrated[np.argsort(-audience[unrated], kind="stable")[: size * (4 if share > 0.1 else 1)]]
                )
            pools = (Pool(self.evidence, films) if len(films) else None for films in (rated, unrated))
            selection.prepared[name] = (*pools, share)
        return cast(tuple[Pool | None, Pool | None, float], selection.prepared[name])

    def _push(self, people: Histories, films: Array) -> Array:
        """Nobody in the ratings names films to avoid, so the blend cannot learn what that means."""
        push = np.zeros(films.shape, np.float32)
        for person in np.flatnonzero(people.avoided.any(1)):
            places = np.flatnonzero(people.avoided[person])[:32]
            alike = self.model.part(Likeness).between(people.films[person, places], films[person])
            push[person] = DISLIKE * (alike * people.avoided[person, places, None]).max(0)
        return push

    def predict(self, people: Ratings, films: Array) -> Array:
        """The stars that people would give, for people by films."""
        histories = self.evidence.histories(people)
        stars: Array = self.evidence.popularity.usual_stars[films] + histories.offset
        if self.stars:
            stars += self.stars(self.evidence.features(histories, films))
        return stars.clip(0.5, 5)

    def explain(self, taste: Taste, films: Array) -> list[str]:
        """Each of the person's films is credited with its share of each feature, times the blend's slope there."""
        people, channels = self.evidence.histories(Ratings.of([taste])), self.evidence.channels
        features = self.evidence.features(people, films[None])
        slopes = np.where(self.evidence.watched[films] > 0, self.rated.slopes(features), self.unrated.slopes(features))[
            0
        ]
        by_weighing = slopes[: len(channels) * len(WEIGHINGS)].reshape(len(channels), len(WEIGHINGS), -1)
        # Affinity is linear in the weights, so asking about each film alone splits it exactly.
        credits = []
        for start in range(0, people.films.shape[1], 64):
            some = people.films[:, start : start + 64]
            pairs = self.evidence.affinity(some, np.eye(some.shape[1], dtype=np.float32)[None], films[None])[0]
            credits.append(pairs * (people.weights[0, :, start : start + 64].T @ by_weighing))
        credit = np.concatenate(credits, 1) * (people.real & ~people.disliked)[0, :, None]
        liked = np.isin(people.films[0], taste.films[taste.stars >= 3.5])
        return [self._why(film, people.films[0], liked, credit[..., at]) for at, film in enumerate(films)]

    def _why(self, row: int, history: Array, liked: Array, credit: Array) -> str:
        """`credit` is channels by the person's films."""
        films, totals = self.model.films, credit.sum(0)
        fond = (totals * liked).max() > 0.5 * totals.max()
        totals = totals * liked if fond else totals
        causes = [at for at in np.argsort(-totals, kind="stable")[:2] if totals[at] > max(0, 0.4 * totals.max())]
        if not causes:
            return (
                "a well-known film"
                if self.standing.fame(np.array(row)) > 0.5
                else "nothing in your films speaks for it"
            )
        titles = listed([films[history[at]].title for at in causes])
        phrases = []
        for channel in np.argsort(-credit.sum(1), kind="stable"):
            if (field := self.evidence.channels[channel]) in self.evidence.content.fields and credit[channel].sum() > 0:
                sources = [
                    at
                    for at in (causes if field in ("genres", "keywords") else np.argsort(-credit[channel])[:2])
                    if credit[channel, at] > 0
                ]
                phrases.append((field == "genres", shared(field, films[row], [films[history[at]] for at in sources])))
        facts = [phrase for _, phrase in sorted(phrases, key=lambda each: each[0]) if phrase]
        return "; ".join([f"because you {'liked' if fond else 'watched'} {titles}", *facts[:1]])
