"""Long jobs say how far they are; whoever runs them may listen."""

from collections.abc import Callable, Collection, Iterator
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
listener: ContextVar[Callable[[str, float | None], None]] = ContextVar("listener", default=lambda label, share: None)


def report(label: str, share: float | None = None) -> None:
    """Name the current step, and the share of it that is done if that is known."""
    listener.get()(label, share)


def track(label: str, items: Collection[T]) -> Iterator[T]:
    for done, item in enumerate(items):
        report(label, done / len(items))
        yield item
