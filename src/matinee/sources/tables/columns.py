"""Which column of a table holds which field."""

import re
from collections.abc import Mapping, Sequence

from matinee.data.errors import MatineeError
from matinee.sources.tables.layout import plain
from matinee.sources.tables.reader import Table
from matinee.sources.tables.scales import mark_of
from matinee.sources.tables.values import is_blank

Fields = dict[str, list[str]]  # a field, and the columns that hold it

# Each field's usual headings, the likeliest first.
HEADINGS = {
    "user": "userid user customerid customer personid profileid memberid accountid visitorid viewerid viewer username "
    "uid critic reviewer person member",
    "id": "movieid filmid itemid showid titleid productid contentid videoid id sku item",
    "title": "title movietitle filmtitle primarytitle seriestitle moviename filmname movie film name originaltitle",
    "aka": "aka originaltitle alternativetitle",
    "year": "year releaseyear releasedyear startyear titleyear movieyear releasedate released release",
    "genres": "genres genre listedin categories category",
    "director": "director directors directorname directedby",
    "crew": "crew",
    "cast": "cast actors actor starring stars",
    "keywords": "keywords keyword plotkeywords",
    "tags": "tags tag",
    "languages": "languages language spokenlanguages originallanguage",
    "overview": "overview plot description synopsis summary plotsummary storyline",
    "tagline": "tagline",
    "series": "belongstocollection belongstocollectionname collection franchise series",
    "certificate": "certificate certification contentrating mpaa mpaarating agerating rated",
    "imdb": "imdbid imdb tconst const imdburl idsimdb",
    "tmdb": "tmdbid tmdb idstmdb",
    "poster": "poster posterurl posterpath posterlink",
    "runtime": "runtime runtimeminutes runtimemins runtimemin duration minutes length",
    "votes": "votes votecount numvotes noofvotes imdbvotes",
    "rating": "rating stars score userrating voteaverage imdbrating imdbscore averagerating avgrating",
    "time": "timestamp time datetime date ratedat watchedat viewedat createdat daterated watcheddate eventtime ts",
    "plays": "plays playcount views viewcount count quantity",
    "type": "type titletype mediatype kind",
    "review": "review reviewtext reviewcontent reviewbody reviews",
}
# Columns that make up one list between them, in this order.
JOINED = {"cast": r"(star|actor)\d(name)?", "genres": r"genre\d", "languages": "originallanguage"}
RESERVED = ("stars", "modelwritten", "trailer")  # a catalogue may not point at the user's files
NOISE = re.compile(
    r"index|unnamed.*|_\d+|url|homepage|budget|revenue|gross|popularity|status|adult|video|dateadded|production.*"
    r"|backdrop.*|belongstocollection.*"
)


def chosen(columns: Mapping[str, str], tables: Sequence[Table], all_tables: bool = True) -> Fields:
    """The user's own choices, checked. Commas part the names that a field has in different tables."""
    present = {column: heading for table in tables for column, heading in zip(table.columns, table.header, strict=True)}
    fields: Fields = {}
    for word, names in columns.items():
        field = plain(word) if plain(word) in HEADINGS else meaning(plain(word))
        if not field:
            raise MatineeError(f"There is no field {word!r}. Choose from {', '.join(HEADINGS)}.")
        fields[field] = [plain(names)] if plain(names) in present else [plain(name) for name in names.split(",")]
        if all_tables and not present.keys() >= set(fields[field]):
            raise MatineeError(f"There is no column {names!r}. The columns are: {', '.join(present.values())[:500]}.")
    return fields


def meaning(column: str) -> str | None:
    return next((field for field, headings in HEADINGS.items() if column in headings.split()), None)


def is_numeric(cells: Sequence[str]) -> bool:
    return 2 * sum(mark_of(cell).score >= 0 for cell in cells) >= sum(not is_blank(cell) for cell in cells)


def fields_of(table: Table, choices: Fields, sample: Mapping[str, Sequence[str]]) -> Fields:
    """`sample` is some filled cells of each column, for headings that can mean two things."""
    fields = {field: found for field, names in choices.items() if (found := [n for n in names if n in table.columns])}
    free = [column for column in table.columns if not any(column in names for names in fields.values())]
    numeric = {column for column in free if is_numeric(sample[column])}
    unfit = {"title": numeric & {"movie", "film"}, "cast": numeric, "rating": {"stars"} - numeric, "review": numeric}
    for field, headings in HEADINGS.items():
        if field in fields:
            continue
        usual = headings.split()
        if field == "id" and (unfit["title"] or "title" in free):
            usual += ["movie", "film"]  # these hold numbers, or the titles are elsewhere
        first = [heading for heading in usual if heading in free and heading not in unfit.get(field, ())][:1]
        parts = [column for column in free if re.fullmatch(JOINED.get(field, ""), column) and column not in first]
        if parts or first:
            fields[field] = parts + first
            free = [column for column in free if column not in fields[field]]
    if not is_catalogue(fields) and "title" in fields and fields.get("id") == ["id"] and "id" not in choices:
        del fields["id"]  # it numbers the ratings or reviews, not the films
    if "user" not in fields and (rating := fields.get("rating")) and not is_numeric(sample[rating[0]]):
        fields.setdefault("certificate", fields.pop("rating"))
    return fields


def is_catalogue(fields: Fields) -> bool:
    """Whether a row is a film, and not someone's rating or review of one."""
    describing = not fields.keys().isdisjoint(("genres", "overview", "director", "cast"))
    return "user" not in fields and (describing or "review" not in fields)


def own_columns(table: Table, fields: Fields, sample: Mapping[str, Sequence[str]]) -> Fields:
    """The user's other columns of free text, under names that `--fields` can take."""
    used = {column for columns in fields.values() for column in columns}
    return {
        re.sub(r"\W+", "_", heading.lower()).strip("_"): [column]
        for column, heading in zip(table.columns, table.header, strict=True)
        if column not in used and not NOISE.fullmatch(column) and plain(heading) not in (*HEADINGS, *RESERVED)
        if 2 * sum(is_prose(cell) for cell in sample[column]) > len(sample[column])
    }


def is_prose(cell: str) -> bool:
    return bool(re.search(r"[^\W\d_]{2}", cell)) and not re.match(r"https?:|(true|false)$", cell, re.IGNORECASE)
