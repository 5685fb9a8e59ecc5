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
]
