"""The methods to compare, however each was given: by name, as a function, as "FILE.py:FUNCTION" or as a file."""

import os
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeVar

from matinee.data.errors import MatineeError
from matinee.data.typed import each
from matinee.models.own import NamedFunction
from matinee.pipeline.methods import RECOMMEND, SIMILAR, names_a_function

T = TypeVar("T")
Given = str | os.PathLike[str] | Callable[..., Any]
Pick = tuple[str, int, str]  # a person, a rank and a film's id
Method = str | NamedFunction | list[Pick]


@dataclass(frozen=True)
class Methods:
    """Files are read at once, so that a mistake shows before the long fit."""

    named: list[tuple[str, Any]]  # each one's name and `Method`
    were_chosen: bool

    @classmethod
    def of_recommend(cls, given: Given | Iterable[Given], notes: list[str]) -> Self:
        chosen = each(given)
        return cls([(_name(one), _of_recommend(one, notes)) for one in chosen or RECOMMEND], bool(chosen))

    @classmethod
    def of_similar(cls, given: Given | Iterable[Given]) -> Self:
        chosen = each(given)
        return cls([(_name(one), _of_similar(one)) for one in chosen or SIMILAR], bool(chosen))

    def run(self, run_one: Callable[[str, Any], T], notes: list[str]) -> list[tuple[str, T]]:
        """A method that this library cannot run is left out, unless it was asked for."""
        results = []
        for name, method in self.named:
            try:
                results.append((name, run_one(name, method)))
            except MatineeError as error:
                if self.were_chosen or method == "hybrid":
                    raise
                notes.append(f"Left out {name}. {error}")
        return results


def _name(given: Given) -> str:
    return NamedFunction.of(given).name if callable(given) else os.fspath(given)


def _scoring(given: Given, registry: Collection[str]) -> Method | None:
    if callable(given):
        return NamedFunction.of(given)
    name = os.fspath(given)
    if name in registry:
        return name
    return NamedFunction.load(name) if names_a_function(name) else None


def _of_recommend(given: Given, notes: list[str]) -> Method:
    if method := _scoring(given, RECOMMEND):
        return method
    name = _name(given)
    if Path(name).expanduser().is_file() and not name.endswith(".py"):
        from matinee.sources.tables.pairs import read_picks

        return read_picks(name, notes)
    if name in SIMILAR:
        raise MatineeError(f"{name} is a method of similar. Add --similar, or in Python call evaluate_similar.")
    choices = ", ".join(RECOMMEND)
    raise MatineeError(f"There is no method {name!r}. Give FILE.py:FUNCTION, a file of picks, or one of {choices}.")


def _of_similar(given: Given) -> Method:
    if method := _scoring(given, SIMILAR):
        return method
    choices = ", ".join(SIMILAR)
    raise MatineeError(f"similar has no method {_name(given)!r}. Give FILE.py:FUNCTION, or one of {choices}.")
