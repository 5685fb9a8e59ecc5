"""Every feature through every interface. Prints a table of docs/speed.md. Needs the `bench` and `dev` extras."""

import csv
import os

import corpora
import httpx
import numpy as np
from load import Server
from timing import CACHE, MATINEE, duration, process, timed

import matinee


def prepared(library):
    """The questions to ask of a library, about films and people that no tuning has seen."""
    rng, films = np.random.default_rng(1), library.films
    film, other = (films[row] for row in rng.choice(700, 2, replace=False))
    history, among = CACHE / "history.csv", [films[row].id for row in rng.choice(len(films), 500, replace=False)]
    with history.open("w", newline="", encoding="utf-8") as file:
        rows = ([films[row].title, films[row].year, rng.integers(1, 6)] for row in rng.choice(9000, 5000, False))
        csv.writer(file).writerows([["Title", "Year", "Rating"], *rows])
    (CACHE / "among.csv").write_text("\n".join(map(str, ["id", *among])))
    if "long" not in library.profiles.names():
        library.profiles.add("long", [entry for entry, _ in library.match(history).rows])
    title, director = (
        str(film),
        next(films[row].values("director") for row in range(9, 99) if films[row].text("director")),
    )
    return history, {
        "similar": ("similar", [title], {}),
        "a title with a typo": ("similar", [title[:4] + title[5:]], {}),
        "similar, tfidf": ("similar", [title], {"method": "tfidf"}),
        "similar, ratings": ("similar", [title], {"method": "ratings"}),
        "recommend": ("recommend", [], {"user": "11"}),
        "recommend, two favourites": ("recommend", [], {"like": [title, str(other)]}),
        "filters that leave few": ("recommend", [], {"user": "11", "genre": "Western", "max_year": 1960}),
        "filter by person": ("recommend", [], {"user": "11", "person": director[0]}),
        "`--where`": ("recommend", [], {"user": "11", "where": ["year>=1990", "genres!=Drama"]}),
        "the third page": ("recommend", [], {"user": "11", "offset": 20}),
        "rewatches": ("recommend", [], {"user": "11", "seen": "only"}),
        "similar, for a person": ("similar", [title], {"user": "11"}),
        "trending": ("recommend", [], {"method": "trending"}),
        "among 500": ("recommend", [], {"user": "11", "among": among}),
        "variety and obscurity": ("recommend", [], {"user": "11", "variety": 0.5, "obscurity": 0.5}),
        "100 picks": ("recommend", [], {"user": "11", "n": 100}),
        "a group of three": ("recommend", [], {"user": ["11", "12", "13"]}),
        "a profile of 5,000 films": ("recommend", [], {"profile": "long"}),
        "search": ("search", [" ".join(other.text("overview").split()[:8])], {}),
    }  # fmt: skip


def flags(options):
    for name, values in options.items():
        for value in [CACHE / "among.csv"] if name == "among" else values if isinstance(values, list) else [values]:
            yield from ("-n" if name == "n" else f"--{name.replace('_', '-')}", value)


def seconds_for(folder):
    """For each feature: in Python with reasons, over HTTP, and as a whole command."""
    os.environ["MATINEE_HOME"] = str(CACHE / f"home-{folder.name}")
    library, server, rows = matinee.open(folder), Server(folder), {}
    history, questions = prepared(library)

    def command(*words):
        return min(process(*MATINEE, *words, "--library", folder)[0] for _ in range(2))

    server.start()
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{server.port}/api", timeout=600, trust_env=False) as client:
            for name, (verb, subject, options) in questions.items():
                query = options | dict(zip(["q" if verb == "search" else "film"], subject, strict=False))
                ways = (
                    lambda: [pick.to_dict() for pick in getattr(library, verb)(*subject, **options)],  # noqa: B023
                    lambda: client.get(verb, params=query).raise_for_status(),  # noqa: B023
                )
                rows[name] = [timed(way, 0.3)[0] for way in ways for _ in [way()]]
                rows[name].append(command(verb, *subject, *flags(options)))
    finally:
        server.process.terminate()
    rows["import 5,000 rows"] = [timed(lambda: library.match(history))[0], None, command("import", history)]
    rows["info"] = [timed(library.info)[0], None, command("info")]
    return rows


def interfaces():
    matinee.build("starter", library=CACHE / "starter")
    large = corpora.large()
    folder = CACHE / f"library-{large.name}"
    if not folder.exists():
        process(*MATINEE, "build", large, "--library", folder)
    small = seconds_for(CACHE / "starter")
    big = seconds_for(folder)
    print("| feature | starter: Python | HTTP | command | 32M: Python | HTTP | command |\n|---" + "|--:" * 6 + "|")
    for name in small:
        print(f"| {name} | {' | '.join(duration(s) if s else '' for s in small[name] + big[name])} |")


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # else the server compiles its imports
    interfaces()
