import csv
import io
import json
import runpy

import numpy as np
import pandas as pd
import planted
import pytest

import matinee
from matinee import MatineeError
from matinee.cli import main
from matinee.data.ratings import Ratings
from matinee.evaluation import metrics, splits, write_split
from matinee.evaluation.refit import FittedSplit
from matinee.pipeline.methods import RECOMMEND
from matinee.sources.tables.pairs import read_pairs, read_picks

FILMS, RATINGS = planted.films(), planted.ratings()
OWN = """
import numpy as np

def worlds(history, known):
    print("thinking")
    genres = np.array(known.films.text("genres"))
    return (genres[:, None] == genres[history.films]).sum(1)

def broken(history, known):
    return 1 / 0

def short(history, known):
    return [1, 2]
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    matinee.build(FILMS, RATINGS, library=(folder := tmp_path_factory.mktemp("planted")))
    return folder


@pytest.fixture
def library(folder):
    return matinee.open(folder)


@pytest.fixture
def holdout(shared):
    return runpy.run_path(str(shared.parent / "tools/holdout.py"))


@pytest.fixture
def command(folder, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own.py").write_text(OWN)
    return lambda *words: (main(["evaluate", "--library", str(folder), *words]), *capsys.readouterr())


def pairs(frame):
    return sorted(zip(frame.userId, frame.movieId, strict=True))


def refit(library, split="random"):
    return FittedSplit.of(library.fitted, splits.make_split(library.films, library.fitted.ratings, split, 0, 100), [])


@pytest.mark.parametrize("split", ["random", "later", "next", "cold"])
def test_splits_and_ndcg_agree_with_holdout(holdout, split, tmp_path):
    ratings = RATINGS.assign(timestamp=RATINGS.timestamp // 300 * 300)  # with ties
    library = matinee.build(FILMS, ratings)
    write_split(library.fitted, tmp_path, split=split, seed=3)
    known, hidden = holdout["split"](ratings, split, 3)
    assert pairs(pd.read_csv(tmp_path / "hidden.csv")) == pairs(hidden)
    assert pairs(pd.read_csv(tmp_path / "ratings.csv")) == pairs(known)

    among = tmp_path / "among.csv" if split == "cold" else None
    lists = matinee.build(FILMS, tmp_path / "ratings.csv").recommend_to_all(among=among, n=12)
    picks = pd.DataFrame(
        [(int(ps.subject), p.rank, p.film.id) for ps in lists for p in ps], columns=["user", "rank", "id"]
    )
    untidy = pd.concat([picks[20:].sample(frac=0.8, random_state=0), picks.assign(rank=picks["rank"] + 1)[20::7]])
    untidy.to_csv(tmp_path / "untidy.csv", index=False)
    report = library.evaluate(methods=["hybrid", tmp_path / "untidy.csv"], split=split, seed=3)
    assert report.methods[0]["ndcg"] == pytest.approx(holdout["ndcg"](hidden, picks), abs=1e-5)
    assert report.methods[1]["ndcg"] == pytest.approx(holdout["ndcg"](hidden, untidy), abs=1e-5)


def test_nothing_hidden_reaches_the_refit(library):
    """Another library, in which the cold films have other ratings, another fame and tags, is refitted the same."""
    first = refit(library, "cold")
    cold = [first.fitted.films[row].id for row in first.among]
    more = pd.DataFrame(
        [(p, f, 5, 10**9) for at, f in enumerate(cold) for p in range(1, at + 2)], columns=RATINGS.columns
    )
    other = matinee.build(FILMS.assign(tags="secret"), pd.concat([RATINGS[~RATINGS.movieId.isin(cold)], more]))
    second = refit(other, "cold")
    assert "tags" in other.films
    assert not first.fitted.arrays["popularity.watched"][first.among].any()
    np.testing.assert_equal(dict(first.fitted.arrays), dict(second.fitted.arrays))


def test_vectors_of_content_are_carried_over_unless_made_from_tags(library):
    for source, carried in ((library, True), (matinee.build(FILMS.assign(tags="secret"), RATINGS), False)):
        angles = np.array([film.id for film in map(source.film, map(int, source.films.text("id")))], np.float32)
        source.fitted.arrays["encoded.meaning.vectors"] = np.stack([np.sin(angles), np.cos(angles)], 1)
        fitted = refit(source).fitted
        assert ("encoded.meaning.vectors" in fitted.arrays) == carried
        if carried:
            ids = np.array(fitted.films.text("id"), np.float32)
            np.testing.assert_allclose(fitted.arrays["encoded.meaning.vectors"][:, 0], np.sin(ids), atol=1e-6)


def test_measures_by_hand(library):
    wanted = library.fitted.ratings.of([matinee.Taste.of("a", [5, 7]), matinee.Taste.of("b", [1])])
    found = metrics.accuracy(np.array([[1, 5, -1], [-1, -1, -1]]), wanted)
    assert found["ndcg"] == pytest.approx([(1 / np.log2(3)) / (1 + 1 / np.log2(3)), 0])
    assert (found["recall"].tolist(), found["precision"].tolist()) == ([0.5, 0], [1 / 3, 0])
    a, near, far = (library.film(id).row for id in (1, 5, 2))
    same, alike, apart = metrics.diversity(library.fitted, np.array([[a, a], [a, near], [a, far]]))
    assert (same, apart) == pytest.approx((0, 1), abs=1e-6)
    assert 0 < alike < 1
    bits = np.log2(41 / ((RATINGS.movieId == 1).sum() + 1))
    assert metrics.novelty(library.fitted, np.array([[a, -1]])) == pytest.approx([bits])
    mean, low, high = metrics.interval(np.arange(400) % 2, np.ones(400))
    assert (mean, low, high) == pytest.approx((0.5, 0.451, 0.549), abs=0.008)


def test_discovery_and_sameness_by_hand():
    likes = Ratings.of([matinee.Taste.of(str(p), [0, 1] if p < 3 else [0]) for p in range(8)])
    gains = metrics.self_information(likes, 3)
    assert gains == pytest.approx([0, 1, 3])
    relevant = Ratings.of([matinee.Taste.of("a", [0, 1, 2])] * 3)
    found = metrics.discovery(np.array([[2, 1], [0, 1], [0, -1]]), relevant, gains)
    assert found == pytest.approx([1, (1 / np.log2(3)) / (3 + 1 / np.log2(3)), 0])
    assert metrics.sameness(np.tile(np.arange(10), (50, 1))) == 1
    assert metrics.sameness(np.arange(500).reshape(50, 10)) == 20 / 500
    assert metrics.sameness(np.full((3, 10), -1)) == 0


def test_newcomers_are_strangers_who_name_five_favourites(library, tmp_path):
    assert "shown.csv" in write_split(library.fitted, tmp_path, split="newcomer")
    train, shown, hidden = (pd.read_csv(tmp_path / f"{name}.csv") for name in ("ratings", "shown", "hidden"))
    assert shown.groupby("userId").size().tolist() == [5] * 8
    assert set(shown.userId) == set(hidden.userId) == set(RATINGS.userId) - set(train.userId)
    assert pairs(pd.concat([train, shown, hidden])) == pairs(RATINGS)
    assert set(pairs(shown)) <= set(pairs(RATINGS.query("rating >= 4.5")))
    assert set(shown.rating) == {5}
    assert shown.timestamp.isna().all()

    report = library.evaluate(methods=["popular", "hybrid"], split="newcomer")
    assert report["hybrid"]["discovery"] > 2 * report["popular"]["discovery"]
    assert report["hybrid"]["sameness"] < report["popular"]["sameness"] == 1


def test_a_function_is_ranked_like_a_built_in_method(library):
    def counts(history, known):
        return (known.matrix > 0).sum(0), np.full(len(known.films), 4)

    report = library.evaluate(methods=["popular", counts], people=25)
    assert report["counts"]["ndcg"] == report["popular"]["ndcg"] > 0
    assert report["counts"]["lead_low"] == report["counts"]["lead_high"] == 0
    hidden = splits.make_split(library.films, library.fitted.ratings, "random", 0, 25).hidden
    assert report["counts"]["rmse"] == pytest.approx(np.sqrt(np.mean((hidden.stars - 4) ** 2)), abs=1e-5)
    assert (report.people, report.hidden) == (25, 75)
    assert "sample of 25 of the 40" in report.notes[0]


def test_watches_without_stars_or_content_are_evaluated():
    report = matinee.build(RATINGS[["userId", "movieId"]]).evaluate()
    assert report["hybrid"]["ndcg"] > 2 * report["popular"]["ndcg"]
    assert report["hybrid"]["rmse"] is report["hybrid"]["diversity"] is None


@pytest.mark.slow
def test_a_person_whose_every_rating_is_hidden_still_gets_a_list():
    loners = pd.DataFrame({"userId": FILMS.movieId + 100, "movieId": FILMS.movieId, "rating": 5, "timestamp": 10**9})
    report = matinee.build(FILMS, pd.concat([RATINGS, loners])).evaluate(split="cold", n=80)
    assert [row["recall"] for row in report.methods] == [1] * len(RECOMMEND)


@pytest.mark.parametrize(
    ("sources", "split", "message"),
    [
        ([FILMS], "random", "no ratings"),
        ([RATINGS.drop(columns="timestamp")], "next", "needs the time"),
        ([RATINGS.assign(timestamp=10**9 + RATINGS.index)], "later", "each side of a day's break"),
        ([RATINGS.groupby("userId").head(4)], "random", "five ratings"),
        ([RATINGS.groupby("userId").head(9)], "newcomer", "ten films with 4.5 stars"),
        ([RATINGS], "fold", "Choose from random"),
    ],
)
def test_a_split_that_the_data_cannot_give_says_so(sources, split, message):
    with pytest.raises(MatineeError, match=message):
        matinee.build(*sources).evaluate(split=split)


def test_the_command_in_every_format(command, tmp_path):
    code, out, _ = command("--method", "popular", "own.py:worlds", "--format", "json")
    popular, own = json.loads(out)["methods"]
    assert code == 0
    assert popular["ndcg_high"] < own["ndcg_low"] < own["ndcg"] < own["ndcg_high"]
    rows = list(csv.DictReader(io.StringIO(command("--format", "csv")[1])))
    assert [row["method"] for row in rows] == list(RECOMMEND)
    assert f"{popular['ndcg']:.3f}" in command("--method", "popular", "--plot", "chart.svg")[1]
    assert "NDCG" in (tmp_path / "chart.svg").read_text(encoding="utf-8")


def test_a_file_of_picks_from_a_written_split(command, tmp_path):
    assert command("--write-split", "split", "--split", "next")[0] == 0
    hidden = pd.read_csv("split/hidden.csv").query("rating >= 4")
    hidden.to_csv("perfect.csv", sep=";", index=False)
    _, out, err = command("--split", "next", "--method", "perfect.csv", "--format", "json")
    assert (json.loads(out)["methods"][0]["ndcg"], "perfect.csv:" in err) == (1, False)
    assert "made from this split and seed?" in command("--method", "perfect.csv")[2]
    before = (tmp_path / "split/ratings.csv").read_bytes()
    assert "already holds ratings.csv" in command("--write-split", "split")[2]
    assert (tmp_path / "split/ratings.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--method own.py:broken", "broken failed at line 10 of own.py: ZeroDivisionError"),
        ("--method own.py:short", "a score for each of the 80 films"),
        ("--method own.py:missing", "has no function 'missing'"),
        ("--method gone.py:score", "gone.py"),
        ("--method own.py", "FILE.py:FUNCTION"),
        ("--method eese", "one of hybrid"),
        ("--seed -1", "0 or more"),
        ("-n 5000", "from 1 to 1,000"),
    ],
)
def test_mistakes_get_a_message(command, words, message):
    code, out, err = command(*words.split())
    assert (code, out) == (1, "")
    assert message in err


@pytest.mark.parametrize(
    "text",
    [
        "movieId,otherId,similar\n3,1,1\n1,999,0\n3,1,1\n",
        "3,1\n1,999\n\n3,1",
        "A; B\r\n3; 1\r\n1; 999\r\n3; 1\r\n",
        "My pairs\n\nid\tother\n3\t1\n1\t999\n3\t1\n",
        "3,1,1,1\n1,999,0,1\n3,1,1,1\n",
        "3\t1\t1\t1\n1\t999\t0\t1\n3\t1\t1\t1\n",
        "3,1,\n1,999,x\n3,1,y\n",
    ],
)
def test_pairs_however_they_were_saved(tmp_path, text):
    (tmp_path / "pairs.csv").write_bytes(text.encode())
    assert read_pairs(tmp_path / "pairs.csv", {"1", "3"}.__contains__, []) == [("3", "1"), ("1", "999"), ("3", "1")]


def test_pairs_of_ids_that_are_words(tmp_path):
    (tmp_path / "pairs.csv").write_text("s1,s1\ns2,\n")
    assert read_pairs(tmp_path / "pairs.csv", {"s1"}.__contains__, []) == [("s1", "s1"), ("s2", "")]


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (lambda path: read_pairs(path, bool, []), "id\n1\n2\n", "two columns"),
        (lambda path: read_pairs(path, str.isdecimal, []), "id,other\n", "no pairs"),
        (lambda path: read_picks(path, []), "who,what\n1,2\n", "needs the columns user, rank and id"),
        (lambda path: read_picks(path, []), "user,rank,id\n1,0,2\n", "count from 1"),
    ],
)
def test_a_table_of_the_wrong_shape_says_so(tmp_path, read, text, message):
    (tmp_path / "table.csv").write_text(text)
    with pytest.raises(MatineeError, match=message):
        read(tmp_path / "table.csv")
