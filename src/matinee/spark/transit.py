"""Getting arrays and files to the executors."""

import atexit
import io
import re
import shutil
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import numpy as np

from matinee.data.arrays import Arrays

GLOB_CHARACTER = re.compile(r"[][{}*?\\]")


def packed(arrays: Arrays) -> bytes:
    """As one cell, which passes between a data frame and an RDD far quicker than rows do."""
    named: Any = arrays
    cell = io.BytesIO()
    np.savez(cell, **named)
    return cell.getvalue()


def unpacked(cell: bytes) -> dict[str, Any]:
    return dict(np.load(io.BytesIO(cell)))


def lasting_folder() -> Path:
    """It stays until Python exits, since an executor that joins late asks for every file of its session."""
    folder = mkdtemp(prefix="matinee-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def address(path: Path, to_read: bool = True) -> str:
    """On the machines' own disks, whatever Spark's default file system is. Spark reads a path as a pattern."""
    text = path.expanduser().absolute().as_posix()
    if to_read:
        text = GLOB_CHARACTER.sub(r"\\\g<0>", text)
    return "file:///" + text.lstrip("/")
