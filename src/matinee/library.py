"""The public face: a library of films, and the questions it answers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np

from matinee.data.arrays import Arrays
from matinee.data.errors import NotFoundError
from matinee.data.films import Film, Films
from matinee.data.finder import Finder
from matinee.data.home import Place
from matinee.data.options import Filters, RecommendOptions, SearchOptions, SimilarOptions
from matinee.data.picks import Picks
from matinee.data.ratings import Taste
from matinee.data.reading import ReadOptions
from matinee.data.reasons import listed
from matinee.data.typed import Some, each, typed, typed_with
from matinee.data.vectors import FilmVectors, SimilarityMatrix, Working
from matinee.models.fitted import Fitted
from matinee.models.registry import signature
from matinee.pipeline import inside, lists, methods
from matinee.resolve import FilmName, Matches, Question, Site
from matinee.store.folder import Folder, Manifest
from matinee.store.live import Live

if TYPE_CHECKING:
    from matinee.evaluation import Report, SimilarReport
    from matinee.store.profiles import Profiles

T = TypeVar("T")


@dataclass(frozen=True)
class Comparison:
    film: Film
    other: Film
    score: float
    why: str
    parts: dict[str, float]  # for the default method: how alike they are in each respect, from 0 to 1
    notes: list[str]
    working: Working | None = None


class Library:
    """Get one from `matinee.open` or `matinee.build`. Each answer has every live change so far."""

    def __init__(
        self, manifest: Manifest, arrays: Arrays, folder: Folder | None = None, report: Sequence[str] = ()
    ) -> None:
        self.manifest = manifest
        self.folder = folder
        self.report = list(report)  # what the build read, merged and skipped
        fitted = Fitted.load(arrays)
        if folder:
            fitted = replace(fitted, disk=partial(folder.disk_cache, manifest, signature()))
        self.live = Live(fitted, manifest.lineage, f"{manifest.generation} {signature()}") if folder else Live(fitted)
        self.view = self.live.latest()
        self._frozen = False
        self.site: Site | None = None

    @classmethod
    def load(cls, folder: Folder) -> Self:
        """A library that an earlier Matinee fitted is first fitted again, from its own data."""
        return cls(*folder.open(signature(), _derive), folder)

    # Questions

    @typed
    def film(self, name: FilmName, notes: list[str] | None = None) -> Film:
        """The film that a name means. If it might have meant another, a line is added to `notes`."""
        return self.question(notes).film(name)

    @typed_with(SimilarOptions)
    def similar(
        self,
        film: FilmName,
        *,
        profile: str | None = None,
        user: object | None = None,
        taste: Taste | None = None,
        **options: Any,
    ) -> Picks:
        """Films like this one. For a person, they lean to that taste and leave out what was seen."""
        asked = SimilarOptions(**options)
        question = self.question()
        row = question.film(film).row
        person = question.person(asked, profile, user, taste)
        selection = question.select(asked, people=each(person))
        return question.noted(lists.similar(question.fitted, row, asked, selection, person))

    @typed_with(SimilarOptions)
    def similar_to_all(self, notes: list[str] | None = None, **options: Any) -> Iterator[Picks]:
        """A list for every film."""
        asked = SimilarOptions(**options)
        question = self.question(notes)
        return lists.similar_to_all(question.fitted, asked, question.select(asked))

    @typed_with(RecommendOptions)
    def recommend(
        self,
        *,
        like: Some[FilmName] = None,
        dislike: Some[FilmName] = None,
        history: Some[Place] = None,
        profile: Some[str] = None,
        user: Some[object] = None,
        taste: Some[Taste] = None,
        watchlist: bool | Place | None = False,
        reading: ReadOptions | None = None,
        **options: Any,
    ) -> Picks:
        """One list for a person or, given several, a group. The options are those of `RecommendOptions`.

        Likes and dislikes are added to everyone. `watchlist` ranks the people's own watchlists, or a file.
        `reading` settles what the histories leave open.
        """
        asked = RecommendOptions(**options)
        question = self.question()
        people = [
            *question.histories(each(history), reading),
            *map(question.profile, each(profile)),
            *map(question.user, each(user)),
            *each(taste),
        ]
        group = question.group(people, like, dislike, is_personal=asked.method not in methods.IMPERSONAL)
        wanted = question.watchlist(group, watchlist) if watchlist else None
        return question.noted(lists.recommend(question.fitted, group, asked, question.select(asked, wanted, group)))

    @typed_with(RecommendOptions)
    def recommend_to_all(self, notes: list[str] | None = None, **options: Any) -> Iterator[Picks]:
        """A list for every person in the library's ratings."""
        asked = RecommendOptions(**options)
        question = self.question(notes)
        people = question.everyone()
        unwanted = self.live.unwanted(question.view)
        return lists.recommend_to_all(question.fitted, people, asked, question.select(asked), unwanted)

    @typed_with(RecommendOptions)
    def recommend_on_spark(self, output: Place, *sources: Any, master: str | None = None, **options: Any) -> list[str]:
        """Write a list for every person as Parquet, and give notes. `sources` stand in for those of a Spark build."""
        from matinee import spark

        asked = RecommendOptions(**options)
        question = self.question()
        selection = question.select(asked)
        with spark.session(master, sources) as session:
            from matinee.spark.scoring import write_lists

            return question.notes + write_lists(session, self.live, question.view, sources, asked, selection, output)

    @typed_with(SearchOptions)
    def search(
        self,
        text: str,
        *,
        profile: str | None = None,
        user: object | None = None,
        taste: Taste | None = None,
        **options: Any,
    ) -> Picks:
        """Films by title, person or description. For a person, they lean to that taste and leave out what was seen."""
        from matinee.pipeline.search import search

        asked = SearchOptions(**options)
        question = self.question()
        person = question.person(asked, profile, user, taste)
        selection = question.select(asked, people=each(person))
        return question.noted(search(question.fitted, question.view.finder, text, asked, selection, person))

    @typed_with(SimilarOptions)
    def compare(self, film: FilmName, other: FilmName, *, working: bool = False, **options: Any) -> Comparison:
        """How alike two films are, and in what. `working` adds how the score follows from their vectors."""
        asked = SimilarOptions(**options)
        question = self.question()
        method = methods.similar_method(question.fitted, asked)
        question.note_caveats(asked)
        first = question.film(film)
        second = question.film(other)
        score, parts = method.compare(first.row, second.row)
        (why,) = method.explain(first.row, np.array([second.row]))
        steps = method.working(first.row, second.row) if working else None
        return Comparison(first, second, float(f"{score:.6g}"), why, parts, question.notes, steps)

    @typed_with(SimilarOptions)
    def similarity_matrix(self, films: Iterable[FilmName], **options: Any) -> SimilarityMatrix:
        """The score that `compare` gives each pair of these films."""
        return self._look_inside(inside.similarity_matrix, films, SimilarOptions(**options))

    @typed_with(SimilarOptions)
    def vectors(self, films: Some[FilmName] = None, *, method: Any = "tfidf", **options: Any) -> FilmVectors:
        """The vectors of these films, or of all, under a method of `similar` or of `recommend`."""
        return self._look_inside(inside.film_vectors, films, SimilarOptions(method=method, **options))

    def _look_inside(self, look: Callable[..., T], films: Some[FilmName], asked: SimilarOptions) -> T:
        question = self.question()
        question.note_caveats(asked)
        rows = range(len(question.fitted.films)) if films is None else [question.film(f).row for f in each(films)]
        return look(question.fitted, np.array(rows, np.intp), asked, question.notes)

    @typed
    def match(self, path: Place, reading: ReadOptions | None = None) -> Matches:
        """Which film each row of a history or list is taken to be.

        A file that can be read in several ways raises `AmbiguousError`, and `reading` gives the answers.
        """
        return self.question().match(path, reading)

    @typed
    def taste(self, profile: str) -> Taste:
        return self.question().profile(profile)

    @typed
    def remove_from_profile(self, profile: str, title: str) -> str:
        """Forget a film, and give its name. One that this library lacks goes by the title that the profile has."""
        if self.profiles.remove_outside(profile, title):
            return title
        film = self.film(title)
        if not self.profiles.remove(profile, film):
            raise NotFoundError(f"Profile {profile} does not hold {film}.")
        return str(film)

    @typed
    def user(self, id: object) -> Taste:
        return self.question().user(id)

    def evaluate(self, **options: Any) -> "Report":
        """Compare methods on this library's own ratings. The options are those of `evaluation.evaluate`."""
        from matinee.evaluation import evaluate

        report = typed(evaluate)(self.now().fitted, **options)
        if self.sampled:
            report.notes.append(f"{self.sampled} Every method was fitted and tested on those alone.")
        return report

    def evaluate_similar(self, **options: Any) -> "SimilarReport":
        """Compare methods of `similar`. The options are those of `evaluation.evaluate_similar`."""
        from matinee.evaluation import evaluate_similar

        report = typed(evaluate_similar)(self.now().fitted, **options)
        if self.sampled:
            report.notes.append(f"{self.sampled} Where ratings were read, there were only theirs.")
        return report

    def info(self) -> dict[str, Any]:
        from matinee.pipeline.summary import summary

        folder = str(self.folder.path) if self.folder else None
        about = {"folder": folder, "sources": self.manifest.sources, "built": self.manifest.built}
        return about | summary(self.now().fitted)

    # Live changes

    @typed
    def add_ratings(self, ratings: Iterable[Any], key: str | None = None) -> int:
        """Store a batch of {"user", "film", "rating" or "event"}, and give its size: 0 if its `key` came before."""
        from matinee.store.live.writing import add_ratings

        return add_ratings(self.live, ratings, key)

    @typed
    def remove_rating(self, user: object, film: object) -> int:
        """Take back a person's rating and viewings of the film with this id, and give 1 if there were any."""
        from matinee.store.live.writing import remove_rating

        return remove_rating(self.live, str(user).strip(), str(film).strip())

    @typed
    def add_films(self, films: Iterable[Any]) -> int:
        """Add films, or change the given fields of those whose "id" is known, and give how many differ now."""
        from matinee.store.live.writing import add_films

        changed = add_films(self.live, films)
        self.now()
        return changed

    @typed
    def withdraw(self, id: object) -> int:
        """Keep the film with this id out of every list, and out of later builds."""
        return self.add_films([{"id": id, "withdrawn": True}])

    @typed
    def erase(self, user: object) -> None:
        """Forget a person's ratings, and leave those in the source files out of later builds."""
        self.live.changes.erase(str(user).strip())

    # Its state

    @typed_with(Filters)
    def limited(self, **filters: Any) -> Self:
        """The same library, whose every list keeps to these filters besides its own. They are those of `Filters`."""
        limited = copy(self)
        limited.site = Site(Filters(**filters))
        return limited

    def now(self) -> Self:
        """The library with every live change so far and no later one, for answers that must agree."""
        if self._frozen:
            return self
        frozen = copy(self)
        frozen.view = self.question().view
        frozen._frozen = True
        return frozen

    def question(self, notes: list[str] | None = None) -> Question:
        view = self.view if self._frozen else self.live.latest()
        self.view = view
        return Question(self.live, view, [] if notes is None else notes, self.site)

    @property
    def fitted(self) -> Fitted:
        return self.view.fitted

    @property
    def films(self) -> Films:
        return self.fitted.films

    @property
    def arrays(self) -> Arrays:
        return self.fitted.arrays

    @property
    def finder(self) -> Finder:
        return self.view.finder

    @property
    def profiles(self) -> "Profiles":
        return self.live.profiles

    @property
    def sampled(self) -> str:
        return self.view.sampled

    @property
    def is_starter(self) -> bool:
        return self.manifest.sources == ["starter"]

    def __repr__(self) -> str:
        return f"<Library of {len(self.films):,} films from {listed(self.manifest.sources)}>"


def _derive(data: Arrays) -> Arrays:
    from matinee.building import derive

    return derive(data)
