"""Whose live changes a build takes on. Ids mean nothing across services: person 1 of one is a stranger to another."""

from matinee.data.errors import MatineeError
from matinee.store.changes import Changes
from matinee.store.database import Database
from matinee.store.folder import DamagedError, Folder, Manifest, token

UNNAMED_SOURCE = "data frame"  # it has no path, so nothing tells that it is the same as last time
WHOSE_CHANGES = (
    "The library at {path} has live changes (ratings, films, withdrawals or erasures), and these are not the sources "
    "that it was built from. If they are of the same people and films, add --keep-changes. To start without the "
    "changes, add --fresh. In Python, these are keep_changes=True and fresh=True. Nothing was changed."
)


def choose(target: Folder | None, new: Manifest, keep_changes: bool | None = None) -> str:
    """The lineage of a library that is built into a folder. With `keep_changes` None, the sources must settle it."""
    if not target or not target.exists():
        return new.lineage
    try:
        old = target.manifest()
    except DamagedError:
        return new.lineage
    if keep_changes:
        return old.lineage
    if keep_changes is not None:
        return token() if new.lineage == old.lineage else new.lineage
    latest_first = sorted((kept for _, kept in target.earlier()), key=lambda kept: kept.built, reverse=True)
    if any(new.lineage == manifest.lineage for manifest in [old, *latest_first]):  # a copy, or going back
        return new.lineage
    for manifest in [old, *filter(has_changes, latest_first)]:
        if manifest.origin == new.origin and UNNAMED_SOURCE not in (*manifest.sources, *new.sources):
            return manifest.lineage
    if has_changes(old):
        raise MatineeError(WHOSE_CHANGES.format(path=target.path))
    return new.lineage


def has_changes(manifest: Manifest) -> bool:
    return Changes(Database(), manifest.lineage).exist()
