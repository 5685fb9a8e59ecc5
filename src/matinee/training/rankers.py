"""The four rankers: what each reads, and how it is learnt from the hold-out tasks."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from matinee.data.arrays import Array, Arrays, add_prefix
from matinee.data.ratings import Ratings
from matinee.kernels.threads import run_all
from matinee.models import cold_start
from matinee.models.base import Feature
from matinee.models.fitted import Fitted
from matinee.models.popularity import Popularity
from matinee.pipeline.features import FeatureExtractor
from matinee.pipeline.rank import COLD_START, PREFIX, RECENT, STARS, WHOLE
from matinee.training import losses, optimiser
from matinee.training.holdouts import MAX_USERS, HoldoutTask
from matinee.training.lists import make_training_data
from matinee.training.optimiser import TrainingLists
from matinee.training.themes import themed_task

MIN_LISTS = 150  # with fewer, a ranker would learn noise, and the prior serves
COLD_FOLDS = 3  # the cold-start ranker learns on each such part of the rated films, as if it had no ratings
COLD_USERS = 1000
MIN_COLD_FILMS = 100
MANY_PEOPLE, LONGER = 20_000, 2  # the signals of so many are sharp enough to bear training this many times as long


@dataclass(frozen=True)
class RankerSpec:
    loss_grad: losses.LossGrad
    steps: int
    reads: Callable[[Feature], bool]


RANKERS = {
    WHOLE: RankerSpec(losses.softmax_loss_grad, 1000, lambda feature: not feature.sequential),
    RECENT: RankerSpec(losses.softmax_loss_grad, 800, lambda feature: True),
    COLD_START: RankerSpec(
        losses.outside_option_loss_grad, 500, lambda feature: not (feature.sequential or feature.needs_ratings)
    ),
    STARS: RankerSpec(losses.squared_loss_grad, 300, lambda feature: not feature.sequential),
}
Round = tuple[Fitted, Sequence[HoldoutTask]]  # the models without some ratings, and the tasks of finding those


def train_rankers(fitted: Fitted, rounds: Sequence[Round], sample: Ratings) -> Arrays:
    """For a library that has its models."""
    features = [feature for feature in FeatureExtractor(fitted).features if feature.learned]
    inputs = {name: [each.name for each in features if spec.reads(each)] for name, spec in RANKERS.items()}
    popularity = fitted.cached(Popularity)
    head = popularity.head().members
    rated = np.flatnonzero(popularity.watched)[: cold_start.MAX_FILMS]

    jobs: list[tuple[str, Callable[[], list[TrainingLists]]]] = []
    if len(rated) > MIN_COLD_FILMS:
        people = sample.between(0, min(COLD_USERS, len(sample)))
        for fold in rated[: len(rated) // COLD_FOLDS * COLD_FOLDS].reshape(-1, COLD_FOLDS).T:
            jobs.append((COLD_START, partial(_cold_start_data, fitted, people, rated, fold, inputs[COLD_START])))
    for seed, (without, tasks) in enumerate(rounds):
        jobs.append((WHOLE, partial(_themed_data, without, min(len(sample), MAX_USERS), seed, head, inputs[WHOLE])))
        jobs += [(task.ranker, partial(make_training_data, without, task, head, inputs[task.ranker])) for task in tasks]
    data: dict[str, list[TrainingLists]] = defaultdict(list)
    found = run_all("Finding hidden ratings", [job for _, job in jobs])
    for name, _ in jobs:
        data[name] += found.pop(0)

    length = LONGER if popularity.people > MANY_PEOPLE else 1
    trainings = [partial(_train, name, inputs[name], data[name], length) for name in RANKERS]
    trained = run_all("Training the rankers", trainings)
    return {name: array for arrays in trained for name, array in arrays.items()}


def _cold_start_data(
    fitted: Fitted, people: Ratings, rated: Array, fold: Array, inputs: Sequence[str]
) -> list[TrainingLists]:
    guessed = cold_start.impute(fitted.with_arrays(cold_start.fit(fitted, np.setdiff1d(rated, fold))), fold)
    is_hidden = np.isin(people.films, fold)
    shown = people.where(~is_hidden)
    task = HoldoutTask(COLD_START, shown, people.where(is_hidden), shown, rewards_discovery=False)
    return make_training_data(guessed, task, fold, inputs)


def _themed_data(fitted: Fitted, users: int, seed: int, head: Array, inputs: Sequence[str]) -> list[TrainingLists]:
    return make_training_data(fitted, themed_task(fitted, users, seed), head, inputs)


def _train(name: str, inputs: Sequence[str], data: list[TrainingLists], length: int) -> Arrays:
    if sum(len(lists.targets) for lists in data) < MIN_LISTS:
        return {}
    mlp = optimiser.train(inputs, data, RANKERS[name].loss_grad, length * RANKERS[name].steps)
    return add_prefix(f"{PREFIX}.{name}", mlp.arrays())
