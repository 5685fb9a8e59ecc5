"""How well titles, as Trakt spells them, are matched to MovieLens 25M by title and year alone.

python benchmarks/titles.py [FOLDER_OF_DATA]
"""

import csv
import sys
import time
from pathlib import Path

from matinee.data.entries import Entry
from matinee.data.films import Films
from matinee.data.finder import Finder, fit
from matinee.data.titles import parse


def read(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def finder_of(movies):
    titles, years, akas = zip(*(parse(movie["title"]) for movie in movies), strict=True)
    ids = [movie["movieId"] for movie in movies]
    films = Films.of({"id": ids, "title": titles, "year": years, "aka": map("|".join, akas)})
    return Finder(films, fit(films))


def answers(data):
    """Each judged row with the id it is given, and the seconds that matching took."""
    finder = finder_of(read(data / "ml-25m-titles/movies.csv"))
    judged = read(data / "judgements/titles.csv")
    start = time.perf_counter()
    rows = finder.match([Entry(row["title"], int(row["year"] or 0) or None) for row in judged])
    seconds = time.perf_counter() - start
    return list(zip(judged, ["" if row is None else finder.films[row].id for row in rows], strict=True)), seconds


def shares(pairs):
    """The share found of the films that are there, and the share of all rows that got a wrong film."""
    there = [given == row["movieId"] for row, given in pairs if row["movieId"]]
    return sum(there) / len(there), sum(given not in ("", row["movieId"]) for row, given in pairs) / len(pairs)


if __name__ == "__main__":
    pairs, seconds = answers(Path(sys.argv[1] if len(sys.argv) > 1 else "../shared/data"))
    for name, part in (("development half", pairs[::2]), ("held-out half", pairs[1::2]), ("all", pairs)):
        print("{:17} {:5,} rows  found {:.2%}  wrong {:.2%}".format(name, len(part), *shares(part)))
    print(f"matched in {seconds:.2f} s")
