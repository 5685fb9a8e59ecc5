"""The fields of a catalogue that a caller may filter by and read, and those that stay private."""

import re
from typing import Any

from matinee.data.errors import NotFoundError, nearest
from matinee.data.films import BOOKKEEPING, LISTS, NUMBERS, TEXTS, Film, Films

# Places on this machine, what people wrote, and the guide's estimates, which would read as facts.
INTERNAL = (*BOOKKEEPING, "poster", "trailer", "reviews", "dialogue", "reach", "liking", "model_written")
RESERVED = {*LISTS, *TEXTS, *NUMBERS, *INTERNAL, "url", "crew", "type"}  # no field of the user's has such a name
OWN = "own_"  # goes before it instead
# Both match a name without its underscores.
PERSONAL = re.compile(
    r".*(email|phone|address|password|postcode|postalcode|zipcode).*|mobile|(first|last|sur|full|given|family)name"
    r"|birth(day|date)|dateofbirth|dob|gender|sex|iban|ssn|street|zip"
)
CONFIDENTIAL = re.compile(
    r"(internal|private).*|.*(secret|token|apikey)s?|.*(review|comment)(s|text|body)?|notes?"
    r"|(my|your|personal)(own)?(rating|score|stars|notes?)|(user|customer|member|owner|reviewer)(id|name|notes?)?"
    r"|(added|created|updated|edited|rated|watched)by|.*(path|filename|folder|directory)|file"
)
LOCAL_PATH = re.compile(r"""(?:^|[|;,\[]\s*["']?)(?:~?/[^/\s]|\.\.?[/\\]|[a-z]:[/\\]|\\\\|(?:file|smb|nfs):)""", re.I)
WHOLE_NUMBERS = ("year", "runtime", "votes")
DECIMALS = 4  # beyond which a stored number holds only rounding


def field_name(heading: str) -> str:
    """`available_until` for "Available Until"."""
    return re.sub(r"\W+", "_", heading.lower()).strip("_")


def is_private(field: str) -> bool:
    plain = field.removeprefix(OWN).replace("_", "")
    if field.removeprefix(OWN) in INTERNAL:
        return True
    return bool(PERSONAL.fullmatch(plain) or CONFIDENTIAL.fullmatch(plain))


def refuse_private(field: str) -> None:
    if is_private(field):
        raise NotFoundError(f"The field {field!r} is private, so it can be neither filtered by nor shown.")


def public_fields(films: Films) -> list[str]:
    present = dict.fromkeys([*films.texts, *films.numbers])
    if "imdb" in films or "tmdb" in films:
        present["url"] = None
    return [field for field in present if not is_private(field)]


def find_field(films: Films, name: str) -> str:
    """The public field that a name means, whatever its letter case and punctuation, in the singular too."""
    public = public_fields(films)
    by_spelling = {field.replace("_", ""): field for field in public}
    wanted = field_name(name)
    if wanted in public:
        return wanted
    refuse_private(wanted)
    plain = wanted.replace("_", "")
    for spelling in (plain, f"own{plain}", f"{plain}s", re.sub("y$", "ies", plain)):
        if spelling in by_spelling:
            return by_spelling[spelling]
    message = f"No film in this library has a field {name!r}. The fields are {', '.join(sorted(public))}."
    raise NotFoundError(message, nearest(wanted, public))


def public_text(field: str, cell: str) -> str:
    """In a column of the user's, a path on their machine counts as unknown."""
    return "" if field not in RESERVED and LOCAL_PATH.search(cell) else cell


def value_of(film: Film, field: str) -> Any:
    """Ready for JSON; None where it is unknown. The user's own fields are text, as their catalogue has it."""
    if field in ("id", "url"):
        return getattr(film, field)
    if field in LISTS:
        return film.values(field)
    if field not in NUMBERS:
        return public_text(field, film.text(field)) or None
    number = film.number(field)
    if number is None:
        return None
    return int(number) if field in WHOLE_NUMBERS else round(number, DECIMALS)
