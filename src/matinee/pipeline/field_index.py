"""An inverted index of one text field: which films have each value, and what number or date each value is."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cache, cached_property, partial
from hashlib import sha256
from itertools import chain
from unicodedata import normalize

import numpy as np

from matinee.data import titles
from matinee.data.arrays import Array, Arrays, Texts, add_prefix, spans, starts_of, strip_prefix
from matinee.data.countries import country_code
from matinee.data.fields import RESERVED, public_text
from matinee.data.films import LISTS
from matinee.data.genres import genre_key
from matinee.data.languages import language_code
from matinee.models.fitted import Fitted

CURRENCY = r"(?:[$€£¥₹%]|usd|eur|gbp|chf)"
DIGITS = r"[-+−]?[\d.,]*\d(?:[ '’]\d{3})*(?:[.,]\d+)?(?:e[-+]?\d+)?"
AMOUNT = re.compile(rf"{CURRENCY}? ?(?P<digits>{DIGITS}) ?{CURRENCY}?")
LONGEST_AMOUNT = 40  # characters
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(?:(?:,\d{3})+(?:\.\d+)?|(?:\.\d{3}){2,}(?:,\d+)?|\.\d{3},\d+)")
DATE_WITH_COMMA = re.compile(r"(?:[a-z]+,? )?[a-z]{3,9}\.? \d\d?(?:st|nd|rd|th)?, ?\d{4}\b.*|.*\d{4}, ?\d\d?:\d\d.*")
SPACED_CODES = re.compile(r"[A-Z]{2}(?:(?: ?/ ?| )[A-Z]{2})+")  # as in "DE FR" and "DE/FR"


def folded(text: str) -> str:
    return " ".join(normalize("NFKC", text).casefold().split())


NORMAL_FORMS: dict[str, Callable[[str], str | None]] = {
    "id": str,
    "title": titles.key,
    "genres": genre_key,
    "director": titles.key,
    "cast": titles.key,
    "languages": language_code,
    "countries": lambda name: folded(country_code(name)),
}


def number_in(text: str) -> float:
    """From "4.5", "4,50 €" or "$1,200"; NaN for anything else."""
    found = AMOUNT.fullmatch(text.lower()) if len(text) <= LONGEST_AMOUNT else None
    if not found:
        return math.nan
    digits = re.sub("[ '’]", "", found["digits"]).replace("−", "-")
    if THOUSANDS.fullmatch(digits):
        digits = digits.replace(re.findall("[.,]", digits)[0], "")
    try:
        return float(digits.replace(",", "."))
    except ValueError:
        return math.nan


class FieldIndex:
    """Made on first use, and kept beside the library. `values` are in their normal form."""

    def __init__(self, fitted: Fitted, field: str) -> None:
        self.fitted = fitted
        self.field = field
        self.normal = NORMAL_FORMS.get(field, folded)
        arrays = self._kept("values", self._fit)
        self.values = Texts(**strip_prefix("values", arrays))
        self._starts = arrays["starts"]
        self._rows = arrays["rows"]

    def find(self, value: str) -> int | None:
        """Its place in `values`."""
        normal = self.normal(value)
        return self.values.find(normal) if normal else None

    def holders(self, places: Array | list[int]) -> Array:
        """Marks the films that have any of these values."""
        holders = np.zeros(len(self.fitted.films), bool)
        holders[self._rows[spans(self._starts, np.asarray(places, np.intp))[0]]] = True
        return holders

    def holders_where(self, marks: Array) -> Array:
        """The same, from a mark for each value. It is quicker where many are marked."""
        holders = np.zeros(len(self.fitted.films), bool)
        holders.put(self._rows.compress(marks.repeat(np.diff(self._starts))), True)
        return holders

    @cached_property
    def unknown(self) -> Array:
        """Marks the films that have no value."""
        unknown = np.ones(len(self.fitted.films), bool)
        unknown[self._rows] = False
        return unknown

    @cached_property
    def numbers(self) -> Array:
        """For each value; NaN where it is none."""
        return self._kept("numbers", lambda: {"numbers": np.fromiter(map(number_in, self.values), float)})["numbers"]

    @cached_property
    def periods(self) -> Array:
        """Values by their first second and the one after their last; NaN for what is no date."""

        def fit() -> Arrays:
            from matinee.sources.tables.dates import periods

            return {"periods": np.array(periods(self.values.tolist(), f"The field {self.field}")).reshape(-1, 2)}

        return self._kept("periods", fit)["periods"]

    def _kept(self, part: str, fit: Callable[[], Arrays]) -> Arrays:
        safe_name = sha256(self.field.encode()).hexdigest()[:12]
        return self.fitted.disk_cache(f"field-{safe_name}-{part}", fit)

    def _fit(self) -> Arrays:
        rows_of_cell = defaultdict[str, list[int]](list)
        for row, cell in enumerate(self._cells()):
            rows_of_cell[cell].append(row)
        rows_of_cell.pop("", None)
        split = _splitter(self.field, rows_of_cell)
        normal = cache(self.normal)
        index = defaultdict[str, list[int]](list)
        for cell, rows in rows_of_cell.items():
            for value in split(cell):
                index[normal(value) or folded(value)] += rows
        starts = starts_of(np.array([len(rows) for rows in index.values()], int))
        every_row = np.fromiter(chain.from_iterable(index.values()), np.int32)
        return {**add_prefix("values", Texts.of(index).arrays()), "starts": starts, "rows": every_row}

    def _cells(self) -> list[str]:
        films = self.fitted.films
        return [films[row].url or "" for row in range(len(films))] if self.field == "url" else films.text(self.field)


def _splitter(field: str, cells: Collection[str]) -> Callable[[str], list[str]]:
    """The whole column settles whether "1,5" is a number or a list."""
    if field in LISTS:
        return lambda cell: cell.split("|")
    if field in RESERVED:
        return lambda cell: [cell]
    is_list = field.endswith("ids") or any("," in cell and math.isnan(number_in(cell)) for cell in cells)
    return partial(own_values, field, commas_part_numbers=is_list)


def own_values(field: str, cell: str, commas_part_numbers: bool = False) -> list[str]:
    """The values in a cell of a column of the user's, which may be a list in any spelling."""
    from matinee.sources.tables.cells import items

    if not public_text(field, cell):
        return []
    if SPACED_CODES.fullmatch(cell):
        return re.findall("[A-Z]+", cell)
    if "," in cell and DATE_WITH_COMMA.fullmatch(cell.lower()):
        return [cell]
    if "," in cell and not commas_part_numbers and not math.isnan(number_in(cell)):
        return [cell]
    return items(cell)
