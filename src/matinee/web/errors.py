"""The one shape of every error."""

import logging
import os
from collections.abc import Mapping, Sequence
from typing import Any, NotRequired

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from typing_extensions import TypedDict

from matinee.data.errors import AmbiguousError, MatineeError, NotFoundError, UnavailableError
from matinee.data.home import home
from matinee.store.live.inputs import problems, suggestions
from matinee.web.schemas import Json

LONGEST_MESSAGE = 1000
log = logging.getLogger("uvicorn.error")


class Choice(TypedDict):
    value: str
    label: str


class Question(TypedDict):
    """What a file leaves open. Send it again with the parameter `option` set to the `value` of a choice."""

    text: str
    option: str
    choices: list[Choice]


class Error(TypedDict):
    error: str
    suggestions: list[str]
    question: NotRequired[Question]


MEANINGS = {
    400: "The request is not valid",
    401: "The token is missing or wrong",
    403: "The request comes from another site, or names another host",
    404: "There is no such film, profile, genre or the like",
    409: "The name is taken",
    413: "The body is too big, or too much work to read",
    503: "The database is away for now",
}
RESPONSES: dict[int | str, dict[str, Any]] = {
    status: {"model": Error, "description": meaning} for status, meaning in MEANINGS.items()
} | {"default": {"model": Error, "description": "Any other error"}}
RESPONSES[400]["content"] = {"text/plain": {}}  # the HTTP parser itself refuses a URL that is too long


def refusal(
    status: int,
    message: str,
    suggestions: Sequence[str] = (),
    headers: Mapping[str, str] | None = None,
    question: Question | None = None,
) -> Response:
    text = message[:LONGEST_MESSAGE].encode(errors="replace").decode()
    body = Error(error=text, suggestions=list(suggestions))
    if question:
        body["question"] = question
    return Json(body, status, headers)


def _public(request: Request, error: Exception) -> str:
    """The error's message without the server's folders. The log has it whole."""
    message = str(error)
    folder = request.app.state.current.library.folder
    for path in [folder.path, home()] if folder else [home()]:
        if len(path.absolute().parts) > 1:
            message = message.replace(f"{path.absolute()}{os.sep}", "").replace(str(path.absolute()), path.name)
    if message != str(error):
        log.warning("%s", error)
    return message


async def explain(request: Request, error: Exception) -> Response:
    match error:
        case NotFoundError():
            return refusal(404, _public(request, error), error.suggestions)
        case UnavailableError():
            return refusal(503, _public(request, error), headers={"Retry-After": "1"})
        case AmbiguousError():
            choices = [Choice(value=choice.value, label=choice.label) for choice in error.choices]
            question = Question(text=error.question, option=error.option, choices=choices)
            return refusal(400, str(error), question=question)
        case MatineeError():
            return refusal(400, _public(request, error))
        case ClientDisconnect():
            return refusal(400, "The body was cut short.")
        case RequestValidationError():
            return refusal(400, problems(error.errors()), suggestions(error.errors()))
        case HTTPException(status_code=405) if route := request.scope.get("route"):
            methods = request.app.openapi()["paths"].get(route.path_format, ["get"])  # Starlette names one route's
            return refusal(405, "This route takes other methods.", headers={"Allow": ", ".join(methods).upper()})
        case HTTPException():
            return refusal(error.status_code, error.detail, headers=error.headers)
    return refusal(500, "Matinee failed to answer. The server's log says why.")


EXPLAINED = (MatineeError, RequestValidationError, HTTPException, ClientDisconnect, Exception)
HANDLERS: dict[Any, Any] = dict.fromkeys(EXPLAINED, explain)
