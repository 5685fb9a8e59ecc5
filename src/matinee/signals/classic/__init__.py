"""The textbook methods, each exact to the formula in docs/methods.md."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from matinee.data.options import SimilarOptions
from matinee.signals.model import FilmMethod, Model, PersonMethod


def _module(name: str) -> Any:
    """Imported when first asked for, which spares the default method a tenth of its start."""
    return import_module(f"{__name__}.{name}")


SIMILAR: dict[str, Callable[[Model, SimilarOptions], FilmMethod]] = {
    "count": lambda model, options: _module("text").alike(model, False, options.fields, options.stop_words),
    "tfidf": lambda model, options: _module("text").alike(model, True, options.fields, options.stop_words),
    "ratings": lambda model, options: _module("ratings").alike(model, options.metric, options.co_rated),
    "genres": lambda model, options: model.part(_module("genres").Genres),
    "lsa": lambda model, options: model.part(_module("vectors").Cosine, "lsa"),
    "meaning": lambda model, options: model.part(_module("vectors").Cosine, "meaning"),
    "looks": lambda model, options: model.part(_module("vectors").Cosine, "looks"),
}

RECOMMEND: dict[str, Callable[[Model], PersonMethod]] = {
    "user-knn": lambda model: model.part(_module("people").UserKnn),
    "item-knn": lambda model: model.part(_module("links").Links, "item-knn", _module("links").item_knn),
    "content": lambda model: model.part(_module("text").Content),
    "popular": lambda model: model.part(_module("people").Popular),
    "ease": lambda model: model.part(_module("links").Links, "ease", _module("links").ease),
    "factors": lambda model: model.part(_module("factors").Factors),
    "graph": lambda model: model.part(_module("links").Links, "graph", _module("links").graph),
}
