"""Routes whose parameters come from the dataclasses of `data.options`, in a query string or a JSON body."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from typing import Annotated, Any, Literal, get_origin

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict, Field, StrictInt, ValidationError, create_model

from matinee.library import Library
from matinee.web.current import current_library
from matinee.web.shapes import Json

MAX_PICKS = 1000
MAX_VALUES = 100  # of a parameter that may be repeated
MAX_IDS = 100_000
SHORT = 50  # picks
# A classic method may be fitted on first use: on a thread of its own that happens once, and holds up no other.
CLASSIC: dict[str, ThreadPoolExecutor] = defaultdict(lambda: ThreadPoolExecutor(1))
Text = Annotated[str, Field(max_length=1000)]
Answer = Callable[..., dict[str, Any]]


def one(help: str) -> Any:
    return Annotated[Text, Field(description=help)]


def several(help: str, kind: Any = Text, most: int = MAX_VALUES) -> Any:
    return list[kind], Field([], description=help, max_length=most)


def options(kind: Any, methods: Sequence[str] = (), only: Collection[str] = ()) -> dict[str, Any]:
    """The dataclass's fields as pydantic's."""
    made = {}
    for spec in fields(kind):
        help, least, most = (spec.metadata[key] for key in ("help", "least", "most"))
        if (only and spec.name not in only) or (spec.name == "method" and not methods):
            continue
        if spec.type is Any:  # a file for the command, but never for a request
            made[spec.name] = several(f"{help}: ids", Text | StrictInt, MAX_IDS)
        elif spec.default == ():
            made[spec.name] = several(help)
        else:
            base = Literal[tuple(methods)] if spec.name == "method" else spec.type
            most = MAX_PICKS if spec.name == "n" else most
            made[spec.name] = base, Field(spec.default, description=help, ge=least, le=most)
    return made


def question(
    router: APIRouter, path: str, shape: Any, reads: Answer | None = None, **parameters: Any
) -> Callable[[Answer], Answer]:
    """Serve `answer(library, **parameters)` by GET and, for lists of ids too long for a URL, by POST.

    One pydantic model checks the whole query, at a small part of what FastAPI spends on each parameter.
    A quick answer names in `reads` what turns its parameters into all that it needs from the database.
    """
    model: type[BaseModel] = create_model(
        "Question", __config__=ConfigDict(extra="forbid", allow_inf_nan=False), **parameters
    )
    repeated = {name for name, spec in model.model_fields.items() if get_origin(spec.annotation) is list}
    schema = model.model_json_schema()
    in_query = [
        {"name": name, "in": "query", "required": name in schema.get("required", ()), "schema": without_null(spec)}
        for name, spec in schema["properties"].items()
    ]

    def from_query(request: Request) -> BaseModel:
        given: dict[str, Any] = {}
        for key, value in request.query_params.multi_items():
            name = key.replace("-", "_")
            if name in repeated or name in given:  # a second value where one is wanted is then refused
                earlier = given.setdefault(name, [])
                given[name] = earlier = earlier if isinstance(earlier, list) else [earlier]
                earlier.append(value)
            else:
                given[name] = value
        return model.model_validate(given)

    def register(answer: Answer) -> Answer:
        async def route(request: Request) -> Json:
            try:
                by_get = request.method == "GET"
                asked = from_query(request) if by_get else model.model_validate_json(await request.body(), strict=True)
            except ValidationError as error:
                raise RequestValidationError(error.errors()) from None
            given = {name: getattr(asked, name) for name in asked.model_fields_set}

            def read() -> Callable[[], Json]:
                library = current_library(request)
                whole = with_ids(library, reads(library, given) if reads else given)
                return lambda: Json(answer(library, **whole))

            answered, method = await asyncio.to_thread(read), given.get("method", "hybrid")
            if method != "hybrid":
                return await asyncio.wrap_future(CLASSIC[method].submit(answered))
            # Threads would only take turns at the interpreter, so a short answer is quickest on the loop itself.
            return answered() if reads and given.get("n", 0) <= SHORT else await run_in_threadpool(answered)

        about: dict[str, Any] = {"name": answer.__name__, "description": answer.__doc__, "response_model": shape}
        router.get(path, openapi_extra={"parameters": in_query}, **about)(route)
        if "among" in parameters:
            body = {"required": True, "content": {"application/json": {"schema": schema}}}
            router.post(path, openapi_extra={"requestBody": body}, **about)(route)
        return answer

    return register


def without_null(schema: dict[str, Any]) -> dict[str, Any]:
    """A query says null by leaving the parameter out."""
    return {key: value for key, value in schema.items() if key != "anyOf" and value is not None} | dict(
        schema.get("anyOf", [{}])[0]
    )


def with_ids(library: Library, given: dict[str, Any]) -> dict[str, Any]:
    """`among=1,2` is two ids, unless one film has just that id."""
    for name in given.keys() & {"among", "exclude"}:
        texts = map(str, given[name])
        whole = (
            ([text] if "," not in text or library.finder.by_id(text) is not None else text.split(",")) for text in texts
        )
        given[name] = [id for ids in whole for id in ids if id]
    return given
