"""Two films' similarity from sums over the people who rated both. x and y are a person's values for the two.

This file needs only NumPy. `co_rating_loops` adds in the same order and compiles the same formulas, so both give the
same bits.
"""

from typing import Any

import numpy as np

from matinee.data.arrays import Array

XY, XX, YY, COUNT, X, Y = range(6)  # the columns of the sums; a formula takes only as many as it needs
COSINE, PEARSON, EUCLIDEAN, JACCARD = range(4)
MIN_SQUARE = 1e-8  # less is rounding error


def width(formula: int, co_rated: bool) -> int:
    """How many sums a pair needs."""
    if not co_rated:
        return XY + 1
    return Y + 1 if formula == PEARSON else COUNT + 1


def add_terms(sums: Array, films: Array, x: Array, y: Array) -> None:
    """Add one term for each rating to its film's row."""
    np.add.at(sums[:, XY], films, x * y)
    if sums.shape[1] > COUNT:
        np.add.at(sums[:, XX], films, x * x)
        np.add.at(sums[:, YY], films, y * y)
        np.add.at(sums[:, COUNT], films, 1.0)
    if sums.shape[1] > Y:
        np.add.at(sums[:, X], films, x)
        np.add.at(sums[:, Y], films, y)


def similarity(formula: int, sums: Any, x_square: Any, y_square: Any) -> Any:
    """For one pair's sums, or for rows of many. NaN where it is undefined.

    The films' squared norms, over all their raters, stand in where the sums hold only XY.
    """
    xy = sums[XY]
    xx = sums[XX] if len(sums) > COUNT else x_square
    yy = sums[YY] if len(sums) > COUNT else y_square
    if formula == JACCARD:
        return xy / (xx + yy - xy)
    if formula == EUCLIDEAN:
        squared_distance = np.rint((xx + yy - 2 * xy) / MIN_SQUARE) * MIN_SQUARE
        return 1 / (1 + np.sqrt(np.maximum(squared_distance, 0.0)))
    if formula == PEARSON:
        xy = xy - sums[X] * sums[Y] / sums[COUNT]
        xx = xx - sums[X] * sums[X] / sums[COUNT]
        yy = yy - sums[Y] * sums[Y] / sums[COUNT]
    is_defined = (xx > MIN_SQUARE) & (yy > MIN_SQUARE)
    return xy * is_defined / np.sqrt(xx * yy * is_defined)


def overlap_column(width: int) -> int:
    """The sum that is 0 just if nobody rated both films. Where XY is alone, all values must be positive."""
    return COUNT if width > COUNT else XY
