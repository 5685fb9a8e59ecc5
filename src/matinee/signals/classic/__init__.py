"""The textbook methods, each exact to the formula in docs/methods.md."""

from collections.abc import Callable

from matinee.data.options import SimilarOptions
from matinee.signals.classic import factors, genres, links, people, ratings, text, vectors
from matinee.signals.model import FilmMethod, Model, PersonMethod

SIMILAR: dict[str, Callable[[Model, SimilarOptions], FilmMethod]] = {
    "count": lambda model, options: text.alike(model, False, options.fields, options.stop_words),
    "tfidf": lambda model, options: text.alike(model, True, options.fields, options.stop_words),
    "ratings": lambda model, options: ratings.alike(model, options.metric, options.co_rated),
    "genres": lambda model, options: model.part(genres.Genres),
    "lsa": lambda model, options: model.part(vectors.Cosine, "lsa"),
    "meaning": lambda model, options: model.part(vectors.Cosine, "meaning"),
    "looks": lambda model, options: model.part(vectors.Cosine, "looks"),
}

RECOMMEND: dict[str, Callable[[Model], PersonMethod]] = {
    "user-knn": lambda model: model.part(people.UserKnn),
    "item-knn": lambda model: model.part(links.Links, "item-knn", links.item_knn),
    "content": lambda model: model.part(text.Content),
    "popular": lambda model: model.part(people.Popular),
    "ease": lambda model: model.part(links.Links, "ease", links.ease),
    "factors": lambda model: model.part(factors.Factors),
    "graph": lambda model: model.part(links.Links, "graph", links.graph),
}
