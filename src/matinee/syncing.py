"""Keeping a library, its profiles and a media server's playlists in step with that server."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace

from filelock import FileLock

from matinee import building, opening
from matinee.data import names
from matinee.data.arrays import add_prefix
from matinee.data.entries import Entry
from matinee.data.errors import MatineeError, NotFoundError
from matinee.data.finder import Finder
from matinee.data.home import Place, home
from matinee.data.reasons import counted
from matinee.data.typed import typed
from matinee.library import Library
from matinee.sources.owned import OwnedFilm
from matinee.sources.owned.joining import joined
from matinee.sources.services.jellyfin import Jellyfin
from matinee.sources.services.media_server import MediaServer, User, Viewings
from matinee.sources.services.plex import Plex
from matinee.store.folder import Folder
from matinee.store.live.catalogue import films_of
from matinee.store.live.references import Reference
from matinee.store.profiles import Profiles
from matinee.store.profiles.tables import LONGEST_NAME, checked, with_film
from matinee.training.fitting import pretrained

SERVERS: dict[str, type[MediaServer]] = {"jellyfin": Jellyfin, "plex": Plex}
MAX_PLAYLIST = 100  # their keys must fit in one address
ACCOUNTS = "accounts"  # a profile's setting: for each of its accounts, the id of the playlist that Matinee made, or ""


@dataclass
class Synced:
    library: Library
    report: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)  # playlists that could not be written; the rest was done


@typed
def sync(
    service: str,
    url: str,
    key: str,
    *,
    library: Place | None = None,
    users: Mapping[str, str] | None = None,
    profile: str | None = None,
    playlist: int | None = None,
) -> Synced:
    """Read a server's films into the library, and what each user played, liked and rated into a profile.

    `users` limits it to some of them, and gives each a profile, or "" for their usual one. `profile` is that of the
    only user. `playlist` is the length of a private playlist of picks for each. The server is read whole before
    anything is changed. Where there is no library yet, one is made from the starter.
    """
    if service not in SERVERS:
        raise MatineeError(f"There is no service {service!r}. Choose from {', '.join(SERVERS)}.")
    if playlist is not None and not 1 <= playlist <= MAX_PLAYLIST:
        raise MatineeError(f"A playlist holds from 1 to {MAX_PLAYLIST} films, not {playlist}.")
    target = opening.folder(library)
    target.check_writable()
    with closing(SERVERS[service](url, key)) as server:
        chosen = _chosen(server.sign_in(profile and checked(profile)), users, profile)
        films = server.films()
        if not films:
            raise MatineeError(f"{server.name} lists no films, so nothing was changed.")
        viewings = {user: server.viewings(user) for user in chosen}
        home().mkdir(parents=True, exist_ok=True)
        with FileLock(home() / "sync.lock"):  # two runs from cron would each save a library without the other's films
            synced, ids = _update_library(server, films, target)
            entries = {film.key: replace(film.entry, id=f"{service}:{film.key}") for film in films}
            for user, wanted in chosen.items():
                member = Member(server, user, viewings[user], synced)
                member.sync(wanted, entries, ids, playlist)
    return synced


def _chosen(known: Sequence[User], users: Mapping[str, str] | None, profile: str | None) -> dict[User, str]:
    """The users to read, each with the profile that was asked for, or ""."""
    by_name = {user.name.casefold(): user for user in known}
    chosen = {} if users else dict.fromkeys(known, "")
    for name, wanted in (users or {}).items():
        if name.casefold() not in by_name:
            raise NotFoundError(f"This key reads no user called {name!r}.", [user.name for user in known])
        chosen[by_name[name.casefold()]] = wanted and checked(wanted)
    if profile and len(chosen) != 1:
        raise MatineeError(f"--profile is for one user, and there are {len(chosen)}. Say which with --user NAME.")
    return dict.fromkeys(chosen, checked(profile)) if profile else chosen


def _update_library(server: MediaServer, films: Sequence[OwnedFilm], target: Folder) -> tuple[Synced, dict[str, str]]:
    """Also gives the library's id for each of the server's keys. Only new films or facts need a new fit."""
    is_new = not target.exists()
    old = opening.open(opening.STARTER if is_new else target.path)
    built = old.live.built.fitted
    films = _not_withdrawn(old, films)
    result = joined(built.films, films, server.holder)
    ids = {film.key: result.films.texts["id"][row] for film, row in zip(films, result.rows, strict=True)}
    report = [result.summary(server.name)]
    if is_new:
        report.append(f"The starter stays as it is. A copy of it with your films is now the library at {target.path}")
    elif result.films is built.films:
        return Synced(old, report), ids
    sources = list(dict.fromkeys([*old.manifest.sources, server.name]))
    if result.has_new_facts:
        job = building.from_library(old.manifest, built.arrays)
        dataset = replace(job.dataset, films=result.films, sources=sources)
        more = {**job.more, **pretrained(built)}  # a few more films teach the rankers nothing new
        new = building.build(replace(job, dataset=dataset, more=more), target)
    else:
        arrays = {**built.arrays, **add_prefix("films", result.films.arrays())}
        new = building.install(building.Built(replace(old.manifest, sources=sources), arrays, []), target, False)
    return Synced(Library(new.manifest, new.arrays, target), report + new.report), ids


def _not_withdrawn(library: Library, films: Sequence[OwnedFilm]) -> Sequence[OwnedFilm]:
    """A film that a build left out as withdrawn is not to come back as a new one."""
    gone = [change for change in library.view.overlay.absent.values() if change.withdrawn]
    if not gone:
        return films
    withdrawn = films_of([Reference.parse(change.names[-1]).facts() for change in gone])
    matches = Finder(withdrawn, names.fit(withdrawn)).judge(film.entry for film in films)
    return [film for film, match in zip(films, matches, strict=True) if match.row is None or match.doubt]


@dataclass
class Member:
    """One user of a server."""

    server: MediaServer
    user: User
    viewings: Viewings
    synced: Synced

    @property
    def profiles(self) -> Profiles:
        return self.synced.library.profiles

    @property
    def account(self) -> str:
        return self.server.account(self.user)

    def sync(self, wanted: str, entries: Mapping[str, Entry], ids: Mapping[str, str], playlist: int | None) -> None:
        """`entries` name the server's films and `ids` are the library's, both by the server's keys."""
        visible = [key for key in entries if key in self.viewings.visible]
        if not visible:
            self.synced.report.append(f"{self.user.name} may see no film, so their profile was left as it is.")
            return
        profile = self._profile(wanted)
        opinions = self.viewings.opinions
        said = [with_film(opinions[key], entries[key]) for key in visible if key in opinions]
        changed = self.profiles.sync(profile, self.account, said, about=[entries[key] for key in visible])
        self.synced.report.append(
            f"Profile {profile}: {counted(len(said))} played, liked or rated, {changed:,} changed."
        )
        if not playlist:
            return
        try:
            outcome = self._update_playlist(
                profile, {ids[key]: key for key in reversed(visible) if key in ids}, playlist
            )
            self.synced.report.append(f"The playlist of {self.user.name} {outcome}")
        except MatineeError as error:
            self.synced.failures.append(f"The playlist of {self.user.name} is not up to date. {error}")

    def _profile(self, wanted: str) -> str:
        """The one that was asked for; else the one of last time, even if the user was renamed; else their name."""
        last = next((name for name in self.profiles.names() if self.account in self._accounts(name)), None)
        own_name = "".join(filter(str.isprintable, self.user.name)).replace("/", "-")[:LONGEST_NAME]
        profile = wanted or last or checked(own_name)
        if profile != last:
            self.profiles.create(profile)
            self._remember(profile, self._accounts(last)[self.account] if last else "")
        if last and profile != last:
            self.profiles.sync(last, self.account, [])
            self._remember(last, None)
        return profile

    def _accounts(self, profile: str) -> dict[str, str]:
        return dict(self.profiles.settings(profile).get(ACCOUNTS, {}))

    def _remember(self, profile: str, playlist: str | None) -> None:
        """None forgets the account."""
        accounts = {**self._accounts(profile), self.account: playlist}
        self.profiles.configure(profile, {ACCOUNTS: {name: id for name, id in accounts.items() if id is not None}})

    def _update_playlist(self, profile: str, keys: Mapping[str, str], length: int) -> str:
        """`keys` are those of the films that the user may see, by their ids. Gives the end of a sentence."""
        picks = self.synced.library.recommend(profile=profile, among=list(keys), n=length)
        wanted = [keys[pick.film.text("id")] for pick in picks]
        if not wanted:
            return " ".join(["was left as it is.", *picks.notes])
        playlist = self._accounts(profile)[self.account]
        slots = self.server.slots(self.user, playlist) if playlist else None
        if slots is None:
            self._remember(profile, self.server.create_playlist(self.user, wanted))
            return f"was made, with {counted(len(wanted))}."
        stale = [slot for slot in slots if slot.key not in wanted]
        fresh = [key for key in wanted if key not in {slot.key for slot in slots}]
        # Removing comes first, so that a server that refuses it does not see the playlist grow for ever.
        # But one film stays until the new ones are in, so that a failure never leaves it empty.
        early = stale[:-1] if len(stale) == len(slots) else stale
        if early:
            self.server.remove(self.user, playlist, early)
        if fresh:
            self.server.add(self.user, playlist, fresh)
        if late := stale[len(early) :]:
            self.server.remove(self.user, playlist, late)
        return f"gained {counted(len(fresh))}, and lost {len(stale):,}." if fresh or stale else "is up to date."
