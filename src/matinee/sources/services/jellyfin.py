"""Jellyfin 10.11 and 12."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field, RootModel
from pydantic.alias_generators import to_pascal

from matinee.data.entries import MAX_PLAYS, Entry
from matinee.data.errors import MatineeError
from matinee.data.opinions import DISLIKED_STARS
from matinee.sources.owned import OwnedFilm, seconds_of, stars_of
from matinee.sources.services.media_server import (
    PAGE,
    PLAYLIST_NAME,
    Key,
    MediaServer,
    RefusedError,
    Slot,
    User,
    Viewings,
)

TICKS_A_MINUTE = 600_000_000
POSTER_WIDTH = 342
FIELDS = "ProviderIds,Genres,Tags,Overview,People,OriginalTitle,Taglines,CustomRating"
MOVIES = {
    "recursive": "true",
    "includeItemTypes": "Movie",
    "excludeLocationTypes": "Virtual",  # announced, but not on disk
    "collapseBoxSetItems": "false",  # or a setting of the server's may fold films into their collections
    "sortBy": "DateCreated,SortName,ProductionYear",  # so that a film added meanwhile moves no other
}
CANNOT_REMOVE = (
    "Jellyfin would not take films out of the playlist. Up to 10.11 at least, it lets only the playlist's owner do "
    "that, and no API key. Run this for each user with their own access token in place of the key."
)


class _Reply(BaseModel):
    model_config = ConfigDict(alias_generator=to_pascal)


class _Named(_Reply):
    key: Key = Field(alias="Id")


class _Policy(_Reply):
    is_administrator: bool = False
    is_disabled: bool = False


class _User(_Named):
    name: str
    policy: _Policy | None = None


class _Person(_Reply):
    name: str | None = None
    type: str | None = None


class _Movie(_Named):
    name: str | None = None
    original_title: str | None = None
    production_year: int | None = None
    provider_ids: dict[str, str | None] | None = None
    genres: list[str] | None = None
    tags: list[str] | None = None
    people: list[_Person] | None = None
    overview: str | None = None
    taglines: list[str] | None = None
    official_rating: str | None = None
    custom_rating: str | None = None
    community_rating: float | None = None
    run_time_ticks: int | None = None
    image_tags: dict[str, str | None] | None = None


class _UserData(_Reply):
    played: bool = False
    play_count: int = 0
    is_favorite: bool = False
    likes: bool | None = None
    rating: float | None = None
    last_played_date: datetime | None = None

    def opinion(self) -> Entry | None:
        """`play_count` alone is no viewing: it rises as soon as a film is begun."""
        stars = stars_of(self.rating) or (DISLIKED_STARS if self.likes is False else None)
        liked = self.is_favorite or bool(self.likes)
        if not (self.played or stars or liked):
            return None
        plays = min(max(self.play_count, 1), MAX_PLAYS)
        return Entry(stars=stars, liked=liked, plays=plays, time=seconds_of(self.last_played_date))


class _Viewed(_Named):
    user_data: _UserData


class _Listed(_Named):
    playlist_item_id: Key


Item = TypeVar("Item", bound=_Named)


class _Page(_Reply, Generic[Item]):
    items: list[Item]
    total_record_count: int


class Jellyfin(MediaServer):
    name = "Jellyfin"
    key_variable = "JELLYFIN_API_KEY"
    key_help = "an API key from its Dashboard, or a user's access token"

    def headers(self, key: str) -> dict[str, str]:
        return {"Authorization": f'MediaBrowser Token="{key}"'}

    def sign_in(self, profile: str | None) -> list[User]:
        self._server = self.read(_Named, "/System/Info/Public").key
        self._caller = self._whose_token()
        self.holder = f"jellyfin:{self._server}"
        if self._caller:
            self.holder += f":{self._caller.key}"
        if self._caller and not (self._caller.policy and self._caller.policy.is_administrator):
            return [User(self._caller.key, self._caller.name)]
        users = self.read(RootModel[list[_User]], "/Users").root
        return [User(user.key, user.name) for user in users if not (user.policy and user.policy.is_disabled)]

    def account(self, user: User) -> str:
        return f"jellyfin:{self._server}:{user.id}"

    def films(self) -> list[OwnedFilm]:
        asked = {"fields": FIELDS, "enableUserData": "false", "enableImageTypes": "Primary"}
        if self._caller:
            asked["userId"] = self._caller.key
        return [self._film(movie) for movie in self._movies(_Page[_Movie], "the films", asked)]

    def viewings(self, user: User) -> Viewings:
        asked = {"userId": user.id, "enableUserData": "true", "enableImages": "false"}
        movies = self._movies(_Page[_Viewed], f"the films of {user.name}", asked)
        opinions = {movie.key: opinion for movie in movies if (opinion := movie.user_data.opinion())}
        return Viewings({movie.key for movie in movies}, opinions)

    def create_playlist(self, user: User, keys: Sequence[str]) -> str:
        # Unless it is told otherwise, Jellyfin shows a playlist to everyone.
        playlist = {"Name": PLAYLIST_NAME, "Ids": keys, "UserId": user.id, "MediaType": "Video", "IsPublic": False}
        return self.read(_Named, "/Playlists", "POST", json=playlist).key

    def slots(self, user: User, playlist: str) -> list[Slot] | None:
        try:
            page = self.read(_Page[_Listed], f"/Playlists/{playlist}/Items", params={"userId": user.id})
        except RefusedError as error:
            if error.status == 404:
                return None
            raise
        return [Slot(item.key, item.playlist_item_id) for item in page.items]

    def add(self, user: User, playlist: str, keys: Sequence[str]) -> None:
        self.send("POST", f"/Playlists/{playlist}/Items", params={"ids": ",".join(keys), "userId": user.id})

    def remove(self, user: User, playlist: str, slots: Sequence[Slot]) -> None:
        try:
            self.send("DELETE", f"/Playlists/{playlist}/Items", params={"entryIds": ",".join(s.id for s in slots)})
        except RefusedError:
            if self._caller and self._caller.key == user.id:
                raise
            raise MatineeError(CANNOT_REMOVE) from None

    def _whose_token(self) -> _User | None:
        """An API key is nobody's."""
        try:
            return self.read(_User, "/Users/Me")
        except RefusedError as error:
            if error.status in (400, 404):
                return None
            raise

    def _movies(self, shape: type[_Page[Item]], what: str, asked: dict[str, str]) -> list[Item]:
        def page(start: int) -> tuple[list[Item], int]:
            reply = self.read(shape, "/Items", params={**MOVIES, **asked, "startIndex": start, "limit": PAGE})
            return reply.items, reply.total_record_count

        return self.paged(what, page)

    def _film(self, movie: _Movie) -> OwnedFilm:
        ids = {site.lower(): id for site, id in (movie.provider_ids or {}).items()}
        people = movie.people or []
        facts: dict[str, Any] = {
            "title": movie.name or movie.key,
            "aka": movie.original_title if movie.original_title != movie.name else "",
            "year": str(movie.production_year or ""),
            "imdb": ids.get("imdb"),
            "tmdb": ids.get("tmdb"),
            "genres": movie.genres,
            "keywords": movie.tags,
            "director": [person.name for person in people if person.type == "Director"],
            "cast": [person.name for person in people if person.type == "Actor"],
            "overview": movie.overview,
            "tagline": next(iter(movie.taglines or ()), ""),
            "certificate": movie.custom_rating or movie.official_rating,
            "stars": stars_of(movie.community_rating),
            "runtime": round((movie.run_time_ticks or 0) / TICKS_A_MINUTE),
        }
        # Images need no key. The page loads them only over HTTPS.
        if "Primary" in (movie.image_tags or {}) and self.url.startswith("https://"):
            facts["poster"] = f"{self.url}/Items/{movie.key}/Images/Primary?maxWidth={POSTER_WIDTH}"
        return OwnedFilm.of(facts, movie.key, f"{self.url}/web/#/details?id={movie.key}&serverId={self._server}")
