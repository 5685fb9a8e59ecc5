"""What the encoders add and what they cost. Prints Markdown.

usage: python benchmarks/meaning.py [inputs] [speed] [sentiment] [neighbours] [--seeds N] [--reviews N] [--most N]
Needs the meaning and media extras, faiss-cpu, pandas and scikit-learn; `speed` needs sentence-transformers too.
"""

from argparse import ArgumentParser
from contextlib import ExitStack
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pandas as pd
import search
from accuracy import SETS, cut, ndcg, ratings_of, table
from sklearn.metrics import roc_auc_score
from timing import DATA, timed

import matinee
from matinee import building
from matinee.data.dataset import Reviews
from matinee.kernels import approximate
from matinee.models import encoders
from matinee.models.encoders import meaning, sentences, sentiment
from matinee.models.relations import unit
from matinee.pipeline import similarity

SMALL = "ml-latest-small"
# Each input, what it is added to, and the column that a film must have to be compared.
INPUTS = {
    "lsa": ((), "overview"),
    "meaning": (("lsa",), "overview"),
    "review text": (("lsa", "meaning"), "reviews"),
    "review stars": (("lsa", "meaning", "review text"), "reviews"),
    "posters": (("lsa", "meaning"), "poster"),
}


def with_looks(films, *more, fit=encoders.fit):
    """Lets pictures into the blend, as meaning is."""
    arrays = dict(fit(films, *more))
    vectors = arrays["encoders.looks.vectors"]
    sample = vectors[vectors.any(1)]
    axes = np.linalg.svd(sample - sample.mean(0), full_matrices=False)[2][: meaning.SIZE].T
    return arrays | {
        "vectors.looks.directions": meaning.directions(vectors, {"centre": sample.mean(0), "projection": axes})
    }


def without_stars(*sources, read=building.read):
    return replace(read(*sources), reviews=Reviews())


def build(ratings, inputs):
    sources = [ratings, *(DATA / name for name in SETS[SMALL][1:])]
    if "review text" in inputs:
        sources.append(DATA / "media/reviews.csv")
    if "posters" in inputs:
        sources.append(DATA / "media/posters")
    with ExitStack() as patches:
        if "lsa" not in inputs:
            patches.enter_context(patch.object(encoders.lsa, "fit", return_value=None))
        if "review stars" not in inputs:
            patches.enter_context(patch.object(building, "read", without_stars))
        if "posters" in inputs:
            patches.enter_context(patch.object(encoders, "fit", with_looks))
        return matinee.build(sources, meaning="meaning" in inputs, looks="posters" in inputs)


def inputs(args):
    """Tags are left out, as in accuracy.py. Each input is compared only among the films that have it."""
    similarity.WEIGHTS.setdefault("looks", similarity.WEIGHTS["lsa"])
    details = pd.read_csv(DATA / SETS[SMALL][-1])
    holders = {
        "overview": set(details.movieId[details.overview.notna()]),
        "reviews": set(pd.read_csv(DATA / "media/reviews.csv").movieId),
        "poster": {int(path.stem) for path in (DATA / "media/posters").iterdir()},
    }
    trials = [(each, field) for name, (base, field) in INPUTS.items() for each in (base, (*base, name))]
    pairs, figures = pd.read_csv(DATA / "judgements/similar-pairs.csv"), {refit: {} for refit in trials}
    for chosen in dict.fromkeys(each for each, _ in trials):
        fields = [field for each, field in figures if each == chosen]
        library = build(ratings_of(SMALL), chosen)
        for field in fields:
            judged = pairs[pairs.movieId.isin(holders[field]) & pairs.otherId.isin(holders[field])]
            scores = [library.compare(a, b).score for a, b, _ in judged.to_numpy().tolist()]
            asked = [q for q in search.queries(library, "test") if library.films[q[2]].id in holders[field]]
            figures[chosen, field] |= {
                "cold": 0.0,
                "pairs": (roc_auc_score(judged.similar, scores), len(judged)),
                "search": (search.found(library, asked, among=list(holders[field])), len(asked)),
            }
        for seed in range(args.seeds):
            task = cut("cold", ratings_of(SMALL), seed)
            library = build(task.known, chosen)
            for field in fields:
                lists = library.recommend_to_all(among=list(holders[field].intersection(task.among)))
                among = task._replace(hidden=task.hidden[task.hidden.movieId.isin(holders[field])])
                figures[chosen, field]["cold"] += ndcg(among, lists) / args.seeds
    rows = []
    for name, (base, field) in INPUTS.items():
        before, after = figures[base, field], figures[(*base, name), field]
        rows.append(
            {"input": name, "added to": ", ".join(["words", *base]), "films": f"{len(holders[field]):,}"}
            | {"cold, NDCG@10": f"{before['cold']:.3f} → {after['cold']:.3f}"}
            | {"pairs, AUC": "{:.3f} → {:.3f} ({})".format(before["pairs"][0], *after["pairs"])}
            | {"search, top five": "{:.0%} → {:.0%} ({})".format(before["search"][0], *after["search"])}
        )
    table(f"What each input adds; cold is the mean of {args.seeds} splits", rows)


def speed(args):
    from sentence_transformers import SentenceTransformer

    films = building.read([DATA / name for name in SETS[SMALL][1:]]).films
    rows = range(0, len(films), 20)
    texts = [text for row in rows for text, _ in meaning.passages(films[row])]
    peer, own = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu"), sentences.Sentences()
    (theirs, exact), (ours, vectors) = timed(lambda: peer.encode(texts), 20), timed(lambda: own.encode_all(texts), 10)
    row = {"sentence-transformers": round(len(rows) / theirs), "Matinee": round(len(rows) / ours)}
    row |= {"ratio": f"{theirs / ours:.1f}x", "mean cosine of the two": float((exact * vectors).sum(1).mean())}
    table("Films a second", [row])


def agreement(args):
    reviews = pd.read_csv(DATA / "media/reviews.csv").sample(frac=1, random_state=0)[: args.reviews]
    agreed = (sentiment.favour(list(reviews.review)) > 0.5) == (reviews.rating > 5)
    table("Sentiment", [{"reviews": len(reviews), "positive just when above 5 stars of 10": f"{agreed.mean():.1%}"}])


def clustered(size, rng):
    """Vectors of 384 dimensions round 1,000 topics of unequal size, each as far from its topic as that is long."""
    centres, topics = rng.standard_normal((1000, 384), np.float32), (1000 * rng.random(size) ** 2).astype(int)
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
    rows, rng = [], np.random.default_rng(0)
    for size in (size for size in (10_000, 30_000, 100_000, 876_000) if size <= args.most):
        vectors, topics = clustered(size + 50, rng)
        vectors, queries, lots = vectors[:size], vectors[size:], rng.random(size)
        cells = approximate.Cells.of(vectors)
        filters = {"none": lots < 1, "a random half": lots < 0.5, "a random tenth": lots < 0.1}
        filters |= {"a random hundredth": lots < 0.01, "a tenth of the topics": topics[:size] % 10 == 0}
        for name, allowed in list(filters.items())[: None if size >= approximate.WORTH_IT else 1]:
            rows.append({"vectors": f"{size:,}", "filter": name} | searches(vectors, cells, queries, allowed))
    table("Approximate neighbours", rows)


if __name__ == "__main__":
    parts = {"inputs": inputs, "speed": speed, "sentiment": agreement, "neighbours": neighbours}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--seeds", type=int, default=3, help="cold splits")
    parser.add_argument("--reviews", type=int, help="judge only a sample of this size")
    parser.add_argument("--most", type=int, default=876_000, help="vectors")
    args = parser.parse_args()
    for part in args.parts:
        parts[part](args)
