"""What a table is: one of films, ratings, reviews or tags, or none of these."""

from collections.abc import Sequence
from typing import Literal

from matinee.data.errors import MatineeError
from matinee.data.reading import ReadOptions
from matinee.sources.catalogues.formats import format_of
from matinee.sources.tables import questions
from matinee.sources.tables.columns import Roles, is_catalogue, roles_of
from matinee.sources.tables.table import Table

Kind = Literal["films", "ratings", "reviews", "tags"]


def recognised(table: Table, reading: ReadOptions) -> tuple[Kind | None, Roles]:
    """Raises for a table that may be of several kinds, and for one that the user named and is of none."""
    format = format_of(table)
    roles = roles_of(table, reading, format.fields)
    if format.unused:
        return None, roles
    if not questions.is_about_films(roles):
        if table.chosen:
            raise questions.not_about_films(roles) if roles.key else _without_films(table)
        return None, roles
    if roles.column("tags") == "tag" and not roles.has_any(("title", "rating")):
        return "tags", roles
    if "user" in roles:
        questions.check_log(roles)
        return "ratings", roles
    if not is_catalogue(roles):
        return "reviews", roles
    questions.check_catalogue(roles)
    return "films", roles


def is_spare(table: Table, tables: Sequence[Table]) -> bool:
    """The Movies Dataset's ratings_small.csv numbers its people afresh, so it cannot join ratings.csv."""
    whole = table.path.replace("_small.", ".")
    return whole != table.path and any(other.path == whole and other.source == table.source for other in tables)


def _without_films(table: Table) -> MatineeError:
    return MatineeError(
        f"{table.path} has no column of titles or film ids, only: {', '.join(table.header)[:200]}. "
        "Expected a table of films or ratings with a header; name its columns as in --column title=NAME."
    )
