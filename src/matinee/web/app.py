"""The application: every route, behind the gate."""

from collections.abc import Collection
from importlib.metadata import version

from fastapi import FastAPI

from matinee.library import Library
from matinee.web import errors, films, page, profiles
from matinee.web.gate import Gate


def create_app(library: Library, token: str = "", hosts: Collection[str] = ()) -> Gate:
    """An ASGI application. `hosts` are the names that it goes by, besides localhost."""
    # FastAPI's own documentation pages load their scripts from elsewhere, so only the description is served.
    app = FastAPI(
        title="Matinee", version=version("matinee"), docs_url=None, redoc_url=None, exception_handlers=errors.HANDLERS
    )
    app.state.library = library

    @app.get("/healthz", responses=errors.RESPONSES)
    async def health() -> dict[str, str]:
        """Whether the server answers. It needs no token."""
        return {"status": "ok"}

    for router in (films.router, profiles.router):
        app.include_router(router, responses=errors.RESPONSES)
    app.include_router(page.router, include_in_schema=False)
    return Gate(app, token, hosts)
