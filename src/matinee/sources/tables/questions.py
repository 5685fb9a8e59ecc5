"""Where the roles of a table's columns leave its meaning open. Each check passes, or raises the question to ask."""

import re
from collections.abc import Sequence

from matinee.data import opinions
from matinee.data.errors import MatineeError
from matinee.data.reading import IGNORE, ambiguous
from matinee.data.titles import split_year
from matinee.sources.tables import headings
from matinee.sources.tables.columns import DESCRIPTIONS, Roles, field_headed
from matinee.sources.tables.headings import OPINIONS, TIMES
from matinee.sources.tables.scales import mark_of
from matinee.sources.tables.values import number

ONLY_FILMS_HAVE = ("director", "cast", "imdb", "tmdb", "poster", "tagline", "crew")  # fields
ONLY_FILMS_ARE_HEADED = re.compile(r"genres?|plot.*|synopsis|overview|runtime.*|release.*|(movie|film).*|showid")
NAMED_FOR_FILMS = re.compile(r"film|movie|title|catalog|item|video|watch|seen", re.IGNORECASE)
LOG_REPEATS = 0.2  # a table in which this share of the rows repeat a film is no catalogue
HIGHEST_SMALL_MARK = 10


def is_about_films(roles: Roles) -> bool:
    """Whether there is evidence for it. Tables of customers or staff have a `name`, a `title` and an `id` too."""
    key = roles.key
    if not key:
        return False
    columns = [column for columns in roles.fields.values() for column in columns]
    if roles.given & {"id", "title"} or roles.has_any(ONLY_FILMS_HAVE):
        return True
    if any(map(ONLY_FILMS_ARE_HEADED.fullmatch, columns)):
        return True
    is_named_vaguely = roles.column("title") in ("", "name") and roles.column("id") in ("", "id")
    if _personal_columns(roles):
        return not is_named_vaguely and roles.has_any((*OPINIONS, "year", "user"))
    if not is_named_vaguely or roles.has_any((*OPINIONS, "year", "review", "keywords", "tags")):
        return True
    if "title" in roles and any(split_year(cell)[1] for cell in roles.filled(roles.column("title"))):
        return True
    if NAMED_FOR_FILMS.search(roles.table.path.rpartition("/")[2]):
        return True
    has_nothing_else = all(column.startswith("_") for column in roles.unused)
    return roles.table.chosen and (has_nothing_else or "title" not in roles)


def not_about_films(roles: Roles) -> MatineeError:
    """For a table that the user named, with a column of names or ids and no evidence that they are films'."""
    path = roles.table.path
    name = "title" if "title" in roles else "id"
    choice = f"{name}={roles.heading(name)}"
    if personal := _personal_columns(roles):
        listed = ", ".join(map(roles.table.heading, personal))
        return MatineeError(f"{path} lists people, not films: it has {listed}. If it is films, say --column {choice}.")
    question = f"Nothing shows that {path} lists films. Does its column {roles.heading(name)!r} name films?"
    return ambiguous(question, "columns", {choice: "yes, it names films"})


def _personal_columns(roles: Roles) -> list[str]:
    return [column for column in roles.unused if headings.PERSONAL.fullmatch(column)]


def check_catalogue(roles: Roles) -> None:
    """A log whose column of people has an unknown heading would read as a catalogue."""
    if roles.has_any(DESCRIPTIONS):
        return
    of_a_person = [column for column in roles.unused if field_headed(column) in (*OPINIONS, *TIMES)]
    candidates = [column for column in roles.unused if not field_headed(column) and roles.filled(column)]
    sample = roles.table.sample
    films = list(zip(*(sample[roles.column(name)] for name in (roles.key, "year") if name in roles), strict=True))
    films_repeat = len(set(films)) < (1 - LOG_REPEATS) * len(films)
    if "rating" not in roles and not (films_repeat and (of_a_person or len(roles.table.columns) == 2)):
        return
    for column in sorted(candidates, key=lambda column: not headings.SOUNDS_LIKE_A_PERSON.search(column)):
        values_repeat = len(set(sample[column])) < len(films)
        sounds_like_one = headings.SOUNDS_LIKE_A_PERSON.search(column) or column.endswith("id")
        if (films_repeat and "rating" in roles) or (sounds_like_one and values_repeat):
            question = "may say who each row is by, which would make the table one of ratings. Does it?"
            raise _ask(roles, column, question, {"user": "yes, it names people"})


def check_log(roles: Roles) -> None:
    """A bare `id` that counts the rows is not the film's, if another column may be."""
    ids = roles.filled("id") if roles.column("id") == "id" and "id" not in roles.given else []
    others = [column for column in roles.unused if not field_headed(column) and roles.filled(column)]
    if others and len(ids) > 1 and len(set(ids)) == len(ids):
        question = f"{roles.table.path}: the column {roles.heading('id')!r} may only number the rows."
        choices = {f"id={heading}": heading for heading in map(roles.table.heading, [*others, "id"])}
        raise ambiguous(f"{question} Which column names the film?", "columns", choices)
    check_opinions(roles)


def check_opinions(roles: Roles) -> None:
    """Without ratings every row counts as watched, which is wrong if an unused column says what was thought of it."""
    if roles.has_any(("rating", "liked", "progress")):
        return
    for column in roles.unused:
        cells = roles.filled(column)
        if field_headed(column) in (None, *OPINIONS) and _may_be_opinions(column, cells):
            question = f"may say what was thought of each film, with cells such as {cells[0][:20]!r}. What is it?"
            meanings = {"rating": "ratings or likes", "progress": "how much was watched", "plays": "counts of views"}
            raise _ask(roles, column, question, meanings)


def _may_be_opinions(column: str, cells: Sequence[str]) -> bool:
    distinct = set(cells)
    if len(distinct) < 2:
        return False
    marks = [mark_of(cell) for cell in distinct]
    if all(mark.top and mark.score >= 0 for mark in marks):  # as in 8/10 or ★★★
        return True
    are_verdicts = all(map(opinions.verdict_stars, distinct))
    if headings.SOUNDS_LIKE_AN_OPINION.search(column) and not column.startswith(("meta", "rotten", "critic")):
        return are_verdicts or all(abs(mark.score) <= 100 for mark in marks) or max(map(len, distinct)) <= 2
    are_small = all(abs(mark.score) <= HIGHEST_SMALL_MARK for mark in marks)
    counts_rows = list(map(number, cells)) in (list(range(len(cells))), list(range(1, len(cells) + 1)))
    return are_small and not are_verdicts and not counts_rows and not headings.COUNTS_SOMETHING_ELSE.search(column)


def check_own_rating(roles: Roles) -> None:
    """In a list that was copied from a catalogue, a plain `Rating` is the public's."""
    column = roles.column("rating")
    if not column or column in headings.OWN_RATING.split() or "rating" in roles.given or "average" in roles:
        return
    marks = [mark_of(cell).score for cell in roles.filled(column)]
    are_means = 2 * sum(mark * 4 % 1 > 0 for mark in marks) > len(marks)  # people give halves and quarters
    if marks and ("votes" in roles or (are_means and roles.has_any((*DESCRIPTIONS, "runtime")))):
        heading = roles.heading("rating")
        question = f"{roles.table.path}: is the column {heading!r} your own rating, or the public's?"
        raise ambiguous(question, "columns", {f"rating={heading}": "my own", f"average={heading}": "the public's"})


def _ask(roles: Roles, column: str, question: str, meanings: dict[str, str]) -> MatineeError:
    heading = roles.table.heading(column)
    choices = {f"{name}={heading}": label for name, label in (meanings | {IGNORE: "leave it out"}).items()}
    return ambiguous(f"{roles.table.path}: the column {heading!r} {question}", "columns", choices)
