"""implicit's ALS, the peer for speed, at the settings that give it its best accuracy.

As a script it is the peer's whole build: als.py RATINGS MODEL SETTINGS_AS_JSON
"""

import json
import sys

import numpy as np
from implicit.cpu.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

# A rating of at least `least` stars counts, with its stars as the confidence.
START = {"least": 0, "factors": 64, "regularization": 100, "alpha": 0.5}
FACTORS = [32, 64, 128, 256]  # each with its best penalty, for as long as more gain; twice the last gains under 1%
CHOICES = {
    "least": [0, 3, 4],
    "alpha": [0.25, 0.5, 1, 2, 4],
    "regularization": [30, 100, 200, 300, 450],
}


def confidences(people, films, stars, shape, least):
    kept = ~(stars < least)
    return csr_matrix((np.nan_to_num(stars[kept], nan=3), (people[kept], films[kept])), shape, np.float32)


def matrix(ratings, films, settings):
    return confidences(ratings.owners(), ratings.films, ratings.stars, (len(ratings), len(films)), settings["least"])


def fit(known, settings):
    """With implicit's own 15 rounds."""
    own = {name: value for name, value in settings.items() if name != "least"}
    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(random_state=0, **own)
        model.fit(known, show_progress=False)
    return model


def load(path, library):
    """The script's model, with its people and films in the library's order."""
    model = AlternatingLeastSquares.load(path)
    model.user_factors = model.user_factors[np.array(library.fitted.ratings.people.tolist(), int)]
    model.item_factors = model.item_factors.take(np.array(library.films.text("id"), int), 0, mode="clip")
    return model


def accuracy(model, panel, settings):
    """NDCG@10 for the panel's histories."""
    import corpora
    import peers

    split = panel.history
    shown = matrix(split.shown, panel.films, settings)
    with threadpool_limits(1, "blas"):
        scores = model.recalculate_user(np.arange(len(split.shown)), shown) @ model.item_factors.T
    return corpora.ndcg(peers.top_ten(scores, split), split.hidden)


def tuned(corpus):
    """By coordinate ascent on the validation panel."""
    from functools import cache

    from fans import Panel
    from timing import cached

    validation = cache(lambda: Panel(corpus, 1))

    def score(settings):
        def measure():
            panel = validation()
            return accuracy(fit(matrix(panel.others, panel.films, settings), settings), panel, settings)

        return cached(f"ALS {corpus} validation", measure, settings)

    def climb(best, name):
        """Up the values of one setting for as long as that gains, or else down."""
        values = CHOICES[name]
        start = values.index(best[name])
        for onward in (values[start + 1 :], values[:start][::-1]):
            for value in onward:
                if score(best | {name: value}) <= score(best):
                    break
                best = best | {name: value}
            if best[name] != values[start]:
                break
        return best

    settings = climb(climb(START, "least"), "alpha")
    tried = []
    for factors in FACTORS:
        settings = climb(settings | {"factors": factors}, "regularization")
        tried.append(settings)
        if len(tried) > 1 and score(settings) < score(tried[-2]):
            break
    return max(tried, key=score)


if __name__ == "__main__":
    import pandas as pd

    source, target, settings = sys.argv[1], sys.argv[2], json.loads(sys.argv[3])
    table = pd.read_csv(source, usecols=[0, 1, 2], dtype={"userId": "int32", "movieId": "int32", "rating": "float32"})
    columns = (table[name].to_numpy() for name in table)
    fit(confidences(*columns, None, settings["least"]), settings).save(target)
