"""Routes that ask about films."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.responses import FileResponse
from pydantic import Field, StrictInt

from matinee.data.errors import NotFoundError
from matinee.data.options import FILM_HELP, FOR_A_PAIR, RecommendOptions, SearchOptions, SimilarOptions
from matinee.data.ratings import Taste
from matinee.library import Library
from matinee.pipeline.methods import RECOMMEND, SIMILAR
from matinee.web import schemas, shelves
from matinee.web.current import CurrentLibrary
from matinee.web.questions import AgeLimited, Text, one, options, question, several
from matinee.web.schemas import Json, card, listing

router = APIRouter(prefix="/api", tags=["films"])
MAX_GROUP = 20
IMAGES = {".jpg": "jpeg", ".jpeg": "jpeg", ".png": "png", ".webp": "webp", ".gif": "gif", ".avif": "avif"}


def with_age_limit(library: Library, given: dict[str, Any]) -> dict[str, Any]:
    """The stricter of the question's and the profile's."""
    profile = given.pop("profile", None)
    limits = [given.get("age_limit"), library.profiles.age_limit(profile) if profile else None]
    return given | {"age_limit": min((age for age in limits if age is not None), default=None)}


@question(
    router,
    "/similar",
    schemas.Similar,
    reads=with_age_limit,
    film=one(FILM_HELP),
    profile=(AgeLimited, None),
    **options(SimilarOptions, SIMILAR),
)
def similar(library: Library, film: str, **asked: Any) -> dict[str, Any]:
    """Films like this one."""
    notes: list[str] = []
    found = library.film(film, notes)
    picks = library.similar(found, **asked)
    picks.notes += notes
    return {"film": card(found), **listing(picks)}


def with_tastes(library: Library, given: dict[str, Any]) -> dict[str, Any]:
    """A stranger has an empty taste, and with nobody named the films are for "me"."""
    if not any(map(given.get, ("like", "dislike", "profile", "user"))):
        given["profile"] = ["me"]
    tastes = []
    for kind, taste_of in (("profile", library.taste), ("user", library.user)):
        for name in map(str, given.pop(kind, ())):
            try:
                tastes.append(taste_of(name))
            except NotFoundError:
                tastes.append(Taste.of(name, []))
    return given | {"taste": tastes}


@question(
    router,
    "/recommend",
    schemas.Recommended,
    reads=with_tastes,
    like=several(f"a film that they like: {FILM_HELP}"),
    dislike=several("a film whose like they want to avoid"),
    profile=several("a saved profile; several people make a group", most=MAX_GROUP),
    user=several("a person in the library's ratings, or in those sent since", Text | StrictInt, MAX_GROUP),
    watchlist=(bool, Field(False, description="rank the people's own watchlists")),
    explain=(bool, Field(True, description="false leaves out reasons and predicted stars, and is quicker")),
    **options(RecommendOptions, RECOMMEND),
)
def recommend(library: Library, explain: bool = True, **asked: Any) -> dict[str, Any]:
    """One list for a person or a group. Strangers get popular films, and `popular` is then true."""
    popular = not any(map(asked.get, ("like", "dislike"))) and not any(asked["taste"])
    return listing(library.recommend(**asked), explain) | {"popular": popular}


@question(
    router,
    "/search",
    schemas.Listing,
    q=one("a title, a person or a description"),
    profile=(Text | None, Field(None, description="lean towards this profile's taste")),
    **options(SearchOptions),
)
def search(library: Library, q: str, **asked: Any) -> dict[str, Any]:
    """Films by title, person or description."""
    return listing(library.search(q, **asked))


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
