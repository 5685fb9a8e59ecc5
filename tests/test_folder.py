"""The library folder: what a build may replace, and what it keeps."""

import shlex
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import planted
import pytest

import matinee
from matinee import MatineeError
from matinee.cli import main
from matinee.store import arrays
from matinee.store.folder import LOCK, POINTER, Folder, Manifest

MANIFEST = Manifest(["films.csv"], "origin", "today", 1)


def catalogue(path, size):
    planted.films()[:size].to_csv(path, index=False)
    return path


def names(folder):
    return {entry.name for entry in folder.iterdir()}


def test_arrays_come_back_as_they_were(tmp_path):
    stored = {
        "none": np.empty((0, 3), np.float32),
        "flag": np.array(True),
        "turned": np.arange(15, dtype=np.int16).reshape(3, 5).T,
        "strided": np.arange(9.0)[::2],
    }
    arrays.write(tmp_path / "all", stored)
    for name, array in arrays.read(tmp_path / "all").items():
        np.testing.assert_array_equal(array, stored.pop(name), strict=True)
    assert not stored


def test_an_open_library_outlives_a_rebuild(tmp_path):
    old = matinee.build(planted.films(), library=tmp_path / "library")
    before = repr(old.similar(1, method="tfidf"))
    new = matinee.build(planted.films()[:10], library=tmp_path / "library", keep_changes=True)
    assert repr(old.similar(1, method="tfidf")) == before
    assert len(matinee.open(tmp_path / "library").films) == 10
    assert new.manifest.lineage == old.manifest.lineage


def test_a_build_that_cannot_read_its_sources_changes_nothing(tmp_path):
    old = matinee.build(planted.films(), library=tmp_path / "library")
    (tmp_path / "notes.csv").write_text("colour,size\nred,1\n")
    with pytest.raises(MatineeError, match="no column of titles"):
        matinee.build(tmp_path / "notes.csv", library=tmp_path / "library")
    assert matinee.open(tmp_path / "library").manifest == old.manifest


@pytest.mark.parametrize("step", [1, 2])
def test_a_write_that_fails_leaves_the_old_generation_alone(tmp_path, monkeypatch, step):
    folder, write, writes = Folder(tmp_path), arrays.write_whole, []
    folder.save(MANIFEST, {"films.x": np.array([1])})
    before = names(tmp_path)

    def failing(*args):
        writes.append(args)
        if len(writes) == step:
            raise OSError(5, "Input/output error")
        write(*args)

    monkeypatch.setattr(arrays, "write_whole", failing)
    with pytest.raises(MatineeError, match=r"Input/output error\. Nothing was changed"):
        folder.save(MANIFEST, {"films.x": np.array([2])})
    assert folder.load()[1]["films.x"] == 1
    assert names(tmp_path) == before


def test_readers_see_whole_generations_while_builds_compete(tmp_path):
    folder = Folder(tmp_path)

    def build(number):
        folder.save(replace(MANIFEST, size=number), {"films.x": np.full(5000, number)})

    build(0)
    with ThreadPoolExecutor(4) as pool:
        builds = [pool.submit(build, number) for number in range(1, 17)]
        while True:
            manifest, stored = folder.load()
            assert (stored["films.x"] == manifest.size).all()
            if all(each.done() for each in builds):
                break
    assert [each.exception() for each in builds] == [None] * 16
    assert folder.manifest().size > 0


def test_what_a_killed_first_build_left_is_taken_over(tmp_path):
    for name in (LOCK, "0123456789abcdef.arrays", "fedcba9876543210.arrays.01234567.partial"):
        (tmp_path / name).write_text("half")
    Folder(tmp_path).save(MANIFEST, {"films.x": np.array([1])})
    assert names(tmp_path) - {LOCK} == {POINTER, f"{Folder(tmp_path).manifest().generation}.arrays"}


@pytest.mark.parametrize("name", ["target", "target/thesis.txt", "target/library.json", "target/earlier/photo.jpg"])
def test_what_is_not_a_library_is_never_overwritten(tmp_path, name):
    (own := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    own.write_text('{"books": []}')
    before = set(tmp_path.rglob("*"))
    with pytest.raises(MatineeError, match="left alone"):
        matinee.build(planted.films(), library=tmp_path / "target")
    assert set(tmp_path.rglob("*")) == before
    assert own.read_text() == '{"books": []}'


def test_a_rebuild_spares_the_users_files_in_a_library(tmp_path):
    Folder(tmp_path).save(MANIFEST, {"films.x": np.array([1])})
    (tmp_path / "notes.txt").write_text("mine")
    Folder(tmp_path).save(MANIFEST, {"films.x": np.array([2])})
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_the_message_leads_back_to_a_replaced_library(tmp_path, capsys):
    big, small = catalogue(tmp_path / "big.csv", 80), catalogue(tmp_path / "small.csv", 8)
    for source in (big, big):
        assert main(["build", str(source)]) == 0
    assert "go back" not in capsys.readouterr().err
    words = ["build", str(small)]
    for size in (8, 80, 8):  # going back keeps the other in turn
        assert main(words) == 0
        assert len(matinee.open().films) == size
        words = shlex.split(capsys.readouterr().err.split("To go back to it: matinee ")[1].splitlines()[0])
        big.unlink(missing_ok=True)


def test_a_source_that_has_shrunk_does_not_cost_the_library(tmp_path, home):
    for size in (80, 8):
        matinee.build(catalogue(tmp_path / "films.csv", size), save=True)
    assert [len(matinee.open(kept).films) for kept in (home / "library/earlier").iterdir()] == [80]


def test_a_library_is_no_table_of_films(tmp_path):
    films = catalogue(tmp_path / "films.csv", 8)
    for _ in range(2):
        assert len(matinee.build(tmp_path, library=tmp_path / "built").films) == 8
    with pytest.raises(MatineeError, match="only be copied"):
        matinee.build(tmp_path / "built", films)


def test_a_source_may_be_called_library_json(tmp_path):
    planted.films()[:8].to_json(tmp_path / "library.json", orient="records")
    assert len(matinee.build(tmp_path).films) == 8


def test_which_library_answers(tmp_path, monkeypatch):
    matinee.build(planted.films()[:5], save=True)
    matinee.build(planted.films()[:6], library=tmp_path / "from-variable")
    matinee.build(planted.films()[:7], library=tmp_path / "named")
    assert len(matinee.open().films) == 5
    monkeypatch.setenv("MATINEE_LIBRARY", str(tmp_path / "from-variable"))
    assert len(matinee.open().films) == 6
    assert len(matinee.open(tmp_path / "named").films) == 7
    monkeypatch.setenv("MATINEE_LIBRARY", str(tmp_path / "absent"))
    with pytest.raises(MatineeError, match="no library at"):
        matinee.open()
