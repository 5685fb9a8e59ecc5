"""Words reduced to what they have in common with their plurals and tenses, by the Snowball English stemmer."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np

from matinee.data import titles
from matinee.data.arrays import Array

_TELLING = {"fire", "bill", "alone", "system"}  # stop words that say something of a film


@cache
def stop_words(language: str = "english") -> frozenset[str]:
    _credit, _, listed = Path(__file__).with_name(f"{language}-stop-words.txt").read_text("utf-8").partition("\n")
    return frozenset(listed.split())


def stems_of(words: Iterable[str]) -> list[str]:
    """Equal for "rob", "robs" and "robbed"; empty for a word that says nothing."""
    from Stemmer import Stemmer

    silent = stop_words() - _TELLING
    plain = ["" if word in silent else word if word.isascii() else "".join(titles.words(word)) for word in words]
    stems: list[str] = Stemmer("english", 0).stemWords(plain)  # a new one each time: it is not safe between threads
    return stems


def stemmed(vocabulary: Iterable[str]) -> tuple[list[str], Array]:
    """The stems in order, of which the first is empty, and the number of each word's stem."""
    of_words = stems_of(vocabulary)
    numbers = {stem: number for number, stem in enumerate(sorted({"", *of_words}))}
    return list(numbers), np.array([numbers[stem] for stem in of_words], np.int32)
