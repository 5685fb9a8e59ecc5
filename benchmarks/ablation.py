"""What each model is worth to the ranker: NDCG@10 without its features, on validation splits. Prints Markdown.

Needs the `bench` extra. The ranker is trained again on the same lists, and the candidates stay as they are.
"""

from argparse import ArgumentParser
from dataclasses import replace
from unittest.mock import patch

import corpora
import numpy as np
from accuracy import SMALL, refit_on, top_ten
from timing import show

from matinee.kernels.threads import blas_on_one_thread
from matinee.models.histories import WEIGHTINGS
from matinee.models.registry import fitted_models
from matinee.pipeline.features import FeatureExtractor, feature_name
from matinee.pipeline.rank import RECENT, WHOLE
from matinee.training import rankers

SPLITS = {"later": WHOLE, "random": WHOLE, "next": RECENT}
MODELS = {
    "EASE": ["ease"],
    "co-liking": ["co_liking"],
    "the SVDs": ["watched_svd", "liked_svd", "opinion_svd"],
    "transitions": ["transitions"],
    "content": ["content", "lsa"],
    "popularity": ["popularity", "item_stats"],
}


def feature_groups(fitted):
    """The names of the features that each row of the table does without."""
    own = {}
    for model in fitted_models(fitted):
        signals = [signal for relation in model.relations for signal in relation.signals]
        own[model.name] = [feature_name(signal, weighting) for signal in signals for weighting in WEIGHTINGS]
        own[model.name] += [feature.name for feature in model.features]
    groups = {label: [feature for name in names for feature in own.get(name, ())] for label, names in MODELS.items()}
    return groups | {"the latest films": [name for name in FeatureExtractor(fitted).columns if "/last" in name]}


def changes(corpus, split):
    """For each group of features, the share of NDCG that is gained without it."""
    with patch.object(rankers, "_train", return_value={}) as training:  # only one ranker is needed
        refit = refit_on(corpus, corpora.validation(corpus, split))
    ranker, inputs, data, length = next(call.args for call in training.call_args_list if call.args[0] == SPLITS[split])

    def ndcg_without(features):
        is_kept = ~np.isin(inputs, features)[:, None]
        blanked = [lists._replace(features=lists.features * is_kept) for lists in data]  # a constant is no input
        with blas_on_one_thread():
            fitted = refit.fitted.with_arrays(rankers._train(ranker, inputs, blanked, length))
        return corpora.ndcg(top_ten(replace(refit, fitted=fitted), recent=ranker == RECENT), refit.hidden)

    whole = ndcg_without([])
    return {label: ndcg_without(features) / whole - 1 for label, features in feature_groups(refit.fitted).items()}


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--data", action="append", help="your own ratings or a download, in place of the usual ones")
    names = parser.parse_args().data or SMALL
    rows = {}
    for split in SPLITS:
        results = [changes(corpus, split) for corpus in names]
        for label in results[0]:
            row = rows.setdefault(label, {"without": label})
            row[split] = f"{np.mean([result[label] for result in results]):+.1%}"
    show(f"Change in NDCG@10, as the mean of {' and '.join(names)}", rows.values())
