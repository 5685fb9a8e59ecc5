"""Words reduced to what they have in common with their plurals and tenses."""

import re
from functools import cache
from pathlib import Path

import numpy as np

from matinee.data import titles
from matinee.data.arrays import Array, Arrays, Texts, strip_prefix

_ENDING = re.compile(r"(?<=\w{3})(?:ings?|ed|es|e|(?<![su])s)$")
_Y = re.compile(r"(?<=\w{2})ie[sd]?$")
_TELLING = {"fire", "bill", "alone", "system"}  # stop words that say something of a film


@cache
def stop_words(language: str = "english") -> frozenset[str]:
    _credit, _, listed = Path(__file__).with_name(f"{language}-stop-words.txt").read_text("utf-8").partition("\n")
    return frozenset(listed.split())


def stem(word: str) -> str:
    """Equal for "rob", "robs" and "robbed"; empty for a word that says nothing."""
    if word in stop_words() and word not in _TELLING:
        return ""
    root = _ENDING.sub("", _Y.sub("y", word if word.isascii() else "".join(titles.words(word))))
    return root[:-1] if len(root) > 3 and root[-1] == root[-2] and root.isalpha() else root


def stemmed(counted: Arrays) -> tuple[list[str], Array]:
    """For what `words.fit` counted: the stems in order, of which the first is empty, and each word's stem."""
    of_words = [stem(word) for word in Texts(**strip_prefix("vocabulary", counted))]
    numbers = {root: number for number, root in enumerate(sorted({"", *of_words}))}
    return list(numbers), np.array([numbers[root] for root in of_words], np.int32)
