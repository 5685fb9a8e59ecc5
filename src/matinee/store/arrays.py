"""Named arrays in one file: a JSON index, then the data, which is memory-mapped when read."""

import json
import mmap
import os
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np

from matinee.data.arrays import Arrays

ALIGN = 64  # bytes; a cache line, and enough for any vector instruction
REPLACE_TIMEOUT_S = 5.0 if sys.platform == "win32" else 0.0
REPLACE_PAUSE_S = 0.02


def _aligned(size: int) -> int:
    return -(-size // ALIGN) * ALIGN


def write_whole(path: Path, *pieces: bytes | memoryview) -> None:
    """The file appears complete and on disk, or not at all."""
    partial = path.with_name(f"{path.name}.{os.urandom(4).hex()}.partial")
    try:
        with partial.open("wb") as file:
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        _replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def _replace(new: Path, path: Path) -> None:
    """Windows refuses while a reader or a virus scanner has either file open, which is for moments only."""
    deadline = time.monotonic() + REPLACE_TIMEOUT_S
    while True:
        try:
            new.replace(path)
            return
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(REPLACE_PAUSE_S)


def write(path: Path, arrays: Arrays) -> None:
    index = {}
    offset = 0
    pieces: list[bytes | memoryview] = []
    for name, array in arrays.items():
        index[name] = array.dtype.str, array.shape, offset
        pieces += [np.ravel(array).view(np.uint8).data, bytes(-array.nbytes % ALIGN)]
        offset += _aligned(array.nbytes)
    header = json.dumps({"bytes": offset, "arrays": index}).encode()
    write_whole(path, header.ljust(_aligned(len(header) + 1) - 1) + b"\n", *pieces)


def read(path: Path) -> Arrays:
    """Raises ValueError if the file is not whole."""
    with path.open("rb") as file:
        header = json.loads(file.readline())
        start = file.tell()
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    if start % ALIGN or len(data) != start + header["bytes"]:
        raise ValueError(f"{path.name} is cut short")
    return {
        name: np.ndarray(shape, kind, data, start + offset) for name, (kind, shape, offset) in header["arrays"].items()
    }


def read_if_whole(path: Path) -> Arrays:
    with suppress(OSError, ValueError, KeyError, TypeError):
        return read(path)
    return {}
