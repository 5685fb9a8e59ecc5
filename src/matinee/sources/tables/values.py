"""Numbers, ids and dates as people write them."""

import math
import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from unicodedata import normalize

from matinee.data.errors import MatineeError

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
CLOCK = re.compile(r"[T ,]+(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?([ap]m)?.*", re.IGNORECASE)
EITHER_WAY = re.compile(r"(\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d{4}|\d\d)\b")
BLANKS = frozenset(("", "-", "--", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "none"))  # never for titles


def is_blank(text: str) -> bool:
    return text.lower() in BLANKS


def number(text: str) -> float:
    """A small number such as a rating, where a comma is a decimal comma. NaN if there is none."""
    try:
        value = float(normalize("NFKC", text).replace(",", "."))
    except ValueError:
        return math.nan
    return value if math.isfinite(value) else math.nan


def count(text: str) -> float:
    """A whole number, where marks between groups of three digits mean nothing."""
    return number(re.sub(r"[,.'’\s](?=\d{3}(?!\d))", "", text))


def plain_ids(ids: list[str]) -> list[str]:
    """Undo what a spreadsheet or data frame does to a column of whole numbers, as in 1.0."""
    marked = [id for id in ids if not id.isdecimal() and any(map(str.isdecimal, id))]
    if marked and all(re.fullmatch(r"\d+[.,]0+", id) and not re.search(r"[.,]000$", id) for id in marked):
        return [re.sub(r"[.,]0+$", "", id) for id in ids]
    return ids


def dates(cells: Sequence[str], where: str) -> list[int]:
    """Seconds since 1970 for a column; 0 for a cell that is no date.

    The whole column settles whether the day or the month comes first.
    """
    distinct = dict.fromkeys(cells)
    found = [match for cell in distinct if (match := EITHER_WAY.match(cell))]
    days = next((match[0] for match in found if int(match[1]) > 12 or match[2] == "."), None)
    months = next((match[0] for match in found if int(match[3]) > 12), None)
    doubt = next((match[0] for match in found if int(match[1]) != int(match[3])), None)
    if days and months and days != months and "." not in months:
        raise MatineeError(f"{where} mixes dates such as {days} and {months}. Write them all as YYYY-MM-DD.")
    if doubt and not days and not months:
        raise MatineeError(f"{where}: the date {doubt} could be day/month or month/day. Write the dates as YYYY-MM-DD.")
    day_first = bool(days) and not months
    seconds = {cell: int(time) if 0 < (time := moment(cell, day_first)) < 2**32 else 0 for cell in distinct}
    return [seconds[cell] for cell in cells]


def moment(text: str, day_first: bool) -> float:
    try:
        value = count(text)
        is_date = EITHER_WAY.match(text) or 19e6 < value < 21e6  # 01.02.2024 and 20240201 are no counts
        if not math.isnan(value) and not is_date:
            if 20_000 < value < 80_000:  # a spreadsheet's count of days
                return (value - 25_569) * 86_400
            while value >= 1e11:  # thousandths of a second, or finer
                value /= 1000
            return value
        time = datetime.fromisoformat(text) if re.match(r"\d{4}-?\d\d-?\d\d", text) else spelled(text, day_first)
        return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return 0


def spelled(text: str, day_first: bool) -> datetime:
    clock = CLOCK.search(text)
    date = text[: clock.start() if clock else None].lower()
    parts = [int(part) for part in re.findall(r"\d+", date)]
    if clock and len(parts) == 1:  # as in Sat Mar  4 00:00:00 2017
        parts += map(int, re.findall(r"(?<= )\d{4}$", text))
    if month := next((i for i, name in enumerate(MONTHS, 1) if name in date), 0):
        day, year = parts if parts and parts[0] <= 31 else parts[::-1]
    elif parts and parts[0] > 31:
        year, month, day = parts
    else:
        day, month, year = parts
        day, month = (day, month) if day_first else (month, day)
    time = datetime(year if year > 99 else year + (2000 if year < 70 else 1900), month, day)
    if not clock:
        return time
    hour = int(clock[1]) % 12 + 12 * (clock[4].lower() == "pm") if clock[4] else int(clock[1])
    return time + timedelta(hours=hour, minutes=int(clock[2]), seconds=int(clock[3] or 0))
