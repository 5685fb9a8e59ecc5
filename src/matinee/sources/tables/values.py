"""Numbers and ids as people write them."""

import math
import re
from unicodedata import normalize

BLANKS = frozenset(("", "-", "--", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "none"))  # never for titles
# How databases and data frames write a missing id. Letter case counts, since "Na" and "Nan" are names.
NO_IDS = frozenset(("", "-", "?", "NULL", "null", "(null)", "N/A", "n/a", "#N/A", "NA", "<NA>", "NaN", "nan", "None"))
NO_IDS |= {"undefined", "nil"}


def is_blank(text: str) -> bool:
    return text.lower() in BLANKS


def number(text: str) -> float:
    """A small number such as a rating, where a comma is a decimal comma. NaN if there is none."""
    try:
        value = float(normalize("NFKC", text).replace(",", ".").replace("−", "-"))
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
