"""The sheets of a workbook, as CSV.

Calamine holds a sheet as a full grid, so one cell in a far corner asks for gigabytes, and Rust aborts the process that
cannot have them. So a workbook is read by a process of its own, whose memory and time are capped.
"""

import json
import os
import subprocess
import sys
import zipfile
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path

from matinee.sources.tables import grids
from matinee.sources.tables.files import unreadable
from matinee.sources.tables.limits import MAX_TABLES, MB, Budget, LimitError, Limits, too_big, too_many

BASE_MEMORY = 512 * MB
MEMORY_PER_BYTE = 10  # of the unpacked workbook
BASE_SECONDS = 20
BYTES_PER_SECOND = MB  # several times slower than it is read


def sheets_of(path: Path, name: str, budget: Budget, limits: Limits) -> dict[str, str]:
    """Each sheet that holds anything, by its name."""
    size = path.stat().st_size
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        budget.spend(size)
    if size > limits.whole_bytes:
        raise too_big(name, limits.whole_bytes)
    seconds = BASE_SECONDS + size // BYTES_PER_SECOND
    request = [str(path), name, BASE_MEMORY + MEMORY_PER_BYTE * size, seconds, astuple(limits)]
    too_large = LimitError(
        f"{name} is past the limit of memory or time for a workbook of its size. "
        "Look for a stray cell far below or beside the table, or save the sheet as CSV."
    )
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            input=json.dumps(request).encode(),
            capture_output=True,
            timeout=seconds,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
    except subprocess.TimeoutExpired:
        raise too_large from None
    if done.returncode:
        raise too_large
    reply = json.loads(done.stdout)
    if "limit" in reply:
        raise LimitError(reply["limit"])
    if "fault" in reply and "limit" in reply["fault"]:  # calamine's own, for the very farthest cells
        raise too_large
    if "fault" in reply:
        raise unreadable(name, reply["fault"])
    sheets: dict[str, str] = reply["sheets"]
    budget.spend(max(0, sum(map(len, sheets.values())) - size))  # one shared string can fill any number of cells
    return sheets


def _read(path: str, name: str, limits: Limits) -> dict[str, str]:
    from python_calamine import CalamineWorkbook

    with Path(path).open("rb") as file:  # told by its content, whatever it is called
        book = CalamineWorkbook.from_filelike(file)
    if len(book.sheet_names) > MAX_TABLES:
        raise too_many(name, MAX_TABLES, "sheets")
    sheets = {}
    cells = 0
    for title in book.sheet_names:
        sheet = book.get_sheet_by_name(title, load_merged_cells=False)
        cells += sheet.height * sheet.width
        if cells > limits.cells:
            raise too_many(name, limits.cells, "cells")
        if rows := sheet.to_python():
            sheets[title] = grids.as_csv(rows, name, limits)
        if sum(map(len, sheets.values())) > limits.whole_bytes:
            raise too_big(name, limits.whole_bytes)
    return sheets


def _cap(memory: int, seconds: int) -> None:
    """The cap on time holds even if the process that waits for this one is killed."""
    if sys.platform == "win32":
        return
    import resource

    caps = {resource.RLIMIT_CORE: 0, resource.RLIMIT_CPU: seconds, resource.RLIMIT_AS: memory}
    for kind, most in caps.items():
        with suppress(ValueError, OSError):  # a lower one is in force
            resource.setrlimit(kind, (most, most))


def _answer() -> None:
    """The other process: a request on standard input, and the reply on standard output."""
    from python_calamine import CalamineError

    path, name, memory, seconds, limits = json.load(sys.stdin)
    _cap(memory, seconds)
    reply: dict[str, object]
    try:
        reply = {"sheets": _read(path, name, Limits(*limits))}
    except LimitError as error:
        reply = {"limit": str(error)}
    except (CalamineError, ValueError, OverflowError) as error:
        reply = {"fault": str(error)}
    json.dump(reply, sys.stdout)


if __name__ == "__main__":
    _answer()
