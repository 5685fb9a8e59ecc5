"""A library with new and changed films. Each model extends its own arrays, and nothing is fitted again."""

from dataclasses import replace

from matinee.data.arrays import Array, add_prefix
from matinee.data.films import Films
from matinee.data.splice import order_of, with_films
from matinee.models import cold_start, encoders
from matinee.models.base import FilmUpdate
from matinee.models.fitted import Fitted
from matinee.models.popularity import Popularity
from matinee.models.registry import fitted_models


def extended(built: Fitted, fresh: Films, rows: Array) -> Fitted:
    """With the `fresh` films in these rows, which rise. Rows past the end are new films."""
    films = with_films(built.films, fresh, rows)
    order = order_of(len(built.films), rows)
    fitted = replace(built, films=films, built=built).with_arrays(add_prefix("films", films.arrays()))
    fitted = fitted.with_arrays(encoders.extend(built.arrays, FilmUpdate(fresh, rows, order, fitted)))
    for model in fitted_models(built):
        fitted = fitted.with_arrays(add_prefix(model.name, model.extend(FilmUpdate(fresh, rows, order, fitted))))
    return cold_start.impute(fitted, rows[fitted.cached(Popularity).watched[rows] == 0])
