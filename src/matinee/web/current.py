"""The library that a request is answered from."""

from typing import Annotated

from fastapi import Depends, Request

from matinee.library import Library


def current_library(request: Request) -> Library:
    """With the latest build and every live change. It reads the database, so it belongs on a thread."""
    library: Library = request.app.state.library
    return library


CurrentLibrary = Annotated[Library, Depends(current_library)]
