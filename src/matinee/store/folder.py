"""The library folder: `library.json` points to one generation of arrays, and a build only ever adds another.

A generation is a file of data, a file of what is derived from that, and whatever has been fitted on first use.
"""

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from pathlib import Path

from matinee.data.arrays import Arrays, from_json
from matinee.data.errors import MatineeError
from matinee.data.home import home
from matinee.data.progress import report
from matinee.store import arrays as files
from matinee.store.formats import FORMAT, data_of, is_data

DERIVED = "derived"  # the part of a generation that is fitted to its data
POINTER, LOCK, EARLIER = "library.json", "library.lock", "earlier"
OURS = re.compile(r"library\.lock|(library\.json|[0-9a-f]{16}(\.[\w-]+)?\.arrays)(\.[0-9a-f]{8}\.partial)?")


def token() -> str:
    """Random, not a count, so that what is deleted and made again never repeats one."""
    return os.urandom(8).hex()


@dataclass(frozen=True)
class Manifest:
    sources: list[str]
    origin: str  # a digest of where the sources lay, to tell a rebuild from another library
    built: str
    size: int  # films and ratings
    generation: str = field(default_factory=token)
    lineage: str = field(default_factory=token)  # names its live changes, and stays through rebuilds
    format: int = FORMAT


@dataclass(frozen=True)
class Folder:
    path: Path

    def exists(self) -> bool:
        return (self.path / POINTER).is_file()

    def holds_library(self) -> bool:
        """Stricter than `exists`: a folder of sources may have a `library.json` of its own."""
        return self.exists() and any(self.path.glob("*.arrays"))

    def manifest(self) -> Manifest:
        if not self.exists():
            raise MatineeError(f"There is no library at {self.path}. Make one with: matinee build SOURCE --library DIR")
        try:
            stored = json.loads((self.path / POINTER).read_bytes())
            if stored["format"] > FORMAT:
                raise MatineeError(f"The library at {self.path} is from a newer Matinee. Upgrade Matinee to use it.")
            return Manifest(**stored)
        except (ValueError, KeyError, TypeError) as error:
            raise DamagedError(self.path) from error

    def load(self) -> tuple[Manifest, Arrays]:
        """Its data, and what was derived from it, which may be missing or out of date."""
        while True:
            manifest = self.manifest()
            try:
                data = data_of(manifest.format, files.read(self._file(manifest)), manifest.sources)
                derived = files.read_if_whole(self._file(manifest, DERIVED))
                if derived or self.manifest() == manifest:
                    return manifest, {**data, **derived}
            except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
                if self.manifest() == manifest:  # else a build has just moved on
                    raise DamagedError(self.path) from error

    def open(self, signature: str, derive: Callable[[Arrays], Arrays]) -> tuple[Manifest, Arrays]:
        """As `load`, but derived again if that was not done by a Matinee of this signature.

        One process does it while others wait. For a folder that cannot be written, it is kept in the user's own.
        """
        manifest, arrays = self.load()
        if _signature(arrays) == signature:
            return manifest, arrays
        data = {name: array for name, array in arrays.items() if is_data(name)}
        fit = cache(lambda: _derived_part(derive(data)))
        elsewhere = Folder(home() / DERIVED)
        if _signature(kept := files.read_if_whole(elsewhere._file(manifest, DERIVED))) == signature:
            return manifest, {**data, **kept}
        for folder in (self, elsewhere):
            with suppress(OSError):
                return manifest, {**data, **folder._derived_once(manifest, signature, fit)}
        return manifest, {**data, **fit()}

    def _derived_once(self, manifest: Manifest, signature: str, fit: Callable[[], Arrays]) -> Arrays:
        from filelock import FileLock

        path = self._file(manifest, DERIVED)
        self.path.mkdir(parents=True, exist_ok=True)
        report("Fitting the library for this version of Matinee")
        with FileLock(self.path / LOCK):
            if _signature(files.read_if_whole(path)) != signature:
                files.write(path, fit())
                for stale in set(self.path.glob(f"{manifest.generation}.*.arrays")) - {path}:
                    with suppress(OSError):
                        stale.unlink()
            return files.read(path)

    def earlier(self) -> list[tuple["Folder", Manifest]]:
        """The libraries that builds have replaced and kept."""
        kept = []
        for path in sorted(self.path.glob(f"{EARLIER}/*")):
            with suppress(MatineeError):
                kept.append((Folder(path), Folder(path).manifest()))
        return kept

    def check_writable(self) -> None:
        """A build may only take over a library, or what an unfinished build left, or nothing."""
        with suppress(DamagedError):
            if self.exists() and self.manifest():
                return
        names = [entry.name for entry in self.path.iterdir()] if self.path.is_dir() else []
        ours = all(OURS.fullmatch(name) or (name == EARLIER and LOCK in names) for name in names)
        if self.path.is_file() or not ours or names == [POINTER]:
            raise MatineeError(
                f"{self.path} holds something other than a library, and is left alone. Choose a new folder."
            )

    def save(
        self,
        manifest: Manifest,
        arrays: Arrays,
        lineage: str | None = None,
        worth_keeping: Callable[[Manifest], bool] = lambda old: False,
    ) -> Path | None:
        """Switch to a new generation, by default of the same lineage. Gives where the old library is kept, if it is."""
        from filelock import FileLock

        self.check_writable()
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            with FileLock(self.path / LOCK):
                self._sweep()  # what killed builds left may be what fills the disk
                try:
                    return self._switch(
                        replace(manifest, generation=token(), format=FORMAT), arrays, lineage, worth_keeping
                    )
                finally:
                    self._sweep()
        except OSError as error:
            raise MatineeError(
                f"Cannot write the library at {self.path}: {error.strerror or error}. Nothing was changed. "
                "Try again with free disk space, or name a folder you can write to with --library DIR."
            ) from error

    def _switch(
        self, manifest: Manifest, arrays: Arrays, lineage: str | None, worth_keeping: Callable[[Manifest], bool]
    ) -> Path | None:
        kept = None
        with suppress(DamagedError):
            if self.exists():
                old = self.manifest()
                manifest = replace(manifest, lineage=lineage or old.lineage)
                if worth_keeping(old):
                    name = f"{old.sources[0][:40]}-{old.origin[:6]}-{old.lineage[:6]}-{old.size}"
                    path = self.path / EARLIER / re.sub(r"[^\w-]+", "-", name)
                    Folder(path).save(*self.load())
                    kept = path
        files.write(self._file(manifest), {name: array for name, array in arrays.items() if is_data(name)})
        if derived := _derived_part(arrays):
            files.write(self._file(manifest, DERIVED), derived)
        files.write_whole(self.path / POINTER, json.dumps(asdict(manifest), indent=1).encode())
        return kept

    def _sweep(self) -> None:
        """Remove the files of every generation but the one pointed to."""
        with suppress(DamagedError):
            current = self.manifest().generation if self.exists() else None
            for entry in self.path.iterdir():
                if OURS.fullmatch(entry.name) and entry.name not in (POINTER, LOCK) and entry.name[:16] != current:
                    with suppress(OSError):  # Windows keeps a file that is still mapped; the next build takes it
                        entry.unlink()

    def disk_cache(self, manifest: Manifest, signature: str, name: str, fit: Callable[[], Arrays]) -> Arrays:
        """Arrays that are fitted on first use, and stored if the folder can be written."""
        path = self._file(manifest, f"{signature}-{name}")
        if arrays := files.read_if_whole(path):
            return arrays
        arrays = fit()
        with suppress(OSError):
            files.write(path, arrays)
        return arrays

    def _file(self, manifest: Manifest, part: str = "") -> Path:
        return self.path / ".".join(filter(None, [manifest.generation, part, "arrays"]))


def _derived_part(arrays: Arrays) -> Arrays:
    return {name: array for name, array in arrays.items() if not is_data(name)}


def _signature(arrays: Arrays) -> str:
    return str(from_json(arrays["signature"])) if "signature" in arrays else ""


class DamagedError(MatineeError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"The library at {path} is damaged. Build it again from its sources.")
