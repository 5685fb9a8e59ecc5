"""How much a source may hold. Whatever passes a limit is refused before it fills the memory or the disk."""

from dataclasses import dataclass

from matinee.data.errors import MatineeError

MB = 2**20
MAX_ROW_BYTES = 2 * MB  # and so of a cell
MAX_COLUMNS = 1000
MAX_TABLES = 500  # in a folder, archive or workbook
MAX_PACKING_RATIO = 200  # tables pack to about a fifth of their size; a bomb to a thousandth
ALWAYS_UNPACKED_BYTES = 64 * MB  # a small file may be as repetitive as it likes


class LimitError(MatineeError):
    """Unlike a file that is no table, one that is too large stops the reading of its whole folder or archive."""


@dataclass(frozen=True)
class Limits:
    total_bytes: int  # of one source, unpacked
    whole_bytes: int  # of a file that is held in memory
    cells: int  # of a sheet or a JSON file, the empty ones included
    lines: int  # of a text that is held in memory
    streams: bool  # whether a text may be larger than that, and read without being held
    query_bytes: int | None  # of DuckDB's memory; None for its own share of the machine's


CATALOGUE = Limits(
    total_bytes=16_384 * MB, whole_bytes=512 * MB, cells=50_000_000, lines=100_000_000, streams=True, query_bytes=None
)
HISTORY = Limits(
    total_bytes=256 * MB, whole_bytes=64 * MB, cells=5_000_000, lines=2_000_000, streams=False, query_bytes=512 * MB
)


def too_many(name: str, limit: int, things: str) -> LimitError:
    return LimitError(f"{name} holds more than the limit of {limit:,} {things}. Split it, or keep less in it.")


def too_big(name: str, limit: int) -> LimitError:
    return too_many(name, limit // MB, "MB")


@dataclass
class Budget:
    """Counts what one source unpacks to, through every layer of packing."""

    name: str
    limit: int
    packed: int = 0  # bytes that the source takes on the disk
    unpacked: int = 0

    def spend(self, size: int) -> None:
        self.unpacked += size
        if self.unpacked > self.limit:
            raise too_big(self.name, self.limit)
        if self.unpacked > max(ALWAYS_UNPACKED_BYTES, MAX_PACKING_RATIO * self.packed):
            raise LimitError(
                f"{self.name} unpacks to over {MAX_PACKING_RATIO} times its size. If you trust it, unpack it yourself."
            )
