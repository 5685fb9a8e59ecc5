"""Ragged text and sparse rows as plain arrays, so that they can be memory-mapped and read with NumPy alone."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Arrays = Mapping[str, Array]


def add_prefix(prefix: str, arrays: Arrays) -> dict[str, Array]:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def strip_prefix(prefix: str, arrays: Arrays) -> dict[str, Array]:
    """The inverse of `add_prefix`."""
    start = f"{prefix}."
    return {name.removeprefix(start): array for name, array in arrays.items() if name.startswith(start)}


def to_json(value: Any) -> Array:
    """A small record, to be stored among the arrays."""
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def from_json(array: Array) -> Any:
    return json.loads(array.tobytes())


def starts_of(lengths: Array) -> Array:
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def spans(starts: Array, rows: Array) -> tuple[Array, Array]:
    """Where the entries of these rows lie, one row after another, and how many each row has."""
    first = starts[rows]
    lengths = starts[rows + 1] - first
    places = (first - lengths.cumsum() + lengths).repeat(lengths)
    places += np.arange(len(places))
    return places, lengths


@dataclass(frozen=True, eq=False)
class Texts:
    """A column of strings: UTF-8, each ended by a NUL."""

    starts: Array
    utf8: Array

    @classmethod
    def of(cls, texts: Iterable[str]) -> Self:
        joined = "".join([text.replace("\0", "") + "\0" for text in texts])
        utf8 = np.frombuffer(joined.encode(errors="replace"), np.uint8)
        return cls(np.concatenate([[0], np.flatnonzero(utf8 == 0) + 1]), utf8)

    def arrays(self) -> Arrays:
        return {"starts": self.starts, "utf8": self.utf8}

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def _views(self) -> tuple[memoryview, memoryview]:
        return self.starts.data, self.utf8.data  # several times quicker to index than arrays

    def __getitem__(self, row: int) -> str:
        starts, utf8 = self._views
        return str(utf8[starts[row] : starts[row + 1] - 1], "utf-8")

    def __iter__(self) -> Iterator[str]:
        return iter(self.tolist())

    def __reduce__(self) -> tuple[type[Self], tuple[Array, Array]]:
        return type(self), (self.starts, self.utf8)  # the views cannot travel to other processes

    def tolist(self) -> list[str]:
        return str(self.utf8.data, "utf-8").split("\0")[:-1]

    def filled(self) -> Array:
        return np.diff(self.starts) > 1

    def take(self, rows: Array) -> Self:
        texts = self.tolist()
        return self.of([texts[row] for row in rows.tolist()])

    def find(self, text: str) -> int | None:
        """The first row equal to `text`. One look-up is a scan; only a second pays for an index."""
        if "_asked" in vars(self):
            return self._rows.get(text)
        vars(self)["_asked"] = True
        if "\0" in text:
            return None
        wanted = b"\0%b\0" % text.encode(errors="replace")
        place = (b"\0" + self.utf8.tobytes()).find(wanted)
        return int(self.starts.searchsorted(place)) if place >= 0 else None

    @cached_property
    def _rows(self) -> dict[str, int]:
        """Filled backwards, so that the first of equal texts wins."""
        return dict(zip(reversed(self.tolist()), reversed(range(len(self))), strict=True))


@dataclass(frozen=True, eq=False)
class Sparse:
    """Compressed sparse rows, named as in SciPy."""

    indptr: Array
    indices: Array
    data: Array

    @classmethod
    def from_scipy(cls, matrix: Any) -> Self:
        matrix = matrix.tocsr()
        return cls(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False), matrix.data)

    def to_scipy(self, width: int) -> Any:
        from scipy.sparse import csr_array

        indptr = self.indptr.astype(np.int32) if self.indptr[-1] < 2**31 else self.indptr
        return csr_array((self.data, self.indices, indptr), shape=(len(self), width))

    def arrays(self) -> Arrays:
        return {"indptr": self.indptr, "indices": self.indices, "data": self.data}

    def __len__(self) -> int:
        return len(self.indptr) - 1

    def row(self, row: int) -> tuple[Array, Array]:
        span = slice(self.indptr[row], self.indptr[row + 1])
        return self.indices[span], self.data[span]

    def take(self, rows: Array) -> Self:
        places, lengths = spans(self.indptr, rows)
        return type(self)(starts_of(lengths), self.indices[places], self.data[places])

    def owners(self) -> Array:
        """The row of each entry."""
        return np.arange(len(self), dtype=np.int32).repeat(np.diff(self.indptr))
