"""The options for reading files, and asking on a terminal what a file leaves open."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Collection
from dataclasses import fields
from typing import TypeVar

from matinee.cli.terminal import note
from matinee.data.errors import AmbiguousError
from matinee.data.reading import ReadOptions

T = TypeVar("T")
CHOICES_SHOWN = 20


def add_reading(parser: ArgumentParser, without: Collection[str] = ()) -> None:
    group = parser.add_argument_group("reading files", "Needed only where a file leaves it open. Matinee says when.")
    for spec in fields(ReadOptions):
        if spec.name in without:
            continue
        about = spec.metadata
        has_choices = about["choices"] and not about["pairs"]
        group.add_argument(
            about["flag"],
            dest=f"reading_{spec.name}",
            action="append",
            default=[],
            metavar="|".join(about["choices"]) if has_choices else about["metavar"],
            help=about["help"],
        )


def reading_of(args: Namespace) -> ReadOptions:
    reading = ReadOptions()
    for spec in fields(ReadOptions):
        for value in getattr(args, f"reading_{spec.name}", ()):
            reading = reading.answered(spec.name, value)
    return reading


def asking(args: Namespace, attempt: Callable[[ReadOptions], T]) -> T:
    """The attempt's result. On a terminal, each question that it raises is asked, and it is made again."""
    reading = reading_of(args)
    while True:
        try:
            return attempt(reading)
        except AmbiguousError as error:
            if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
                raise
            reading = reading.answered(error.option, _answer_to(error))


def _answer_to(error: AmbiguousError) -> str:
    """The value of a choice, by its number or its name. With no answer, the error stands."""
    numbered = {str(number): choice for number, choice in enumerate(error.choices[:CHOICES_SHOWN], 1)}
    named = {choice.value.casefold(): choice for choice in error.choices}
    note(error.question, *(f"  {number}. {choice.label}" for number, choice in numbered.items()))
    while True:
        print(f"Type a number from 1 to {len(numbered)}, or nothing to stop: ", end="", file=sys.stderr, flush=True)
        typed = sys.stdin.readline().strip().casefold()
        if not typed:
            raise error
        if choice := numbered.get(typed) or named.get(typed):
            return choice.value
