"""A model or a field of content that is only registered is used in training, serving, live films and reasons."""

from functools import cached_property

import numpy as np
import pandas as pd
import pytest

import matinee
from matinee.data.arrays import strip_prefix
from matinee.models import content_fields, registry
from matinee.models.base import Model, Relation, Signal
from matinee.models.content_fields import ContentField, listed_in
from matinee.models.mlp import MLP
from matinee.models.relations import Embeddings

SHELVES = 12
IDS = np.arange(1, 10 * SHELVES + 1)
# Nothing but the runtime, or the tagline, tells a film's shelf.
FILMS = pd.DataFrame({"movieId": IDS, "title": [f"F{id}x" for id in IDS], "runtime": 90 + IDS % SHELVES})
FILMS["tagline"] = [chr(ord("a") + id % SHELVES) for id in IDS]
NEW = {"id": 1000, "title": "New", "runtime": 91, "tagline": "b"}


class SameLength(Model):
    name = "same_length"

    @classmethod
    def fit(cls, fitted, ratings):
        return {"unit_vectors": cls.encode(fitted.films)}

    def extend(self, update):
        return {"unit_vectors": update.merged(self.arrays["unit_vectors"], self.encode(update.fresh))}

    @staticmethod
    def encode(films):
        return np.eye(SHELVES, dtype=np.float32)[films.number("runtime").astype(int) - 90]

    @cached_property
    def relations(self):
        signal = Signal("toy", retrieval_weight=1, prior_weight=1, similarity_weight=3, tie=0.9, phrase="just as long")
        return [Relation(Embeddings(**self.arrays), [signal])]


TAGLINE = ContentField(
    Signal("tagline", prior_weight=1, similarity_weight=3, tie=0.9, phrase="billed as {}"),
    listed_in("tagline"),
    max_terms=1,
    personal=True,
)


@pytest.fixture(params=[("toy", "just as long"), ("tagline", "billed as b")], ids=["model", "field"])
def toy(request):
    """Gives what registers it, its signal's name and its phrase."""
    items, item = (registry.MODELS, SameLength) if request.param[0] == "toy" else (content_fields.FIELDS, TAGLINE)
    yield lambda: items.append(item), *request.param
    items.remove(item)


def ratings():
    rng = np.random.default_rng(0)
    rows = [
        (person, film, 5)
        for person in range(240)
        for film in rng.choice(IDS[person % SHELVES == IDS % SHELVES], 7, replace=False)
    ]
    return pd.DataFrame(rows, columns=["userId", "movieId", "rating"])


def test_it_is_used_everywhere_by_a_library_that_was_built_before_it(toy, tmp_path):
    register, signal, phrase = toy
    before = matinee.build(FILMS, ratings(), library=tmp_path / "library")
    assert signal not in before.compare(1, 13).parts
    register()
    library = matinee.open(tmp_path / "library")
    assert f"{signal}/liked" in MLP.load(strip_prefix("rankers.whole", library.arrays)).features
    assert library.compare(1, 13).parts[signal] == 1
    assert phrase in library.similar(1)[0].why
    assert library.recommend(like=1)[0].why == f"because you liked F1x; {phrase}"

    library.add_films([NEW])
    assert {pick.film.id % SHELVES for pick in library.similar(1000, n=5)} == {1}
    picks = library.recommend(like=1000, n=5)
    assert {pick.film.id % SHELVES for pick in picks} == {1}
    assert picks[0].why == f"because you liked New; {phrase}"


def test_it_is_used_where_there_are_no_ratings(toy):
    toy[0]()
    assert {pick.film.id % SHELVES for pick in matinee.build(FILMS).recommend(like=1, n=9)} == {1}
