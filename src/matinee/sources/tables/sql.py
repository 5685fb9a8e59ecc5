"""Names, text and paths in DuckDB's SQL."""

import glob
from pathlib import Path


def literal(text: str) -> str:
    """Text in SQL. DuckDB's own parameters would import pandas."""
    return "'" + text.replace("'", "''").replace("\0", "") + "'"


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def pattern(path: Path) -> str:
    """DuckDB reads a path as a pattern."""
    return literal(glob.escape(str(path.absolute())))


def as_text(column: str, kind: str) -> str:
    if kind.endswith(("]", ")")) and not kind.startswith(("DECIMAL", "ENUM")):
        return f"to_json({column})::VARCHAR"
    if kind in ("DOUBLE", "FLOAT"):  # a column of ids with a gap in it turns into floats
        return f"nullif(regexp_replace({column}::VARCHAR, '\\.0$', ''), 'nan')"
    return f"nullif({column}::VARCHAR, '')"
