"""Words for what raised a score."""

from collections.abc import Sequence

from matinee.data.films import Film
from matinee.data.genres import genre_key

PHRASES = {"director": "directed by {}", "cast": "with {}", "keywords": "{}", "tags": "tagged {}", "genres": "{}"}


def listed(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def shared(field: str, film: Film, others: Sequence[Film]) -> str:
    """What the film has in common with any of the others in one field, or nothing."""
    if field not in PHRASES:
        return ""
    normal = genre_key if field == "genres" else str.lower
    theirs = {normal(value) for other in others for value in other.values(field)}
    common = [value for value in dict.fromkeys(film.values(field)) if normal(value) in theirs]
    if field in ("genres", "keywords"):
        return ", ".join(common[:3])
    return PHRASES[field].format(listed(common[:2])) if common else ""
