"""Catalogues spell the same genre in different ways."""

import re
from functools import lru_cache

_SAME = {
    "sciencefiction": "scifi",
    "childrens": "children",
    "family": "children",
    "childrenfamily": "children",
    "kids": "children",
    "animated": "animation",
    "comedies": "comedy",
    "documentaries": "documentary",
    "dramas": "drama",
    "thrillers": "thriller",
    "romantic": "romance",
    "noir": "filmnoir",
}


@lru_cache(4096)
def genre_key(genre: str) -> str:
    """Equal for "Sci-Fi" and "Science Fiction", and for "Horror" and "Horror Movies"."""
    plain = re.sub(r" movies$|\W", "", genre.lower())
    return _SAME.get(plain, plain)
