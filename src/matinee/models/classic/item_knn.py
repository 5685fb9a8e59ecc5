"""Item-based nearest neighbours (Sarwar et al. 2001), by the cosine of the films' ratings."""

from matinee.data.arrays import Sparse
from matinee.data.options import SimilarOptions
from matinee.kernels.sparse import from_lists
from matinee.models.classic.item_weights import ItemWeights
from matinee.models.classic.rating_columns import RatingColumns
from matinee.models.fitted import Fitted

NEIGHBOURS = 20


class ItemKNN(ItemWeights):
    name = "item-knn"

    @staticmethod
    def fit(fitted: Fitted) -> Sparse:
        return from_lists(*RatingColumns.create(fitted, SimilarOptions()).nearest_by_cosine(NEIGHBOURS))
