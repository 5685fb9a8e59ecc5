"""Everything that is derived from a library's data: the models, the rankers over them, and the stored lists."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from matinee.data.arrays import Arrays, add_prefix, from_json, strip_prefix, to_json
from matinee.kernels.threads import blas_on_one_thread, run_all
from matinee.models import cold_start, registry
from matinee.models.fitted import Fitted
from matinee.models.partitions import PartitionedRatings
from matinee.models.popularity import Popularity
from matinee.models.registry import MODELS, fit_models
from matinee.pipeline import rank
from matinee.pipeline.similar import stored_lists
from matinee.training.holdouts import holdouts
from matinee.training.rankers import train_rankers

MAX_ROUNDS = 5
ROUND_USERS = 4500  # ratings are held out again, with another seed, until this many people have taken part
MIN_USERS = 100  # with fewer, no ranker is learnt
NEGLIGIBLE = 0.025  # the share of all ratings that may stay held out of the models that serve, which spares a fit
PRETRAINED = "pretrained"  # under this, a build may be given rankers; those of other models are passed over
EVERYONE = "everyone"  # under this, a Spark library's data holds what only all of its people could teach


def pretrained(fitted: Fitted) -> Arrays:
    """A library's rankers, as arrays with which another build of the same ratings need not train any."""
    rankers = add_prefix(rank.PREFIX, strip_prefix(rank.PREFIX, fitted.arrays))
    return add_prefix(PRETRAINED, {**rankers, "signature": fitted.arrays["signature"]}) if rankers else {}


def fit(data: Fitted, ratings: PartitionedRatings | None = None, max_rounds: int = MAX_ROUNDS) -> Fitted:
    """`ratings` stand in for the library's own, which are then only their sample."""
    if len(data.ratings):
        import scipy.linalg  # noqa: F401  (only models of ratings use its BLAS, which must be loaded to be limited)

    given = strip_prefix(PRETRAINED, data.arrays)
    data = replace(data, arrays={name: array for name, array in data.arrays.items() if not name.startswith(PRETRAINED)})
    with blas_on_one_thread():
        if kept := strip_prefix(EVERYONE, data.arrays):
            fitted = _fit_around(data.with_arrays(kept))
        elif given and from_json(given["signature"]) == registry.signature():
            fitted = _fit_all(data, PartitionedRatings.of(data.ratings), max_rounds=0).with_arrays(given)
        else:
            fitted = _fit_all(data, ratings or PartitionedRatings.of(data.ratings), max_rounds)
        watched = fitted.cached(Popularity).watched
        if watched.any():
            fitted = fitted.with_arrays(cold_start.fit(fitted, np.flatnonzero(watched)))
            fitted = cold_start.impute(fitted, np.flatnonzero(watched == 0))
        return fitted.with_arrays({**stored_lists(fitted), "signature": to_json(registry.signature())})


def taught_by_everyone(fitted: Fitted) -> Arrays:
    """For a library that keeps only a sample of its people: the arrays that it could not fit again, as data."""
    names = {rank.PREFIX, *(model.name for model in MODELS if model.needs_ratings and not model.reads_guesses)}
    return add_prefix(EVERYONE, {name: array for name, array in fitted.arrays.items() if name.split(".")[0] in names})


def _fit_around(kept: Fitted) -> Fitted:
    """Only what needs no ratings. A newer model that does need them stays out until the next build."""
    models = [model for model in MODELS if not model.needs_ratings or model.reads_guesses]
    (arrays,) = run_all(
        "Reading what films are about", [partial(fit_models, kept, PartitionedRatings(kept.ratings), models)]
    )
    return kept.with_arrays(arrays)


def _fit_all(data: Fitted, ratings: PartitionedRatings, max_rounds: int) -> Fitted:
    """The models that need ratings are fitted once for each round of hold-out tasks, and once more to serve."""
    of_content = [model for model in MODELS if not model.needs_ratings]
    of_ratings = [model for model in MODELS if model.needs_ratings]
    draws = [holdouts(ratings.sample, seed) for seed in range(_rounds(ratings, max_rounds))]
    variants = [replace(ratings, sample=known) for known, _ in draws]
    shares_a_fit = bool(draws) and len(ratings.sample.films) - len(draws[-1][0].films) < NEGLIGIBLE * ratings.size
    if not shares_a_fit:
        variants.append(ratings)
    jobs = [partial(fit_models, data, ratings, of_content)]
    jobs += [partial(fit_models, data, variant, of_ratings) for variant in variants]
    content, *learnt = run_all("Learning from the films and ratings", jobs)

    data = data.with_arrays(content)
    fitted = data.with_arrays(learnt[-1])
    if shares_a_fit:
        for model in of_ratings:
            fitted = fitted.with_arrays(add_prefix(model.name, model.recount(fitted, ratings)))
        fitted = cold_start.refit_readers(fitted)
    if not draws:
        return fitted
    rounds = [(data.with_arrays(arrays), tasks) for arrays, (_, tasks) in zip(learnt, draws, strict=False)]
    return fitted.with_arrays(train_rankers(fitted, rounds, ratings.sample))


def _rounds(ratings: PartitionedRatings, most: int) -> int:
    if len(ratings.sample) < MIN_USERS:
        return 0
    return 1 if ratings.others else min(max(2, math.ceil(ROUND_USERS / len(ratings.sample))), most)
