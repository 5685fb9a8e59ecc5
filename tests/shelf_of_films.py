"""A small catalogue, best-known first, for the tests of titles, histories and profiles."""

from matinee.data.films import Films
from matinee.data.finder import Finder, fit
from matinee.data.titles import parse

TITLES = """Matrix, The (1999)
Shawshank Redemption, The (1994)
Star Wars: Episode IV - A New Hope (1977)
Star Wars: Episode V - The Empire Strikes Back (1980)
Forrest Gump (1994)
Batman, The (2022)
Batman (1989)
Batman Returns (1992)
Heat (1995)
Seven (a.k.a. Se7en) (1995)
Amelie (Fabuleux destin d'Amélie Poulain, Le) (2001)
Godfather: Part II, The (1974)
Toy Story 2 (1999)
Alien (1979)
Aliens (1986)
Avengers: Infinity War - Part II (2019)
Blade Runner (1982)
Blade Runner 2049 (2017)
1917 (2019)
Hustler, The (1961)
Dune (1984)
Heat (1986)
=Equals (2015)
NA (2004)""".splitlines()


def finder_of(titles=TITLES, first_id=1, **columns):
    names, years, akas = zip(*map(parse, titles), strict=True)
    ids = map(str, range(first_id, first_id + len(names)))
    films = Films.of({"id": ids, "title": names, "year": years, "aka": map("|".join, akas)} | columns, True)
    return Finder(films, fit(films))


def named(finder, rows):
    return [None if row is None else str(finder.films[row]) for row in rows]


def film(finder, text):
    return finder.films[finder.find(text).row]
