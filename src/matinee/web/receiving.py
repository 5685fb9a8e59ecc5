"""A file in a request's body, read and matched within limits, and only for as long as its sender waits."""

import asyncio
import threading
from dataclasses import dataclass, fields
from time import monotonic
from typing import TYPE_CHECKING, Annotated, Any

from fastapi import Depends, Query, Request
from fastapi.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from matinee.data.reading import ReadOptions
from matinee.library import Library
from matinee.web.current import CurrentLibrary
from matinee.web.reader import LONGEST_FILENAME, read_apart

if TYPE_CHECKING:
    from matinee.sources.histories import History

READERS = 2  # files that one worker reads at a time; the others wait their turn
TIME_LIMIT_S = 20  # to read and match one file
MATCHED_AT_ONCE = 200  # rows, between looks at the clock
TOO_SLOW = f"That file takes more than {TIME_LIMIT_S} seconds to read. Send it in parts, or use `matinee import`."
CLIENT_LEFT = 499  # as nginx counts it; nobody receives it
OPTIONS = [spec.name for spec in fields(ReadOptions)]
OPENAPI: dict[str, Any] = {
    "requestBody": {
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
        "required": True,
    },
    "parameters": [
        {"name": spec.name, "in": "query", "description": spec.metadata["help"], "schema": {"type": "string"}}
        for spec in fields(ReadOptions)
    ],
}


@dataclass(frozen=True)
class Received:
    filename: str
    history: "History"


async def receive(
    request: Request,
    library: CurrentLibrary,
    filename: Annotated[str, Query(description="what the file was called, which tells its format")] = "upload.csv",
) -> Received:
    reading = ReadOptions()
    for option, value in request.query_params.multi_items():
        if option in OPTIONS:
            reading = reading.answered(option, value)
    content = await request.body()
    left = threading.Event()
    watcher = asyncio.create_task(_watch(request, left))
    try:
        async with request.app.state.reading_turns:
            history = await run_in_threadpool(_read, library, content, filename, reading, left)
    finally:
        left.set()  # also when the server is shutting down
        watcher.cancel()
    return Received(filename[-LONGEST_FILENAME:], history)


async def _watch(request: Request, left: threading.Event) -> None:
    """Once the body has come, the only message left is that the client has gone."""
    await request.receive()
    left.set()


def _read(library: Library, content: bytes, filename: str, reading: ReadOptions, left: threading.Event) -> "History":
    deadline = monotonic() + TIME_LIMIT_S

    def check() -> None:
        if left.is_set():
            raise HTTPException(CLIENT_LEFT, "The client has left.")
        if monotonic() > deadline:
            raise HTTPException(413, TOO_SLOW)

    check()
    history = read_apart(content, filename, reading, check)
    # Matching is the other slow part. Profiles remember each match, so it is done here, where it can be stopped.
    for start in range(0, len(history.entries), MATCHED_AT_ONCE):
        check()
        library.profiles.match(history.entries[start : start + MATCHED_AT_ONCE], library.finder)
    return history


ReceivedFile = Annotated[Received, Depends(receive)]
