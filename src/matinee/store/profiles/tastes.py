"""A long profile's matched films, kept so that the next process need not match them again.

They lie in the database beside the profile, so that whatever changes or deletes it erases them in the same transaction.
"""

import json
from contextlib import suppress

from matinee.data.errors import UnavailableError
from matinee.data.ratings import ENTRIES, Taste
from matinee.store.database import Database
from matinee.store.profiles.tables import checked

WORTH_KEEPING = 200  # matches, which take about as long as a write
COLUMNS = (*ENTRIES, "unwanted", "watchlist")
KEPT = "SELECT taste FROM matinee_tastes WHERE profile = ? AND edition = ?"
KEEP = """INSERT INTO matinee_tastes SELECT name, ?, ? FROM matinee_profiles WHERE name = ? AND revision = ?
    ON CONFLICT (profile) DO UPDATE SET edition = excluded.edition, taste = excluded.taste"""


def kept(database: Database, name: str, edition: str) -> Taste | None:
    rows = database.read(KEPT, checked(name), edition)
    return Taste.of(name, **json.loads(rows[0][0])) if rows else None


def keep(database: Database, taste: Taste, revision: str | None, edition: str) -> None:
    """Unless the profile has changed since that revision, or the database cannot be written."""
    columns = {column: getattr(taste, column).tolist() for column in COLUMNS}
    with suppress(UnavailableError), database.write() as session:
        session.run(KEEP, edition, json.dumps(columns), checked(taste.name), revision)
