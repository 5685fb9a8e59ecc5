"""What Jellyfin and Plex have in common: users, their viewings, playlists, and a careful connection."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, Protocol, TypeVar
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, ValidationError

from matinee.data.entries import Entry
from matinee.data.errors import MatineeError
from matinee.data.progress import report
from matinee.sources.owned import OwnedFilm
from matinee.sources.services import http

TIMEOUT_S = 120.0  # a small server takes long over a page of films with their casts
PAGE = 500
MAX_ITEMS = 1_000_000
PLAYLIST_NAME = "Matinee picks"
Key = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,100}$")]  # goes into paths, so it must not lead to another route
Reply = TypeVar("Reply", bound=BaseModel)


class Keyed(Protocol):
    @property
    def key(self) -> str: ...


Item = TypeVar("Item", bound=Keyed)


class RefusedError(MatineeError):
    """The server answered, with a status that says no."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class User:
    id: str
    name: str


@dataclass(frozen=True)
class Viewings:
    """What a server says of one user, by its keys for the films."""

    visible: set[str] = field(default_factory=set)
    opinions: dict[str, Entry] = field(default_factory=dict)  # of those played, liked or rated; they name no film


@dataclass(frozen=True)
class Slot:
    """A place in a playlist."""

    key: str  # the film's
    id: str  # its own, by which it is removed


class MediaServer(ABC):
    """Only `create_playlist`, `add` and `remove` write to the server."""

    name: ClassVar[str]
    key_variable: ClassVar[str]
    key_help: ClassVar[str]
    holder: str  # names this server's films as the key may see them

    def __init__(self, url: str, key: str) -> None:
        self.url = _checked_address(url)
        if not re.fullmatch(r"[\w.~+/=-]+", key.strip(), re.ASCII):
            raise MatineeError(f"That is no key of {self.name}. Set {self.key_variable} to {self.key_help}.")
        self._client = http.session()
        self._client.headers.update({"Accept": "application/json", **self.headers(key.strip())})
        self._client.auth = lambda request: request  # or a .netrc file would replace the key

    @abstractmethod
    def headers(self, key: str) -> dict[str, str]: ...

    @abstractmethod
    def sign_in(self, profile: str | None) -> list[User]:
        """Set `holder`, and give the users whom the key may read. `profile` names one that the server does not."""

    @abstractmethod
    def films(self) -> list[OwnedFilm]: ...

    @abstractmethod
    def viewings(self, user: User) -> Viewings: ...

    @abstractmethod
    def account(self, user: User) -> str:
        """A name for the user that no other user of any server has."""

    @abstractmethod
    def create_playlist(self, user: User, keys: Sequence[str]) -> str:
        """A private one. Gives its id."""

    @abstractmethod
    def slots(self, user: User, playlist: str) -> list[Slot] | None:
        """None if the playlist is gone."""

    @abstractmethod
    def add(self, user: User, playlist: str, keys: Sequence[str]) -> None: ...

    @abstractmethod
    def remove(self, user: User, playlist: str, slots: Sequence[Slot]) -> None: ...

    def close(self) -> None:
        self._client.close()

    def read(self, shape: type[Reply], path: str, method: str = "GET", **options: Any) -> Reply:
        try:
            return shape.model_validate_json(self.send(method, path, **options))
        except ValidationError:
            raise MatineeError(
                f"{self.url} does not answer as {self.name} does, at {path}. Check the address."
            ) from None

    def send(self, method: str, path: str, **options: Any) -> bytes:
        """Only reading is tried again: a write that timed out may have been done."""
        try:
            if method == "GET":
                return http.retrying()(self._send, method, path, options)
            return self._send(method, path, options)
        except http.RequestError as error:
            raise MatineeError(f"{self.name} at {self.url} failed: {error}.") from None

    def _send(self, method: str, path: str, options: Mapping[str, Any]) -> bytes:
        address = self.url + path
        with http.request(self._client, method, address, TIMEOUT_S, allow_redirects=False, **options) as reply:
            status = reply.status_code
            if reply.is_redirect:
                raise MatineeError(
                    f"{self.url} redirects elsewhere, and the key is never sent on. Give the address that your "
                    f"browser ends up at for {self.name}, without its /web part."
                )
            if status in (401, 403):
                raise RefusedError(f"{self.name} refused the key. Set {self.key_variable} to {self.key_help}.", status)
            if status in (400, 404):
                raise RefusedError(f"{self.name} at {self.url} answered {path} with status {status}.", status)
            http.check_status(reply)
            return reply.content

    def paged(self, what: str, page: Callable[[int], tuple[Sequence[Item], int | None]]) -> list[Item]:
        """Every item, or an error. `page` gives the items from a place on and, if the server says it, the total."""
        items: dict[str, Item] = {}
        totals = set()
        while len(items) < MAX_ITEMS:
            start = len(items)
            some, total = page(start)
            totals.add(total)
            items |= {item.key: item for item in some}
            if len(items) != start + len(some) or len(totals) > 1:
                break
            if len(items) == total or (total is None and len(some) < PAGE):
                return list(items.values())
            if not some or (total is not None and len(items) > total):
                break
            report(f"Reading {what}", len(items) / total if total else None)
        raise MatineeError(f"{self.name} sent only part of {what}, or they changed meanwhile. Run this again.")


def _checked_address(url: str) -> str:
    """The message never repeats the address, which may hold a key."""
    try:
        parts = urlsplit(url.strip())
        is_plain = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_plain = False
    if not is_plain or parts.query or parts.username or not url.isprintable():
        raise MatineeError(
            "Give the server's plain address, as in http://localhost:8096, with no key or password in it."
        )
    path = re.sub(r"/web(/|/index\.html)?$", "", parts.path).rstrip("/")
    return f"{parts.scheme}://{parts.netloc}{path}"
