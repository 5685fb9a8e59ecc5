"""Spark gives what one machine gives. The sample is made small, so that the executors count most people."""

import shutil
import sys
from itertools import count

import cluster
import manual
import numpy as np
import pandas as pd
import planted
import pytest
from conftest import lacking

import matinee
from matinee import MatineeError, cli
from matinee.models import partitions
from matinee.spark import explained, session

slow = pytest.mark.slow
PEOPLE, SAMPLE = 600, 120


@pytest.fixture(autouse=True)
def small_sample(monkeypatch):
    monkeypatch.setattr(partitions, "SAMPLE", SAMPLE)
    monkeypatch.setattr(partitions, "BLOCK", 2500)


@pytest.fixture(scope="module")
def standalone(tmp_path_factory):
    if not cluster.available():
        lacking("needs the spark extra and Java")
    with cluster.running(tmp_path_factory.mktemp("cluster")) as running:
        yield running


@pytest.fixture(scope="module")
def spark(standalone):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_SUBMIT_ARGS", "--conf spark.driver.host=127.0.0.1 pyspark-shell")
        with session(standalone.url) as started:
            yield started


def lists(every):
    return {picks.subject: [pick.film.id for pick in picks] for picks in every}


def written(folder):
    rows = pd.read_parquet(folder).sort_values("rank")
    assert list(rows.columns) == ["user", "rank", "id", "title", "year", "score"]
    return rows.groupby("user")["id"].agg(list).to_dict()


def assert_same_counts(ours, local):
    assert ours.films.text("id") == local.films.text("id")
    for name in ("people", "watched", "histogram"):
        assert np.array_equal(ours.arrays[f"popularity.{name}"], local.arrays[f"popularity.{name}"])
    for name in local.arrays:
        if name.startswith(("ease.", "transitions.")):
            np.testing.assert_allclose(ours.arrays[name], local.arrays[name], atol=1e-5, err_msg=name)


@slow
def test_changes_reach_a_build_and_everyones_lists(spark, tmp_path, capsys):
    films, ratings = tmp_path / "films.csv", tmp_path / "ratings [all].parquet"
    planted.films().to_csv(films, index=False)
    ratings.mkdir()
    for part, rows in planted.ratings(PEOPLE).sample(frac=1, random_state=0).groupby(lambda row: row % 3):
        rows.to_parquet(ratings / f"part-{part}.parquet", index=False)
    for folder in ("local", "spark"):
        before = matinee.build(films, library=tmp_path / folder)
        before.add_films([{"id": 900, "title": "Newcomer (2020)"}])
        before.add_ratings({"user": user, "film": 900, "rating": 5, "time": 11 * 10**8} for user in (1, 2, 3, "new"))
        before.withdraw(5)
        before.erase(7)
    local = matinee.build(films, ratings, library=tmp_path / "local", keep_changes=True)
    where = ["--library", str(tmp_path / "spark")]
    words = ["build", str(films), str(ratings), "--engine", "spark", "--keep-changes", *where]
    assert cli.main(words) == 0, capsys.readouterr().err
    ours = matinee.open(tmp_path / "spark")
    assert len(ours.fitted.ratings) == SAMPLE
    assert_same_counts(ours, local)

    for library in (ours, local):
        library.erase(8)
        library.withdraw(6)
    words = ["recommend", "--all-users", "--engine", "spark", "--output", str(tmp_path / "lists"), "-n", "3", *where]
    assert cli.main(words) == 0, capsys.readouterr().err
    found = written(tmp_path / "lists")
    assert found.keys() == {*map(str, range(1, PEOPLE + 1)), "new"} - {"7", "8"}
    assert found == lists(ours.recommend(taste=local.user(user), n=3) for user in found)
    assert cli.main(words) == 1
    assert "left alone" in capsys.readouterr().err
    assert written(tmp_path / "lists") == found

    # What needs everyone's ratings says that the library lacks them.
    inside, outside = ours.fitted.ratings.people[20], min(found.keys() - set(ours.fitted.ratings.people))
    assert np.array_equal(ours.user(inside).films, local.user(inside).films)
    for refused in (lambda: ours.user(outside), ours.recommend_to_all):
        with pytest.raises(MatineeError, match=f"only {SAMPLE} of its {PEOPLE} people"):
            refused()
    assert "built on Spark" in " ".join(ours.similar(1, method="ratings").notes)
    assert "built on Spark" in " ".join(ours.evaluate(methods="hybrid").notes)
    assert not ours.similar(1).notes
    shutil.rmtree(ratings)
    with pytest.raises(MatineeError, match=r"read again .* no file or folder"):
        ours.recommend_on_spark(tmp_path / "more")


@slow
def test_everyones_lists_leave_out_what_was_turned_down(spark, tmp_path):
    library = matinee.build(planted.films(), planted.ratings(20), library=tmp_path / "library", engine="spark")
    before = lists(library.recommend_to_all())
    library.add_ratings([{"user": 1, "film": before["1"][0], "event": "not_interested"}])
    library.recommend_on_spark(tmp_path / "lists", planted.films(), planted.ratings(20))
    found = written(tmp_path / "lists")
    assert before["1"][0] not in found["1"]
    assert found == before | lists([library.recommend(user=1)])


@slow
def test_people_keep_their_ids_when_another_data_set_comes_first(spark, tmp_path):
    films = planted.films()
    ratings = planted.ratings(20)
    partner = pd.DataFrame({"user_id": 1, "movie_id": [1, 2], "title": ["Opera (1950)", "Ballet (1951)"], "rating": 4})
    matinee.build(films, ratings, library=tmp_path / "library").erase(1)
    library = matinee.build(partner, films, ratings, library=tmp_path / "library", engine="spark", keep_changes=True)
    assert set(library.fitted.ratings.people) == {"2:1", *map(str, range(2, 21))}


@slow
def test_untidy_ratings_are_read_as_on_one_machine(spark, tmp_path, monkeypatch):
    monkeypatch.setattr("matinee.sources.tables.reader.STREAMED", 300)  # so that Spark itself reads the longer file
    rows = [f"{person};{film};{film % 5 + 1};2020-01-{film:02}" for person in range(1, 9) for film in range(1, 7)]
    rows += [" 1 ;1;10;2021-01-01", "2;7;9;", "2;7;8;", "2;8;7;", "3;2;oops;", ";2;4;", "3", "", "User;Item;Score;Date"]
    (tmp_path / "long.csv").write_text("\n".join(["Our ratings", "User;Item;Score;Date", *rows, ""]))
    (tmp_path / "short.csv").write_text("userId,movieId\n1,30\nann,31\nann,31\n")
    sources = planted.films(), tmp_path / "long.csv", tmp_path / "short.csv"
    local, ours = matinee.build(*sources), matinee.build(*sources, engine="spark")
    assert not ours.sampled
    for name, array in local.fitted.ratings.arrays().items():
        np.testing.assert_array_equal(ours.fitted.ratings.arrays()[name], array, name)
    assert any(line.startswith("3 repeats") for line in ours.report)
    ours.recommend_on_spark(tmp_path / "lists", genre="Western")
    assert written(tmp_path / "lists") == lists(local.recommend_to_all(genre="Western"))

    doubtful = spark.createDataFrame([(1, 1, 4, "01/02/2020")], "user int, item int, rating int, date string")
    with pytest.raises(MatineeError, match=r"^data frame: the date 01/02/2020 could be"):
        matinee.build(planted.films(), doubtful)


@slow
def test_events_and_accounts_are_read_as_on_one_machine(spark):
    events = ["watch", "like", "impression", "dislike", "watch"]
    rows = [
        (f"home {home}", profile, film, events[(home + film) % 5], 3 if (profile + film) % 4 == 0 else 100)
        for home in range(4)
        for profile in (1, 2)
        for film in range(1, 9)
    ]
    rows.append(("home 0", 1, 99_999, "impression", 0))
    frame = spark.createDataFrame(rows, "account_id string, profile_id int, item int, event string, pct_watched int")
    local, ours = matinee.build(planted.films(), frame.toPandas()), matinee.build(planted.films(), frame)
    assert (len(ours.fitted.ratings), len(ours.films)) == (8, len(local.films))
    for name, array in local.fitted.ratings.arrays().items():
        np.testing.assert_array_equal(ours.fitted.ratings.arrays()[name], array, name)
    with pytest.raises(matinee.AmbiguousError, match="--event ping="):
        matinee.build(planted.films(), frame.replace("like", "ping"))


@slow
def test_the_manuals_examples_run(spark, standalone, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    viewings = planted.ratings().rename(columns={"userId": "user_id", "movieId": "movie_id"})
    spark.createDataFrame(viewings).createOrReplaceTempView("viewings")
    manual.run(manual.ROOT / "docs/spark.md", monkeypatch, standalone.url, spark=spark)
    assert len(written("data/lists")) == len(written("data/top-20")) == viewings.user_id.nunique()


@slow
def test_accuracy_and_neighbours_survive_the_loss_of_a_worker(spark, standalone, shared, tmp_path, monkeypatch):
    from matinee.spark import counting

    monkeypatch.setattr(partitions, "BLOCK", 20_000)
    monkeypatch.setattr(counting, "DENSE_WORK", 20_000)
    ratings = pd.read_csv(shared / "ml-latest-small" / "ratings.csv")
    films = pd.read_csv(shared / "ml-latest-small" / "movies.csv")
    films = films[films.movieId.isin(ratings.movieId.value_counts().index[:1000])]
    ratings = ratings[ratings.movieId.isin(films.movieId)]
    hidden = ratings.sample(frac=0.2, random_state=0)
    known, wanted = ratings.drop(hidden.index), hidden[hidden.rating >= 4].groupby("userId").movieId.agg(set)
    local = matinee.build(films, known)

    victim, jobs, total = standalone.workers[0], count(1), counting._tree_reduce

    def total_with_a_death(*terms):
        if next(jobs) == 4:  # by now the worker holds partitions, and the shuffle that they came from
            victim.kill()
        return total(*terms)

    monkeypatch.setattr(counting, "_tree_reduce", total_with_a_death)
    frame = spark.createDataFrame(known)
    ours = matinee.build(films, frame)
    assert victim.poll() is not None
    assert len(spark.sparkContext.statusTracker().getExecutorInfos()) == 2
    assert_same_counts(ours, local)
    theirs = lists(local.similar(film.id) for film in map(local.films.__getitem__, range(len(local.films))))
    same = [len(set(ids) & {p.film.id for p in ours.similar(film.id)}) for film, ids in theirs.items()]
    assert np.mean(same) > 9.9

    with pytest.raises(MatineeError, match="Give the sources again"):
        ours.recommend_on_spark(tmp_path / "lists")
    ours.recommend_on_spark(tmp_path / "lists", films, frame)

    def ndcg(found):
        discount = 1 / np.log2(np.arange(2, 12))
        gains = (np.isin(found[str(u)], list(ids)) @ discount / discount[: len(ids)].sum() for u, ids in wanted.items())
        return np.mean(list(gains))

    assert ndcg(written(tmp_path / "lists")) == pytest.approx(ndcg(lists(local.recommend_to_all())), rel=0.01)


@pytest.mark.parametrize(
    "words",
    ["--all-users --engine spark", "--all-users --output lists", "--user 1 --engine spark --output lists"],
)
def test_spark_options_come_together(words, capsys):
    assert cli.main(["recommend", *words.split()]) == 1
    assert "--all-users --engine spark --output DIR" in capsys.readouterr().err


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspark.sql", None)
    with pytest.raises(MatineeError, match=r"pip install .\.\[spark\]"):
        matinee.build("starter", engine="spark")


def test_a_trace_becomes_one_line_with_the_fix():
    trace = "Job aborted\nTraceback:\n  File worker.py\nModuleNotFoundError: No module named 'matinee'\n\tat org.apache"
    assert explained(trace).startswith("Spark failed: No module named 'matinee'. Install the same Matinee")
