"""The one build: read, apply live changes, fit, save. A refit, `enrich` and Spark all go through it."""

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from matinee import guide
from matinee.data.arrays import Array, Arrays, add_prefix, from_json, to_json
from matinee.data.dataset import Dataset
from matinee.data.errors import MatineeError
from matinee.data.films import Films
from matinee.data.ratings import Ratings
from matinee.guide.filling import reach_of, with_guide
from matinee.models import encoders, registry
from matinee.models.encoders import Choice, vector_model
from matinee.models.encoders.sentiment import judged
from matinee.models.fitted import Fitted
from matinee.models.item_stats import audience_of
from matinee.models.partitions import PartitionedRatings
from matinee.models.popularity import Popularity
from matinee.sources.services import TMDB_SOURCE
from matinee.store.changes import Changes
from matinee.store.database import Database
from matinee.store.folder import DamagedError, Folder, Manifest
from matinee.store.live import populations
from matinee.store.live.learning import learn, purge
from matinee.store.live.lineage import choose, has_changes
from matinee.training import fitting


@dataclass(frozen=True)
class BuildOptions:
    """Each pretrained model is off, True for the default, or a name or folder."""

    meaning: Choice = None
    looks: Choice = None
    sentiment: Choice = None
    rounds: int = fitting.MAX_ROUNDS  # of hold-out tasks, at most


class Engine:
    """Reads and counts the ratings, on this machine."""

    def read(self, sources: Sequence[Any], columns: Any) -> Dataset:
        from matinee.sources import catalogue

        return catalogue.read(sources, columns)

    def sample(self, dataset: Dataset) -> Dataset:
        """With some of its people's ratings, at least."""
        return dataset

    def renamed(self, dataset: Dataset, numbering: populations.Numbering) -> Dataset:
        """With the ids that its people had in earlier builds."""
        return numbering.dataset(dataset)

    @contextmanager
    def partition(
        self, dataset: Dataset, changes: Changes | None, learnt: Arrays
    ) -> Iterator[tuple[Dataset, PartitionedRatings]]:
        """The dataset in order of fame, and its ratings. `learnt` is what the build took from the live `changes`."""
        dataset = by_fame(dataset)
        yield dataset, PartitionedRatings.of(dataset.ratings)

    def kept(self, fitted: Fitted) -> Arrays:
        """More data for the library to keep."""
        return {}


LOCAL = Engine()
NOTHING = Dataset(Films.of({"id": [], "title": []}), Ratings.of([]))


@dataclass(frozen=True)
class Job:
    """What a library is to be built from."""

    dataset: Dataset
    manifest: Manifest
    options: BuildOptions = BuildOptions()
    engine: Engine = LOCAL
    earlier: Fitted | None = None  # the library that the dataset was taken from, whose vectors it keeps
    more: Arrays = field(default_factory=dict)  # other data for the library to keep


class Built(NamedTuple):
    manifest: Manifest
    arrays: Arrays
    report: list[str]


def planned(sources: Sequence[Any], target: Folder | None, keep_changes: bool | None) -> Manifest:
    """What is known of a library before its sources are read. It raises if live changes leave a question open."""
    from matinee.sources.catalogue import name_of

    places = [Path(s).resolve() if Path(s).exists() else s for s in sources if isinstance(s, str | os.PathLike)]
    origin = hashlib.sha256(repr(sorted(map(str, places))).encode()).hexdigest()[:16]
    manifest = Manifest(list(map(name_of, sources)), origin, built="", size=0)
    return replace(manifest, lineage=choose(target, manifest, keep_changes))


def from_sources(
    sources: Sequence[Any], columns: Any, options: BuildOptions, engine: Engine, target: Folder | None, plan: Manifest
) -> Job:
    dataset = with_tmdb(read(sources, columns, engine), target)
    numbering = populations.as_read(dataset)
    if target and target.exists():
        numbering = populations.for_build(engine.sample(dataset), target, plan.lineage)
    record = numbering.record(dataset.populations)
    return Job(engine.renamed(dataset, numbering), plan, options, engine, more=record)


def from_library(manifest: Manifest, arrays: Arrays) -> Job:
    """A library's own data, to be built again."""
    earlier = Fitted.load(arrays)
    if "spark.sources" in arrays:
        raise MatineeError(
            f"This library was built on Spark, and keeps the ratings of only {len(earlier.ratings):,} of its people. "
            "It would be fitted again on those alone. Build it from its sources instead."
        )
    dataset = Dataset(earlier.films, earlier.ratings, manifest.sources)
    more = {name: array for name, array in arrays.items() if name == populations.NUMBERS}
    return Job(dataset, manifest, _stored_options(arrays), earlier=earlier, more=more)


def read(sources: Sequence[Any], columns: Any = None, engine: Engine = LOCAL) -> Dataset:
    """The sources, with the guide if it is one of them or if MovieLens is named."""
    from matinee.sources.catalogue import is_name, is_path
    from matinee.sources.owned.folders import films_of, has_tables, with_folders

    others = [source for source in sources if not _is_guide(source)]
    if sources and not others:
        raise MatineeError(
            "The guide adds to the films of a catalogue. Name one too, as in: matinee build films.csv guide"
        )
    owned = {str(source): films for source in others if (films := films_of(source))}
    tables = [source for source in others if not is_path(source) or str(source) not in owned or has_tables(source)]
    dataset = engine.read(tables, columns) if tables or not owned else NOTHING
    is_movielens = any(is_name(source) and source != "imdb" for source in others)
    if len(others) < len(sources):
        dataset = replace(dataset, sources=[*dataset.sources, guide.SOURCE])
    if is_movielens:  # the guide adds films to it, which may be owned
        return with_folders(with_guide(dataset, is_movielens), owned)
    dataset = with_folders(dataset, owned)
    return with_guide(dataset, is_movielens) if len(others) < len(sources) else dataset


def with_tmdb(dataset: Dataset, target: Folder | None) -> Dataset:
    """For a build into a library that was enriched: with TMDB's saved replies. Nothing is asked."""
    replaced = _replaced(target)
    if not replaced or TMDB_SOURCE not in replaced.sources:
        return dataset
    from matinee.sources.services.tmdb_gaps import enriched

    return enriched(dataset)


def build(job: Job, target: Folder | None = None, keep_other: bool = False) -> Built:
    """With no target, the library stays in memory. `keep_other` is as for `install`."""
    changes = Changes(Database(), job.manifest.lineage) if _replaced(target) else None
    dataset, learnt = learn(job.dataset, changes, job.earlier.arrays if job.earlier else None)
    if len(dataset.reviews):
        dataset = judged(dataset, job.options.sentiment)
    elif job.options.sentiment:
        raise MatineeError("Sentiment needs a table of reviews among the sources, and there is none.")
    with job.engine.partition(dataset, changes, learnt) as (dataset, ratings):
        fitted = fit(dataset, {**_encoded(job, dataset), **job.more, **learnt}, job.options, ratings)
    size = len(dataset.films) + int(fitted.cached(Popularity).watched.sum())
    now = datetime.now(UTC).isoformat(timespec="seconds")
    manifest = replace(job.manifest, sources=dataset.sources, built=now, size=size)
    built = Built(manifest, {**fitted.arrays, **job.engine.kept(fitted)}, dataset.report + _advice(fitted))
    return install(built, target, keep_other) if target else built


def copy(
    manifest: Manifest, arrays: Arrays, target: Folder | None, keep_other: bool, keep_changes: bool | None
) -> Built:
    built = Built(replace(manifest, lineage=choose(target, manifest, keep_changes)), arrays, [])
    return install(built, target, keep_other) if target else built


def fit(
    dataset: Dataset, more: Arrays, options: BuildOptions = BuildOptions(), ratings: PartitionedRatings | None = None
) -> Fitted:
    """For a dataset in order of fame, and `more` data such as its vectors."""
    data = {
        **add_prefix("films", dataset.films.arrays()),
        **add_prefix("ratings", dataset.ratings.arrays()),
        "options": to_json({"rounds": options.rounds}),
        **more,
    }
    return fitting.fit(Fitted(dataset.films, dataset.ratings, data), ratings, options.rounds)


def derive(data: Arrays) -> Arrays:
    """A library's arrays, from its data alone. Films keep their rows, and live changes stay laid over them."""
    return fitting.fit(Fitted.load(data), max_rounds=_stored_options(data).rounds).arrays


def by_fame(dataset: Dataset, watched: Array | None = None) -> Dataset:
    """With the best-known film first, so that a tie goes to the lower row."""
    films = dataset.films
    if watched is None:
        watched = np.bincount(dataset.ratings.films, minlength=len(films))
    audience = audience_of(films, watched)
    tie_break = np.nan_to_num(films.number("votes"))
    if audience.min() == audience.max() and len(set(films.text("title"))) < len(films):
        tie_break = reach_of(films)  # nothing else tells which of two namesakes is meant
    order = np.lexsort((-tie_break, -audience))
    places = order.argsort().astype(np.int32)
    ratings = dataset.ratings.renumbered(places)
    return replace(dataset, films=films.take(order), ratings=ratings, reviews=dataset.reviews.renumbered(places))


def install(built: Built, target: Folder, keep_other: bool) -> Built:
    """The library that is replaced is kept if it leaves live changes behind or, with `keep_other`, is another."""
    manifest, arrays, report = built

    def worth_keeping(old: Manifest) -> bool:
        if manifest.lineage != old.lineage and has_changes(old):
            report.append("The live changes stay with the library that was here.")
            return True
        return keep_other and (old.origin != manifest.origin or old.size > 2 * manifest.size)

    if kept := target.save(manifest, arrays, manifest.lineage, worth_keeping):
        report.append(f'The library that was here is kept. To go back to it: matinee build "{kept}"')
    for earlier, _ in target.earlier():
        try:
            purge(earlier)
        except MatineeError as error:  # the new library is in place, whatever becomes of a kept one
            report.append(f"{earlier.path} may still hold erased people. {error}")
    return Built(*target.load(), report)


def _encoded(job: Job, dataset: Dataset) -> Arrays:
    if job.earlier:
        return encoders.carry(job.earlier.arrays, job.earlier.films, dataset.films, dataset.report)
    return encoders.encode(dataset.films, dataset.report, job.options.meaning, job.options.looks)


def _advice(fitted: Fitted) -> list[str]:
    models = registry.fitted_models(fitted)
    is_slow = any(model.lacks_index for model in models if isinstance(model, vector_model.VectorModel))
    return [vector_model.QUICKER] if is_slow else []


def _stored_options(arrays: Mapping[str, Array]) -> BuildOptions:
    return BuildOptions(**from_json(arrays["options"])) if "options" in arrays else BuildOptions()


def _is_guide(source: Any) -> bool:
    """A file or folder of that name wins."""
    return isinstance(source, str) and source == guide.SOURCE and not Path(source).exists()


def _replaced(target: Folder | None) -> Manifest | None:
    with suppress(DamagedError):
        if target and target.exists():
            return target.manifest()
    return None
