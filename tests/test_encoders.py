import shutil

import numpy as np
import pandas as pd
import planted
import pytest
from conftest import lacking
from PIL import Image

import matinee
from matinee import MatineeError
from matinee.cli import parser_for
from matinee.kernels import approximate
from matinee.models.encoders import looks, pretrained, sentences
from matinee.models.live_films import extended

PLOTS = pd.DataFrame(
    [
        (1, "One", "A physician cares for sick patients in a hospital."),
        (2, "Two", "Astronauts fly their rocket to Mars."),
        (3, "Three", "The surgeon treats an illness at her clinic."),
        (4, "Four", "A spaceship crew lands on a distant planet."),
        (5, "Five", ""),
    ],
    columns=["id", "title", "overview"],
)


def needs(extra):
    try:
        pretrained.require(extra, "This test")
    except MatineeError as error:
        lacking(str(error))


def ids(picks):
    return [pick.film.id for pick in picks]


def test_lsa_finds_a_films_world_and_reads_later_films_alike():
    library = matinee.build(planted.films())
    assert {planted.world(id) for id in ids(library.similar(1, method="lsa"))} == {planted.world(1)}
    later = extended(library.fitted, library.films.take(np.array([7, 3])), np.array([80, 81])).arrays
    np.testing.assert_allclose(later["lsa.unit_vectors"][80:], library.arrays["lsa.unit_vectors"][[7, 3]], atol=1e-5)


@pytest.mark.parametrize(("method", "fix"), [("lsa", "plots"), ("meaning", "--meaning"), ("looks", "--looks")])
def test_a_method_without_its_vectors_names_the_fix(method, fix):
    with pytest.raises(MatineeError, match=fix):
        matinee.build(PLOTS[["id", "title"]]).similar(1, method=method)


def test_many_vectors_are_filed_and_give_the_same_lists(monkeypatch):
    if not pretrained.find_spec("faiss"):
        lacking("needs faiss-cpu")
    exact = matinee.build(planted.films())
    monkeypatch.setattr(approximate, "WORTH_IT", 50)
    filed = matinee.build(planted.films())
    assert "lsa.cells.members" in filed.arrays.keys() - exact.arrays.keys()
    for one, other in zip(
        *(each.similar_to_all(method="lsa", n=2, min_year=1985) for each in (exact, filed)), strict=True
    ):
        np.testing.assert_allclose(one.scores, other.scores, atol=1e-5)


def test_the_cache_encodes_only_what_is_new_to_a_model():
    asked = []

    def encode(texts):
        asked.extend(texts)
        return [np.array([len(text)]) for text in texts]

    assert np.ravel(pretrained.cached("", "m", ["a", "bb", "a"], encode)).tolist() == [1, 2, 1]
    assert np.ravel(pretrained.cached("", "m", ["ccc", "bb"], encode)).tolist() == [3, 2]
    pretrained.cached("", "another", ["a"], encode)
    assert asked == ["a", "bb", "ccc", "a"]


def test_meaning_joins_films_and_queries_that_share_no_word(tmp_path, monkeypatch):
    needs("meaning")
    library = matinee.build(PLOTS, meaning=True, library=tmp_path / "library")
    for method in ("meaning", "hybrid"):
        assert [library.similar(id, method=method)[0].film.id for id in (1, 2)] == [3, 4]
    assert not library.similar(5, method="meaning")
    picks = library.search("doctors and medicine", n=2)
    assert set(ids(picks)) == {1, 3} and "meaning" in picks[0].why
    later = extended(library.fitted, library.films.take(np.array([2])), np.array([5])).arrays
    for name in ("encoded.meaning.vectors", "meaning.unit_vectors"):
        np.testing.assert_allclose(later[name][5], library.arrays[name][2], atol=1e-4)

    monkeypatch.setattr(pretrained, "find_spec", lambda name: None)
    picks = matinee.open(tmp_path / "library").search("rocket")
    assert ids(picks) == [2] and 'pip install ".[meaning]"' in " ".join(picks.notes)
    with pytest.raises(MatineeError, match="pip install onnxruntime tokenizers huggingface_hub"):
        matinee.build(PLOTS, meaning=True)


def test_a_model_in_a_folder_is_not_used_once_it_changes(tmp_path):
    needs("meaning")
    (model := tmp_path / "model").mkdir()
    with pytest.raises(MatineeError, match=r"tokenizer\.json"):
        matinee.build(PLOTS, meaning=model)
    for names in (("tokenizer.json",), sentences.WEIGHTS):
        shutil.copy(path := sentences._file(sentences.DEFAULT, None, names), model / path.name)
    assert matinee.build(PLOTS, meaning=model, library=tmp_path / "library").search("doctors")
    with (model / "tokenizer.json").open("a") as file:
        file.write(" ")
    picks = matinee.open(tmp_path / "library").search("doctors")
    assert not picks and "has changed" in picks.notes[0]


@pytest.mark.parametrize(
    ("words", "sources", "model"),
    [
        ("--meaning ml-32m a.csv", ["ml-32m", "a.csv"], True),
        ("a.csv --meaning", ["a.csv"], True),
        ("a.csv --meaning .", ["a.csv", "."], True),
        ("--meaning some/model a.csv", ["a.csv"], "some/model"),
    ],
)
def test_a_source_after_the_option_is_not_taken_for_a_model(words, sources, model):
    args = parser_for(["build"]).parse_args(["build", *words.split()])
    assert (args.sources, args.meaning) == (sources, model)


def reviewed(tmp_path, rows):
    pd.DataFrame(rows, columns=["movieId", "userId", "rating", "review"]).to_csv(tmp_path / "reviews.csv", index=False)
    return PLOTS.rename(columns={"id": "movieId"}), tmp_path / "reviews.csv"


def test_reviews_are_searched_and_their_stars_are_votes(tmp_path):
    rows = [(2, "", 5, "Gorgeous dunes."), (2, "", 4, "Fine."), (1, "", 1, "Dull."), (3, "", None, "Hm.")]
    library = matinee.build(*reviewed(tmp_path, rows))
    assert ids(library.search("dunes")) == [2]
    assert [library.film(id).number("stars") for id in (1, 2, 3)] == [1, 4.5, None]
    assert library.films[0].id == 2
    assert "--sentiment" in " ".join(library.report)


@pytest.mark.slow
def test_sentiment_stands_in_only_for_missing_stars(tmp_path):
    needs("media")
    praise, scorn = "A wonderful, moving film.", "The plot is retold. " * 200 + "A dreadful waste of time."
    rows = [(1, "ann", None, praise), (2, "ann", None, scorn), (3, "ann", 2, praise), (4, "", None, praise)]
    library = matinee.build(*reviewed(tmp_path, [*rows, (5, "ann", 5, praise)]), sentiment=True)
    ann = library.user("ann")
    stars = {library.films[row].id: stars for row, stars in zip(ann.films, ann.stars, strict=True)}
    assert stars[1] > 4 and stars[2] < 2 and stars[3] == 2
    assert library.film(4).number("stars") > 4


def pattern(kind, shift):
    y, x = np.mgrid[:96, :96] + shift
    lit = x // 8 % 2 if kind == "stripes" else np.hypot(x % 32 - 16, y % 32 - 16) < 9
    return Image.fromarray((lit[..., None] * np.array([250, 200, 40])).astype(np.uint8))


def write_clip(path, images):
    import av

    with av.open(path, "w") as video:
        stream = video.add_stream("mpeg4", rate=10, width=96, height=96)
        for frame in [*map(av.VideoFrame.from_image, images), None]:
            video.mux(stream.encode(frame))


def test_a_trailer_is_sampled_throughout_without_its_blank_frames(tmp_path):
    needs("media")
    stripes, dots, black = pattern("stripes", 0), pattern("dots", 0), Image.new("RGB", (96, 96))
    write_clip(tmp_path / "clip.mp4", [stripes] * 16 + [black] * 8 + [dots] * 16)
    lit = [frame.mean() > 0.25 for frame in looks.pixels("trailer", tmp_path / "clip.mp4")]
    assert lit == [True] * 3 + [False] * 3


@pytest.mark.slow
def test_a_trailer_looks_like_the_poster_of_its_kind(tmp_path, monkeypatch):
    needs("media")
    monkeypatch.setattr(looks, "FRAMES", 2)
    for name in ("posters", "trailers"):
        (tmp_path / name).mkdir()
    pattern("stripes", 0).save(tmp_path / "posters/1.png")
    pattern("dots", 0).save(tmp_path / "posters/2.png")
    write_clip(tmp_path / "trailers/3.mp4", [pattern("dots", shift) for shift in range(10)])
    (tmp_path / "posters/4.png").write_bytes((tmp_path / "posters/1.png").read_bytes()[:60])
    library = matinee.build(PLOTS, tmp_path / "posters", tmp_path / "trailers", looks=True)
    assert ids(library.similar(3, method="looks")) == [2, 1]
    assert "4.png" in " ".join(library.report)
