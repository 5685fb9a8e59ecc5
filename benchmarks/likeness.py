"""Whether "more like this" satisfies people, on ml-latest-small with its details. Prints Markdown.

Needs the `bench` extra, and the films' details and the judgements in MATINEE_BENCH_DATA.
"""

from argparse import ArgumentParser

import numpy as np
import pandas as pd
from corpora import DATA
from search import CATALOGUE
from sklearn.metrics import roc_auc_score
from timing import show

import matinee

COUNT = "count cosine"
METHODS = {
    COUNT: {"method": "count", "fields": "keywords,cast,genres,director"},
    "TF-IDF of plots": {"method": "tfidf", "fields": "overview", "stop_words": "english"},
    "TF-IDF of all text": {"method": "tfidf", "stop_words": "english"},
    "Matinee": {},
}
PAIRS = DATA / "judgements/similar-pairs.csv"
RESAMPLES = 2000


def pair_scores(library, pairs, **options):
    return np.array([library.compare(a, b, **options).score for a, b, _ in pairs.to_numpy().tolist()])


def judged_pairs(library):
    """How often a pair that people judged alike outscores one that they did not."""
    pairs = pd.read_csv(PAIRS)
    draws = np.random.default_rng(0).integers(len(pairs), size=(RESAMPLES, len(pairs)))
    alike = pairs.similar.to_numpy()
    aucs = {}
    for name, options in METHODS.items():
        scores = pair_scores(library, pairs, **options)
        aucs[name] = np.array([roc_auc_score(alike[each], scores[each]) for each in (slice(None), *draws)])
    rows = []
    for name, auc in aucs.items():
        lead = auc - aucs[COUNT]
        low, high = np.percentile(lead[1:], [2.5, 97.5])
        rows.append({"method": name, "AUC": auc[0]})
        if name != COUNT:
            rows[-1] |= {f"less {COUNT}": f"{lead[0]:+.3f}", "95% paired interval": f"{low:+.3f} to {high:+.3f}"}
    show(f"{len(pairs)} pairs that crowd workers judged", rows)


def top_ten(library, film, options):
    return [pick.film.id for pick in library.similar(film, **options)]


def series(library):
    of = pd.read_csv(DATA / "judgements/series.csv", index_col=0).series
    of = of[of.duplicated(keep=False)].to_dict()
    rows = []
    for name, options in METHODS.items():
        kin = [[of.get(other) == of[film] for other in top_ten(library, film, options)] for film in of]
        found = np.mean([any(each[:5]) for each in kin])
        crowded = np.mean([sum(each) > 5 for each in kin])
        rows.append(
            {
                "method": name,
                "another of the series in the top five": f"{found:.1%}",
                "the series takes over half of the top ten": f"{crowded:.1%}",
            }
        )
    show(f"{len(of):,} films of a series", rows)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--meaning", action="store_true", help="build with the sentence model")
    parser.add_argument("--guide", action="store_true", help="build with the guide")
    args = parser.parse_args()
    sources = [*CATALOGUE, "guide"] if args.guide else CATALOGUE
    library = matinee.build(*sources, meaning=args.meaning, rounds=0)  # `similar` uses no ranker
    judged_pairs(library)
    series(library)
