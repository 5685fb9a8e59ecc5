"""The database's schema. Version N is the first N migrations; a released one is never edited.

Statements must suit both SQLite and PostgreSQL. A dump holds only TEXT, BIGINT and DOUBLE PRECISION columns,
and an older dump loads as long as later columns have defaults.
"""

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
    ],
]
