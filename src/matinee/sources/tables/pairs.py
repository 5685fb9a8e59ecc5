"""Tables of ids: pairs of films to compare or to judge by, and picks to score."""

import math
from collections import Counter
from collections.abc import Callable

from matinee.data.errors import MatineeError
from matinee.data.home import Place
from matinee.data.reading import ReadOptions
from matinee.data.reasons import counted
from matinee.data.titles import as_before
from matinee.sources.tables.columns import roles_of
from matinee.sources.tables.headings import HEADINGS
from matinee.sources.tables.reader import opened
from matinee.sources.tables.table import Table, located
from matinee.sources.tables.values import is_blank, number, plain_ids

VERDICTS = {"yes": 1.0, "y": 1.0, "true": 1.0, "no": 0.0, "n": 0.0, "false": 0.0}


def read_pairs(path: Place, is_id: Callable[[str], bool], notes: list[str]) -> list[tuple[str, str]]:
    """The first two columns, in the file's order."""
    rows = _leading_columns(path, 2, "two columns of film ids, a pair on each row", is_id, notes)
    return [(first, second) for first, second in rows]


def read_judged_pairs(path: Place, is_id: Callable[[str], bool], notes: list[str]) -> list[tuple[str, str, float]]:
    """With the third column as a number, which is higher for films that are more alike."""
    expected = "two columns of film ids and a third that says how alike they are, such as 1 or 0"
    rows = _leading_columns(path, 3, expected, is_id, notes)
    judged = []
    for first, second, cell in rows:
        if is_blank(cell):
            continue
        judgement = VERDICTS.get(cell.lower(), number(cell))
        if math.isnan(judgement):
            raise MatineeError(f"{path} has the judgement {cell[:20]!r}. Expected {expected}.")
        judged.append((first, second, judgement))
    if not judged:
        raise MatineeError(f"{path} holds no judgements. Expected {expected}.")
    if blank := len(rows) - len(judged):
        notes.append(f"Left out {blank:,} of the {len(rows):,} pairs, which have no judgement.")
    return judged


def _leading_columns(
    path: Place, count: int, expected: str, is_id: Callable[[str], bool], notes: list[str]
) -> list[tuple[str, ...]]:
    """The top row is a header unless it starts with what look like ids."""
    with opened([path]) as tables:
        table = _only(tables, path)
        if len(table.columns) < count:
            raise MatineeError(f"{table.path} has {counted(len(table.columns), 'column')}. Expected {expected}.")
        rows = _rows(table, table.columns[:count], notes)
        ids = tuple(map(as_before, plain_ids(table.header[:2])))
        if table.text and table.skip and (any(map(is_id, ids)) or all(map(str.isdecimal, ids))):
            rows.insert(0, (*ids, *table.header[2:count]))
    if not rows:
        raise MatineeError(f"{table.path} holds no pairs. Expected {expected}.")
    return rows


def read_picks(path: Place, notes: list[str]) -> list[tuple[str, int, str]]:
    """Each row's person, rank and film id. With no column of ranks, each person's best pick comes first."""
    with opened([path]) as tables:
        table = _only(tables, path)
        roles = roles_of(table, ReadOptions())
        user = roles.column("user")
        film = next((heading for heading in HEADINGS["id"] if heading in table.columns), None)
        if not user or not film:
            found = ", ".join(table.header)[:200]
            raise MatineeError(f"{table.path} needs the columns user, rank and id, but has: {found}.")
        rows = _rows(table, [user, film, "rank"] if "rank" in table.columns else [user, film], notes)
    picks = []
    counts = Counter[str]()
    for person, id, *given in rows:
        counts[person] += 1
        rank = given[0] if given else str(counts[person])
        if not (rank.isdecimal() and len(rank) < 10 and int(rank) > 0):
            raise MatineeError(f"{table.path} has the rank {rank[:20]!r}. Ranks are whole numbers that count from 1.")
        picks.append((person, int(rank), id))
    return picks


def _only(tables: list[Table], path: Place) -> Table:
    if len(tables) > 1:
        raise MatineeError(f"{path} holds {len(tables):,} tables. Name a file that holds one.")
    return tables[0]


def _rows(table: Table, columns: list[str], notes: list[str]) -> list[tuple[str, ...]]:
    rows = [tuple(map(as_before, row)) for row in zip(*map(plain_ids, table.cells(columns)), strict=True) if any(row)]
    if broken := table.broken():
        notes.append(f"{table.path}: skipped {located(broken)}, which could not be split into cells.")
    return rows
