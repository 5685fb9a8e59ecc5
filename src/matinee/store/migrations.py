"""The database's schema. Version N is the first N migrations; a released one is never edited.

Statements must suit both SQLite and PostgreSQL. A dump holds only TEXT, BIGINT and DOUBLE PRECISION columns.
An older dump is loaded into the schema of its time, and migrated from there.
"""

import re

MIGRATIONS: list[list[str]] = [
    [
        "CREATE TABLE matinee_schema (version BIGINT NOT NULL)",
        "INSERT INTO matinee_schema VALUES (0)",
        "CREATE TABLE matinee_profiles (name TEXT PRIMARY KEY, revision TEXT NOT NULL)",
        """CREATE TABLE matinee_entries (
            profile TEXT NOT NULL, film TEXT NOT NULL, place BIGINT NOT NULL,
            title TEXT NOT NULL, year BIGINT, original TEXT NOT NULL,
            imdb TEXT NOT NULL, tmdb TEXT NOT NULL, id TEXT NOT NULL,
            kind TEXT NOT NULL, stars DOUBLE PRECISION, liked BIGINT NOT NULL, time BIGINT NOT NULL,
            plays BIGINT NOT NULL, television BIGINT NOT NULL, typed BIGINT NOT NULL,
            PRIMARY KEY (profile, kind, film))""",
        """CREATE TABLE matinee_corrections (
            spelling TEXT PRIMARY KEY, written TEXT NOT NULL,
            title TEXT NOT NULL, year BIGINT, original TEXT NOT NULL,
            imdb TEXT NOT NULL, tmdb TEXT NOT NULL, id TEXT NOT NULL)""",
        """CREATE TABLE matinee_films (
            lineage TEXT NOT NULL, film TEXT NOT NULL, names TEXT NOT NULL, facts TEXT NOT NULL,
            added BIGINT NOT NULL, revision BIGINT NOT NULL, PRIMARY KEY (lineage, film))""",
        "CREATE INDEX matinee_films_by_revision ON matinee_films (lineage, revision)",
        """CREATE TABLE matinee_ratings (
            lineage TEXT NOT NULL, person TEXT NOT NULL, film TEXT NOT NULL,
            stars DOUBLE PRECISION, time BIGINT NOT NULL, PRIMARY KEY (lineage, person, film))""",
        """CREATE TABLE matinee_batches (
            lineage TEXT NOT NULL, name TEXT NOT NULL, content TEXT NOT NULL, PRIMARY KEY (lineage, name))""",
        "CREATE TABLE matinee_erased (lineage TEXT NOT NULL, person TEXT NOT NULL, PRIMARY KEY (lineage, person))",
    ],
    [
        # A profile keeps what each origin said apart, so that one can be taken back without touching the others.
        """CREATE TABLE matinee_profile_entries (
            profile TEXT NOT NULL, origin TEXT NOT NULL, film TEXT NOT NULL, place BIGINT NOT NULL,
            title TEXT NOT NULL, year BIGINT, original TEXT NOT NULL,
            imdb TEXT NOT NULL, tmdb TEXT NOT NULL, id TEXT NOT NULL,
            kind TEXT NOT NULL, stars DOUBLE PRECISION, liked BIGINT NOT NULL, time BIGINT NOT NULL,
            plays BIGINT NOT NULL, television BIGINT NOT NULL, typed BIGINT NOT NULL, rated BIGINT NOT NULL,
            PRIMARY KEY (profile, origin, kind, film))""",
        # Schema 1 kept no origins, but only a film that was chosen in Matinee has a library's id and was not typed.
        """INSERT INTO matinee_profile_entries
            SELECT profile, CASE WHEN id <> '' AND typed = 0 THEN 'matinee' ELSE 'import:earlier' END, film, place,
                title, year, original, imdb, tmdb, id, kind, stars, liked, time, plays, television, typed,
                CASE WHEN id <> '' AND typed = 0 AND stars IS NOT NULL THEN time ELSE 0 END
            FROM matinee_entries""",
        "DROP TABLE matinee_entries",
        "ALTER TABLE matinee_profiles ADD COLUMN settings TEXT NOT NULL DEFAULT '{}'",
        """CREATE TABLE matinee_imports (
            profile TEXT NOT NULL, id TEXT NOT NULL, place BIGINT NOT NULL, source TEXT NOT NULL, time BIGINT NOT NULL,
            added BIGINT NOT NULL, updated BIGINT NOT NULL, unchanged BIGINT NOT NULL, kept_out BIGINT NOT NULL,
            PRIMARY KEY (profile, id))""",
        """CREATE TABLE matinee_uploads (
            id TEXT PRIMARY KEY, time BIGINT NOT NULL, profile TEXT NOT NULL,
            history TEXT NOT NULL, choices TEXT NOT NULL)""",
        "ALTER TABLE matinee_ratings ADD COLUMN rated BIGINT NOT NULL DEFAULT 0",
        "UPDATE matinee_ratings SET rated = time WHERE stars IS NOT NULL",
        """CREATE TABLE matinee_unwanted (
            lineage TEXT NOT NULL, person TEXT NOT NULL, film TEXT NOT NULL, PRIMARY KEY (lineage, person, film))""",
        "CREATE TABLE matinee_tastes (profile TEXT PRIMARY KEY, edition TEXT NOT NULL, taste TEXT NOT NULL)",
    ],
]


def tables(version: int) -> list[str]:
    """The tables of a version of the schema, other than the one that holds the version."""
    statements = " ".join(statement for migration in MIGRATIONS[:version] for statement in migration)
    dropped = re.findall(r"DROP TABLE (\w+)", statements)
    created = re.findall(r"CREATE TABLE (\w+)", statements)
    return [table for table in created if table not in (*dropped, "matinee_schema")]
