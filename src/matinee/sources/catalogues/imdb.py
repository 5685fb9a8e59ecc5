"""IMDb's data sets, which are joined and cut down as they stream past."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from matinee.data.errors import MatineeError
from matinee.data.progress import report as progress
from matinee.sources.catalogues.parts import Part, part_of
from matinee.sources.tables.sql import literal
from matinee.sources.tables.table import Table

ENOUGH_VOTES = 1000
# The columns that each file is known by.
FILES = {
    "basics": "tconst titletype primarytitle originaltitle isadult startyear runtimeminutes genres",
    "ratings": "tconst averagerating numvotes",
    "crew": "tconst directors writers",
    "principals": "tconst ordering nconst category",
    "names": "nconst primaryname",
    "akas": "titleid ordering title region",
    "episodes": "tconst parenttconst",
}
FIELDS = ("id", "title", "aka", "year", "runtime", "genres", "votes", "stars", "director", "cast")


def role(table: Table) -> str | None:
    """Which of IMDb's files this is. A table with more in it is someone's own."""
    fits = (name for name, columns in FILES.items() if set(columns.split()) <= set(table.columns))
    name = next(fits, None)
    extra = set(table.columns) - set(FILES[name].split()) if name in ("basics", "ratings") else set()
    return None if extra - {"endyear"} else name


def sets(tables: Sequence[Table]) -> list[list[Table]]:
    """IMDb's files belong together wherever they lie, unless there are several copies."""
    ours = [table for table in tables if role(table)]
    if len(set(map(role, ours))) == len(ours):
        return [ours] if ours else []
    return [list(files) for _, files in groupby(ours, lambda table: table.folder)]


def films(tables: Sequence[Table], linked: Iterable[str], report: list[str]) -> Part:
    """Films with enough votes, and any title that another source links to."""
    found = {role(table): table for table in tables}
    if not (basics := found.get("basics")):
        raise MatineeError(f"{tables[0].path} is one of IMDb's data sets. Add title.basics.tsv, which has the titles.")
    view = {
        name: found[name].view if name in found else f"(SELECT {nulls(columns.split())} LIMIT 0)"
        for name, columns in FILES.items()
    }
    # DuckDB cannot tell how long a packed file is, and would hash the largest tables. So each join runs as it is
    # written: the huge table streams past on the left, and the few films that are kept are hashed on the right.
    basics.query("SET disabled_optimizers = 'join_order,build_side_probe_side'")
    progress("Reading IMDb's titles")
    basics.query(
        f"""CREATE OR REPLACE TABLE kept AS SELECT * FROM {view["basics"]} LEFT JOIN {view["ratings"]} USING (tconst)
        WHERE tconst IN (SELECT unnest(string_split({literal(" ".join(linked))}, ' ')))
        OR titletype IN ('movie', 'tvMovie', 'short', 'video') AND isadult IS DISTINCT FROM '1'
        AND ({"ratings" not in found} OR try_cast(numvotes AS INTEGER) >= {ENOUGH_VOTES})"""
    )
    progress("Reading IMDb's casts and crews")
    rows = basics.query(
        f"""WITH credits AS (
            SELECT tconst, nconst, category = 'director' AS directs, try_cast(ordering AS INTEGER) AS place
            FROM {view["principals"]} SEMI JOIN kept USING (tconst) WHERE category IN ('director', 'actor', 'actress')
            UNION ALL SELECT tconst, unnest(string_split(directors, ',')), true, 1000
            FROM {view["crew"]} SEMI JOIN kept USING (tconst)
        ), people AS (
            SELECT tconst, string_agg(name, '|' ORDER BY place, name) FILTER (directs) AS directors,
                string_agg(name, '|' ORDER BY place, name) FILTER (NOT directs) AS actors
            FROM (SELECT tconst, directs, primaryname AS name, min(place) AS place
                FROM {view["names"]} JOIN credits USING (nconst) GROUP BY ALL)
            GROUP BY tconst
        ), others AS (
            SELECT titleid AS tconst, list(DISTINCT title ORDER BY title) AS akas
            FROM {view["akas"]} SEMI JOIN kept ON titleid = kept.tconst WHERE region IN ('US', 'GB') GROUP BY titleid
        )
        SELECT DISTINCT ON (tconst) tconst, primarytitle,
            array_to_string(list_filter([originaltitle] || coalesce(akas, []), lambda aka: aka != primarytitle), '|'),
            startyear, runtimeminutes, genres, numvotes, averagerating, directors, actors
        FROM kept LEFT JOIN people USING (tconst) LEFT JOIN others USING (tconst) ORDER BY tconst"""
    )
    basics.query("RESET disabled_optimizers")
    rule = f"television and titles with under {ENOUGH_VOTES:,} votes" if "ratings" in found else "television"
    report.append(f"{basics.path}: read {len(rows):,} films from {len(tables)} IMDb files, leaving out {rule}.")
    for table in tables:
        report += table.skipped_as_broken()
    raw = {name: [row[at] or "" for row in rows] for at, name in enumerate(FIELDS)}
    fields = {name: [name] for name in FIELDS} | {"stars": ["imdbrating"]}
    return part_of(basics, fields, raw | {"imdbrating": raw["stars"]})


def nulls(columns: Iterable[str]) -> str:
    return ", ".join(f"NULL::VARCHAR AS {column}" for column in columns)
