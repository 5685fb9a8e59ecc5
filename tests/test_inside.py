"""What a student sees: vectors, matrices, the working of a score, methods of their own, and how `similar` is judged."""

import json
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import planted
import pytest
from fastapi.testclient import TestClient
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import roc_auc_score
from sklearn.metrics.pairwise import cosine_similarity

import matinee
from matinee import MatineeError
from matinee.cli import main
from matinee.pipeline.methods import RECOMMEND
from matinee.web.app import create_app

IDS = [1, 5, 9, 2]  # three films of one world, and one of another
OWN = """
from pathlib import Path

Path("ran").touch()

def runtime(subject, known):
    return known.films.number("runtime")
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    matinee.build(planted.films(), planted.ratings(people=200), library=folder, rounds=1)
    return folder


@pytest.fixture
def library(folder):
    return matinee.open(folder)


@pytest.fixture
def command(folder, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("own.py").write_text(OWN)

    def run(line):
        assert main([*line.split(), "--library", str(folder), "--format", "json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def by_chance(row, known):
    return np.random.default_rng(row).random(len(known.films))


@pytest.mark.parametrize(("method", "vectorizer"), [("count", CountVectorizer), ("tfidf", TfidfVectorizer)])
def test_word_vectors_are_those_of_scikit_learn(library, method, vectorizer):
    vectorizer = vectorizer()
    expected = vectorizer.fit_transform(library.films.text("overview"))
    vectors = library.vectors(method=method, fields="overview")
    assert vectors.vocabulary == list(vectorizer.get_feature_names_out())
    assert vectors.matrix.toarray() == pytest.approx(expected.toarray(), abs=1e-6)


@pytest.mark.parametrize("method", ["count", "tfidf", "ratings", "genres", "lsa"])
def test_a_matrix_holds_the_cosines_of_the_vectors(library, method):
    cosines = cosine_similarity(library.vectors(IDS, method=method).to_pandas())
    assert library.similarity_matrix(IDS, method=method).matrix == pytest.approx(cosines, abs=1e-5)


@pytest.mark.parametrize("method", sorted(RECOMMEND.keys() - {"hybrid", "trending"}))
def test_recommenders_have_vectors(library, method):
    vectors = library.vectors(IDS, method=method)
    assert vectors.matrix.shape == (len(IDS), len(vectors.vocabulary))
    assert vectors.to_pandas().any(axis=1).all()


@pytest.mark.parametrize(
    "options",
    ["count", "tfidf", "ratings", "ratings --metric adjusted-cosine", "ratings --metric pearson --co-rated"],
)
def test_the_working_gives_the_score(command, options):
    found = command(f"compare id:1 id:5 --working --method {options}")
    working = found["working"]
    assert working["dot"] == pytest.approx(sum(term["x"] * term["y"] for term in working["shared"]))
    assert found["score"] == pytest.approx(working["dot"] / np.prod(working["norms"]), abs=1e-5)


def test_several_films_give_a_matrix_and_a_heat_map(command, library):
    found = command("compare id:1 id:5 id:9 id:2 --plot alike.svg")
    expected = [[library.compare(film, other).score for other in IDS] for film in IDS]
    assert np.array(found["matrix"]) == pytest.approx(np.array(expected), abs=1e-5)
    assert library.film(9).title in Path("alike.svg").read_text()


def test_the_default_method_has_no_vectors(library):
    with pytest.raises(MatineeError, match="such as count"):
        library.vectors(method="hybrid")


@pytest.mark.parametrize("question", ["similar id:1", "recommend --like id:1"])
def test_a_function_is_a_method_and_filters_hold(command, question):
    picks = command(f"{question} --method own.py:runtime --max-runtime 150 -n 2")["picks"]
    assert [(pick["id"], pick["why"]) for pick in picks] == [(70, "scored by runtime"), (69, "scored by runtime")]


def test_a_loop_over_the_films_ends(library):
    assert [film.title for film in islice(library.films, 1000)] == library.films.text("title")


def test_only_the_command_runs_a_file(command, library):
    client = TestClient(create_app(library), base_url="http://localhost")
    assert client.get("/api/similar", params={"film": "id:1"}).is_success
    assert client.get("/api/similar", params={"film": "id:1", "method": "own.py:runtime"}).is_client_error
    with pytest.raises(MatineeError, match="import the function"):
        library.similar(1, method="own.py:runtime")
    assert not Path("ran").exists()


def test_judged_pairs_give_the_auc(library, tmp_path):
    judged = pd.DataFrame({"film": 1, "other": range(2, 60)})
    judged["alike"] = (judged.other.map(planted.world) == planted.world(1)).astype(int)
    judged.to_csv(tmp_path / "judged.csv", index=False)
    report = library.evaluate_similar(methods=["count", by_chance], pairs=tmp_path / "judged.csv")
    scores = [library.compare(1, other, method=by_chance).score for other in judged.other]
    assert report["count"]["auc"] == 1
    assert report["by_chance"]["auc"] == pytest.approx(roc_auc_score(judged.alike, scores), abs=1e-5)


def test_held_out_ratings_tell_a_method_from_chance(library):
    report = library.evaluate_similar(methods=["tfidf", by_chance])
    assert report["tfidf"]["ndcg"] > 0.8
    assert report["by_chance"]["lead_high"] < -0.4
