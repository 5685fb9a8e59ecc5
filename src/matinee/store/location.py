"""Where the database is. A single answer learns here, without loading a driver, that there is none to ask."""

import os
from pathlib import Path

from matinee.data.home import home


def location() -> str | Path:
    return os.environ.get("MATINEE_DATABASE", "").strip() or home() / "profiles.db"
