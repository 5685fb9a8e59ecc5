"""The command, as a user meets it."""

import csv
import io
import json
import os
import socket
import subprocess
import sys
from typing import NamedTuple

import planted
import pytest

import matinee
from matinee.cli import COMMANDS, main

ODD = ['=HYPERLINK("x")', "Evil\x1b[2J\x9b0m One", "[bold]Big[/] {0} $x^$", "千と千尋の神隠し"]
NAMED = ["Red Canyon", "Red Canyon", "Dust", "Devil", "Dust Devil", "Amélie", *ODD]  # Westerns: ids 4, 8, 12...


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.code == 0, self.err
        return list(csv.DictReader(io.StringIO(self.out)))

    @property
    def ids(self):
        return [int(row["id"]) for row in self.rows]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    films, folder = planted.films(), tmp_path_factory.mktemp("cli")
    films.loc[films.index[films.genres == "Western"][: len(NAMED)], "title"] = NAMED
    matinee.build(films, planted.ratings(), library=folder)
    return folder


@pytest.fixture
def run(folder, capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("MATINEE_LIBRARY", str(folder))
    monkeypatch.chdir(tmp_path)

    def run(*words):
        try:
            code = main(words)
        except SystemExit as stop:
            code = stop.code
        return Result(code, *capsys.readouterr())

    return run


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(run, command):
    assert command in run().out
    assert "--library" in run(command, "--help").out


@pytest.mark.parametrize(
    ("words", "columns"),
    [
        (["similar", "id:4"], "query,rank,id,title,year,score"),
        (["similar", "--all"], "query,rank,id,title,year,score"),
        (["search", "sheriff"], "query,rank,id,title,year,score"),
        (["recommend", "--like", "id:4"], "user,rank,id,title,year,score"),
        (["recommend", "--all-users"], "user,rank,id,title,year,score"),
    ],
)
def test_the_formats_hold_one_list(run, words, columns):
    table, text, document = (run(*words, "-n", "3", "--format", format) for format in ("table", "csv", "json"))
    lists = json.loads(document.out)
    picks = [pick for each in (lists if isinstance(lists, list) else [lists]) for pick in each["picks"]]
    assert text.out.startswith(columns)
    assert text.ids == [pick["id"] for pick in picks]
    assert [row["rank"] for row in text.rows[:3]] == ["1", "2", "3"]
    assert all(pick["title"] in table.out for pick in picks if pick["title"].isprintable())


def test_each_film_gets_a_list_of_its_own(run):
    rows = run("similar", "id:4", "id:5", "-n", "2", "--format", "csv").rows
    assert [(row["query"], planted.world(row["id"])) for row in rows] == [("4", 0), ("4", 0), ("5", 1), ("5", 1)]


def test_notes_stay_out_of_the_results(run):
    result = run("similar", "red canyon", "--format", "json")
    assert "There is also Red Canyon" in result.err
    assert len(json.loads(result.out)["picks"]) == 10


def test_an_option_of_another_method_is_pointed_out(run):
    assert "--metric has no effect" in run("similar", "id:4", "--metric", "pearson").err
    assert "no effect" not in run("similar", "id:4", "--metric", "pearson", "--method", "ratings").err


def test_a_title_typed_without_quotes(run):
    assert run("similar", "red", "canyon").out == run("similar", "red canyon").out
    ambiguous = run("similar", "dust", "devil", "-n", "1", "--format", "csv")
    assert [row["query"] for row in ambiguous.rows] == ["12", "16"]
    assert '"dust devil"' in ambiguous.err


def test_a_terminal_is_asked_for_a_film(run, monkeypatch):
    monkeypatch.setattr("sys.stdin", typed := io.StringIO("amelie\n"))
    assert run("similar").code == 1
    typed.isatty = lambda: True
    result = run("similar")
    assert "favourite movie" in result.err
    assert "Films like Amélie" in result.out


def test_filters_and_a_shelf(run, tmp_path):
    asked = ["recommend", "--like", "id:4", "--format", "csv"]
    ids = run(*asked, "--not-genre", "western,romance", "--max-runtime", "120").ids
    assert len(ids) == 10
    assert all(planted.world(id) in (1, 3) and id <= 40 for id in ids)
    for name in ("Dust (1983)", "Devil (1984)", "Not Here (2020)"):
        (tmp_path / "shelf" / name).mkdir(parents=True)
    (tmp_path / "seen.txt").write_text("Devil\n")
    assert sorted(run(*asked, "--among", "shelf").ids) == [12, 16]
    assert run(*asked, "--among", "shelf", "--exclude", "seen.txt").ids == [12]


def test_a_group_gets_a_prediction_for_each(run):
    row = run("recommend", "--user", "1", "2", "--format", "csv").rows[0]
    assert 0.5 <= float(row["predicted 1"]) <= 5
    assert 0.5 <= float(row["predicted 2"]) <= 5


def test_a_profile_from_first_rating_to_deletion(run, tmp_path):
    (tmp_path / "seen.txt").write_text("Dust, 1983, 5\nUnheard Of, 1999, 4\n")
    summary, *_, saved = run("import", "seen.txt").err.splitlines()
    assert summary == "seen.txt: 2 rows, 1 matched, 1 not in this library."
    assert "2 films new" in saved
    assert "0 films new" in run("import", "seen.txt").err
    first, second, third = run("recommend", "-n", "3", "--format", "csv").ids
    for id, stars in ((first, "4,5"), (second, "not-interested"), (third, "watchlist")):
        assert run("rate", f"id:{id}", stars).code == 0
    assert not {12, first, second} & {*run("recommend", "-n", "80", "--format", "csv").ids}
    assert run("recommend", "--watchlist", "--format", "csv").ids == [third]

    (tmp_path / "export.csv").write_text(run("profile", "export").out, encoding="utf-8")
    assert run("import", "export.csv", "--profile", "copy").code == 0
    assert run("recommend", "--profile", "copy", "--format", "csv").ids == run("recommend", "--format", "csv").ids

    assert "Removed Dust (1983)" in run("profile", "remove", "me", "dust").err
    assert run("profile", "remove", "me", "unheard of").code == 0
    assert run("profile", "delete", "copy").code == 0
    assert run("profile", "--format", "csv").rows == [{"profile": "me", "entries": "3"}]


def test_a_correction_is_remembered_until_it_is_undone(run, tmp_path):
    (tmp_path / "seen.txt").write_text("Dust\nUnheard Of\n")

    def matched(*more):
        return [row["id"] for row in run("match", "seen.txt", "--format", "csv", *more).rows]

    assert run("match", "seen.txt", "--format", "csv").out.startswith("row,title,year,id,status")
    assert matched() == ["12", ""]
    assert matched("--fix", "Unheard Of", "Devil", "--fix", "Dust", "None") == matched() == ["", "16"]
    assert matched("--unfix", "Dust") == ["12", "16"]


def test_pairs_score_as_single_comparisons_do(run, tmp_path):
    (tmp_path / "pairs.csv").write_text("a,b\n4,8\n4,5\n4,999\n")
    alike, unlike, unknown = run("compare", "--pairs", "pairs.csv", "--format", "csv").rows
    assert float(alike["score"]) == json.loads(run("compare", "id:4", "id:8", "--format", "json").out)["score"]
    assert float(alike["score"]) > float(unlike["score"])
    assert unknown == {"id": "4", "other": "999", "score": ""}


def test_info(run):
    assert run("info").out.startswith("80 films, 600 ratings, 40 people")
    assert sum(json.loads(run("info", "--format", "json").out)["histogram"].values()) == 600


@pytest.mark.parametrize("format", ["table", "csv", "json", "letterboxd"])
def test_titles_stay_text(run, format):
    result = run("similar", "id:4", "id:32", "id:36", "-n", "80", "--format", format)
    assert result.out.replace("\n", "").isprintable()
    assert ODD[2] in result.out
    if format in ("csv", "letterboxd"):
        assert f"'{ODD[0]}" in [row.get("title") or row["Title"] for row in result.rows]


def test_a_chart_holds_the_titles(run, tmp_path):
    assert run("similar", "id:4", "-n", "30", "--plot", "chart.svg").code == 0
    assert ODD[2] in (tmp_path / "chart.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("similar|dust bowl blues", "Did you mean:\n  Dust"),
        ("similar|dust|-n|0", "from 1 to"),
        ("similar|dust|-n|many", "matinee similar --help"),
        ("similar|dust|--nonsense", "matinee similar --help"),
        ("similar|dust|--variety|nan", "from 0 to 1"),
        ("similar|dust|--min-score|nan", "must be a number"),
        ("similar|dust|--min-year|2000|--max-year|1990", "is above max-year"),
        ("similar|dust|--genre|westren", "Did you mean:\n  Western"),
        ("similar|dust|--language|french", "cannot filter"),
        ("similar|dust|--among|absent.csv", "no file or folder"),
        ("similar|dust|--plot|chart", ".png"),
        ("similar|dust|--library|absent", "no library at absent"),
        ("similar|dust|--all", "not both"),
        ("recommend", "Say who"),
        ("recommend|--like|dust|--dislike|id:12", "both liked and disliked"),
        ("recommend|--user|999", "999"),
        ("recommend|--history|.", "Expected a table"),
        ("recommend|--profile|nobody", "no profile called"),
        ("compare|dust", "two films"),
        ("rate|dust|nan", "0.5 to 5"),
        ("rate|dust|great", "0.5 to 5"),
        ("match|--fix| |dust", "Give the title"),
        ("profile|load|absent.jsonl", "absent.jsonl: No such file"),
        ("build|", "is empty"),
        ("build|films.csv|--library|", "is empty"),
    ],
)
def test_bad_input_gets_a_message_and_changes_nothing(run, tmp_path, words, message):
    result = run(*words.split("|"))
    assert result.code
    assert message in result.err
    assert not result.out
    assert not list(tmp_path.iterdir())


def test_a_port_that_is_taken(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run("serve", "--port", str(taken.getsockname()[1]))
    assert result.code == 1
    assert "another --port" in result.err
    assert "Serving" not in result.err


def test_ctrl_c_is_no_error(run, monkeypatch):
    def interrupted(library):
        raise KeyboardInterrupt

    monkeypatch.setattr(matinee, "open", interrupted)
    assert run("info") == (130, "", "Stopped.\n")


def test_an_answer_is_utf8_and_needs_no_home_and_no_heavy_import(folder, tmp_path):
    (tmp_path / "file").touch()
    env = os.environ | {"MATINEE_HOME": str(tmp_path / "file" / "home"), "PYTHONIOENCODING": "ascii", "LC_ALL": "C"}
    words = ["-X", "importtime", "-m", "matinee", "similar", "id:4", "-n", "80", "--format", "csv", "--library", folder]
    result = subprocess.run([sys.executable, *words], env=env, capture_output=True, encoding="utf-8", check=True)
    assert ODD[3] in result.stdout
    imported = {line.split()[-1] for line in result.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"scipy", "numba", "duckdb", "rich", "rapidfuzz"}


def test_a_reader_may_stop_early(folder):
    words = [sys.executable, "-m", "matinee", "similar", "id:4", "--format", "csv", "--library", folder]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
