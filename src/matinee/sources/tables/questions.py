"""Where the roles of a table's columns leave its meaning open. Each check passes, or raises the question to ask."""

import re
from collections.abc import Sequence

from matinee.data import opinions
from matinee.data.errors import MatineeError
from matinee.data.fields import PERSONAL
from matinee.data.reading import IGNORE, ambiguous
from matinee.data.titles import split_year
from matinee.sources.tables import headings
from matinee.sources.tables.columns import DESCRIPTIONS, Roles, field_headed, mostly, spans_accounts
from matinee.sources.tables.headings import OPINIONS, TIMES
from matinee.sources.tables.scales import mark_of
from matinee.sources.tables.values import number

ONLY_FILMS_HAVE = ("director", "cast", "imdb", "tmdb", "poster", "tagline", "crew")  # fields
ONLY_FILMS_ARE_HEADED = re.compile(r"genres?|plot.*|synopsis|overview|runtime.*|release.*|(movie|film).*|showid")
NAMED_FOR_FILMS = re.compile(r"film|movie|title|catalog|item|video|watch|seen", re.IGNORECASE)
LOG_REPEATS = 0.2  # a table in which this share of the rows repeat a film is no catalogue
HIGHEST_MARK = 100
HIGHEST_SMALL_MARK = 10
NEARLY_ALL = 0.8
LONGEST_LABEL = 20  # characters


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
    return [column for column in roles.unused if PERSONAL.fullmatch(column)]


def check_catalogue(roles: Roles) -> None:
    """A log whose column of people has an unknown heading would read as a catalogue."""
    if roles.has_any(DESCRIPTIONS):
        return
    check_whose(roles)
    sample = roles.table.sample
    films = list(zip(*(sample[roles.column(name)] for name in (roles.key, "year") if name in roles), strict=True))
    films_repeat = len(set(films)) < (1 - LOG_REPEATS) * len(films)
    says_what_was_done = "rating" in roles or any(field_headed(each) in (*OPINIONS, *TIMES) for each in roles.unused)
    for column in _unknown_columns(roles) if says_what_was_done else ():
        ids_repeat = column.endswith("id") and len(set(sample[column])) < len(films)
        if ids_repeat or (films_repeat and ("rating" in roles or column.endswith("id"))):
            raise _ask_whose(roles, column)


def check_whose(roles: Roles) -> None:
    """Several people would be taken for one, or for nobody."""
    for column in _unknown_columns(roles) if "user" not in roles else ():
        if headings.SOUNDS_LIKE_A_PERSON.fullmatch(column) and len(set(roles.filled(column))) > 1:
            raise _ask_whose(roles, column)


def _ask_whose(roles: Roles, column: str) -> MatineeError:
    return _ask(roles, column, "may say whose each row is. Does it?", {"user": "yes, it names people"})


def _unknown_columns(roles: Roles) -> list[str]:
    return [column for column in roles.unused if not field_headed(column) and roles.filled(column)]


def check_log(roles: Roles) -> None:
    """Its film, its person and its opinion must each be beyond doubt. A bare `id` may only count the rows."""
    ids = roles.filled("id") if roles.column("id") == "id" and "id" not in roles.given else []
    others = _unknown_columns(roles)
    if others and len(ids) > 1 and len(set(ids)) == len(ids):
        question = f"{roles.table.path}: the column {roles.heading('id')!r} may only number the rows."
        choices = {f"id={heading}": heading for heading in map(roles.table.heading, [*others, "id"])}
        raise ambiguous(f"{question} Which column names the film?", "columns", choices)
    for column in roles.unused:
        if column in headings.HEADINGS["account"] and spans_accounts(roles, column):
            question = f"has one {roles.heading('user')} under several of its values. Are those different people?"
            raise _ask(roles, column, question, {"account": "yes, each numbers its people afresh"})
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
    if len(set(cells)) < 2:
        return False
    if mostly(cells, lambda cell: mark_of(cell).top and mark_of(cell).score >= 0):  # as in 8/10 or ★★★
        return True
    are_verdicts = all(map(opinions.verdict_stars, set(cells)))
    if headings.SOUNDS_LIKE_AN_OPINION.search(column) and not column.startswith(("meta", "rotten", "critic")):
        if are_verdicts or mostly(cells, lambda cell: abs(number(cell)) <= HIGHEST_MARK):
            return True
        is_worded = not any(map(str.isdecimal, "".join(cells)))
        are_labels = is_worded and max(map(len, cells)) <= LONGEST_LABEL  # such as "B+" or "loved it", and no reviews
        return are_labels and bool(headings.SOUNDS_LIKE_A_VERDICT.search(column))
    are_small = mostly(cells, lambda cell: abs(number(cell)) <= HIGHEST_SMALL_MARK, share=NEARLY_ALL)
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
