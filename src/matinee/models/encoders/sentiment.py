"""Reviews as opinions: their own stars or, where they have none, what a sentiment model reads in them."""

from dataclasses import replace

import numpy as np

from matinee.data.arrays import Array
from matinee.data.dataset import Dataset, Reviews
from matinee.data.errors import MatineeError
from matinee.data.films import Films
from matinee.data.ratings import Ratings
from matinee.models.encoders import Choice, chosen, pretrained, transformer

DEFAULT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
# The verdict is seldom in the middle, where the plot is retold.
HEAD_TOKENS = 64
TAIL_TOKENS = 128
# The model can tell good from bad, but not good from great.
NEGATIVE_STARS = 1.5
POSITIVE_STARS = 4.5


def favour(texts: list[str], model: str = DEFAULT) -> Array:
    """The chance that each text is positive."""
    pretrained.require("media", "Sentiment")
    import torch

    network, identity = transformer.network(model, "AutoModelForSequenceClassification")
    tokenizer = transformer.load(model, "AutoTokenizer")
    labels = {name.lower(): number for number, name in network.config.id2label.items()}
    if not {"negative", "positive"} <= labels.keys():
        raise MatineeError(f"{model} is not a sentiment model with the labels positive and negative.")

    def encode(text: str) -> Array:
        ids = tokenizer(text.encode(errors="replace").decode()).input_ids
        truncated = ids[:HEAD_TOKENS] + ids[HEAD_TOKENS:][-TAIL_TOKENS:]
        logits = network(torch.tensor([truncated])).logits[0]
        chance: Array = logits[[labels["positive"], labels["negative"]]].softmax(0)[:1].numpy()
        return chance

    chances = pretrained.cached("Reading reviews", identity, texts, lambda chunk: list(map(encode, chunk)))
    return np.concatenate(chances, dtype=np.float32)


def judged(dataset: Dataset, model: Choice) -> Dataset:
    """With the reviews counted in the films' `stars` and `votes`, and in their writers' ratings."""
    reviews = dataset.reviews
    stars = reviews.stars.copy()
    missing = np.flatnonzero(np.isnan(stars))
    if len(missing) and model:
        chances = favour([reviews.texts[at] for at in missing], chosen(model, DEFAULT))
        stars[missing] = NEGATIVE_STARS + (POSITIVE_STARS - NEGATIVE_STARS) * chances
        dataset.report.append(f"Judged {len(missing):,} reviews without stars by their sentiment.")
    elif len(missing):
        dataset.report.append(f"{len(missing):,} reviews have no stars. To judge them by their words, add --sentiment.")
    reviews = replace(reviews, stars=stars)
    return replace(dataset, films=_pooled(dataset.films, reviews), ratings=_filled(dataset.ratings, reviews))


def _pooled(films: Films, reviews: Reviews) -> Films:
    """Each unsigned review is one more vote. A signed one already counts as a rating."""
    counted = ~np.isnan(reviews.stars) & np.array([not person for person in reviews.people])
    if not counted.any():
        return films
    counts = np.bincount(reviews.films[counted], minlength=len(films))
    sums = np.bincount(reviews.films[counted], reviews.stars[counted], len(films))
    stars = films.number("stars")
    votes = np.nan_to_num(films.number("votes"))
    weights = np.where(stars > 0, votes.clip(1), 0)
    pooled = (np.nan_to_num(stars) * weights + sums) / (weights + counts).clip(1)
    numbers = {
        "stars": np.where(counts, pooled, stars).astype(np.float32),
        "votes": np.where(counts, votes + counts, films.number("votes")).astype(np.float32),
    }
    return replace(films, numbers={**films.numbers, **numbers})


def _filled(ratings: Ratings, reviews: Reviews) -> Ratings:
    """Stars that a person gave are never replaced."""
    stars = ratings.stars.copy()
    for name, film, opinion in zip(reviews.people, reviews.films, reviews.stars, strict=True):
        person = ratings.people.find(name) if name else None
        if person is not None:
            own = slice(ratings.starts[person], ratings.starts[person + 1])
            is_unrated = (ratings.films[own] == film) & np.isnan(stars[own])
            stars[own][is_unrated] = opinion
    return replace(ratings, stars=stars)
