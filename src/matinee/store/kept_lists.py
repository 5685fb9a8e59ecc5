"""The rows that a file of films came to, kept because reading any table costs more than the rest of a command."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from matinee.data.arrays import Array, from_json, to_json
from matinee.data.home import home
from matinee.store import arrays

FOLDER = "lists"
SLOTS = 16  # files that are kept at most; a list takes the place of another that has its slot
LARGEST_FILE = 2**26  # bytes
Listed = tuple[Array, list[str]]  # rows, and notes on reading them


def read_once(path: Path, context: object, read: Callable[[], Listed]) -> Listed:
    """`read()`, or what it gave before for a file of this name and content, and in the same `context`."""
    key = _key(path, context)
    if key is None:
        return read()
    slot = home() / FOLDER / f"{int(key, 16) % SLOTS}.arrays"
    kept = arrays.read_if_whole(slot)
    if kept and from_json(kept["key"]) == key:
        return kept["rows"].copy(), from_json(kept["notes"])
    rows, notes = read()
    if _key(path, context) == key:  # else it was written to meanwhile
        with suppress(OSError):
            slot.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            arrays.write(slot, {"key": to_json(key), "rows": rows, "notes": to_json(notes)})
    return rows, notes


def _key(path: Path, context: object) -> str | None:
    """None for a folder, a pipe, or a file that is too large or cannot be read."""
    with suppress(OSError):
        if path.is_file() and path.stat().st_size <= LARGEST_FILE:
            return hashlib.sha256(ascii((path.name, context)).encode() + path.read_bytes()).hexdigest()
    return None
