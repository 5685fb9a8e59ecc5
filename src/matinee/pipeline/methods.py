"""The methods that `--method` names."""

from importlib import import_module
from typing import Any

from matinee.data.errors import NotFoundError
from matinee.data.options import RecommendOptions, SimilarOptions
from matinee.models.fitted import Fitted
from matinee.models.methods import Recommender, SimilarMethod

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
    "ease": "models.classic.plain_ease:PlainEASE",
    "factors": "models.classic.als:ALS",
    "graph": "models.classic.rp3beta:RP3beta",
}


def similar_method(fitted: Fitted, options: SimilarOptions) -> SimilarMethod:
    method: SimilarMethod = _class_of(options.method, SIMILAR, "similar").create(fitted, options)
    return method


def recommender(fitted: Fitted, options: RecommendOptions) -> Recommender:
    method: Recommender = _class_of(options.method, RECOMMEND, "recommend").create(fitted, options)
    return method


def _class_of(method: str, known: dict[str, str], command: str) -> Any:
    if method not in known:
        raise NotFoundError(f"{command} has no method {method!r}. Choose from {', '.join(known)}.")
    module, _, name = known[method].partition(":")
    return getattr(import_module(f"matinee.{module}"), name)
