"""Whether "more like this" satisfies people, on ml-latest-small with its details. Prints Markdown.

usage: python benchmarks/likeness.py [--meaning]
Needs pandas and scikit-learn.
"""

from argparse import ArgumentParser

import numpy as np
import pandas as pd
from accuracy import SETS, table
from sklearn.metrics import roc_auc_score
from timing import DATA

import matinee

COUNT, DEFAULT = "count cosine", "Matinee"
METHODS = {
    COUNT: {"method": "count", "fields": "keywords,cast,genres,director"},
    "TF-IDF of plots": {"method": "tfidf", "fields": "overview", "stop_words": "english"},
    "TF-IDF of all text": {"method": "tfidf", "stop_words": "english"},
    DEFAULT: {},
}
RESAMPLES = 2000


def judged_pairs(library):
    """How often a pair that people judged alike outscores one that they did not."""
    pairs = pd.read_csv(DATA / "judgements/similar-pairs.csv")
    draws = np.random.default_rng(0).integers(len(pairs), size=(RESAMPLES, len(pairs)))
    alike, aucs = pairs.similar.to_numpy(), {}
    for name, options in METHODS.items():
        scores = np.array([library.compare(a, b, **options).score for a, b, _ in pairs.to_numpy().tolist()])
        aucs[name] = np.array([roc_auc_score(alike[each], scores[each]) for each in (slice(None), *draws)])
    rows = []
    for name, auc in aucs.items():
        lead = auc - aucs[COUNT]
        low, high = np.percentile(lead[1:], [2.5, 97.5])
        rows.append({"method": name, "AUC": auc[0]})
        if name != COUNT:
            rows[-1] |= {f"less {COUNT}": f"{lead[0]:+.3f}", "95% paired interval": f"{low:+.3f} to {high:+.3f}"}
    table(f"{len(pairs)} pairs that crowd workers judged", rows)


def top_ten(library, film, options):
    return [pick.film.id for pick in library.similar(film, **options)]


def series(library):
    of = pd.read_csv(DATA / "judgements/series.csv", index_col=0).series
    of, rows = of[of.duplicated(keep=False)].to_dict(), []
    for name, options in METHODS.items():
        kin = [[of.get(other) == of[film] for other in top_ten(library, film, options)] for film in of]
        found, crowded = np.mean([any(each[:5]) for each in kin]), np.mean([sum(each) > 5 for each in kin])
        rows.append(
            {
                "method": name,
                "another of the series in the top five": f"{found:.1%}",
                "the series takes over half of the top ten": f"{crowded:.1%}",
            }
        )
    table(f"{len(of):,} films of a series", rows)


def children(library):
    """Horror for adults is horror that MovieLens does not also list for children."""
    genres = pd.read_csv(DATA / "ml-latest-small/movies.csv", index_col=0).genres
    young = genres.str.contains("Children")
    horror, films, rows = set(genres.index[genres.str.contains("Horror") & ~young]), genres.index[young].tolist(), []
    for name, options in METHODS.items():
        share = np.mean([not horror.isdisjoint(top_ten(library, film, options)) for film in films])
        rows.append({"method": name, "horror for adults in the top ten": f"{share:.1%}"})
    table(f"{len(films):,} children's films", rows)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--meaning", action="store_true", help="build with the sentence model")
    encoders = {"meaning": True} if parser.parse_args().meaning else {}
    library = matinee.build(DATA / "ml-latest-small", DATA / SETS["ml-latest-small"][-1], **encoders)
    for measure in (judged_pairs, series, children):
        measure(library)
