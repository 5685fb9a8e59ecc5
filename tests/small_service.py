"""The sources of a small service: fans of space rate its films, and fans of love rate theirs."""

import csv
from types import SimpleNamespace

import pytest

import matinee

THEMES = [("Space", "Sci-Fi", "rocket orbit alien"), ("Love", "Romance", "wedding letter kiss")]
WORDS = "Amber Birch Cedar Dune Ember Fjord Grove Heath Isle Juniper Kelp Loch Moor Nook Oasis".split()  # noqa: SIM905
FILMS = [
    {"id": 2 * at + side + 1, "title": f"{theme} {word}", "year": 1980 + at, "genres": genre}
    | {"overview": f"A tale of {plot} and {word}", "keywords": plot.replace(" ", "|")}
    for at, word in enumerate(WORDS)
    for side, (theme, genre, plot) in enumerate(THEMES)
]
SPACE = {film["id"] for film in FILMS[::2]}


def write_sources(folder, films=FILMS, id_of=lambda id: id):
    folder.mkdir(exist_ok=True)
    ratings = [
        {"userId": user, "movieId": id_of(film["id"]), "rating": 3 + (user + at) % 3, "timestamp": 10**9 + 99 * at}
        for user in range(1, 21)
        for at, film in enumerate(films)
        if film["id"] % 2 == user % 2 and (film["id"] // 2 + user // 2) % 3
    ]
    for name, rows in ("movies", [film | {"id": id_of(film["id"])} for film in films]), ("ratings", ratings):
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
    return folder


@pytest.fixture(scope="session")
def built_service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("service")
    matinee.build(write_sources(folder / "sources"), library=folder / "library")
    return folder


@pytest.fixture
def service(built_service, tmp_path):
    """A copy to change and rebuild."""
    folder = tmp_path / "library"
    library = matinee.build(built_service / "library", library=folder)
    return SimpleNamespace(library=library, folder=folder, sources=built_service / "sources")
