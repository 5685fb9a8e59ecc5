"""How well a library serves film fans whom it has never met, in hits and in discovery. Prints Markdown.

The fans are a panel of a corpus of ratings. The starter is asked about them, and so is a library built from the other
people, beside EASE. docs/accuracy.md defines the measures.
"""

import csv
from argparse import ArgumentParser
from dataclasses import replace
from functools import cached_property

import corpora
import numpy as np
import peers
from timing import CACHE, show

import matinee
from matinee import building
from matinee.data.dataset import Dataset
from matinee.data.options import RecommendOptions, SimilarOptions
from matinee.data.ratings import Ratings, Taste
from matinee.evaluation import metrics
from matinee.evaluation.splits import Split, liked
from matinee.pipeline import lists
from matinee.pipeline.filters import ItemFilter
from matinee.pipeline.stars import StarPredictor

PANEL = 900  # people
FAVOURITE, FEWEST_FAVOURITES, NAMED = 4.5, 10, 5
ASKED, FEWEST_ADMIRERS, KIN = 600, 100, 50  # films


class Panel:
    """Number 0 is for the published figures, and 1 for choosing settings. Both are kept out of `others`."""

    def __init__(self, corpus, number=0):
        dataset = corpora.load(corpus)
        ratings = dataset.ratings
        keen = np.flatnonzero(ratings.sums(ratings.stars >= FAVOURITE) >= FEWEST_FAVOURITES)
        size = min(PANEL, len(keen) // 6)
        drawn = np.random.default_rng(0).permutation(keen)[: 2 * size]
        self.rng = np.random.default_rng(number)
        self.films = dataset.films
        self.people = ratings.take(np.sort(drawn[number * size :][:size]))
        self.others = ratings.take(np.setdiff1d(np.arange(len(ratings)), drawn))
        self.likes = peers.matrix(ratings, self.films, 4).tocsc()
        self.admirers = np.diff(self.likes.indptr)
        self.surprise = metrics.self_information(liked(ratings), len(self.films))

        people = self.people
        is_hidden = self._places(np.ones(len(people.films), bool)) < (people.lengths // 5).repeat(people.lengths)
        self.history = self._split(people.where(~is_hidden), people.where(is_hidden))
        is_named = self._places(people.stars >= FAVOURITE) < NAMED
        favourites = replace(people, stars=np.full_like(people.stars, 5), times=np.zeros_like(people.times))
        self.newcomer = self._split(favourites.where(is_named), people.where(~is_named))
        self.asked, self.kin = self._kindred()
        pairs = zip(self.asked, self.kin, strict=True)
        self.themes = Ratings.of([Taste.of("", [film, *self.rng.choice(kin, 2, False)], 5) for film, kin in pairs])

    def _places(self, first):
        """Each rating's place in a shuffle of the person's own, with the marked ones first."""
        people = self.people
        order = np.lexsort((self.rng.random(len(first)), ~first, people.owners()))
        return order.argsort() - people.starts[:-1].repeat(people.lengths)

    def _split(self, shown, hidden):
        return Split(self.films, np.arange(len(self.films)), self.others, shown, hidden, None)

    def _kindred(self):
        """Films drawn by the root of their admirers, and for each those that share the most admirers beyond chance."""
        odds = np.sqrt(self.admirers) * (self.admirers >= min(FEWEST_ADMIRERS, self.admirers.max() // 10))
        asked = self.rng.choice(len(odds), min(ASKED, np.count_nonzero(odds)), False, odds / odds.sum())
        together = (self.likes[:, asked].T @ self.likes).toarray()
        expected = np.outer(together.sum(1), self.admirers / self.admirers.sum())
        excess = (together - expected) / np.sqrt(expected + 5)
        excess[np.arange(len(asked)), asked] = -np.inf
        return asked, np.argsort(-excess, 1)[:, :KIN]

    def scores(self, top, split, people=slice(None)):
        """NDCG and discovery. A place that holds -1 is a miss."""
        wanted = liked(split.hidden)
        judged = np.intersect1d(np.arange(len(top))[people], np.flatnonzero(wanted.lengths))
        wanted = wanted.take(judged)
        ndcg = metrics.accuracy(top[judged], wanted)["ndcg"].mean()
        return f"{ndcg:.3f} / {metrics.discovery(top[judged], wanted, self.surprise).mean():.3f}"

    def for_people(self, recommend):
        """`recommend` gives the top ten films of each of some people."""
        named = self.newcomer.shown
        top = recommend(named)
        niche = np.argsort(-named.sums(self.surprise[named.films]))[: len(named) // 3]
        return {
            "history": self.scores(recommend(self.history.shown), self.history),
            "newcomer": self.scores(top, self.newcomer),
            "niche": self.scores(top, self.newcomer, niche),
            "same": metrics.sameness(top),
            "themed": self.kin_share(recommend(self.themes)),
        }

    def kin_share(self, top):
        return (top[:, :, None] == self.kin[:, None]).any(2).mean()


class Entrant:
    """A library, asked in the panel's rows of films."""

    def __init__(self, library, panel):
        self.fitted = library.fitted
        self.panel = panel
        CACHE.mkdir(exist_ok=True)
        with (CACHE / "titles.csv").open("w", newline="", encoding="utf-8") as file:
            films = map(panel.films.__getitem__, range(len(panel.films)))
            csv.writer(file).writerows([("title", "year"), *((film.title, film.year) for film in films)])
        self.rows = np.array([film.row if film else -1 for _, film in library.match(CACHE / "titles.csv").rows])

    @cached_property
    def panel_rows(self):
        """For each of the library's films, the panel's best-liked film that it is; -1 for none."""
        rows = np.full(len(self.fitted.films) + 1, -1)
        order = self.panel.admirers.argsort()
        rows[self.rows[order]] = order
        return rows[:-1]

    def own(self, people):
        known = people.where(self.rows[people.films] >= 0)
        return Ratings.of([Taste.of("", self.rows[each.films], each.stars) for each in _tastes(known)])

    def top_ten(self, every):
        return np.array([[*self.panel_rows[rows], *[-1] * (10 - len(rows))] for rows in every])

    def recommend(self, people):
        options = RecommendOptions()
        selection = self.fitted.cached(ItemFilter).select(options)
        every = lists.recommend_to_all(self.fitted, self.own(people), options, selection)
        return self.top_ten(picks.rows for picks in every)

    def similar(self):
        options = SimilarOptions()
        selection = self.fitted.cached(ItemFilter).select(options)
        rows = self.rows[self.panel.asked].tolist()
        every = (lists.similar(self.fitted, row, options, selection).rows if row >= 0 else [] for row in rows)
        return self.panel.kin_share(self.top_ten(every))

    def errors(self, split):
        """Of the predicted stars, and of the person's own mean, which stands in where none are predicted."""
        predict = self.fitted.cached(StarPredictor).predict
        ours = []
        plain = []
        for shown, hidden in zip(_tastes(self.own(split.shown)), _tastes(self.own(split.hidden)), strict=True):
            if len(shown) and len(hidden):
                some = np.random.default_rng(0).permutation(len(hidden))[:30]
                ours.append(predict(Ratings.of([shown]), hidden.films[None, some])[0] - hidden.stars[some])
                plain.append(shown.stars.mean() - hidden.stars[some])
        return np.concatenate(ours), np.concatenate(plain)

    def stars(self):
        ours, plain = self.errors(self.panel.history)
        ratio = np.linalg.norm(np.where(np.isnan(ours), plain, ours)) / np.linalg.norm(plain)
        return {"stars": float(ratio), "newcomer's bias": f"{np.nanmean(self.errors(self.panel.newcomer)[0]):+.2f}"}

    def figures(self):
        people = self.panel.people
        is_known = self.rows[people.films] >= 0
        known = {"known": is_known.mean(), "median": np.median(people.sums(is_known) / people.lengths)}
        return known | self.panel.for_people(self.recommend) | {"similar": self.similar()} | self.stars()


def _tastes(people):
    return map(people.__getitem__, range(len(people)))


def ease_figures(panel, debiases=(0, 0.25)):
    from matinee.kernels.dense import ease_weights
    from matinee.kernels.gram import gram

    likes = liked(panel.others)
    weights = ease_weights(gram(likes.starts, likes.films, None, len(panel.films)), 1500)
    for debias in debiases:

        def recommend(people, debias=debias):
            scores = peers.matrix(people, panel.films, 4) @ weights / (panel.admirers + 1) ** debias
            return peers.top_ten(scores, replace(panel.history, shown=people))

        similar = panel.kin_share(recommend(Ratings.of([Taste.of("", [film], 5) for film in panel.asked])))
        yield {"library": "debiased EASE" if debias else "EASE", **panel.for_people(recommend), "similar": similar}


def built(panel):
    job = building.Job(Dataset(panel.films, panel.others), building.planned([], None, None))
    manifest, arrays, _ = building.build(job)
    return matinee.Library(manifest, arrays)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", default=corpora.fans(), help="your own ratings, or a download")
    parser.add_argument("--validation", action="store_true", help="ask the panel that settings are chosen on")
    args = parser.parse_args()
    panel = Panel(args.corpus, int(args.validation))
    rows = [{"library": "the starter"} | Entrant(matinee.open("starter"), panel).figures()]
    rows.append({"library": "Matinee, built from the others"} | Entrant(built(panel), panel).figures())
    show(f"{len(panel.people)} people of {args.corpus}; NDCG@10 / discovery", [*rows, *ease_figures(panel)])
