"""Kindred films: the graph of the guide's lists, in which each film names those that its admirers also love.

Neighbours come from a two-step random walk, and embeddings from the spectrum of the graph, smoothed with the guide's
keywords and directors. Both are worked out on the whole guide, so films that a catalogue lacks still join those it has.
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
from matinee.kernels.sparse import top_of_rows
from matinee.kernels.subspace import main_directions
from matinee.models import words
from matinee.models.base import FilmUpdate, Model, Relation, Signal
from matinee.models.fitted import Fitted
from matinee.models.partitions import PartitionedRatings
from matinee.models.relations import Embeddings, Head, ItemNeighbours, unit

NEIGHBOURS = 64
RANK_DECAY = 0.08  # each place down a list takes this share off a film's weight
BACKWARD = 0.6  # what being named by a film counts for, beside naming it
REACH_SLOPE = 0.5  # and it halves for every two steps of reach by which that film is the lesser
SECOND_STEP = 2.0  # what a walk's second step counts for, beside its first
HUB_DAMPING = 0.25  # a walk's end is divided by its degree to this power: some films are named by all
SURE_WALK = 0.16  # the strength of a walk that counts as 1
DIMENSIONS = 64
OVERSAMPLING = 16
TOPIC_WEIGHTS = {"keywords": 0.6, "director": 0.4, "genres": 0.3}  # beside 1 for the lists

NEIGHBOUR = Signal(
    "kindred",
    retrieval_weight=0.02,
    prior_weight=4,
    similarity_weight=4,
    finds_similar=True,
    tie=0.3,
    phrase="a kindred film",
    phrase_from=0.4,
)
SCENE = Signal("scene", prior_weight=2, similarity_weight=1, finds_similar=True, tie=0.9)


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
        neighbours = ItemNeighbours.within(head, *_neighbours(graph, entry_of[head.members]))
        vectors = np.zeros((len(fitted.films), DIMENSIONS), np.float32)
        vectors[head.members] = _embeddings(graph, entries)[entry_of[head.members]]
        return add_prefix("neighbours", asdict(neighbours)) | {"unit_vectors": vectors}

    def extend(self, update: FilmUpdate) -> Arrays:
        return {"unit_vectors": resized(self.arrays["unit_vectors"], len(update.order))}

    @cached_property
    def relations(self) -> list[Relation]:
        return [Relation(self._neighbours, [NEIGHBOUR]), Relation(Embeddings(self.arrays["unit_vectors"]), [SCENE])]

    def confidence(self, films: Array) -> Array:
        return np.asarray(self._neighbours.number(films) < len(self._neighbours), np.float32)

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
    reach = np.array([float(entry.reach or 0) for entry in entries], np.float32)
    backward = forward.T.tocoo()
    shortfall = np.maximum(reach[backward.row] - reach[backward.col], 0)
    backward.data = backward.data * BACKWARD * np.exp2(-REACH_SLOPE * shortfall)
    return (forward + backward).tocsr()


def _neighbours(graph: Any, present: Array) -> tuple[Array, Array]:
    """For each of the present entries, the present ones that its walks most often reach, with weights from 0 to 1."""
    degrees = np.maximum(graph.sum(1), 1)
    steps = (graph / degrees[:, None]).tocsr()
    first = steps[present]
    walks = (first + SECOND_STEP * (first @ steps))[:, present]
    walks = (walks * (degrees[present] / degrees.mean()) ** -HUB_DAMPING).tocsr().astype(np.float32)
    walks.setdiag(0)
    walks.eliminate_zeros()
    indices, strengths = top_of_rows(Sparse.from_scipy(walks), NEIGHBOURS)
    indices = np.where(strengths > 0, indices, np.arange(len(present))[:, None])  # padding points at the film itself
    return indices, np.sqrt(np.minimum(strengths / SURE_WALK, 1))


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
