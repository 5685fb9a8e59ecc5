"""One order for a list, however it is cut into pages.

A method's candidates, and the reranking, depend on how many films are asked for. So a list grows in stages of fixed
lengths: each ranks deeper, and puts what is new to it after the films that are listed already. A page is a slice.
"""

from collections.abc import Callable, Iterator
from itertools import count, pairwise

import numpy as np

from matinee.data.options import ListOptions
from matinee.data.ratings import no_films
from matinee.data.selection import Selection
from matinee.models.fitted import Fitted
from matinee.models.methods import Ranked, Recommender, SimilarMethod
from matinee.pipeline.rerank import depth, rerank

Ranker = Callable[[Selection, int], Ranked]  # allowed films, among them the best so many

STEERED_LENGTH = 10  # of the first stage, where variety or obscurity steers the list
CHOICE = 2  # a stage has this many times its length to choose from, if the selection's reserve allows


def is_steered(options: ListOptions) -> bool:
    return bool(options.variety or options.obscurity)


def is_top_of(length: int, options: ListOptions) -> bool:
    """Whether the page is simply the best films of a first stage of this length."""
    return not is_steered(options) and not options.offset and options.n <= length


def first_length(method: SimilarMethod | Recommender, options: ListOptions, usual: int) -> int:
    """A method that scores every film has one order at any depth, and so needs only one stage."""
    scores_every_film = type(method).rank in (SimilarMethod.rank, Recommender.rank)
    return options.offset + options.n if scores_every_film and not is_steered(options) else usual


def stage_lengths(options: ListOptions, first: int) -> Iterator[int]:
    if is_steered(options):
        yield STEERED_LENGTH
    yield from (first * 2**stage for stage in count())


def page(fitted: Fitted, rank: Ranker, selection: Selection, options: ListOptions, first: int) -> Ranked:
    """The `n` films from `offset` on. `first` is the length of the first stage."""
    end = options.offset + options.n
    films = no_films()
    scores = np.zeros(0, np.float32)
    for length, next_length in pairwise(stage_lengths(options, first)):
        offered = selection.widened(CHOICE * length)
        if len(offered.rows):
            candidates = rank(offered, depth(options, length))
            more, their_scores = rerank(fitted, *candidates, options, length, listed=films)
            if not options.variety:  # a deeper stage may find a film that outscores the last
                their_scores = np.minimum(their_scores, scores.min(initial=np.inf))
            films = np.concatenate([films, more])
            scores = np.concatenate([scores, their_scores])
        if len(films) >= end:
            break
        if len(films) < length and selection.widened(CHOICE * next_length) is offered:
            break
    return films[options.offset : end], scores[options.offset : end]


def past_the_end(options: ListOptions) -> str:
    return f"Nothing is left: the list ends before place {options.offset + 1:,}."
