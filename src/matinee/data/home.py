"""Where the user's own library, profiles and downloads live."""

import os
from pathlib import Path

Place = str | os.PathLike[str]  # a path, as a caller may give it


def home() -> Path:
    if chosen := os.environ.get("MATINEE_HOME"):
        return Path(chosen).expanduser()
    from platformdirs import user_data_path

    return user_data_path("matinee", appauthor=False)
