"""How often a model-written description finds its film in the top five, on ml-latest-small with its details.

python benchmarks/search.py [../shared/data]

Search's weights were set on the queries marked "tune". Those marked "test" are only reported.
"""

import csv
import sys
from pathlib import Path

import matinee


def queries(library, part):
    """Each query's text and fame, and the row of the film that it describes."""
    with Path(__file__).with_name("model-written-queries.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["part"] == part]
    return [(row["query"], row["fame"], library.film(f"{row['title']} ({row['year']})").row) for row in rows]


def found(library, asked, **options):
    """The share of the queries whose film is among the first five."""
    return sum(film in library.search(text, n=5, **options).rows for text, _, film in asked) / len(asked)


def catalogue(data):
    return [data / "ml-latest-small", data / "catalogues/ml-latest-small-details.csv"]


if __name__ == "__main__":
    data = Path(sys.argv[1] if len(sys.argv) > 1 else "../shared/data")
    print("| search | part | films | queries | in the top five |\n|---|---|---|--:|--:|")
    for meaning in (False, True):
        library = matinee.build(catalogue(data), meaning=meaning)
        for part in ("tune", "test"):
            for fame in ("known", "obscure"):
                asked = [query for query in queries(library, part) if query[1] == fame]
                name = "words and meaning" if meaning else "words"
                print(f"| {name} | {part} | {fame} | {len(asked)} | {found(library, asked):.0%} |")
