"""Plex Media Server. What was played, and any playlist, belongs to the user whose token it is."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any, Generic, TypeVar
from urllib.parse import quote

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from matinee.data.entries import MAX_PLAYS, Entry
from matinee.sources.owned import LAST_TIME, OwnedFilm, stars_of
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

MOVIE = 1  # Plex's number for the type
MILLISECONDS_A_MINUTE = 60_000
# Today's agent lists them, and the old ones have one, as in "com.plexapp.agents.imdb://tt0113277?lang=en".
IDS = {"imdb": re.compile(r"imdb://(tt\d+)"), "tmdb": re.compile(r"(?:tmdb|themoviedb)://(\d+)")}


class _Reply(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True)


class _Server(_Reply):
    machine_identifier: Key


class _Section(_Reply):
    key: Key
    type: str
    agent: str = ""

    @property
    def holds_films(self) -> bool:
        """One without an agent is of home videos."""
        return self.type == "movie" and not self.agent.endswith(".none")


class _Sections(_Reply):
    sections: list[_Section] = Field([], alias="Directory")


class _Tag(_Reply):
    tag: str = ""
    id: str = ""


class _Item(_Reply):
    key: Key = Field(alias="ratingKey")
    title: str = ""


class _Listed(_Item):
    slot: Key = Field(alias="playlistItemID")


class _Movie(_Item):
    original_title: str = ""
    year: str = ""
    guid: str = ""
    guids: list[_Tag] = Field([], alias="Guid")
    genres: list[_Tag] = Field([], alias="Genre")
    directors: list[_Tag] = Field([], alias="Director")
    roles: list[_Tag] = Field([], alias="Role")
    summary: str = ""
    tagline: str = ""
    content_rating: str = ""
    audience_rating: float = 0
    duration: int = 0
    view_count: int = 0
    user_rating: float = 0
    last_viewed_at: int = Field(0, lt=LAST_TIME)
    last_rated_at: int = Field(0, lt=LAST_TIME)

    def opinion(self) -> Entry | None:
        stars = stars_of(self.user_rating)
        if self.view_count <= 0 and not stars:
            return None
        plays = min(max(self.view_count, 1), MAX_PLAYS)
        return Entry(stars=stars, plays=plays, time=self.last_viewed_at, rated=self.last_rated_at if stars else 0)


Item = TypeVar("Item", bound=_Item)
Content = TypeVar("Content", bound=_Reply)


class _Page(_Reply, Generic[Item]):
    items: list[Item] = Field([], alias="Metadata")
    total_size: int | None = None


class _Made(_Reply):
    playlists: list[_Item] = Field(alias="Metadata", min_length=1)


class _Container(_Reply, Generic[Content]):
    content: Content = Field(alias="MediaContainer")


class Plex(MediaServer):
    name = "Plex"
    key_variable = "PLEX_TOKEN"
    key_help = "the user's X-Plex-Token"

    def headers(self, key: str) -> dict[str, str]:
        return {"X-Plex-Token": key, "X-Plex-Client-Identifier": "matinee", "X-Plex-Product": "Matinee"}

    def sign_in(self, profile: str | None) -> list[User]:
        self._server = self.read(_Container[_Server], "/identity").content.machine_identifier
        user = User(quote(profile or "me", safe=""), profile or "me")
        self.holder = self.account(user)
        return [user]

    def account(self, user: User) -> str:
        return f"plex:{self._server}:{user.id}"

    def films(self) -> list[OwnedFilm]:
        sections = self.read(_Container[_Sections], "/library/sections").content.sections
        keys = [section.key for section in sections if section.holds_films]
        self._movies = [movie for key in keys for movie in self.paged("the films", partial(self._page, key))]
        return [self._film(movie) for movie in self._movies]

    def viewings(self, user: User) -> Viewings:
        """They came with the films."""
        opinions = {movie.key: opinion for movie in self._movies if (opinion := movie.opinion())}
        return Viewings({movie.key for movie in self._movies}, opinions)

    def create_playlist(self, user: User, keys: Sequence[str]) -> str:
        asked = {"type": "video", "title": PLAYLIST_NAME, "smart": 0, "uri": self._uri(keys)}
        return self.read(_Container[_Made], "/playlists", "POST", params=asked).content.playlists[0].key

    def slots(self, user: User, playlist: str) -> list[Slot] | None:
        """Plex counts its ids up, so after a restored backup ours may be another playlist's. The title tells."""
        try:
            playlists = self.read(_Container[_Made], f"/playlists/{playlist}").content.playlists
        except RefusedError as error:
            if error.status == 404:
                return None
            raise
        if playlists[0].title != PLAYLIST_NAME:
            return None
        items = self.read(_Container[_Page[_Listed]], f"/playlists/{playlist}/items").content.items
        return [Slot(item.key, item.slot) for item in items]

    def add(self, user: User, playlist: str, keys: Sequence[str]) -> None:
        self.send("PUT", f"/playlists/{playlist}/items", params={"uri": self._uri(keys)})

    def remove(self, user: User, playlist: str, slots: Sequence[Slot]) -> None:
        for slot in slots:
            self.send("DELETE", f"/playlists/{playlist}/items/{slot.id}")

    def _uri(self, keys: Sequence[str]) -> str:
        return f"server://{self._server}/com.plexapp.plugins.library/library/metadata/{','.join(keys)}"

    def _page(self, section: str, start: int) -> tuple[list[_Movie], int | None]:
        asked = {"type": MOVIE, "includeGuids": 1, "sort": "addedAt"}  # so that a film added meanwhile moves no other
        paging = {"X-Plex-Container-Start": str(start), "X-Plex-Container-Size": str(PAGE)}
        path = f"/library/sections/{section}/all"
        page = self.read(_Container[_Page[_Movie]], path, params=asked, headers=paging).content
        return page.items, page.total_size

    def _film(self, movie: _Movie) -> OwnedFilm:
        """Without its poster, which only the token could fetch."""
        guids = " ".join([movie.guid, *(guid.id for guid in movie.guids)])
        facts: dict[str, Any] = {
            "title": movie.title or movie.key,
            "aka": movie.original_title,
            "year": movie.year,
            **{site: found[1] for site, id in IDS.items() if (found := id.search(guids))},
            "genres": [genre.tag for genre in movie.genres],
            "director": [director.tag for director in movie.directors],
            "cast": [role.tag for role in movie.roles],
            "overview": movie.summary,
            "tagline": movie.tagline,
            "certificate": movie.content_rating,
            "stars": stars_of(movie.audience_rating),
            "runtime": round(movie.duration / MILLISECONDS_A_MINUTE),
        }
        page = f"{self.url}/web/index.html#!/server/{self._server}/details"
        return OwnedFilm.of(facts, movie.key, f"{page}?key=%2Flibrary%2Fmetadata%2F{movie.key}")
