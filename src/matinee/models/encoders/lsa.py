"""Latent semantic analysis: the main directions of the films' TF-IDF, in which related words lie together."""

from typing import Any

import numpy as np

from matinee.data.arrays import Array, Arrays, Sparse, Texts, add_prefix, strip_prefix
from matinee.kernels.threads import blas_on_one_thread
from matinee.models.encoders.stems import stemmed
from matinee.models.relations import unit

SIZE = 48
SAMPLE = 10_000  # the best-known films with a description teach
STEMS = 20_000
DESCRIBING = {"overview": 1.0, "keywords": 1.5, "tagline": 0.7, "tags": 1.0, "reviews": 0.3, "dialogue": 0.2}
FIELDS = DESCRIBING | {"genres": 2.0}


def _amounts(counted: Arrays) -> tuple[list[str], Any]:
    """The stems, and films by stems. A film with only genres has no description, and an empty row."""
    from scipy.sparse import csr_array

    stems, of_words = stemmed(counted)
    tables = {field: Sparse(**found) for field in FIELDS if (found := strip_prefix(f"counts.{field}", counted))}
    size = len(counted["counts.title.starts"]) - 1
    amounts, described = csr_array((size, len(stems)), dtype=np.float32), np.zeros(size, bool)
    for field, table in tables.items():
        described |= (np.diff(table.starts) > 0) & (field in DESCRIBING)
        values = FIELDS[field] * (1 + np.log(table.values, dtype=np.float32)) * described.repeat(np.diff(table.starts))
        amounts += Sparse(table.starts, of_words[table.columns], values).to_scipy(len(stems))
    return stems, amounts


def _directions(amounts: Any, projection: Array, centre: Array) -> Array:
    directions, lengths = unit(amounts @ projection.astype(np.float32))
    return unit(directions - centre * (lengths > 0)[:, None])[0]


def fit(counted: Arrays) -> tuple[Arrays, Array] | None:
    """From what `words.fit` counted: the encoder and the films' directions, unless too little is described."""
    if not any(f"counts.{field}.starts" in counted for field in ("overview", "keywords", "reviews", "dialogue")):
        return None
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be limited)

    from matinee.models.svd import main_directions

    stems, amounts = _amounts(counted)
    sample = amounts[np.flatnonzero(np.diff(amounts.indptr))[:SAMPLE]]
    holders = np.bincount(sample.indices, minlength=len(stems))
    holders[0] = 0
    kept = np.sort(np.argsort(-holders, kind="stable")[: min(STEMS, np.count_nonzero(holders > 1))])
    if min(len(kept), sample.shape[0]) < 4:
        return None
    rarity = np.log(1 + sample.shape[0] / holders[kept]).astype(np.float32)
    sample = (sample[:, kept] * rarity).tocsr()
    sample = (sample / np.sqrt(sample.power(2).sum(1) + np.float32(1e-9))[:, None]).tocsr()
    with blas_on_one_thread():
        basis = main_directions(sample, min(SIZE + 16, sample.shape[0] // 2))[:, :SIZE]
    encoder = {"projection": (basis * rarity[:, None]).astype(np.float16), "centre": unit(sample @ basis)[0].mean(0)}
    directions = _directions(amounts[:, kept], **encoder)
    return encoder | add_prefix("stems", Texts.of(stems[at] for at in kept).arrays()), directions


def encode(counted: Arrays, encoder: Arrays) -> Array:
    stems, amounts = _amounts(counted)
    known = Texts(**strip_prefix("stems", encoder))
    shared = [(at, place) for at, root in enumerate(stems) if (place := known.find(root)) is not None]
    here, there = np.array(shared, int).reshape(-1, 2).T
    return _directions(amounts[:, here], encoder["projection"][there], encoder["centre"])
