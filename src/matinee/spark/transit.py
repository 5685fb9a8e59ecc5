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


def packed(arrays: Arrays) -> bytes:
    """As one cell, which passes between a data frame and an RDD far quicker than rows do."""
    named: Any = arrays
    np.savez(cell := io.BytesIO(), **named)
    return cell.getvalue()


def unpacked(cell: bytes) -> dict[str, Any]:
    return dict(np.load(io.BytesIO(cell)))


def lasting_folder() -> Path:
    """It stays until Python exits, since an executor that joins late asks for every file of its session."""
    atexit.register(shutil.rmtree, folder := mkdtemp(prefix="matinee-"), ignore_errors=True)
    return Path(folder)


def address(path: Path, to_read: bool = True) -> str:
    """On the machines' own disks, whatever Spark's default file system is. Spark reads a path as a pattern."""
    text = path.expanduser().absolute().as_posix()
    return "file:///" + (re.sub(r"[][{}*?\\]", r"\\\g<0>", text) if to_read else text).lstrip("/")
