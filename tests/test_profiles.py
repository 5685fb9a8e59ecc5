import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import pytest
from postgres import PASSWORD, postgres  # noqa: F401
from shelf_of_films import TITLES, film, finder_of, named

from matinee.data.entries import Entry, taste
from matinee.data.errors import MatineeError, NotFoundError, UnavailableError
from matinee.sources.histories import read_history
from matinee.store.changes import Changes
from matinee.store.database import Database
from matinee.store.dumps import dump, load
from matinee.store.engines import file_uri
from matinee.store.migrations import MIGRATIONS
from matinee.store.profiles import Profiles
from matinee.store.profiles.layers import FilmState
from matinee.store.profiles.uploads import Uploads

finder = finder_of()
HEAT, ALIEN = film(finder, "Heat"), film(finder, "Alien")
EXPORT = [
    Entry("Heat", 1995, imdb="tt0113277", stars=2, time=1_500_000_000),
    Entry("Alien", 1979, liked=True, plays=3),
    Entry("=Equals", 2015, kind="watchlist"),
    Entry("Rare; 100% 'new'?", 2026, "Ünbekannt", stars=3.5),
    Entry("Dune", 1984, tmdb="7", television=True),
]
WRITER = """
import sys
from matinee.data.entries import Entry
from matinee.store.profiles import Profiles
profiles = Profiles()
for batch in range(int(sys.argv[2])):
    profiles.add("me", [Entry(f"{sys.argv[1]} {batch}", year, stars=4) for year in range(1990, 2000)])
    print(batch, flush=True)
"""


@pytest.fixture
def server(request):
    return request.getfixturevalue("postgres")


@pytest.fixture(params=["sqlite", "postgres"])
def profiles(request, monkeypatch):
    if request.param == "postgres":
        monkeypatch.setenv("MATINEE_DATABASE", request.getfixturevalue("server").fresh())
    return Profiles(finder=lambda: finder)


def person(profiles, library=finder):
    return taste("me", *profiles.matched("me", library))


def stars(profiles, library=finder):
    me = person(profiles, library)
    return dict(zip(named(library, me.films), me.stars.tolist(), strict=True))


def writer(name, batches):
    return subprocess.Popen([sys.executable, "-c", WRITER, name, str(batches)], stdout=subprocess.PIPE)


def test_reading_creates_nothing(profiles, home):
    assert (profiles.names(), profiles.revision("me"), profiles.match([Entry("Heat")], finder)) == ([], None, [8])
    with pytest.raises(NotFoundError):
        profiles.entries("me")
    assert profiles.database.read(profiles.database.engine.has_schema) == []
    assert not home.exists()


def test_importing_twice_changes_nothing(profiles):
    assert profiles.add("me", EXPORT) == 5
    profiles.rate("Me", HEAT, 5)
    before = profiles.entries("me"), profiles.revision("me")
    assert profiles.add("me", EXPORT) == 0
    assert (profiles.entries("me"), profiles.revision("me")) == before
    assert stars(profiles) == {"Heat (1995)": 5, "Alien (1979)": 4.5}


def test_another_server_sees_each_change(profiles):
    other, revisions = Profiles(), set()
    for rating in (1, 4.5, 2):
        profiles.rate("me", HEAT, rating)
        assert stars(other) == {"Heat (1995)": rating}
        revisions.add(other.revision("me"))
    assert len(revisions) == 3


def test_marks_and_removal(profiles):
    profiles.add("me", EXPORT)
    profiles.mark("me", HEAT, "watched")
    profiles.mark("me", film(finder, "Aliens"), "not interested")
    assert stars(profiles)["Heat (1995)"] == 2
    assert named(finder, person(profiles).unwanted) == ["Aliens (1986)"]
    assert profiles.remove("me", HEAT) == 1
    assert profiles.remove_outside("me", "rare 100 new") == 1
    assert profiles.remove("me", ALIEN, "watchlist") == 0
    assert stars(profiles) == {"Alien (1979)": 4.5}


def test_the_day_of_rating_decides_and_the_day_of_watching_stays(profiles):
    profiles.add("me", [Entry("Heat", 1995, stars=5, time=100, rated=900)])
    profiles.add("me", [Entry("Heat", 1995, imdb="tt0113277", stars=2, time=500, rated=500)])
    assert profiles.state("me", HEAT) == FilmState(seen=True, time=500, plays=1, rating=5, rated=900)
    profiles.rate("me", HEAT, 3)
    [heat] = profiles.entries("me")
    assert (heat.stars, heat.time, heat.origin) == (3, 500, "matinee")
    assert len(profiles.export("me").splitlines()) == 2


def test_a_rating_outranks_an_export_whose_clock_is_ahead(profiles):
    profiles.add("me", ahead := [Entry("Heat", 1995, stars=1, rated=4_000_000_000)])
    profiles.rate("me", HEAT, 4)
    assert (profiles.add("me", ahead), stars(profiles)) == (0, {"Heat (1995)": 4})


def test_a_film_outside_the_library_is_one_row_unless_ids_differ(profiles):
    profiles.add("me", [Entry("Far Off", 2030, stars=2, rated=1), Entry("Twin", 2030, imdb="tt1")])
    profiles.add("me", [Entry("Far off", 2030, imdb="tt9", stars=4, rated=2), Entry("Twin", 2030, imdb="tt2")])
    assert [(entry.imdb, entry.stars) for entry in profiles.entries("me")] == [("tt1", None), ("tt2", None), ("tt9", 4)]


def test_an_export_keeps_two_films_that_this_library_takes_for_one(profiles):
    profiles.add("me", [Entry("Alien", 1979, stars=5), Entry("Alien", 1980, stars=1)])
    assert len(profiles.entries("me")) == 1
    assert [line.split(",")[1] for line in profiles.export("me").splitlines()[1:]] == ["1979", "1980"]


def test_what_was_removed_or_cleared_stays_so_until_it_happens_again(profiles):
    old = [Entry("Heat", 1995, stars=2, rated=5), Entry("Alien", 1979, stars=3, time=7), Entry("Far Off", 2030)]
    profiles.add("me", old)
    assert (profiles.remove("me", HEAT), profiles.clear_stars("me", ALIEN)) == (1, 1)
    assert profiles.remove_outside("me", "far off") == 1
    again = profiles.import_entries("me", [*old, Entry(imdb="tt0113277", title="Heat", stars=1, rated=6)])
    assert (again.changed, again.kept_out) == (0, 2)
    assert [(entry.title, entry.stars, entry.time) for entry in profiles.entries("me")] == [("Alien", None, 7)]
    assert profiles.add("me", [replace(old[0], time=4_000_000_000), replace(old[1], rated=4_000_000_000)]) == 2
    assert {entry.title: entry.stars for entry in profiles.entries("me")} == {"Heat": None, "Alien": 3}


def test_any_import_can_be_undone(profiles):
    first = profiles.import_entries("me", [Entry("Heat", 1995, stars=2, rated=1), Entry("Alien", 1979)], "a.csv")
    second = profiles.import_entries("me", [Entry("Heat", 1995, stars=5, rated=2), Entry("1917", 2019)], "b.csv")
    assert (second.added, second.updated, profiles.imports("me")) == (1, 1, [first, second])
    profiles.rate("me", ALIEN, 4)
    assert profiles.undo_import("me").changed == 2
    assert stars(profiles) == {"Heat (1995)": 2, "Alien (1979)": 4}
    assert profiles.undo_import("me", first.id).changed == 1
    assert stars(profiles) == {"Alien (1979)": 4}
    with pytest.raises(NotFoundError, match="no import"):
        profiles.undo_import("me", first.id)


def test_restoring_a_state_undoes_any_steps(profiles):
    profiles.add("me", [EXPORT[0], Entry("Heat", 1995, kind="watchlist", time=9)])
    steps = [
        lambda: profiles.rate("me", HEAT, chance.choice([1, 4.5])),
        lambda: profiles.mark("me", HEAT, chance.choice(["watched", "watchlist", "not interested"])),
        lambda: profiles.remove("me", HEAT, chance.choice([None, "watched", "watchlist"])),
        lambda: profiles.clear_stars("me", HEAT),
    ]
    chance = random.Random(0)
    states = []
    for _ in range(25):
        states.append(profiles.state("me", HEAT))
        chance.choice(steps)()
    for state in reversed(states):
        profiles.restore("me", HEAT, state)
        assert profiles.state("me", HEAT) == state
    profiles.undo_import("me")  # nothing of the steps is left either
    assert profiles.entries("me") == []


def test_a_service_is_the_truth_for_what_it_knows(profiles):
    assert profiles.sync("me", "jellyfin", [Entry("Heat", 1995), Entry("Alien", 1979, liked=True)]) == 2
    profiles.rate("me", HEAT, 3)
    assert profiles.sync("me", "jellyfin", now := [Entry("1917", 2019, liked=True)]) == 2
    revision = profiles.revision("me")
    assert (profiles.sync("me", "jellyfin", now), profiles.revision("me")) == (0, revision)
    assert {entry.title: entry.origin for entry in profiles.entries("me")} == {
        "Heat": "matinee",
        "1917": "service:jellyfin",
    }


def test_uploads_expire_and_are_bounded(profiles, monkeypatch):
    uploads = Uploads(profiles)
    monkeypatch.setattr("matinee.store.profiles.uploads.MAX_WAITING", 1)
    ids = []
    for second in range(3):
        monkeypatch.setattr("time.time", lambda second=second: 2e9 + second)
        ids.append(uploads.hold("a.csv", "list", EXPORT, []).id)
    assert uploads.get(ids[-1]).entries == EXPORT
    assert "Heat" not in "".join(dump(profiles.database))
    with pytest.raises(NotFoundError):
        uploads.get(ids[0])
    monkeypatch.setattr("time.time", lambda: 3e9)
    with pytest.raises(NotFoundError):
        uploads.get(ids[-1])


def test_settings_and_a_profile_that_must_exist(profiles):
    with pytest.raises(NotFoundError):
        profiles.rate("kid", HEAT, 4, create=False)
    assert (profiles.create("Kid"), profiles.create("kid")) == (True, False)
    profiles.configure("kid", {"age": 9, "colour": "red"})
    profiles.configure("kid", {"colour": None})
    assert Profiles().settings("KID") == {"age": 9}


def test_profiles_outlive_libraries(profiles):
    profiles.add("me", EXPORT)
    profiles.rate("me", film(finder, "Heat (1986)"), 1)
    bigger = finder_of(["Ünbekannt (2026)", *reversed(TITLES)])
    assert stars(profiles, bigger) == stars(profiles) | {"Ünbekannt (2026)": 3.5}
    assert stars(profiles)["Heat (1986)"] == 1


def test_corrections(profiles):
    profiles.add("me", EXPORT)
    before = profiles.revision("me")
    profiles.correct("heat (1995)", film(finder, "Heat (1986)"))
    profiles.correct("Alien (1979)", None)
    assert profiles.revision("me") != before
    profiles.rate("me", HEAT, 5)
    assert stars(profiles) == {"Heat (1986)": 2, "Heat (1995)": 5}
    assert profiles.match([Entry("Alien", 1979), Entry("Alien")], finder) == [None, ALIEN.row]
    profiles.uncorrect("Alien (1979)")
    assert list(profiles.corrections()) == ["heat (1995)"]


def test_export_reads_back(profiles, tmp_path):
    profiles.add("me", EXPORT)
    profiles.mark("me", film(finder, "1917"), "not interested")
    (path := tmp_path / "me.csv").write_bytes(profiles.export("me").encode())
    assert "\n'=Equals" in profiles.export("me")
    profiles.add("copy", read_history(path).entries)
    assert profiles.entries("copy") == profiles.entries("me")


def test_bad_input_changes_nothing(profiles):
    for name, rating in (("", 3), ("a\0", 3), ("x" * 65, 3), ("me", 7), ("me", float("nan"))):
        with pytest.raises(MatineeError):
            profiles.rate(name, HEAT, rating)
    assert profiles.names() == []
    assert profiles.add("o'brien?", [Entry("\0\ud800" + "字" * 5000)]) == 1


def test_delete(profiles, home):
    profiles.add("secretive", EXPORT)
    profiles.rate("me", ALIEN, 3)
    profiles.delete("secretive")
    assert profiles.names() == ["me"]
    left = "".join(dump(profiles.database)).encode() + b"".join(file.read_bytes() for file in home.glob("*"))
    assert b"secretive" not in left
    assert b"tt0113277" not in left


def test_processes_and_threads_write_at_once(profiles):
    with writer("a", 10) as first, writer("b", 10) as second, ThreadPoolExecutor(4) as pool:
        first.stdout.readline()
        list(pool.map(lambda row: profiles.rate("me", finder.films[row], 3), range(20)))
        assert (first.wait(), second.wait()) == (0, 0)
    assert len(Profiles().entries("me")) == 220


def test_a_killed_import_is_whole_or_absent(profiles):
    with writer("a", 10**6) as process:
        for _ in range(5):
            process.stdout.readline()
        process.kill()
        acknowledged = 5 + len(process.stdout.readlines())
    assert len(Profiles().entries("me")) in (10 * acknowledged, 10 * acknowledged + 10)


def test_migration_and_a_newer_schema(profiles):
    profiles.rate("me", HEAT, 4)
    MIGRATIONS.append(["ALTER TABLE matinee_profiles ADD COLUMN colour TEXT DEFAULT 'red'"])
    try:
        assert Database().read("SELECT name, colour FROM matinee_profiles") == [("me", "red")]
    finally:
        MIGRATIONS.pop()
    for use in (lambda: profiles.rate("me", HEAT, 1), Profiles().names):
        with pytest.raises(MatineeError, match="newer Matinee"):
            use()


@pytest.mark.parametrize("path", sorted(Path(__file__).parent.glob("fixtures/profiles-*")), ids=lambda path: path.name)
def test_every_released_version_opens(path, tmp_path):
    if path.suffix == ".db":
        database = Database(Path(shutil.copy(path, tmp_path)))
    else:
        load(database := Database(), path.read_text().splitlines())
    assert Profiles(database).entries("me") == sorted(EXPORT, key=lambda entry: entry.time)
    assert stars(Profiles(database)) == {"Heat (1986)": 2, "Alien (1979)": 4.5}
    assert Profiles(database).add("me", EXPORT) == 0
    if path.stem != "profiles-1":
        assert {e.title: e.stars for e in Profiles(database).entries("sam")} == {"1917": None, "Heat": 4}
        assert (Profiles(database).settings("sam"), Profiles(database).undo_import("sam").source) == (
            {"age": 9},
            "sam.csv",
        )
        assert [person for person, _ in Changes(database, "fixture").unwanted(None)] == ["ada"]


def test_schema_1_is_migrated_where_it_lies(profiles, monkeypatch):
    lines = (Path(__file__).parent / "fixtures/profiles-1.jsonl").read_text().splitlines()
    with monkeypatch.context() as released:
        for module in ("database", "dumps"):
            released.setattr(f"matinee.store.{module}.MIGRATIONS", MIGRATIONS[:1])
        load(old := Database(), lines)
        with old.write() as session:
            cells = "'me', '1917|2019|5', 6, '1917', 2019, '', '', '', '5', 'watched', 4, 0, 1700000000, 1, 0, 0"
            session.run(f"INSERT INTO matinee_entries VALUES ({cells})")
    *imported, own = profiles.entries("me")
    assert imported == sorted(EXPORT, key=lambda entry: entry.time)
    assert (own.origin, own.rated, imported[0].origin) == ("matinee", 1_700_000_000, "import:earlier")
    assert profiles.database.read("SELECT stars, time, rated FROM matinee_ratings") == [(4.5, 1.5e9, 1.5e9)]


def test_a_dump_of_schema_1_loads_into_either_engine(profiles):
    lines = (Path(__file__).parent / "fixtures/profiles-1.jsonl").read_text().splitlines()
    assert load(profiles.database, lines) == 12
    assert stars(profiles) == {"Heat (1986)": 2, "Alien (1979)": 4.5}


def test_an_older_database_that_cannot_be_written_still_answers(tmp_path, monkeypatch):
    path = Path(shutil.copy(Path(__file__).parent / "fixtures/profiles-1.db", tmp_path))
    before = path.read_bytes()
    monkeypatch.setattr("os.access", lambda *_: False)
    assert len(Profiles(Database(path)).entries("me")) == len(EXPORT)
    assert path.read_bytes() == before


def test_any_path_can_hold_the_database(tmp_path):
    assert file_uri(PureWindowsPath(r"\\nas\my films\p.db")) == "file:////nas/my%20films/p.db"
    assert file_uri(PureWindowsPath(r"C:\Users\p.db")) == "file:///C:/Users/p.db"
    path = tmp_path / "ü #%41" / "p.db"
    Profiles(Database(path)).create("me")
    share = path if sys.platform == "win32" else Path(f"/{path}")  # two slashes, as a share has
    assert Profiles(Database(share)).names() == ["me"]


def test_a_full_disk_keeps_the_old_state():
    (profiles := Profiles()).rate("me", HEAT, 4)
    profiles.database.read("PRAGMA max_page_count = 1")  # on the kept connection: the file may not grow
    with pytest.raises(UnavailableError, match="full"):
        profiles.add("me", [Entry(f"Film {number}") for number in range(500)])
    assert len(profiles.entries("me")) == 1


def test_a_damaged_file_is_named_and_left_alone(home):
    Profiles().add("me", EXPORT)
    (path := home / "profiles.db").write_bytes(cut := path.read_bytes()[:6000])
    with pytest.raises(MatineeError, match=r"profiles\.db is damaged"):
        Profiles().rate("me", HEAT, 4)
    assert path.read_bytes() == cut


def test_moving_between_engines(server, tmp_path):
    (here := Profiles()).add("me", EXPORT)
    here.correct("Heat", ALIEN)
    there, back = Database(server.fresh()), Database(tmp_path / "back.db")
    with pytest.raises(MatineeError, match="not a whole dump"):
        load(there, dump(here.database)[:-1])
    assert load(there, dump(here.database)) == load(back, dump(there)) == 8
    assert sorted(dump(back)) == sorted(dump(here.database))
    with pytest.raises(MatineeError, match="not empty"):
        load(there, dump(back))


def test_service_resumes_by_itself(server):
    url = server.fresh()
    profiles, idle = Profiles(Database(url)), Profiles(Database(url))
    profiles.rate("me", HEAT, 4)
    idle.names()
    server.stop()
    try:
        for use in (profiles.names, lambda: profiles.rate("me", HEAT, 1)):
            with pytest.raises(UnavailableError):
                use()
    finally:
        server.start()
    idle.rate("me", ALIEN, 3)
    assert stars(profiles) == {"Heat (1995)": 4, "Alien (1979)": 3}


def test_the_password_stays_out_of_messages(server):
    url = server.url()
    for wrong in (url.replace(PASSWORD, f"{PASSWORD}%zz"), url.replace(PASSWORD, f"{PASSWORD}2"), url[1:], url + "x"):
        with pytest.raises(MatineeError) as refusal:
            Profiles(Database(wrong)).names()
        assert PASSWORD not in str(refusal.value)
