"""Kindred films: the graph of the guide's lists, in which each film names those that its admirers also love.

Embeddings come from the spectrum of the graph, smoothed with the guide's keywords and directors. Neighbours are the
ends of short random walks, rescored by a logistic formula. Both are worked out on the whole guide, so films that a
catalogue lacks still join those that it has.
"""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from matinee import guide
from matinee.data.arrays import Array, Arrays, Sparse, add_prefix, starts_of, strip_prefix
from matinee.data.splice import resized
from matinee.kernels.dense import strongest
from matinee.kernels.sparse import top_of_rows
from matinee.kernels.subspace import main_directions
from matinee.models import words
from matinee.models.base import FilmUpdate, Model, Relation, Signal
from matinee.models.fitted import Fitted
from matinee.models.partitions import PartitionedRatings
from matinee.models.popularity import Popularity
from matinee.models.relations import Embeddings, Head, ItemNeighbours, unit

NEIGHBOURS = 64
RANK_DECAY = 0.08  # each place down a list takes this share off a film's weight
BACKWARD = 0.6  # what being named by a film counts for, beside naming it
REACH_SLOPE = 0.5  # and it halves for every two steps of reach by which that film is the lesser
WALK_ENDS = 96  # rescored for each film
# The logit that one film is among the 50 that another's admirers most unusually love, for each unit of these.
KINSHIP = {
    "base": -5.1,
    "link": 1.4,
    "walk": 7.2,  # the root of the chance of getting there in two steps
    "cosine": 1.5,
    "degree": 0.45,  # the logarithm of the weight of all links to the other film
    "director": 1.1,
    "series": 2.4,
    "era": 1.8,  # 1 for the same year, and half for ERA_HALF_LIFE years apart
    "less seen": -0.5,  # steps of reach
    "more seen": -0.2,
    "rare": -1.3,  # steps below RARE, or below the first film if that is rarer
    "liking": 0.4,  # stars above USUAL_LIKING
    "liking gap": -0.8,
}
RARE = 5
USUAL_LIKING = 3.4
ERA_HALF_LIFE = 5
PLENTIFUL = 500  # ratings of a film, at which they have taken over half of the guide's say in `similar`
BLOCK = 256  # films rescored at a time
DIMENSIONS = 64
OVERSAMPLING = 16
TOPIC_WEIGHTS = {"keywords": 0.6, "director": 0.4, "genres": 0.3}  # beside 1 for the lists

NEIGHBOUR = Signal(
    "kindred",
    retrieval_weight=0.02,
    from_guide=True,
    prior_weight=1,
    similarity_weight=16,
    finds_similar=True,
    tie=0.25,
    phrase="a kindred film",
    phrase_from=0.08,
    salience=0.05,
)
SCENE = Signal("scene", from_guide=True, prior_weight=0.1, similarity_weight=1, finds_similar=True, tie=0.9)


class Kindred(Model):
    name = "kindred"

    @classmethod
    def fit(cls, fitted: Fitted, ratings: PartitionedRatings) -> Arrays:
        if "guide_entry" not in fitted.films:
            return {}
        entries = guide.entries()
        numbers = {entry.name: number for number, entry in enumerate(entries)}
        entry_of = np.array([numbers.get(name, -1) for name in fitted.films.text("guide_entry")])
        head = Head.of(np.flatnonzero(entry_of >= 0))
        if not len(head):
            return {}
        graph = _graph(entries, numbers)
        embeddings = _embeddings(graph, entries)
        present = entry_of[head.members]
        neighbours = ItemNeighbours.within(head, *_neighbours(graph, embeddings, entries, present))
        vectors = np.zeros((len(fitted.films), embeddings.shape[1]), np.float32)
        vectors[head.members] = embeddings[present]
        return add_prefix("neighbours", asdict(neighbours)) | {"unit_vectors": vectors}

    def extend(self, update: FilmUpdate) -> Arrays:
        return {"unit_vectors": resized(self.arrays["unit_vectors"], len(update.order))}

    @cached_property
    def relations(self) -> list[Relation]:
        return [Relation(self._neighbours, [NEIGHBOUR]), Relation(Embeddings(self.arrays["unit_vectors"]), [SCENE])]

    def confidence(self, films: Array) -> Array:
        is_listed = self._neighbours.number(films) < len(self._neighbours)
        watched = self.fitted.cached(Popularity).watched[films]
        confidence: Array = is_listed * np.sqrt(PLENTIFUL / (watched + PLENTIFUL), dtype=np.float32)
        return confidence

    @cached_property
    def _neighbours(self) -> ItemNeighbours:
        return ItemNeighbours(**strip_prefix("neighbours", self.arrays))


def _graph(entries: Sequence[guide.Entry], numbers: dict[str, int]) -> Any:
    """Entries by entries: how strongly one names, or is named by, the other."""
    from scipy.sparse import csr_array

    lists = [[numbers[name] for name in entry.kindred.split(";") if name in numbers] for entry in entries]
    starts = starts_of(np.array([len(named) for named in lists]))
    named = np.fromiter(chain.from_iterable(lists), np.int32)
    places = np.arange(len(named)) - starts[:-1].repeat(np.diff(starts))
    weights = ((1 - RANK_DECAY) ** places).astype(np.float32)
    forward = csr_array((weights, named, starts), shape=(len(entries), len(entries)))
    # A film is not much like all the lesser ones that name it.
    reach = np.nan_to_num(_numbers(entries, "reach"))
    backward = forward.T.tocoo()
    shortfall = np.maximum(reach[backward.row] - reach[backward.col], 0)
    backward.data = backward.data * BACKWARD * np.exp2(-REACH_SLOPE * shortfall)
    return (forward + backward).tocsr()


def _neighbours(graph: Any, embeddings: Array, entries: Sequence[guide.Entry], present: Array) -> tuple[Array, Array]:
    """For each of the present entries, its nearest among them, and the chance that each is truly kindred."""
    steps = (graph / np.maximum(graph.sum(1), 1e-9)[:, None]).tocsr()
    links = graph[present][:, present]
    walks = (steps[present] @ steps[:, present]).sqrt()
    by_graph = (KINSHIP["link"] * links + KINSHIP["walk"] * walks).astype(np.float32)
    others, logits = top_of_rows(Sparse.from_scipy(by_graph), WALK_ENDS)
    films = np.arange(len(present))[:, None]
    is_end = (logits > 0) & (others != films)
    logits += KINSHIP["degree"] * np.log1p(graph.sum(0))[present][others]
    logits += _logits_of_facts([entries[number] for number in present], others)
    vectors = embeddings[present]
    for first in range(0, len(present), BLOCK):
        block = slice(first, first + BLOCK)
        logits[block] += KINSHIP["cosine"] * (vectors[others[block]] @ vectors[block, :, None])[..., 0]
    places, chances = strongest(is_end / (1 + np.exp(-logits)), NEIGHBOURS)
    return np.where(chances > 0, np.take_along_axis(others, places, 1), films), chances  # a film pads its own row


def _logits_of_facts(entries: Sequence[guide.Entry], others: Array) -> Array:
    """Entries by each one's others."""

    def same(field: str) -> Array:
        values = words.numbering([""])
        numbers = np.array([values[getattr(entry, field)] for entry in entries])
        shared: Array = (numbers[others] == numbers[:, None]) & (numbers[:, None] > 0)
        return shared

    def gap(field: str) -> Array:
        numbers = _numbers(entries, field)
        return np.nan_to_num(np.subtract(numbers[:, None], numbers[others]))

    reach = np.nan_to_num(_numbers(entries, "reach"))
    terms = {
        "director": same("director"),
        "series": same("series"),
        "era": np.exp2(-abs(gap("year")) / ERA_HALF_LIFE),
        "less seen": np.maximum(gap("reach"), 0),
        "more seen": np.maximum(-gap("reach"), 0),
        "rare": np.maximum(np.minimum(RARE, reach[:, None] + 0.5) - reach[others], 0),
        "liking": np.nan_to_num(_numbers(entries, "liking") - USUAL_LIKING)[others],
        "liking gap": abs(gap("liking")),
    }
    return np.asarray(KINSHIP["base"] + sum(KINSHIP[name] * value for name, value in terms.items()), np.float32)


def _numbers(entries: Sequence[guide.Entry], field: str) -> Array:
    return np.array([float(getattr(entry, field) or "nan") for entry in entries], np.float32)


def _embeddings(graph: Any, entries: Sequence[guide.Entry]) -> Array:
    """Each entry is the mean of itself and its kindred films, as a point among lists, keywords and directors."""
    from scipy.sparse import eye_array, hstack
    from scipy.sparse.linalg import aslinearoperator

    linked = graph + eye_array(len(entries), dtype=np.float32)
    blocks = [_tfidf(linked)]
    for field, weight in TOPIC_WEIGHTS.items():
        terms = words.numbering()
        counts = words.count_terms((getattr(entry, field) for entry in entries), _values, terms)
        blocks.append(weight * _tfidf(counts.to_scipy(len(terms)).astype(np.float32)))
    points = hstack(blocks, "csr")
    mixing = (linked / linked.sum(1)[:, None]).tocsr()
    smoothed = aslinearoperator(mixing) @ aslinearoperator(points)
    basis = main_directions(smoothed, DIMENSIONS + OVERSAMPLING)[:, : DIMENSIONS + 1]
    vectors = unit(mixing @ (points @ basis))[0]
    return unit((vectors - vectors.mean(0))[:, 1:])[0]  # the first direction is what all films share


def _tfidf(matrix: Any) -> Any:
    weighted = matrix * np.log1p(matrix.shape[0] / np.maximum((matrix > 0).sum(0), 1), dtype=np.float32)
    return (weighted / np.sqrt(weighted.power(2).sum(1) + np.float32(1e-9))[:, None]).tocsr()


def _values(cell: str) -> list[str]:
    return cell.split(";") if cell else []
