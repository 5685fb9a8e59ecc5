import os
from pathlib import Path

import pytest

import matinee

SHARED = Path(__file__).parents[2] / "shared"


def lacking(reason):
    """Skip for users; in CI everything must run."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets, which may not be redistributed."""
    if not (SHARED / "data").is_dir():
        lacking("needs the public data sets in ../shared/data")
    return SHARED / "data"


@pytest.fixture(autouse=True)
def home(tmp_path, tmp_path_factory, monkeypatch):
    """No test sees or changes the user's own library and profiles."""
    monkeypatch.setenv("MATINEE_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("MATINEE_LIBRARY", raising=False)
    monkeypatch.delenv("MATINEE_DATABASE", raising=False)
    monkeypatch.setenv("TMPDIR", str(tmp_path_factory.getbasetemp()))  # killed processes leave their scratch there
    return tmp_path / "home"


@pytest.fixture(scope="session")
def starter_folder(tmp_path_factory):
    """The starter, fitted once for the whole run. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("starter")
    matinee.build("starter", library=folder)
    return folder


@pytest.fixture
def starter(starter_folder):
    return matinee.open(starter_folder)
