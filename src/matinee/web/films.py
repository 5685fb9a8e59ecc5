"""Routes that ask about films."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.responses import FileResponse
from pydantic import Field

from matinee.data.errors import NotFoundError
from matinee.data.options import FILM_HELP, FOR_A_PAIR, RecommendOptions, SearchOptions, SimilarOptions
from matinee.data.ratings import Taste
from matinee.data.typed import each
from matinee.library import Library
from matinee.pipeline.methods import RECOMMEND, SIMILAR
from matinee.resolve import only_one
from matinee.web import schemas, shelves
from matinee.web.current import CurrentLibrary
from matinee.web.questions import AgeLimited, Id, Text, one, options, question, several
from matinee.web.schemas import Json, card, listing

router = APIRouter(prefix="/api", tags=["films"])
MAX_GROUP = 20
USER_HELP = "a person in the library's ratings, or in those sent since"
PERSON: dict[str, Any] = {
    "profile": (Text | None, Field(None, description="a saved profile, whose age limit holds too")),
    "user": (Id | None, Field(None, description=USER_HELP)),
}
IMAGES = {".jpg": "jpeg", ".jpeg": "jpeg", ".png": "png", ".webp": "webp", ".gif": "gif", ".avif": "avif"}


def tastes_of(library: Library, profiles: Iterable[str], users: Iterable[str | int]) -> list[Taste]:
    """A stranger has an empty taste."""
    tastes = []
    for names, taste_of in ((profiles, library.taste), (users, library.user)):
        for name in map(str, names):
            try:
                tastes.append(taste_of(name))
            except NotFoundError:
                tastes.append(Taste.of(name, []))
    return tastes


def with_taste(library: Library, given: dict[str, Any]) -> dict[str, Any]:
    """For the parameters of `PERSON`."""
    tastes = tastes_of(library, each(given.pop("profile", None) or None), each(given.pop("user", None)))
    return given | {"taste": only_one(tastes)}


@question(
    router,
    "/similar",
    schemas.Similar,
    reads=with_taste,
    film=one(FILM_HELP),
    **PERSON,
    **options(SimilarOptions, SIMILAR),
)
def similar(library: Library, film: str, **asked: Any) -> dict[str, Any]:
    """Films like this one. For a person, they lean to that taste and leave out what was seen."""
    notes: list[str] = []
    found = library.film(film, notes)
    picks = library.similar(found, **asked)
    picks.notes += notes
    return {"film": card(found), **listing(picks)}


def with_tastes(library: Library, given: dict[str, Any]) -> dict[str, Any]:
    """With nobody named, the films are for "me"."""
    if not any(map(given.get, ("like", "dislike", "profile", "user"))):
        given["profile"] = ["me"]
    tastes = tastes_of(library, given.pop("profile", ()), given.pop("user", ()))
    return given | {"taste": tastes}


@question(
    router,
    "/recommend",
    schemas.Recommended,
    reads=with_tastes,
    like=several(f"a film that they like: {FILM_HELP}"),
    dislike=several("a film whose like they want to avoid"),
    profile=several("a saved profile; several people make a group", most=MAX_GROUP),
    user=several(USER_HELP, Id, MAX_GROUP),
    watchlist=(bool, Field(False, description="rank the people's own watchlists")),
    explain=(bool, Field(True, description="false leaves out reasons and predicted stars, and is quicker")),
    **options(RecommendOptions, RECOMMEND),
)
def recommend(library: Library, explain: bool = True, **asked: Any) -> dict[str, Any]:
    """One list for a person or a group. Strangers get popular films, and `popular` is then true."""
    is_stranger = not any(map(asked.get, ("like", "dislike"))) and not any(asked["taste"])
    popular = is_stranger and asked.get("method") != "trending"
    return listing(library.recommend(**asked), explain) | {"popular": popular}


@question(
    router,
    "/search",
    schemas.Listing,
    q=one("a title, a person or a description"),
    **PERSON,
    **options(SearchOptions),
)
def search(library: Library, q: str, **asked: Any) -> dict[str, Any]:
    """Films by title, person or description. For a person, they lean to that taste and leave out what was seen."""
    return listing(library.search(q, **with_taste(library, asked)))


@question(
    router,
    "/compare",
    schemas.Comparison,
    film=one(FILM_HELP),
    other=one(FILM_HELP),
    **options(SimilarOptions, SIMILAR, only=FOR_A_PAIR),
)
def compare(library: Library, **asked: Any) -> dict[str, Any]:
    """How alike two films are, and in what."""
    found = library.compare(**asked)
    return vars(found) | {"film": card(found.film), "other": card(found.other)}


@router.get("/suggest", response_model=schemas.Cards)
def suggest(
    library: CurrentLibrary,
    q: Text,
    n: Annotated[int, Query(ge=1, le=50)] = 10,
    profile: AgeLimited = None,
    unlimited: Annotated[bool, Query(description="past the site's limits too, to name a film of a history")] = False,
) -> Json:
    """Films for a title that is still being typed."""
    offered = None if unlimited else shelves.on_offer(library, profile)
    return Json({"films": [card(film) for film in shelves.suggestions(library, q, n, offered)]})


@router.get("/films/{id:path}", response_model=schemas.Details)
def details(library: CurrentLibrary, id: str) -> Json:
    """Everything known of a film."""
    film = library.film(f"id:{id}")
    return Json({**shelves.details(library, film), **card(film)})


@router.get("/posters/{id:path}", response_class=FileResponse, responses={200: {"content": {"image/*": {}}}})
def poster(library: CurrentLibrary, id: str) -> FileResponse:
    """A poster that the library's catalogue holds as a local image."""
    film = library.film(f"id:{id}")
    path = Path(film.text("poster"))
    if not (kind := IMAGES.get(path.suffix.lower())) or not path.is_absolute() or not path.is_file():
        raise NotFoundError(f"This server holds no poster of {film}.")
    return FileResponse(path, media_type=f"image/{kind}")


@router.get("/info", response_model=schemas.Info)
def info(library: CurrentLibrary) -> Json:
    """What the library holds, and the methods on offer."""
    facts = {name: value for name, value in library.info().items() if name != "folder"}
    return Json(facts | {"starter": library.is_starter, "methods": {"similar": [*SIMILAR], "recommend": [*RECOMMEND]}})
