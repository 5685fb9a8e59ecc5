"""The one shape of every error."""

from collections.abc import Mapping, Sequence
from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from starlette.exceptions import HTTPException

from matinee.data.errors import MatineeError, NotFoundError, UnavailableError
from matinee.store.live.inputs import problems
from matinee.web.schemas import Error, Json

MEANINGS = {
    400: "The request is not valid",
    401: "The token is missing or wrong",
    403: "The request comes from another site, or names another host",
    404: "There is no such film, profile, genre or the like",
    413: "The body is too big",
    503: "The database is away for now",
}
RESPONSES: dict[int | str, dict[str, Any]] = {
    status: {"model": Error, "description": meaning} for status, meaning in MEANINGS.items()
} | {"default": {"model": Error, "description": "Any other error"}}


def refusal(
    status: int, message: str, suggestions: Sequence[str] = (), headers: Mapping[str, str] | None = None
) -> Response:
    text = message[:1000].encode(errors="replace").decode()
    return Json(Error(error=text, suggestions=list(suggestions)), status, headers)


async def explain(request: Request, error: Exception) -> Response:
    match error:
        case NotFoundError():
            return refusal(404, str(error), error.suggestions)
        case UnavailableError():
            return refusal(503, str(error), headers={"Retry-After": "1"})
        case MatineeError():
            return refusal(400, str(error))
        case RequestValidationError():
            return refusal(400, problems(error.errors()))
        case HTTPException(status_code=405) if route := request.scope.get("route"):
            methods = request.app.openapi()["paths"].get(route.path_format, ["get"])  # Starlette names one route's
            return refusal(405, "This route takes other methods.", headers={"Allow": ", ".join(methods).upper()})
        case HTTPException():
            return refusal(error.status_code, error.detail, headers=error.headers)
    return refusal(500, "Matinee failed to answer. The server's log says why.")


HANDLERS: dict[Any, Any] = dict.fromkeys((MatineeError, RequestValidationError, HTTPException, Exception), explain)
