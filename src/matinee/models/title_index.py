"""The finder's sorted index of titles and ids, as a model, so that it is fitted and extended with the others."""

from bisect import bisect_right

import numpy as np

from matinee.data import names
from matinee.data.arrays import Array, Arrays, Texts, add_prefix, strip_prefix
from matinee.data.splice import spliced
from matinee.models.base import FilmUpdate, Model
from matinee.models.fitted import Fitted
from matinee.models.partitions import PartitionedRatings


class TitleIndex(Model):
    name = "finder"

    @classmethod
    def fit(cls, fitted: Fitted, ratings: PartitionedRatings) -> Arrays:
        return names.fit(fitted.films)

    def extend(self, update: FilmUpdate) -> Arrays:
        old = self.arrays
        new = names.fit(update.fresh)
        keys = Texts(**strip_prefix("keys", old))
        staying = np.flatnonzero(~np.isin(old["rows"], update.rows))
        places = staying.searchsorted([bisect_right(keys, key) for key in Texts(**strip_prefix("keys", new))])
        order = np.insert(staying, places, len(keys) + np.arange(len(places)))
        return {
            "rows": np.append(old["rows"], update.rows[new["rows"]].astype(np.int32))[order],
            "kinds": np.append(old["kinds"], new["kinds"])[order],
            **add_prefix("keys", spliced(strip_prefix("keys", old), strip_prefix("keys", new), order)),
            **add_prefix("words", spliced(strip_prefix("words", old), strip_prefix("words", new), update.order)),
            **{field: self._sorted_by(field, update) for field in names.IDS if field in update.fitted.films},
        }

    def _sorted_by(self, field: str, update: FilmUpdate) -> Array:
        """Every film's row, in order of one kind of id."""
        id_of = update.fitted.films.texts[field].__getitem__
        others = self.arrays.get(field, np.arange(len(update.order), dtype=np.int32))
        others = others[~np.isin(others, update.rows)]
        fresh = sorted(update.rows.tolist(), key=id_of)
        return np.insert(others, [bisect_right(others, id_of(row), key=id_of) for row in fresh], fresh)
