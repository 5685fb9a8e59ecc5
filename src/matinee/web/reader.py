"""Reading an uploaded file in a process of its own, which can be stopped, and whose crash is not the server's."""

import json
import os
import re
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from matinee.data.entries import Entry
from matinee.data.errors import AmbiguousError, Choice, MatineeError
from matinee.data.reading import ReadOptions

if TYPE_CHECKING:
    from matinee.sources.histories import History

MAX_ROWS = 100_000  # several times the longest real history
MAX_MEMORY = 2 * 2**30  # bytes; reading that many rows takes a small part of it
MAX_CPU_S = 120  # ends a reader whose server was killed
POLL_S = 0.05
LONGEST_FILENAME = 100
UNREADABLE = "That file could not be read within the server's limits. Check that it is an export, as it was downloaded."


def read_apart(content: bytes, filename: str, reading: ReadOptions, check: Callable[[], None]) -> "History":
    """The file's history. `check` is called often meanwhile, and stops the reader by raising."""
    from matinee.sources.histories import History

    with TemporaryDirectory(prefix="matinee-") as folder:
        root = Path(folder).resolve()
        path = root / "upload" / safe_name(filename)
        path.parent.mkdir()
        path.write_bytes(content)
        (root / "options.json").write_text(json.dumps(asdict(reading)))
        _run(root, path, check)
        answer = json.loads((root / "answer.json").read_text())
    if "question" in answer:
        raise AmbiguousError(
            answer["error"], answer["question"], answer["option"], map(Choice._make, answer["choices"])
        )
    if "error" in answer:
        raise MatineeError(answer["error"])
    return History(answer["service"], [Entry(**entry) for entry in answer["entries"]], answer["notes"])


def safe_name(filename: str) -> str:
    return re.sub(r"[^\w.]", "-", filename[-LONGEST_FILENAME:], flags=re.ASCII).strip(".") or "upload.csv"


def _run(root: Path, path: Path, check: Callable[[], None]) -> None:
    # Its scratch files go into our folder, so that they are removed however it ends.
    environment = os.environ | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(root))
    command = [sys.executable, "-P", "-m", __name__, str(root), str(path)]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, env=environment, stdin=quiet, stdout=quiet, start_new_session=True) as process:
        try:
            while process.returncode is None:
                check()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(POLL_S)
        finally:
            if process.returncode is None:
                _stop(process)
    if process.returncode:
        raise MatineeError(UNREADABLE)


def _stop(process: "subprocess.Popen[bytes]") -> None:
    """With any process that it has started, as for a workbook."""
    if sys.platform == "win32":
        process.kill()
    else:
        with suppress(ProcessLookupError, PermissionError):  # it has just ended
            os.killpg(process.pid, signal.SIGKILL)


def _limit_resources() -> None:
    if sys.platform == "win32":
        return
    import resource

    for limit, most in (
        (resource.RLIMIT_DATA, MAX_MEMORY),
        (resource.RLIMIT_CPU, MAX_CPU_S),
        (resource.RLIMIT_CORE, 0),
    ):
        with suppress(ValueError, OSError):  # a lower limit is in force
            resource.setrlimit(limit, (most, most))


def _answer(root: Path, path: Path) -> dict[str, Any]:
    from matinee.sources.histories import read_history

    def public(text: str) -> str:
        return re.sub(rf"{re.escape(str(root))}(?:[/\\][^\s\"'/\\]+(?=[/\\]))*[/\\]?", "", text)

    try:
        history = read_history(path, ReadOptions(**json.loads((root / "options.json").read_text())))
    except AmbiguousError as error:
        asked = {"question": public(error.question), "option": error.option, "choices": error.choices}
        return {"error": public(str(error)), **asked}
    except MatineeError as error:
        return {"error": public(str(error))}
    if len(history.entries) > MAX_ROWS:
        return {"error": f"An upload has at most {MAX_ROWS:,} rows. Send it in parts."}
    entries = [asdict(entry) for entry in history.entries]
    return {"service": history.service, "entries": entries, "notes": list(map(public, history.notes))}


def main(root: Path, path: Path) -> None:
    _limit_resources()
    (root / "answer.json").write_text(json.dumps(_answer(root, path)))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
