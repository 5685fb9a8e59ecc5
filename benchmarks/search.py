"""How often a model-written description finds its film in the top five, on ml-latest-small. Prints Markdown.

Needs the `bench` and `meaning` extras, and the films' details in MATINEE_BENCH_DATA.
Search's weights were set on the queries marked "tune". Those marked "test" are only reported.
"""

from argparse import ArgumentParser
from pathlib import Path

import corpora
import pandas as pd
from timing import show

import matinee

# With its tags, as nothing is hidden here.
CATALOGUE = [corpora.DATA / "ml-latest-small", corpora.DATA / corpora.FILES["ml-latest-small"][-1]]


def queries(library):
    """Each query's text, part and fame, and the id of the film that it describes."""
    table = pd.read_csv(Path(__file__).with_name("model-written-queries.csv"))
    return table.assign(film=[library.film(f"{row.title} ({row.year})").id for row in table.itertuples()])


def found(library, asked, **options):
    """The share of the queries whose film is among the first five."""
    tops = ([pick.film.id for pick in library.search(text, n=5, **options)] for text in asked["query"])
    return sum(film in top for film, top in zip(asked.film, tops, strict=True)) / len(asked)


if __name__ == "__main__":
    ArgumentParser(description=__doc__).parse_args()
    rows = {}
    for name, meaning in {"words alone": False, "with `--meaning`": True}.items():
        library = matinee.build(*CATALOGUE, meaning=meaning, rounds=0)  # this search uses no ranker
        for (part, fame), asked in queries(library).groupby(["part", "fame"]):
            row = rows.setdefault((part, fame), {"part": part, "films": fame, "queries": len(asked)})
            row[name] = f"{found(library, asked):.0%}"
    show("In the top five", rows.values())
