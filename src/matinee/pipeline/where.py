"""Which films meet a condition of `--where`."""

import math
import re
from datetime import date
from typing import NamedTuple

import numpy as np

from matinee.data.arrays import Array
from matinee.data.conditions import Condition, parse_condition
from matinee.data.errors import MatineeError
from matinee.data.fields import DECIMALS, RESERVED, find_field
from matinee.data.films import LISTS, NUMBERS
from matinee.data.opinions import NO, YES, truth
from matinee.data.selection import Verdict
from matinee.models.fitted import Fitted
from matinee.pipeline.field_index import DATE_WITH_COMMA, FieldIndex, number_in, own_values

TODAY = "today"
LABEL = re.compile(r"0\d+|\d{16,}")  # digits that are no amount, and equal only themselves
ABSENT_NAMED = 3  # values that no film has, each with a note
NEAR = 75  # out of 100: how alike a value must be to be suggested


class Intervals(NamedTuple):
    """Half-open, so that a day holds its moments. A number is an interval that holds nothing else."""

    starts: Array
    ends: Array

    @classmethod
    def of_numbers(cls, numbers: Array | float) -> "Intervals":
        return cls(np.asarray(numbers), np.nextafter(numbers, np.inf))

    def compared(self, operator: str, other: "Intervals") -> Array:
        """False where either is unknown."""
        not_before = self.ends > other.starts
        not_after = self.starts < other.ends
        results: dict[str, Array] = {
            "=": not_before & not_after,
            ">=": not_before,
            "<=": not_after,
            ">": self.starts >= other.ends,
            "<": self.ends <= other.starts,
        }
        return results[operator]


def meeting(fitted: Fitted, text: str, today: date) -> Verdict:
    """`!=` passes just the films that `=` does not, so also those that lack the field."""
    condition = parse_condition(text)
    field = find_field(fitted.films, condition.field)
    if field in NUMBERS:
        verdict = _by_number(fitted.films.number(field), field, condition)
    else:
        verdict = TextField(fitted.cached(FieldIndex, field), today).verdict(condition)
    assert verdict.unknown is not None
    passed = verdict.passed | verdict.unknown if condition.or_unknown else verdict.passed
    if condition.operator == "!=":
        return Verdict(~passed, notes=verdict.notes)
    return Verdict(passed, notes=verdict.notes) if condition.or_unknown else verdict


def _by_number(column: Array, field: str, condition: Condition) -> Verdict:
    numbers = Intervals.of_numbers(column.astype(float).round(DECIMALS))
    passed = np.zeros(len(column), bool)
    for value in [_bound(condition)] if condition.is_bound else condition.values:
        if math.isnan(number := number_in(value)):
            raise MatineeError(f"The field {field} holds numbers, and {value!r} is not one.")
        passed |= numbers.compared(condition.operator.lstrip("!"), Intervals.of_numbers(number))
    return Verdict(passed, np.isnan(column), field)


def _bound(condition: Condition) -> str:
    """It is one value, so its commas are those of a number or a date."""
    whole = ",".join(condition.values)
    if len(condition.values) > 1 and math.isnan(number_in(whole)) and not DATE_WITH_COMMA.fullmatch(whole.lower()):
        raise MatineeError(f"{condition.field}{condition.operator} takes one number or date, not {whole!r}.")
    return whole.replace(",", ", ") if DATE_WITH_COMMA.fullmatch(whole.lower()) else whole


class TextField:
    """Its values may be words, numbers, dates, or yes and no. A film passes if any of its values does."""

    def __init__(self, index: FieldIndex, today: date) -> None:
        self.index = index
        self.field = index.field
        self.today = today

    def verdict(self, condition: Condition) -> Verdict:
        if condition.is_bound:
            return self._within(condition.operator, _bound(condition))
        passed = np.zeros(len(self.index.unknown), bool)
        absent = []
        for value in self._alternatives(condition.values):
            holders = self._equal(value)
            passed |= holders
            if not holders.any():
                absent.append(value)
        return Verdict(passed, self.index.unknown, self.field, tuple(map(self._absence, absent[:ABSENT_NAMED])))

    def _alternatives(self, values: tuple[str, ...]) -> tuple[str, ...]:
        """`title=I, Robot` is one value, since a film has just that."""
        for whole in (",".join(values), ", ".join(values)):
            is_date = DATE_WITH_COMMA.fullmatch(whole.lower()) and ", " in whole
            if len(values) > 1 and (is_date or (self.field not in LISTS and self.index.find(whole) is not None)):
                return (whole,)
        return values

    def _within(self, operator: str, bound: str) -> Verdict:
        if math.isnan(number_in(bound)) and self._period(bound) is None:
            raise MatineeError(f"{self.field}{operator} takes a number, a date such as 2027-01-31, or {TODAY}.")
        comparable = self._comparable(bound)
        if comparable is None:
            kind = "dates" if math.isnan(number_in(bound)) else "numbers"
            raise MatineeError(f"The field {self.field} holds no {kind} to compare with {bound!r}.")
        own, asked = comparable
        passed = self.index.holders_where(own.compared(operator, asked))
        is_comparable = ~np.isnan(own.starts)
        unknown = self.index.unknown if is_comparable.all() else ~self.index.holders_where(is_comparable)
        return Verdict(passed, unknown, self.field)

    def _equal(self, value: str) -> Array:
        index = self.index
        place = index.find(value)
        places = [] if place is None else [place]
        if self.field in RESERVED:
            return index.holders(places)
        if truth(value) is not None and self._is_yes_or_no():
            return index.holders([at for at, own in enumerate(index.values) if truth(own) == truth(value)])
        if not LABEL.fullmatch(value) and (comparable := self._comparable(value)):
            own, asked = comparable
            places += np.flatnonzero(own.compared("=", asked)).tolist()
        parts = own_values(self.field, value)
        if not places and len(parts) > 1:  # a cell such as "Warner Bros., Inc." was read as a list
            holders: Array = np.all([self._equal(part) for part in parts], 0)
            return holders
        return index.holders(places)

    def _is_yes_or_no(self) -> bool:
        values = self.index.values
        return len(values) <= len(YES | NO) and set(values) <= YES | NO

    def _comparable(self, value: str) -> tuple[Intervals, Intervals] | None:
        """The field's values and this one, as numbers or as dates. 2027 is a year unless most values are numbers."""
        number = number_in(value)
        numeric = 0 if math.isnan(number) else np.count_nonzero(~np.isnan(self.index.numbers))
        if 2 * numeric <= len(self.index.values):
            period = self._period(value)
            if period and not np.isnan(self.index.periods).all():
                return Intervals(*self.index.periods.T), period
        return (Intervals.of_numbers(self.index.numbers), Intervals.of_numbers(number)) if numeric else None

    def _period(self, value: str) -> Intervals | None:
        if value.lower() == TODAY:
            value = self.today.isoformat()
        if not any(map(str.isdecimal, value)):
            return None
        from matinee.sources.tables.dates import periods

        ((start, end),) = periods([value], f"where {self.field}")
        return None if math.isnan(start) else Intervals(np.array(start), np.array(end))

    def _absence(self, value: str) -> str:
        """No error, since a right value may have no film today."""
        from rapidfuzz import fuzz, process

        note = f"No film has {value!r} in its {self.field}."
        if any(map(str.isdecimal, value)):
            return note
        wanted = self.index.normal(value) or value
        near = process.extractOne(wanted, self.index.values.tolist(), scorer=fuzz.ratio, score_cutoff=NEAR)
        return f"{note} The nearest is {near[0]!r}." if near else note
