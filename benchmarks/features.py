"""Every feature through every interface, and how a build grows. Prints the tables of docs/speed.md.

usage: features.py [interfaces] [growth]     needs ../shared and the `dev` extra
"""

import csv
import os
import sys

import httpx
import numpy as np
from load import Server
from timing import CACHE, SHARED, duration, process, synthetic, timed

import matinee

MATINEE = [sys.executable, "-m", "matinee"]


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
    for form in ("json", "csv", "letterboxd"):
        rows[f"`--format {form}`"] = [None, None, command("recommend", "--user", "11", "--format", form)]
    rows["import 5,000 rows"] = [timed(lambda: library.match(history))[0], None, command("import", history)]
    rows["info"] = [timed(library.info)[0], None, command("info")]
    rows["evaluate, the default method"] = [
        None,
        None,
        process(*MATINEE, "evaluate", "--method", "hybrid", "--library", folder)[0],
    ]
    return rows


def interfaces():
    matinee.build("starter", library=CACHE / "starter")
    if not (CACHE / "library-1").exists():
        process(*MATINEE, "build", synthetic(1), "--library", CACHE / "library-1")
    small, big = seconds_for(CACHE / "starter"), seconds_for(CACHE / "library-1")
    print("| feature | starter: Python | HTTP | command | 32M: Python | HTTP | command |\n|---" + "|--:" * 6 + "|")
    for name in small:
        print(f"| {name} | {' | '.join(duration(s) if s else '' for s in small[name] + big[name])} |")


def big_catalogue():
    sys.path.append(str(SHARED / "tools"))
    import synth

    if not (file := CACHE / "catalogue.csv").exists():
        synth.movies(np.random.default_rng(0), 876_000).write_csv(file)
    return file


def growth():
    print("| source | films | ratings | build | peak memory | `similar` | `recommend` |\n|---" + "|--:" * 6 + "|")
    sources = {"a tenth": synthetic(0.1), "full size": synthetic(1), "catalogue alone": synthetic(1) / "movies.csv"}
    for name, source in (sources | {"ten times that": big_catalogue()}).items():
        seconds, peak = process(*MATINEE, "build", source, "--library", CACHE / "growth")
        library, ids = matinee.open(CACHE / "growth"), range(1, 101)
        similar = timed(lambda: [library.similar(id) for id in ids])[0] / 100  # noqa: B023
        picks = timed(lambda: [library.recommend(like=range(id, id + 20)) for id in ids])[0] / 100  # noqa: B023
        size = f"{len(library.films):,} | {len(library.fitted.ratings.films):,}"
        print(f"| {name} | {size} | {duration(seconds)} | {peak:.1f} GB | {duration(similar)} | {duration(picks)} |")


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # else every process compiles its imports
    for part in sys.argv[1:] or ("interfaces", "growth"):
        {"interfaces": interfaces, "growth": growth}[part]()
