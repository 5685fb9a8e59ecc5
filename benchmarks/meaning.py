"""What the encoders add and what they cost. Prints Markdown.

Needs the `bench`, `meaning`, `media` and `large` extras, and the details, media and judgements in MATINEE_BENCH_DATA.
`speed` needs sentence-transformers too.
"""

from argparse import ArgumentParser
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, cached_property
from unittest.mock import patch

import corpora
import likeness
import numpy as np
import pandas as pd
import search
from corpora import DATA
from sklearn.metrics import roc_auc_score
from timing import show, timed

import matinee
from matinee import building
from matinee.data.dataset import Reviews
from matinee.kernels import approximate
from matinee.models import registry
from matinee.models.base import Model, Relation
from matinee.models.encoders import looks, lsa, meaning, sentences, sentiment
from matinee.models.relations import Embeddings, unit

SMALL = "ml-latest-small"
RATINGS, *FILMS = (DATA / file for file in corpora.FILES[SMALL])
REVIEWS = DATA / "media/reviews.csv"
POSTERS = DATA / "media/posters"
# Each input, what it is added to, and the column that a film must have to be compared.
INPUTS = {
    "lsa": ((), "overview"),
    "meaning": (("lsa",), "overview"),
    "review text": (("lsa", "meaning"), "reviews"),
    "review stars": (("lsa", "meaning", "review text"), "reviews"),
    "posters": (("lsa", "meaning"), "poster"),
}


@registry.register
class RankedLooks(Model):
    """Lets pictures into the default method, with the weights of LSA."""

    name = "ranked_looks"

    @classmethod
    def fit(cls, fitted, ratings):
        vectors = fitted.arrays.get(f"{looks.ENCODED}.vectors")
        if vectors is None:
            return {}
        is_known = vectors.any(1)
        centred = (vectors - vectors[is_known].mean(0)) * is_known[:, None]
        axes = np.linalg.svd(centred[is_known], full_matrices=False).Vh[: meaning.DIMENSIONS]
        return {"unit_vectors": unit(centred @ axes.T)[0]}

    @cached_property
    def relations(self):
        return [Relation(Embeddings(self.arrays["unit_vectors"]), [replace(lsa.SIGNAL, name="looks")])]


def without_stars(*sources, read=building.read):
    return replace(read(*sources), reviews=Reviews())


def build(ratings, inputs, **options):
    """Without the tags, as in accuracy.py."""
    media = [path for name, path in {"review text": REVIEWS, "posters": POSTERS}.items() if name in inputs]
    with ExitStack() as patches:
        if "lsa" not in inputs:
            patches.enter_context(patch.object(lsa.LSA, "fit", return_value={}))
        if "review stars" not in inputs:
            patches.enter_context(patch.object(building, "read", without_stars))
        return matinee.build(ratings, *FILMS, *media, meaning="meaning" in inputs, looks="posters" in inputs, **options)


@cache
def whole_library(inputs):
    return build(RATINGS, inputs, rounds=0)  # `compare` and `search` use no ranker


@cache
def cold_library(inputs, seed):
    split = corpora.cut(SMALL, "cold", seed)
    return build(corpora.as_frame(split.films, split.train), inputs)


def cold_ndcg(inputs, films, seed):
    """Among those of these films whose ratings the split hides."""
    split = corpora.cut(SMALL, "cold", seed)
    ids = corpora.numbers(split.films.text("id"))
    rows = {id: row for row, id in enumerate(ids.tolist())}
    among = np.intersect1d(ids[split.among], films).tolist()
    lists = {picks.subject: picks for picks in cold_library(inputs, seed).recommend_to_all(among=among)}
    top = np.array([[rows[pick.film.id] for pick in lists[person]] for person in split.hidden.people])
    return corpora.ndcg(top, split.hidden.where(np.isin(ids[split.hidden.films], among)))


def figures(inputs, films, seeds):
    """Among these films: the NDCG of the cold split, the AUC of the pairs, and the share of the queries found."""
    library = whole_library(inputs)
    pairs = pd.read_csv(likeness.PAIRS)
    pairs = pairs[pairs.movieId.isin(films) & pairs.otherId.isin(films)]
    asked = search.queries(library)
    asked = asked[(asked.part == "test") & asked.film.isin(films)]
    return {
        "cold": np.mean([cold_ndcg(inputs, films, seed) for seed in range(seeds)]),
        "auc": roc_auc_score(pairs.similar, likeness.pair_scores(library, pairs)),
        "pairs": len(pairs),
        "found": search.found(library, asked, among=films),
        "queries": len(asked),
    }


def inputs(args):
    """Each input is compared only among the films that have it."""
    holders = {
        "overview": pd.read_csv(FILMS[-1]).dropna(subset="overview").movieId.tolist(),
        "reviews": pd.read_csv(REVIEWS).movieId.unique().tolist(),
        "poster": [int(path.stem) for path in POSTERS.iterdir()],
    }
    rows = []
    for name, (base, field) in INPUTS.items():
        before = figures(base, holders[field], args.seeds)
        after = figures((*base, name), holders[field], args.seeds)
        rows.append(
            {
                "input": name,
                "added to": ", ".join(["words", *base]),
                "films": f"{len(holders[field]):,}",
                "cold, NDCG@10": f"{before['cold']:.3f} → {after['cold']:.3f}",
                "pairs, AUC": f"{before['auc']:.3f} → {after['auc']:.3f} ({after['pairs']})",
                "search, top five": f"{before['found']:.0%} → {after['found']:.0%} ({after['queries']})",
            }
        )
    show(f"What each input adds; cold is the mean of {args.seeds} splits", rows)


def speed(args):
    from sentence_transformers import SentenceTransformer

    films = building.read(FILMS).films
    rows = range(0, len(films), 20)
    texts = [text for row in rows for text, _ in meaning.passages(films[row])]
    peer = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    own = sentences.Sentences()
    theirs, exact = timed(lambda: peer.encode(texts), 20)
    ours, vectors = timed(lambda: own.encode_all(texts), 10)
    row = {"sentence-transformers": round(len(rows) / theirs), "Matinee": round(len(rows) / ours)}
    row |= {"ratio": f"{theirs / ours:.1f}x", "mean cosine of the two": float((exact * vectors).sum(1).mean())}
    show("Films a second", [row])


def agreement(args):
    reviews = pd.read_csv(REVIEWS).sample(frac=1, random_state=0)[: args.reviews]
    agreed = (sentiment.favour(list(reviews.review)) > 0.5) == (reviews.rating > 5)
    show("Sentiment", [{"reviews": len(reviews), "positive just when above 5 stars of 10": f"{agreed.mean():.1%}"}])


def clustered(size, rng):
    """Vectors of 384 dimensions round 1,000 topics of unequal size, each as far from its topic as that is long."""
    centres = rng.standard_normal((1000, 384), np.float32)
    topics = (1000 * rng.random(size) ** 2).astype(int)
    vectors = rng.standard_normal((size, 384), np.float32)
    for rows in np.array_split(np.arange(size), 100):
        vectors[rows] = unit(vectors[rows] + centres[topics[rows]])[0]
    return vectors, topics


def searches(vectors, cells, queries, allowed):
    """Exact search takes the quicker of two ways: scanning all, or gathering what the filter allows."""

    def top(rows, scores):
        return set(rows[scores.argpartition(-10)[-10:]].tolist())

    rows = np.flatnonzero(allowed)
    scanning, truth = timed(lambda: [top(rows, (vectors @ query)[rows]) for query in queries])
    gathering, _ = timed(lambda: [top(rows, approximate.products(vectors, rows, query)) for query in queries[:10]], 1)
    ours, found = timed(lambda: [top(*cells.near(vectors, query, allowed, 10)) for query in queries], 1)
    return {
        "recall@10": np.mean([len(a & b) / 10 for a, b in zip(truth, found, strict=True)]),
        "ms": f"{1000 * ours / len(queries):.1f}",
        "faster than a scan": f"{scanning / ours:.1f}x",
        "than the best exact way": f"{min(scanning, gathering * len(queries) / 10) / ours:.1f}x",
    }


def neighbours(args):
    rows = []
    rng = np.random.default_rng(0)
    for size in (size for size in (10_000, 30_000, 100_000, 876_000) if size <= args.most):
        vectors, topics = clustered(size + 50, rng)
        vectors, queries = np.split(vectors, [size])
        lots = rng.random(size)
        cells = approximate.Cells.of(vectors)
        filters = {"none": lots < 1, "a random half": lots < 0.5, "a random tenth": lots < 0.1}
        filters |= {"a random hundredth": lots < 0.01, "a tenth of the topics": topics[:size] % 10 == 0}
        for name, allowed in list(filters.items())[: None if size >= approximate.WORTH_IT else 1]:
            rows.append({"vectors": f"{size:,}", "filter": name} | searches(vectors, cells, queries, allowed))
    show("Approximate neighbours", rows)


if __name__ == "__main__":
    parts = {"inputs": inputs, "speed": speed, "sentiment": agreement, "neighbours": neighbours}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", default=list(parts), metavar="PART", help=f"{', '.join(parts)} (default: all)"
    )
    parser.add_argument("--seeds", type=int, default=3, help="cold splits")
    parser.add_argument("--reviews", type=int, help="judge only a sample of this size")
    parser.add_argument("--most", type=int, default=876_000, help="vectors")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(parts):
        parser.error(f"there is no part {', '.join(unknown)}")
    for part in args.parts:
        parts[part](args)
