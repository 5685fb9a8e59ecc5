import io
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from postgres import PASSWORD, postgres  # noqa: F401
from shelf_of_films import TITLES, film, finder_of, named

from matinee.data.entries import Entry, taste
from matinee.data.errors import MatineeError, NotFoundError, UnavailableError
from matinee.sources.histories import read_history
from matinee.store.database import Database
from matinee.store.migrations import MIGRATIONS
from matinee.store.profiles import Profiles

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
    return Profiles()


def person(profiles, library=finder):
    entries = profiles.entries("me")
    return taste("me", entries, profiles.match(entries, library))


def stars(profiles, library=finder):
    me = person(profiles, library)
    return dict(zip(named(library, me.films), me.stars.tolist(), strict=True))


def writer(name, batches):
    return subprocess.Popen([sys.executable, "-c", WRITER, name, str(batches)], stdout=subprocess.PIPE)


def dumped(database):
    database.dump(out := io.StringIO())
    return out.getvalue().splitlines()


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
    assert profiles.remove("me", HEAT, finder) == 2
    assert profiles.remove("me", "rare 100 new", finder) == 1
    assert profiles.remove("me", ALIEN, finder, "watchlist") == 0
    assert stars(profiles) == {"Alien (1979)": 4.5}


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
    left = "".join(dumped(profiles.database)).encode() + b"".join(file.read_bytes() for file in home.glob("*"))
    assert b"secretive" not in left
    assert b"tt0113277" not in left


def test_processes_and_threads_write_at_once(profiles):
    with writer("a", 10) as first, writer("b", 10) as second, ThreadPoolExecutor(4) as pool:
        first.stdout.readline()
        list(pool.map(lambda row: profiles.rate("me", finder.films[row], 3), range(20)))
        assert (first.wait(), second.wait()) == (0, 0)
    assert len(profiles.entries("me")) == 220


def test_a_killed_import_is_whole_or_absent(profiles):
    with writer("a", 10**6) as process:
        for _ in range(5):
            process.stdout.readline()
        process.kill()
        acknowledged = 5 + len(process.stdout.readlines())
    assert len(profiles.entries("me")) in (10 * acknowledged, 10 * acknowledged + 10)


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
        (database := Database()).load(path.read_text().splitlines())
    assert Profiles(database).entries("me") == sorted(EXPORT, key=lambda entry: entry.time)
    assert stars(Profiles(database)) == {"Heat (1986)": 2, "Alien (1979)": 4.5}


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
        there.load(dumped(here.database)[:-1])
    assert there.load(dumped(here.database)) == back.load(dumped(there)) == 7
    assert sorted(dumped(back)) == sorted(dumped(here.database))
    with pytest.raises(MatineeError, match="not empty"):
        there.load(dumped(back))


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
