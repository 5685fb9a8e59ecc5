"""Kills, full disks and damaged files: each ends in the old state or a clear message, never a wrong answer."""

import json
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import planted
import pytest

import matinee
from matinee import MatineeError
from matinee.cli import main
from matinee.data.entries import Entry
from matinee.store import arrays
from matinee.store.folder import LOCK, POINTER
from matinee.store.formats import FORMAT
from matinee.store.profiles import Profiles

# Runs the given commands round and round, with the round's number for {}, and says when each is done.
FOREVER = """
import itertools, json, sys
from matinee.cli import main
for number, words in enumerate(itertools.cycle(json.loads(sys.argv[1]))):
    assert main([word.replace("{}", str(number)) for word in words]) == 0
    print(number, flush=True)
"""
# Runs the command, which gets a signal while it holds a copy of what it reads.
SIGNALLED = """
import signal, sys
from matinee.__main__ import start
from matinee.sources import catalogue
number = int(sys.argv.pop())
catalogue.merged = lambda *parts: signal.raise_signal(number)
start()
"""
ROWS = 300  # of a history


def killed(commands, seed):
    """Kill at a random moment of a command that is under way, and give how many had finished."""
    words = [sys.executable, "-c", FOREVER, json.dumps(commands, default=str)]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout.readline()
        began = time.monotonic()
        assert process.stdout.readline()
        time.sleep(random.Random(seed).uniform(0, 2) * (time.monotonic() - began))
        assert process.poll() is None
        process.kill()
        return 2 + len(process.stdout.readlines())


def answers(folder):
    library = matinee.open(folder)
    return repr([library.similar(1), library.similar(1, method="tfidf"), library.recommend(like=2)])


def seeds(quick, thorough):
    return [*range(quick), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(quick, thorough))]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Two catalogues, and a library of each."""
    folder = tmp_path_factory.mktemp("faults")
    for name, size in (("old", 80), ("new", 60)):
        planted.films()[:size].to_csv(folder / f"{name}.csv", index=False)
        matinee.build(folder / f"{name}.csv", library=folder / name)
    assert answers(folder / "old") != answers(folder / "new")
    return folder


@pytest.fixture
def library(built, tmp_path):
    return shutil.copytree(built / "old", tmp_path / "library")


@pytest.fixture
def history(tmp_path):
    (path := tmp_path / "history.csv").write_text("Title,Year\n" + "".join(f"Film {n},1999\n" for n in range(ROWS)))
    return path


@contextmanager
def no_room(folder, room):
    """For the block, `folder` is on a real disk with this many bytes free or, unless we may mount one, seems to be."""
    resource = pytest.importorskip("resource")
    saved = shutil.copytree(folder, folder.with_name("saved"))
    mount = ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", folder]
    if shutil.which("mount") and subprocess.run(mount, capture_output=True).returncode == 0:
        try:
            shutil.copytree(saved, folder, dirs_exist_ok=True)
            (folder / "ballast").write_bytes(bytes(shutil.disk_usage(folder).free - room))
            yield
            shutil.rmtree(saved)
            shutil.copytree(folder, saved, ignore=shutil.ignore_patterns("ballast"))
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)
        shutil.rmtree(folder)
        saved.rename(folder)
    else:
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("seed", seeds(2, 8))
@pytest.mark.parametrize("suffix", ["", pytest.param(".csv", marks=pytest.mark.slow)], ids=["copy", "fit"])
def test_a_killed_build_loses_no_library(built, home, suffix, seed):
    """Copying a library is nearly all writing, so that is where its kills land."""
    killed([["build", built / f"{name}{suffix}"] for name in ("old", "new")], seed)
    kept = [pointer.parent for pointer in home.glob(f"library/earlier/*/{POINTER}")]
    assert {answers(None), *map(answers, kept)} == {answers(built / "old"), answers(built / "new")}
    generation = matinee.build(built / "old", save=True).manifest.generation
    ours = {POINTER, LOCK, f"{generation}.arrays", f"{generation}.derived.arrays", "earlier"}
    assert {entry.name for entry in (home / "library").iterdir()} <= ours


@pytest.mark.parametrize("seed", seeds(1, 8))
def test_a_killed_import_is_all_or_nothing(library, history, seed):
    finished = killed([["import", history, "--profile", "person {}", "--library", library]], seed)
    profiles = Profiles()
    assert len(profiles.names()) in (finished, finished + 1)
    assert {len(profiles.entries(name)) for name in profiles.names()} == {ROWS}
    assert main(["import", str(history), "--library", str(library)]) == 0


def test_a_replace_waits_for_a_reader_as_windows_needs(tmp_path, monkeypatch):
    refusals = [PermissionError(), PermissionError()]
    replace = type(tmp_path).replace

    def replace_once_closed(new, path):
        if refusals:
            raise refusals.pop()
        return replace(new, path)

    monkeypatch.setattr(type(tmp_path), "replace", replace_once_closed)
    monkeypatch.setattr(arrays, "REPLACE_TIMEOUT_S", 5)
    arrays.write_whole(tmp_path / "pointer", b"new")
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("pointer", b"new")]


def test_two_processes_build_into_one_folder(built, library):
    words = [sys.executable, "-m", "matinee", "build", "--library", library]
    builds = [subprocess.Popen([*words, built / name], stderr=subprocess.DEVNULL) for name in ("new", "old")]
    assert [build.wait() for build in builds] == [0, 0]
    assert answers(library) in (answers(built / "old"), answers(built / "new"))


@pytest.mark.parametrize("room", [0, 8192])
def test_a_build_on_a_full_disk(built, library, room):
    before = set(library.iterdir())
    with no_room(library, room), pytest.raises(MatineeError, match=r"Nothing was changed.*free disk space"):
        matinee.build(built / "new", library=library)
    assert set(library.iterdir()) == before
    assert answers(library) == answers(built / "old")


def test_answers_on_a_full_disk(built, library):
    for fitted_on_first_use in library.glob("*.*.arrays"):
        fitted_on_first_use.unlink()
    with no_room(library, 0):
        found = answers(library)
    assert found == answers(built / "old")


@pytest.mark.parametrize("room", [0, 40960])
def test_an_import_on_a_full_disk(home, room):
    Profiles().add("me", [Entry("Heat", 1995, stars=5)])
    entries = [Entry(f"Film {number}") for number in range(5000)]
    with no_room(home, room), pytest.raises(MatineeError, match=r"Nothing was changed.*free disk space"):
        Profiles().add("me", entries)
    assert Profiles().entries("me") == [Entry("Heat", 1995, stars=5)]
    assert Profiles().add("me", entries) == len(entries)


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.9999, None], ids=str)
def test_each_file_cut_short_or_gone(built, library, tmp_path, share):
    right = answers(library)
    files = sorted(entry.name for entry in library.iterdir())
    assert len(files) >= 3  # the pointer, the arrays, and those fitted on first use
    for name in files:
        damaged = shutil.copytree(library, tmp_path / f"without {name}")
        whole = (damaged / name).read_bytes()
        (damaged / name).unlink()
        if share is not None:
            (damaged / name).write_bytes(whole[: int(share * len(whole))])
        try:
            assert answers(damaged) == right
        except MatineeError as error:
            assert "is damaged. Build it again" in str(error) or "There is no library" in str(error)
            matinee.build(built / "old", library=damaged)
            assert answers(damaged) == right


@pytest.mark.parametrize("share", [0.01, 0.5, 0.9])
def test_a_database_cut_short(home, share):
    Profiles().add("me", entries := [Entry(f"Film {number}") for number in range(ROWS)])
    whole = (home / "profiles.db").read_bytes()
    (home / "profiles.db").write_bytes(cut := whole[: int(share * len(whole))])
    for use in (lambda: Profiles().entries("me"), lambda: Profiles().add("me", entries)):
        with pytest.raises(MatineeError, match="is damaged"):
            use()
    assert (home / "profiles.db").read_bytes() == cut


def test_a_library_from_a_newer_version_is_neither_read_nor_replaced(built, library, capsys):
    (library / POINTER).write_text(json.dumps({"format": FORMAT + 1, "parts": ["unknown"]}))
    before = {entry: entry.read_bytes() for entry in library.iterdir()}
    for words in (["similar", "id:1"], ["build", str(built / "new.csv")]):
        assert main([*words, "--library", str(library)]) == 1
        assert "from a newer Matinee. Upgrade" in capsys.readouterr().err
    assert {entry: entry.read_bytes() for entry in library.iterdir()} == before


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_command_that_is_told_to_end_leaves_no_scratch(built, tmp_path, monkeypatch, name):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    words = [sys.executable, "-c", SIGNALLED, "build", built / "old.csv", str(number := signal.Signals[name].value)]
    assert subprocess.run(words, capture_output=True).returncode == -number
    assert not list(scratch.iterdir())
