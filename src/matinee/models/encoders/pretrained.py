"""Pretrained models: the packages they need, and remembering what they made of each input."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from matinee.data.arrays import Array
from matinee.data.errors import MatineeError
from matinee.data.home import home
from matinee.data.progress import track

# Each extra's packages, and the module that each brings.
EXTRAS = {
    "meaning": {"onnxruntime": "onnxruntime", "tokenizers": "tokenizers", "huggingface_hub": "huggingface_hub"},
    "media": {"torch": "torch", "transformers": "transformers", "av": "av", "pillow": "PIL"},
}
STORED_DTYPE = "<f2"
CHUNK = 64  # inputs between saves, so that a stopped build loses little


def require(extra: str, purpose: str) -> None:
    if not all(map(find_spec, EXTRAS[extra].values())):
        raise MatineeError(
            f'{purpose} needs the {extra} extra. In Matinee\'s folder run: pip install ".[{extra}]" '
            f"(or anywhere: pip install {' '.join(EXTRAS[extra])})"
        )


def located(model: str) -> str:
    """A folder's full path, so that it means the same from anywhere; else the name."""
    folder = Path(model).expanduser()
    return str(folder.resolve()) if folder.is_dir() else model


def digest(*paths: Path) -> str:
    total = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()


def cached(label: str, model: str, contents: Sequence[str], encode: Callable[[list[str]], list[Array]]) -> list[Array]:
    """A vector for each content. `model` tells models apart, and `encode` gets only what it has never seen."""
    import sqlite3

    keys = {content: hashlib.sha256(f"{model}\0{content}".encode()).digest() for content in contents}
    found = {}
    path = home() / "vectors.db"
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=60)) as cache:
            cache.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)")
            for content, key in keys.items():
                if row := cache.execute("SELECT vector FROM vectors WHERE key = ?", [key]).fetchone():
                    found[content] = row[0]
            new = [content for content in keys if content not in found]
            for first in track(label, range(0, len(new), CHUNK)):
                chunk = new[first : first + CHUNK]
                for content, vector in zip(chunk, encode(chunk), strict=True):
                    found[content] = vector.astype(STORED_DTYPE).tobytes()
                rows = [(keys[content], found[content]) for content in chunk]
                with cache:
                    cache.executemany("REPLACE INTO vectors VALUES (?, ?)", rows)
    except sqlite3.Error as error:
        raise MatineeError(f"Cannot use the cache of vectors at {path}: {error}. It is safe to delete.") from error
    return [np.frombuffer(found[content], STORED_DTYPE) for content in contents]
