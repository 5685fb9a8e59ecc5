"""The methods that `--method` names."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from matinee.data.errors import NotFoundError, nearest
from matinee.data.options import RecommendOptions, SimilarOptions
from matinee.models.fitted import Fitted
from matinee.models.methods import Method, Recommender, SimilarMethod

# Each class is imported when first asked for, which spares a single answer a tenth of its time.
SIMILAR = {
    "hybrid": "pipeline.similar:SimilarItems",
    "count": "models.classic.bag_of_words:CountCosine",
    "tfidf": "models.classic.bag_of_words:TfidfCosine",
    "ratings": "models.classic.rating_columns:RatingColumns",
    "genres": "models.classic.genres:GenreCosine",
    "lsa": "models.classic.vector_cosine:LsaCosine",
    "meaning": "models.classic.vector_cosine:MeaningCosine",
    "looks": "models.classic.vector_cosine:LooksCosine",
}
RECOMMEND = {
    "hybrid": "pipeline.hybrid:HybridRecommender",
    "user-knn": "models.classic.user_knn:UserKNN",
    "item-knn": "models.classic.item_knn:ItemKNN",
    "content": "models.classic.bag_of_words:ContentProfile",
    "popular": "models.classic.popular:MostPopular",
    "trending": "models.classic.trending:Trending",
    "ease": "models.classic.plain_ease:PlainEASE",
    "factors": "models.classic.als:ALS",
    "graph": "models.classic.rp3beta:RP3beta",
}
IMPERSONAL = ("popular", "trending")  # these need nobody to be named
# For a function in place of a name. Text never runs code here, so a method's name may come from anyone.
OWN = {"similar": "models.own:OwnSimilarity", "recommend": "models.own:OwnRecommender"}


def similar_method(fitted: Fitted, options: SimilarOptions) -> SimilarMethod:
    method: SimilarMethod = _class_of(options.method, SIMILAR, "similar").create(fitted, options)
    return method


def recommender(fitted: Fitted, options: RecommendOptions) -> Recommender:
    method: Recommender = _class_of(options.method, RECOMMEND, "recommend").create(fitted, options)
    return method


def any_method(fitted: Fitted, options: SimilarOptions) -> Method:
    """Of `similar` if that has one of this name, else of `recommend`."""
    if callable(options.method) or options.method in SIMILAR:
        return similar_method(fitted, options)
    method: Method = _class_of(options.method, SIMILAR | RECOMMEND, "Matinee").create(fitted, RecommendOptions())
    return method


def names_a_function(method: str) -> bool:
    """As "FILE.py:FUNCTION" does."""
    return method.rpartition(":")[0].endswith(".py")


def _class_of(method: str | Callable[..., Any], known: dict[str, str], command: str) -> Any:
    if callable(method):
        path = OWN[command]
    elif method in known:
        path = known[method]
    elif names_a_function(method):
        raise NotFoundError(f"In Python, import the function in {method!r}, and pass it as the method.")
    else:
        message = f"{command} has no method {method!r}. Choose from {', '.join(known)}."
        raise NotFoundError(message, nearest(method, known))
    module, _, name = path.partition(":")
    return getattr(import_module(f"matinee.{module}"), name)
