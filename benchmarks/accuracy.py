"""How good `recommend` is beside tuned peers, on the splits of ../shared/tools/holdout.py. Prints Markdown.

usage: python benchmarks/accuracy.py [PART...] [--seeds N] [--peers-only]
Needs pandas, scikit-learn, irspack and scikit-surprise. The peers' results are kept in .bench_cache.
"""

from argparse import ArgumentParser
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import pandas as pd
import peers
from peers import holdout
from timing import DATA

import matinee
from matinee.evaluation.metrics import diversity, novelty

# The ratings, then the catalogue. Tags are left out: people tag the films whose ratings are hidden.
SETS = {
    "ml-latest-small": [
        "ml-latest-small/ratings.csv",
        "ml-latest-small/movies.csv",
        "catalogues/ml-latest-small-details.csv",
    ],
    "ml-100k": ["ml-100k/u.data", "ml-100k/u.item"],
    "ml-1m": ["ml-1m/ratings.dat", "ml-1m/movies.dat", "catalogues/ml-1m-details.csv"],
}
BOTH = ["ml-latest-small", "ml-100k"]
RIVALS = ["EASE", "iALS", "recent popularity"]
# Each split's data sets and peers.
SPLITS = {
    "later": (BOTH, RIVALS),
    "random": (BOTH, RIVALS),
    "next": (BOTH, RIVALS),
    "cold": (["ml-latest-small"], ["TF-IDF"]),
    "fold": (["ml-1m"], RIVALS),
}
UNSEEDED = ("later", "fold")  # these hide the same ratings whatever the seed
DRAWS = 4  # of a newcomer's named films


class Task(NamedTuple):
    known: pd.DataFrame  # to learn from
    shown: pd.DataFrame  # the histories to recommend for
    hidden: pd.DataFrame
    among: list | None = None


@cache
def ratings_of(data):
    return holdout.read(DATA / SETS[data][0])


def cut(split, ratings, seed):
    # There is one published fold, so the validation split inside it is a random one.
    known, hidden = holdout.split(ratings, "random" if split == "fold" and seed else split, seed)
    return Task(known, known, hidden, np.unique(hidden.movieId).tolist() if split == "cold" else None)


def cut_newcomers(named, ratings, seed):
    """A quarter of the people are kept out. Each names a few films that they liked; the rest are to be found."""
    rng, people = np.random.default_rng(seed), np.unique(ratings.userId)
    out = ratings.userId.isin(people[rng.random(len(people)) < 0.25])
    liked = ratings[out & (ratings.rating >= 4)]
    liked = liked[liked.groupby("userId").rating.transform("size") >= 10]
    liked = pd.concat(liked.assign(userId=liked.userId * DRAWS + draw) for draw in range(DRAWS))
    liked = liked.sample(frac=1, random_state=seed)
    shown = liked.groupby("userId").cumcount().to_numpy() < named
    return Task(ratings[~out], liked[shown], liked[~shown])


def build(data, known):
    return matinee.build(known, *(DATA / name for name in SETS[data][1:]))


@cache
def first_build(data, split):
    return build(data, cut(split, ratings_of(data), 0).known)


def ndcg(task, lists):
    """The subject of each list is a person's id."""
    rows = [(int(picks.subject), pick.rank, int(pick.film.id)) for picks in lists for pick in picks]
    return holdout.ndcg(task.hidden, pd.DataFrame(rows, columns=["user", "rank", "id"]))


def ours(data, split, seed):
    task = cut(split, ratings_of(data), seed)
    library = build(data, task.known) if seed else first_build(data, split)
    return ndcg(task, library.recommend_to_all(recent=split == "next", among=task.among))


def table(title, rows):
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    print(f"### {title}\n\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}")
    for row in rows:
        cells = (row.get(heading, "") for heading in headings)
        print(f"| {' | '.join(f'{cell:.3f}' if isinstance(cell, float) else str(cell) for cell in cells)} |")
    print(flush=True)


def beside(theirs, own):
    return theirs | ({} if own is None else {"Matinee": own, "times the best peer": own / max(theirs.values())})


def splits(names, args):
    first, means = [], []
    for split in names:
        for data in SPLITS[split][0]:
            seeds, label = range(1 if split in UNSEEDED else args.seeds), {"split": split, "data": data}
            tuned = partial(peers.tuned, name=f"{data} {split}", cut=partial(cut, split), ratings=ratings_of(data))
            theirs = pd.DataFrame({peer: [tuned(peer, seed=seed) for seed in seeds] for peer in SPLITS[split][1]})
            own = [] if args.peers_only else [ours(data, split, seed) for seed in seeds]
            first.append(label | beside(theirs.iloc[0].to_dict(), own[0] if own else None))
            means.append(label | beside(theirs.mean().to_dict(), np.mean(own) if own else None))
    table("NDCG@10, seed 0", first)
    if args.seeds > 1:
        table(f"NDCG@10, mean of {args.seeds} seeds ({' and '.join(UNSEEDED)} do not depend on the seed)", means)


def newcomers(args):
    rows = []
    for data in BOTH:
        library = None if args.peers_only else build(data, cut_newcomers(3, ratings_of(data), 0).known)
        for named in (3, 5):
            cutter, own = partial(cut_newcomers, named), None
            theirs = {
                peer: peers.tuned(peer, f"{data} newcomer {named}", cutter, ratings_of(data), 0)
                for peer in ("EASE", "popularity")
            }
            if library:
                task = cutter(ratings_of(data), 0)
                likes = task.shown.groupby("userId").movieId
                lists = (replace(library.recommend(like=films.tolist()), subject=person) for person, films in likes)
                own = ndcg(task, lists)
            rows.append({"data": data, "films named": named} | beside(theirs, own))
    table("Newcomers, NDCG@10", rows)


def rmse(args):
    rows = []
    for data in BOTH:
        task = cut("random", ratings_of(data), 0)
        rows.append({"data": data} | peers.rmse(data, task.known, task.hidden))
        if not args.peers_only:
            library, errors = first_build(data, "random"), []
            for person, hidden in task.hidden.groupby("userId"):
                stars = dict(zip(hidden.movieId.tolist(), hidden.rating, strict=True))
                picks = library.recommend(user=person, among=list(stars), n=len(stars))
                errors += [pick.predicted - stars[int(pick.film.id)] for pick in picks]
            assert len(errors) == len(task.hidden)
            rows[-1]["Matinee"] = np.sqrt(np.mean(np.square(errors)))
    table("RMSE of predicted stars, random split, seed 0", rows)


def curves(args):
    if args.peers_only:
        return
    data = "ml-latest-small"
    task, library = cut("random", ratings_of(data), 0), first_build(data, "random")
    for option in ("variety", "obscurity"):
        rows = []
        for amount in (0, 0.1, 0.25, 0.5, 0.75, 1):
            lists = list(library.recommend_to_all(**{option: amount}))
            top = np.array([picks.rows for picks in lists])
            rows.append(
                {
                    f"`--{option}`": str(amount),
                    "NDCG@10": ndcg(task, lists),
                    "diversity": diversity(library.fitted, top).mean(),
                    "novelty": novelty(library.fitted, top).mean(),
                    "films listed": len(np.unique(top)),
                }
            )
        table(f"What {option} costs and buys: {data}, random split, seed 0", rows)


def shortcuts(args):
    """What only very large libraries do, forced on for ML-1M: a small sample, a capped head and a single fit."""
    if not args.peers_only:
        with (
            patch("matinee.models.partitions.SAMPLE", 250),
            patch("matinee.models.from_ratings.HEAD", 1000),
            patch("matinee.models.transitions.HEAD", 500),
        ):
            table("With the shortcuts for scale", [{"split": "fold", "Matinee": ours("ml-1m", "fold", 1)}])


OTHERS = {"shortcuts": shortcuts, "newcomers": newcomers, "rmse": rmse, "curves": curves}

if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(SPLITS | OTHERS)} (default: all)")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--peers-only", action="store_true", help="only fill the cache")
    args = parser.parse_args()
    parts = args.parts or list(SPLITS | OTHERS)
    if unknown := set(parts) - set(SPLITS | OTHERS):
        parser.error(f"there is no part {', '.join(unknown)}")
    if names := [part for part in parts if part in SPLITS]:
        splits(names, args)
    for part in parts:
        if part in OTHERS:
            OTHERS[part](args)
