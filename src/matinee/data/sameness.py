"""The tests of whether two records mean one film. Histories, catalogues, TMDB and live changes all use these."""

from collections.abc import Iterable, Sequence

from matinee.data import titles

MAX_YEARS_APART = 1  # sources date a film by its festival, or by its release in one country or another
ALIKE_SPELLING = 85  # percent of the shorter title's letters
SMALL_WORDS = frozenset(("the", "a", "an", "of", "and", "in", "to", "on", "for", "part", "la", "le", "de"))


def years_agree(ours: float | None, theirs: float | None) -> bool | None:
    """None if either is unknown."""
    return abs(ours - theirs) <= MAX_YEARS_APART if ours and theirs else None


def links_agree(pairs: Iterable[tuple[str, str]]) -> bool | None:
    """By the first public id that both records have; None if they have none in common."""
    return next((ours == theirs for ours, theirs in pairs if ours and theirs), None)


def spelling(title: str) -> str:
    """Stricter than `titles.key`: The Batman is not Batman."""
    return "".join(titles.words(title)) or title


def same_title(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Whether two films have a title in common, of all those that each is known by."""
    if ours and theirs and ours[0] == theirs[0]:
        return True
    return not set(map(titles.key, ours)).isdisjoint(map(titles.key, theirs))


def titles_agree(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Whether two films that share an id may be one. Sources add subtitles, and spell titles their own way."""
    if not ours or not theirs or same_title(ours, theirs):
        return True
    return any(_are_alike(one, other) for one in ours for other in theirs)


def _are_alike(one: str, other: str) -> bool:
    from rapidfuzz.fuzz import partial_ratio

    our_words = set(titles.words(one)) - SMALL_WORDS
    their_words = set(titles.words(other)) - SMALL_WORDS
    if 2 * len(our_words & their_words) >= max(1, min(len(our_words), len(their_words))):
        return True
    return partial_ratio(titles.key(one), titles.key(other)) >= ALIKE_SPELLING
