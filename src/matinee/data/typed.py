"""Holds callers of the Python API to its annotations, so that a wrong type is named at the door."""

import reprlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial, wraps
from inspect import CO_VARKEYWORDS
from numbers import Integral, Number
from os import PathLike
from types import NoneType, UnionType
from typing import Any, Literal, ParamSpec, TypeAlias, TypeVar, Union, get_args, get_origin

import numpy as np

from matinee.data.errors import no_such

P = ParamSpec("P")
T = TypeVar("T")
Some: TypeAlias = T | Iterable[T] | None
# NumPy's and SQL's numbers count too.
ACCEPTED: dict[Any, Any] = {int: Integral, float: Number, bool: Number | np.bool_ | None}
DESCRIPTIONS = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "True or False",
    PathLike: "a path",
    object: "an id",
    Callable: "a function",
}


def each(some: Any) -> list[Any]:
    """One thing may stand for a list of one."""
    if some is None:
        return []
    return list(some) if isinstance(some, Iterable) and not isinstance(some, str) else [some]


def typed(function: Callable[P, T], option_names: Collection[str] = ()) -> Callable[P, T]:
    """Checks each argument's name, and its value against its annotation. `**options` may have `option_names`."""
    kinds = function.__annotations__
    code = function.__code__
    positional = code.co_varnames[: code.co_argcount]
    named = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    known = dict.fromkeys(name for name in (*named, *option_names) if name != "self")
    takes_any_name = code.co_flags & CO_VARKEYWORDS and not option_names

    @wraps(function)
    def checked(*args: P.args, **options: P.kwargs) -> T:
        for name in options:
            if name not in known and not takes_any_name:
                raise TypeError(no_such("option", name, known))
        for name, value in (*zip(positional, args, strict=False), *options.items()):
            require(name, value, kinds.get(name, Any))
        return function(*args, **options)

    return checked


def typed_with(options: Any) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """For a function whose `**options` are the fields of this dataclass."""
    return partial(typed, option_names=tuple(options.__dataclass_fields__))


def require(name: str, value: Any, kind: Any) -> None:
    if not _fits(value, kind):
        shown = f"a {type(value).__name__}" if hasattr(value, "shape") and value.shape else reprlib.repr(value)
        raise TypeError(f"{name} must be {_described(kind)}, not {shown}.")


def _fits(value: Any, kind: Any) -> bool:
    origin = get_origin(kind)
    parts = get_args(kind)
    if kind is Any or origin is Literal:  # whoever offers choices names them
        return True
    if kind is object:  # an id, which is taken as its text
        return value is not None
    if origin in (Union, UnionType):
        return any(_fits(value, part) for part in parts)
    if origin is Mapping:
        return isinstance(value, Mapping) and all(all(map(_fits, pair, parts)) for pair in value.items())
    if origin in (Iterable, Sequence):
        # These can be iterated too, but give letters or columns.
        if not isinstance(value, Iterable) or isinstance(value, str | bytes) or hasattr(value, "columns"):
            return False
        if parts[0] is Any or not isinstance(value, Collection):  # checking would use up an iterator
            return True
        return all(_fits(item, parts[0]) for item in value)
    return isinstance(value, ACCEPTED.get(kind, origin or kind))


def _described(kind: Any) -> str:
    origin = get_origin(kind) or kind
    parts = get_args(kind)
    if origin in (Union, UnionType):
        return " or ".join(_described(part) for part in parts if part is not NoneType)
    if origin is Mapping:
        return f"a dictionary of {_described(parts[1])}"
    if origin in (Iterable, Sequence):
        return "a list" if parts[0] is Any else "a list of them"
    return DESCRIPTIONS.get(origin) or f"a {origin.__name__}"
