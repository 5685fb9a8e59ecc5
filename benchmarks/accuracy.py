"""How good `recommend` is beside tuned peers, on the splits of `matinee evaluate`. Prints Markdown.

Needs the `bench` extra. The peers' results are kept in .bench_cache, and take about an hour the first time.
"""

from argparse import ArgumentParser
from functools import lru_cache
from unittest.mock import patch

import corpora
import numpy as np
import peers
from timing import show

from matinee.data.options import RecommendOptions
from matinee.evaluation import metrics
from matinee.evaluation.refit import FittedSplit
from matinee.pipeline import lists
from matinee.pipeline.filters import ItemFilter
from matinee.pipeline.stars import StarPredictor

SMALL = ["ml-latest-small", "ml-100k"]
TIMED = [*SMALL, "ml-1m-timed"]
RIVALS = ["EASE", "debiased EASE", "iALS", "autoencoder"]
# Each split's corpora and peers.
SPLITS = {
    "later": (TIMED, [*RIVALS, "recent popularity"]),
    "next": (TIMED, [*RIVALS, "recent popularity", "SASRec"]),
    "random": (SMALL, RIVALS),
    "fold": (["ml-1m"], RIVALS),
    "cold": (["ml-latest-small"], ["TF-IDF"]),
    "newcomer 3": (SMALL, ["EASE", "autoencoder", "popularity"]),
    "newcomer 5": (SMALL, ["EASE", "autoencoder", "popularity"]),
}


def refit_on(corpus, split):
    return FittedSplit.of(corpora.as_fitted(corpus), split, [])


@lru_cache(2)
def first_refit(corpus, split):
    return refit_on(corpus, corpora.cut(corpus, split))


def top_ten(refit, **settings):
    options = RecommendOptions(**settings)
    selection = refit.fitted.cached(ItemFilter).select(options, refit.among)
    top = np.full((len(refit.shown), options.n), -1)
    for places, picks in zip(top, lists.recommend_to_all(refit.fitted, refit.shown, options, selection), strict=True):
        places[: len(picks)] = picks.rows
    return top


def ours(corpus, split, seed):
    refit = refit_on(corpus, corpora.cut(corpus, split, seed))
    return corpora.ndcg(top_ten(refit, recent=split == "next"), refit.hidden)


def splits(names, args):
    rows = []
    for split in names:
        usual, rivals = SPLITS[split]
        if split == "fold" and (args.data or not corpora.FOLD.exists()):
            continue
        seeds = range(1 if split in ("later", "fold") else args.seeds)  # those hide the same whatever the seed
        for corpus in args.data or corpora.at_hand(usual):
            theirs = {peer: np.mean([peers.tuned(peer, corpus, split, seed) for seed in seeds]) for peer in rivals}
            rows.append({"split": split, "data": corpus, **theirs})
            if not args.peers_only:
                own = np.mean([ours(corpus, split, seed) for seed in seeds])
                rows[-1] |= {"Matinee": own, "times the best peer": own / max(theirs.values())}
    show("NDCG@10", rows)


def rmse(args):
    rows = []
    for corpus in args.data or SMALL:
        rows.append({"data": corpus} | peers.rmse(corpus))
        if not args.peers_only:
            refit = first_refit(corpus, "random")
            estimate = refit.fitted.cached(StarPredictor).estimate
            people = range(len(refit.shown))
            stars = [estimate(refit.shown.between(at, at + 1), refit.hidden[at].films[None])[0] for at in people]
            rows[-1]["Matinee"] = metrics.rmse(np.concatenate(stars), refit.hidden)[0]
    show("RMSE of predicted stars, random split", rows)


def curves(args):
    if args.peers_only:
        return
    corpus = (args.data or SMALL)[0]
    refit = first_refit(corpus, "random")
    for option, amounts in {"variety": (0, 0.25, 0.5, 1), "obscurity": (-1, 0, 0.25, 0.5, 1)}.items():
        rows = []
        for amount in amounts:
            top = top_ten(refit, **{option: amount})
            rows.append(
                {
                    f"`--{option}`": str(amount),
                    "NDCG@10": corpora.ndcg(top, refit.hidden),
                    "diversity": metrics.diversity(refit.fitted, top).mean(),
                    "novelty": metrics.novelty(refit.fitted, top).mean(),
                    "films listed": len(np.unique(top)),
                }
            )
        show(f"What {option} costs and buys: {corpus}, random split", rows)


def shortcuts(args):
    """What only very large libraries do, forced on for ML-1M: a small sample, a capped head and a single fit."""
    if args.peers_only or not corpora.FOLD.exists():
        return
    with (
        patch("matinee.models.partitions.SAMPLE", 250),
        patch("matinee.models.popularity.MAX_HEAD", 1000),
    ):
        show("With the shortcuts for scale", [{"split": "fold", "Matinee": ours("ml-1m", "fold", 0)}])


OTHERS = {"shortcuts": shortcuts, "rmse": rmse, "curves": curves}

if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(SPLITS | OTHERS)} (default: all)")
    parser.add_argument("--data", action="append", help="your own ratings or a download, in place of the usual ones")
    parser.add_argument("--seeds", type=int, default=1)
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
