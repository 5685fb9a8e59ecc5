"""The application: every route, behind the gate."""

import asyncio
from collections.abc import Collection
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.responses import Response
from starlette.types import ASGIApp

from matinee.library import Library
from matinee.store.folder import Folder
from matinee.web import changes, errors, films, imports, page, profiles
from matinee.web.current import Current, CurrentLibrary
from matinee.web.metrics import Metrics
from matinee.web.receiving import READERS
from matinee.web.security import SecurityMiddleware


def create_app(library: Library, token: str = "", hosts: Collection[str] = (), watch: Folder | None = None) -> ASGIApp:
    """An ASGI application. `hosts` are the names that it goes by, besides localhost.

    It switches to any library that is built into `watch`, which by default is the library's own folder.
    """
    # FastAPI's own documentation pages load their scripts from elsewhere, so only the description is served.
    app = FastAPI(
        title="Matinee",
        version=version("matinee"),
        docs_url=None,
        redoc_url=None,
        exception_handlers=errors.HANDLERS,
        redirect_slashes=False,  # or a DELETE whose last part is empty would be sent on to the whole profile
    )
    app.state.current = Current(library, watch or library.folder)
    app.state.reading_turns = asyncio.Semaphore(READERS)
    metrics = Metrics()

    @app.get("/healthz", responses=errors.RESPONSES)
    async def health() -> dict[str, str]:
        """Whether the server answers. It needs no token."""
        return {"status": "ok"}

    @app.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}} | errors.RESPONSES)
    def measured(library: CurrentLibrary) -> Response:
        """Requests, their times and the library's state, in Prometheus's format."""
        return Response(metrics.report(library), media_type="text/plain; version=0.0.4")

    for router in (films.router, imports.router, profiles.router, changes.router, page.router):
        app.include_router(router, responses=errors.RESPONSES)
    return metrics.around(SecurityMiddleware(app, token, hosts))
