"""Dates as people write them, as seconds since 1970."""

import calendar
import math
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

from dateutil import parser

from matinee.data.errors import AmbiguousError, MatineeError
from matinee.data.reading import ambiguous
from matinee.sources.tables.values import count

DAY = 86_400
LAST_SECOND = 2**32 - 1  # times are held in 32 bits
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
SPREADSHEET_EPOCH = 25_569  # 1970, in a spreadsheet's count of days
SPREADSHEET_DAYS = (20_000, 80_000)  # from 1954 to 2119
COMPACT_DATES = (19e6, 21e6)  # as in 20240201
FINER_THAN_SECONDS = 1e11
LONGEST_DATE = 80  # characters
EITHER_WAY = re.compile(r"(\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d{4}|\d\d)\b")
EARLIEST_TIME = 10**8  # in 1973. A smaller number is a length of time, or a count
HAS_A_YEAR = re.compile(r"\d{4}|\d[-/. ]\w+[-/. ]\d\d")
MONTH = re.compile(r"\d{4}[-/]\d\d?|(?:\d\d?[-/]|[A-Z]+\.?[- ])\d{4}")
ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
CLOCK = re.compile(
    r"(?:^|T|[ ,]+(?:at )?)(?P<time>\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AaPp]\.?[Mm]\.?)?)"
    r"(?: ?(?:Z|[A-Z]{3,4})\b)?(?: ?(?P<offset>[+-]\d\d(?::?\d\d)?))?(?: [A-Z]{3,4}\b| \(.*\))?"
)


class _SinceTheEpoch(parser.parserinfo):
    """Reads a year of two digits as one from 1970 to 2069, whatever the year is now."""

    def convertyear(self, year: int, century_specified: bool = False) -> int:
        if century_specified or year >= 100:
            return year
        return year + (1900 if year >= 70 else 2000)


PARSER = parser.parser(_SinceTheEpoch())


def seconds(cells: Sequence[str], where: str, order: str | None = None) -> list[int]:
    """The times of a column; 0 for a cell that is no date. `order` is the option `dates`."""
    distinct = dict.fromkeys(cells)
    day_first = order == "day-first" if order else _is_day_first(distinct, where)
    times = {cell: second(cell, day_first) for cell in distinct}
    return [times[cell] for cell in cells]


def periods(cells: Sequence[str], where: str) -> list[tuple[float, float]]:
    """The year, month, day or second that each cell names, in any century, as its start and end. NaN for no date."""
    try:
        day_first = _is_day_first(cells, where)
    except AmbiguousError as doubt:
        raise MatineeError(f"{doubt.question} Write dates as YYYY-MM-DD.") from None
    return [_period(cell.upper(), day_first) for cell in cells]


def _period(text: str, day_first: bool) -> tuple[float, float]:
    if len(text) <= LONGEST_DATE and HAS_A_YEAR.search(text):
        with suppress(ValueError, ArithmeticError):
            start, length = _start_and_length(text, day_first)
            return start, start + length
    return math.nan, math.nan


def _start_and_length(text: str, day_first: bool) -> tuple[float, float]:
    if ISO_DAY.match(text):
        with suppress(ValueError):  # many times quicker than the general parser
            moment = datetime.fromisoformat(text)
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp(), DAY if ISO_DAY.fullmatch(text) else 1
    if re.fullmatch(r"\d{4}", text):
        return datetime(int(text), 1, 1, tzinfo=UTC).timestamp(), (365 + calendar.isleap(int(text))) * DAY
    if MONTH.fullmatch(text):
        first = PARSER.parse(text, default=EPOCH)
        return first.timestamp(), calendar.monthrange(first.year, first.month)[1] * DAY
    value = math.nan if EITHER_WAY.match(text) else count(text)
    if value >= EARLIEST_TIME:
        return _counted(value), 1
    if math.isnan(value) or any(first < value < last for first, last in (SPREADSHEET_DAYS, COMPACT_DATES)):
        return _time(text, day_first), 1 if CLOCK.search(text) else DAY
    raise ValueError(text)


def _is_day_first(cells: Collection[str], where: str) -> bool:
    """The whole column settles whether the day or the month comes first."""
    found = [match for cell in cells if (match := EITHER_WAY.match(cell))]
    days = next((match[0] for match in found if int(match[1]) > 12 or match[2] == "."), None)
    months = next((match[0] for match in found if int(match[3]) > 12), None)
    doubt = next((match[0] for match in found if int(match[1]) != int(match[3])), None)
    if days and months and days != months and "." not in months:
        raise MatineeError(f"{where} mixes dates such as {days} and {months}. Write them all as YYYY-MM-DD.")
    if doubt and not days and not months:
        question = f"{where}: the date {doubt} could be day/month or month/day. Which comes first?"
        raise ambiguous(question, "dates", {"day-first": "the day", "month-first": "the month"})
    return bool(days) and not months


def second(cell: str, day_first: bool = False) -> int:
    """0 if it is no date."""
    try:
        time = _time(cell[:LONGEST_DATE], day_first)
    except (ValueError, ArithmeticError):
        return 0
    return int(time) if 0 < time <= LAST_SECOND else 0


def _time(text: str, day_first: bool) -> float:
    value = count(text)
    is_spelt = EITHER_WAY.match(text) or COMPACT_DATES[0] < value < COMPACT_DATES[1]
    if not is_spelt and not math.isnan(value):
        return _counted(value)
    # A log has far fewer days, and times of day, than moments, so the two are parsed and remembered apart.
    clock = CLOCK.search(text)
    if not clock:
        return _midnight(text, day_first)
    date = text[: clock.start()] + text[clock.end() :]
    return _midnight(date, day_first) + _time_of_day(clock["time"], clock["offset"] or "Z")


def _counted(value: float) -> float:
    if SPREADSHEET_DAYS[0] < value < SPREADSHEET_DAYS[1]:
        return round((value - SPREADSHEET_EPOCH) * DAY)
    while value >= FINER_THAN_SECONDS:
        value /= 1000
    return value


@lru_cache(2**15)
def _midnight(date: str, day_first: bool) -> float:
    """NaN if the text has no year."""
    if ISO_DAY.fullmatch(date) and date >= "1970":
        with suppress(ValueError):  # many times quicker than the general parser
            return datetime.fromisoformat(date).replace(tzinfo=UTC).timestamp()
    is_either_way = bool(EITHER_WAY.match(date))
    day = PARSER.parse(date, default=datetime.min, dayfirst=day_first and is_either_way, ignoretz=True)
    return day.replace(tzinfo=UTC).timestamp() if day.year > datetime.min.year else math.nan


@lru_cache(2**17)
def _time_of_day(time: str, offset: str) -> float:
    return PARSER.parse(f"{time} {offset}", default=EPOCH).timestamp()
