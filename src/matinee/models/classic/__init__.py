"""The textbook methods, each exact to the formula in docs/methods.md."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from matinee.data.options import SimilarOptions
from matinee.models.fitted import FilmMethod, Fitted, PersonMethod


def _module(name: str) -> Any:
    """Imported when first asked for, which spares the default method a tenth of its start."""
    return import_module(f"{__name__}.{name}")


SIMILAR: dict[str, Callable[[Fitted, SimilarOptions], FilmMethod]] = {
    "count": lambda fitted, options: _module("text").alike(fitted, False, options.fields, options.stop_words),
    "tfidf": lambda fitted, options: _module("text").alike(fitted, True, options.fields, options.stop_words),
    "ratings": lambda fitted, options: _module("ratings").alike(fitted, options.metric, options.co_rated),
    "genres": lambda fitted, options: fitted.cached(_module("genres").Genres),
    "lsa": lambda fitted, options: fitted.cached(_module("vectors").Cosine, "lsa"),
    "meaning": lambda fitted, options: fitted.cached(_module("vectors").Cosine, "meaning"),
    "looks": lambda fitted, options: fitted.cached(_module("vectors").Cosine, "looks"),
}

RECOMMEND: dict[str, Callable[[Fitted], PersonMethod]] = {
    "user-knn": lambda fitted: fitted.cached(_module("people").UserKnn),
    "item-knn": lambda fitted: fitted.cached(_module("links").Links, "item-knn", _module("links").item_knn),
    "content": lambda fitted: fitted.cached(_module("text").Content),
    "popular": lambda fitted: fitted.cached(_module("people").Popular),
    "ease": lambda fitted: fitted.cached(_module("links").Links, "ease", _module("links").ease),
    "factors": lambda fitted: fitted.cached(_module("factors").Factors),
    "graph": lambda fitted: fitted.cached(_module("links").Links, "graph", _module("links").graph),
}
