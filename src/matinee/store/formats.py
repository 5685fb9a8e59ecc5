"""Which of a library's arrays are data, and how the data of earlier formats is read as today's."""

import numpy as np

from matinee.data.arrays import Array, Arrays, Texts, add_prefix, strip_prefix
from matinee.data.films import Films

FORMAT = 2
# Every other array is derived from these, and is fitted again whenever it is out of date.
DATA = ("films", "ratings", "encoded", "options", "dropped", "reviewers", "populations", "spark", "everyone")


def is_data(name: str) -> bool:
    return name.partition(".")[0] in DATA


def data_of(format: int, arrays: Arrays, sources: list[str]) -> Arrays:
    return _from_format_1(arrays, sources) if format == 1 else arrays


# Format 1 kept data and what was derived in one file, and its rankers knew their features only by position.

_WEIGHTINGS = ("watched", "liked", "opinion", "last2", "last10")
_CONTENT = ("genres", "director", "cast", "keywords", "series")
_POPULARITY = (
    *("fame", "quality", "age", "liked share", "buffs", "return share"),
    *(f"{trait} gap/{by}" for by in ("watched", "last2", "last10") for trait in ("fame", "quality", "age")),
    *("in their time", "since their time", "years after their time"),
    *("history length", "generosity", "dated", "last sitting", "days active", "usual fame"),
)
_RANKERS = {"whole": "whole", "recent": "recent", "unrated": "cold_start", "stars": "stars"}
_LAYERS = {"centre": "centre", "scale": "scale", "first": "hidden_weights", "bias": "hidden_bias"}
_NEIGHBOURS = {"ease": "ease", "near": "transitions.near", "after": "transitions.after"}
_WRITTEN_FIELDS = "overview|director|cast|keywords|languages|runtime"


def _from_format_1(arrays: Arrays, sources: list[str]) -> Arrays:
    data = {name: array for name, array in arrays.items() if is_data(name)}
    for name in ("meaning.vectors", "meaning.record", "looks.vectors", "looks.record"):
        if f"encoders.{name}" in arrays:
            data[f"encoded.{name}"] = arrays[f"encoders.{name}"]
    if "spark.sources" in arrays:
        data |= add_prefix("everyone", {**_statistics(arrays), **_rankers(arrays)})
    films = Films.load(strip_prefix("films", data))
    # It marked model-written films, not fields. Beside MovieLens alone, those fields can have had no other source.
    if "model_written" in films and all(source.startswith(("starter", "ml-", "TMDB")) for source in sources):
        written = Texts.of(_WRITTEN_FIELDS if mark == 1 else "" for mark in films.number("model_written").tolist())
        data |= add_prefix("films.texts.guide_fields", written.arrays())
    return data


def _statistics(arrays: Arrays) -> Arrays:
    statistics = add_prefix("popularity", strip_prefix("popularity", arrays))
    for space in ("watched", "liked", "opinion"):
        if old := strip_prefix(f"vectors.{space}", arrays):
            statistics |= add_prefix(f"{space}_svd", {"unit_vectors": old["directions"], "norms": old["lengths"]})
    for name, model in _NEIGHBOURS.items():
        if old := strip_prefix(f"links.{name}", arrays):
            slots = np.arange(len(old["targets"]), dtype=np.int32)
            table = {"members": slots[:-1], "slots": slots, "indices": old["targets"], "weights": old["strengths"]}
            statistics |= add_prefix(model, table)
    return statistics


def _rankers(arrays: Arrays) -> Arrays:
    signals = []
    for space in sorted({name.split(".")[0] for name in strip_prefix("vectors", arrays)}):
        signals += [space, f"{space} dot"] if f"vectors.{space}.lengths" in arrays else [space]
    signals += sorted({name.split(".")[0] for name in strip_prefix("links", arrays)})
    signals += [field for field, width in zip(_CONTENT, arrays["content.widths"], strict=False) if width]
    features = [*(f"{signal}/{by}" for signal in signals for by in _WEIGHTINGS), *_POPULARITY]
    rankers: dict[str, Array] = {}
    for blend, ranker in _RANKERS.items():
        if old := strip_prefix(f"blends.{blend}", arrays):
            names = Texts.of(features[column] for column in old["columns"])
            layers = {layer: old[name] for name, layer in _LAYERS.items()} | {"output_weights": old["second"]}
            rankers |= add_prefix(f"rankers.{ranker}", layers | add_prefix("features", names.arrays()))
    return rankers
