"""The youngest age that a film suits, from its certificate or else from the guide's coarser word."""

import math
import re

import numpy as np

from matinee.data.arrays import Array
from matinee.data.films import Films

ADULT = 18
OLDEST_CERTIFICATE = 21  # Singapore's R21; a larger number is no age
SUITS_AGES = {"family": 6, "teen": 13, "adult": ADULT}
SUITS_WORDS = {
    "family": "family families all allages everyone general kid kids child children",
    "teen": "teen teens teenager teenagers youngadult youngadults",
    "adult": "adult adults adultsonly mature",
}
# Certificates without a number. Where countries differ on a letter, it has the strictest of their meanings.
LETTERS = {
    0: "G U UC E L T AL TP ATP AA BTL TVY TVG ALL APTA LIVRE TOUSPUBLICS",
    8: "PG TVPG",
    12: "UA B",
    13: "GP",
    15: "M MA",
    17: "R TVMA",
    ADULT: "A C D X XXX AO RC NC ADULT",
}
LETTER_AGES = {letters: age for age, every in LETTERS.items() for letters in every.split()}
NATIONAL_AGES = {
    **dict.fromkeys([("ES", "A"), ("SPAIN", "A"), ("MX", "A"), ("DK", "A"), ("NO", "A"), ("FI", "S")], 0),
    **dict.fromkeys([("CA", "R"), ("CANADA", "R"), ("AU", "R"), ("AUSTRALIA", "R")], ADULT),
}
SEVERAL = re.compile(r"\s/\s|[|;,]")
CERTIFICATE = re.compile(
    r"(?:(?P<country>[A-Z ]{2,})[:/]|(?P<code>(?!TV|PG|NC)[A-Z]{2})-)?\s*(?:RATED\s+)?(?P<mark>.*)"
)


def suits_of(text: str) -> str:
    """One of `SUITS` for "Kids", "All ages" or "Mature"; empty for what is none of them."""
    letters = re.sub("[^a-z]", "", text.lower())
    return next((suits for suits, words in SUITS_WORDS.items() if letters in words.split()), "")


def certificate_age(text: str) -> float:
    """As in "PG-13", "FSK 16", "Rated R for violence", "gb/15" or "US:R / DE:16", where the strictest counts.

    NaN for one that names no age, such as "Not Rated".
    """
    marks = SEVERAL.split(text.upper().partition(" FOR ")[0])
    ages = [_age_of(mark.strip()) for mark in marks]
    return max((age for age in ages if age is not None), default=math.nan)


def _age_of(certificate: str) -> int | None:
    parts = CERTIFICATE.match(certificate)
    assert parts is not None  # every part of it is optional
    if numbers := re.findall("[0-9]+", parts["mark"]):
        oldest = max(float(number) for number in numbers)
        return int(oldest) if oldest <= OLDEST_CERTIFICATE else None
    letters = re.sub("[^A-Z]", "", parts["mark"])
    country = parts["country"] or parts["code"] or ""
    return NATIONAL_AGES.get((country, letters), LETTER_AGES.get(letters))


def youngest_ages(films: Films) -> Array:
    """For each film; NaN where nothing says."""
    certificates = films.text("certificate")
    ages = {certificate: certificate_age(certificate) for certificate in set(certificates)}
    certified = np.array([ages[certificate] for certificate in certificates])
    guessed = np.array([SUITS_AGES.get(suits, math.nan) for suits in films.text("suits")])
    return np.where(np.isnan(certified), guessed, certified)
