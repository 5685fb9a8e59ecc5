"""What each film looks like: its poster and some frames of its trailer, through an image model."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from matinee.data.arrays import Array, Arrays
from matinee.data.errors import MatineeError
from matinee.data.films import Films
from matinee.models.encoders import pretrained, transformer
from matinee.models.encoders.vector_model import VectorModel
from matinee.models.fitted import Fitted
from matinee.models.partitions import PartitionedRatings
from matinee.models.relations import unit

DEFAULT = "facebook/dinov2-small"
ENCODED = "encoded.looks"
IMAGE_SIZE = 224  # pixels
FRAMES = 8  # of a trailer
IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
IMAGENET_STD = np.array([0.229, 0.224, 0.225], np.float32)
BLANK_STD = 0.02  # a frame whose pixels vary less is a fade or a gap


class Looks(VectorModel):
    """Only for `--method looks`: it does not help the rankers."""

    name = "looks"
    needs = "--looks and a folder of posters or trailers"
    compares = "poster or trailer"

    @classmethod
    def fit(cls, fitted: Fitted, ratings: PartitionedRatings) -> Arrays:
        vectors = fitted.arrays.get(f"{ENCODED}.vectors")
        return {} if vectors is None else cls.fit_index(vectors)

    @property
    def vectors(self) -> Array:
        return self.fitted.arrays[f"{ENCODED}.vectors"]


def poster(path: Path) -> Iterator[Any]:
    from PIL import Image, ImageOps

    with Image.open(path) as image:
        yield ImageOps.exif_transpose(image)


def trailer(path: Path) -> Iterator[Any]:
    """Evenly spaced frames. The ends, which hold logos and credits, are left out."""
    import av

    # Given no path and no protocols, a playlist cannot lead FFmpeg to other files or to the network.
    with path.open("rb") as file, av.open(file, "r", options={"protocol_whitelist": "none"}) as video:
        video.streams.video[0].thread_type = "AUTO"
        for share in np.linspace(0.1, 0.9, FRAMES):
            time = (video.start_time or 0) + int(share * (video.duration or 0))
            video.seek(time)  # lands on the key frame before
            later = (frame for frame in video.decode(video=0) if (frame.time or 0) * av.time_base >= time)
            if frame := next(later, None):
                yield frame.to_image()


def pixels(field: str, path: Path) -> list[Array]:
    """Nothing, if the file cannot be read."""
    try:
        images = poster(path) if field == "poster" else trailer(path)
        resized = (image.convert("RGB").resize((IMAGE_SIZE, IMAGE_SIZE)) for image in images)
        scaled = [np.asarray(image, np.float32) / 255 for image in resized]
    except Exception:  # a damaged file raises whatever its decoder likes
        return []
    return [image for image in scaled if image.std((0, 1)).max() > BLANK_STD] or scaled


def read(films: Films, model: str, notes: list[str]) -> Array:
    """Films by the model's dimensions."""
    cells = ((row, field, cell) for field in ("poster", "trailer") for row, cell in enumerate(films.text(field)))
    files = [(row, field, Path(cell)) for row, field, cell in cells if _is_local(cell)]
    if not files:
        raise MatineeError("Looks needs a folder of posters or trailers among the sources, and there is none.")
    pretrained.require("media", "Looks")
    import torch

    network, identity = transformer.network(model, "AutoModel")
    contents = [f"{field} {pretrained.digest(path)}" for _, field, path in files]
    sources = dict(zip(contents, files, strict=True))

    def encode(content: str) -> Array:
        _, field, path = sources[content]
        images = pixels(field, path)
        if not images:
            return np.zeros(0)
        batch = torch.from_numpy((np.stack(images) - IMAGENET_MEAN) / IMAGENET_STD)
        try:
            output = network(pixel_values=batch.permute(0, 3, 1, 2))
            embeddings, _ = unit(output.pooler_output.flatten(1).numpy())
        except (TypeError, ValueError, AttributeError) as error:
            raise MatineeError(f"{model} is not an image model such as {DEFAULT}.") from error
        mean, _ = unit(embeddings.sum(0, keepdims=True))
        return mean.ravel()

    encoded = pretrained.cached("Looking at pictures", identity, contents, lambda chunk: list(map(encode, chunk)))
    vectors = np.zeros((len(films), max(map(len, encoded))), np.float32)
    unread = []
    for (row, _, path), vector in zip(files, encoded, strict=True):
        if len(vector):
            vectors[row] += vector
        else:
            unread.append(path.name)
    if len(unread) == len(files):
        raise MatineeError(f"No poster or trailer can be read as a picture or a video, such as {unread[0]}.")
    if unread:
        notes.append(f"Skipped {len(unread):,} unreadable posters or trailers, such as {unread[0]}.")
    return unit(vectors)[0]


def _is_local(cell: str) -> bool:
    return bool(cell) and "://" not in cell and os.path.isfile(cell)  # noqa: PTH113  (Path's raises on a long name)
