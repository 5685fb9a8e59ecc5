"""The library that a request is answered from."""

import threading
from contextlib import suppress
from typing import Annotated

from fastapi import Depends, Request

from matinee.data.errors import MatineeError
from matinee.library import Library
from matinee.store.folder import POINTER, Folder


class Current:
    """Follows a folder from build to build. Requests under way finish on the library that they began with."""

    def __init__(self, library: Library, folder: Folder | None) -> None:
        self.library = library
        self._folder = folder
        self._lock = threading.Lock()
        self._loaded: tuple[int, int] | None = None

    def now(self) -> Library:
        if self._folder:
            # While the folder is missing, damaged or half copied, the library in hand goes on answering.
            with suppress(OSError, MatineeError):
                self._follow(self._folder)
        return self.library.now()

    def _follow(self, folder: Folder) -> None:
        pointer = (folder.path / POINTER).stat()
        stamp = (pointer.st_ino, pointer.st_mtime_ns)
        if stamp != self._loaded:
            with self._lock:
                if folder.manifest() != self.library.manifest:
                    latest = Library.load(folder)
                    latest.site = self.library.site
                    self.library = latest
                self._loaded = stamp


def current_library(request: Request) -> Library:
    """With the latest build and every live change. It reads the database, so it belongs on a thread."""
    current: Current = request.app.state.current
    return current.now()


CurrentLibrary = Annotated[Library, Depends(current_library)]
