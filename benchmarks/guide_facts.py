"""How right the guide's facts are, how well it joins a catalogue, and whether its directors can be found.

usage: guide_facts.py [--list] [--unjoined]     these print each director that differs, and each film that does not join
"""

import sys
from collections import defaultdict
from dataclasses import replace

import numpy as np
from corpora import DATA
from rapidfuzz.fuzz import partial_token_set_ratio
from timing import show

import matinee
from matinee import building, guide
from matinee.data import titles
from matinee.guide.joining import rows_of

BANDS = {"7 to 10": 7, "5 to 6.5": 5, "3 to 4.5": 3, "under 3": 0}  # of reach
REFERENCES = [
    ["ml-latest-small/movies.csv", "catalogues/ml-latest-small-details.csv"],
    ["tmdb/movie_dataset.csv"],
    ["catalogues/imdb_top_1000.csv"],
    ["catalogues/netflix_titles.csv"],
    ["letterboxd/films.csv"],
]
SAME_NAME = 80  # percent of letters in common
DIRECTORS, THEIR_BEST = 100, 3


def same_director(entry, film):
    names = (" ".join(titles.words(names)) for names in (entry.director, film.text("director")))
    return partial_token_set_ratio(*names) >= SAME_NAME


# For each fact, the entry's field and whether it agrees with a catalogue's film.
CHECKS = {
    "director": ("director", same_director),
    "year, within 1": ("year", lambda entry, film: abs(int(entry.year) - film.year) <= 1),
    "language": ("languages", lambda entry, film: bool(set(entry.languages.split(";")) & {*film.values("languages")})),
    "runtime, within 10%": ("runtime", lambda entry, film: abs(int(entry.runtime) / film.number("runtime") - 1) <= 0.1),
}


def counterparts():
    """For each entry, its films in the references. They are joined without their directors, which are to be checked."""
    found = defaultdict(list)
    for files in REFERENCES:
        films = building.read([DATA / file for file in files]).films
        undirected = replace(films, texts={name: cells for name, cells in films.texts.items() if name != "director"})
        for place, row in rows_of(guide.entries(), undirected).items():
            found[guide.entries()[place]].append(films[row])
    return found


def facts():
    """A fact agrees if any reference that has it says the same."""
    verdicts = defaultdict(list)
    for entry, films in counterparts().items():
        band = next(name for name, least in BANDS.items() if float(entry.reach) >= least)
        for fact, (field, agrees) in CHECKS.items():
            knowing = [film for film in films if film.text(field) or film.number(field)]
            if knowing and getattr(entry, field):
                verdicts[band, fact].append(any(agrees(entry, film) for film in knowing))
                if field == "director" and not verdicts[band, fact][-1] and "--list" in sys.argv:
                    print(entry.name, entry.director, knowing[0].text("director"), sep="|")
    rows = [
        {"reach": band}
        | {fact: f"{np.mean(own):.1%} of {len(own):,}" for fact in CHECKS for own in [verdicts[band, fact]]}
        for band in BANDS
    ]
    show("Facts that agree with public catalogues", rows)


def joins():
    films = building.read([DATA / "ml-32m-titles"]).films
    joined = rows_of(guide.entries(), films)
    is_joined = {entry: place in joined for place, entry in enumerate(guide.entries()) if int(entry.year) <= 2022}
    if "--unjoined" in sys.argv:
        print(*(f"{entry.name}|{entry.aka}|{entry.reach}" for entry in is_joined if not is_joined[entry]), sep="\n")
    print(f"Of {len(is_joined):,} films up to 2022, {np.mean([*is_joined.values()]):.1%} join MovieLens 32M.\n")


def directors():
    """Drawn from those with three or more full entries. Their three most widely seen must be in the top ten."""
    credits = defaultdict(list)
    for entry in filter(lambda entry: entry.kindred, guide.entries()):
        for name in entry.director.split(";"):
            credits[name].append(entry.name)
    names = [name for name, films in credits.items() if name and len(films) >= THEIR_BEST]
    starter = matinee.open("starter")
    found = 0
    for name in np.random.default_rng(0).choice(names, DIRECTORS, replace=False).tolist():
        listed = {pick.film.text("guide_entry") for pick in starter.search(name)}
        found += listed >= set(credits[name][:THEIR_BEST])
    print(f"A search for the name finds the best-known films of {found} of {DIRECTORS} directors.")


if __name__ == "__main__":
    facts()
    joins()
    directors()
