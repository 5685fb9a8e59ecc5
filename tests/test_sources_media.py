import zipfile

import numpy as np
import pytest

from matinee.data.errors import MatineeError
from matinee.sources.catalogue import read
from matinee.sources.catalogues import media, reviews

FILMS = """movieId,title,imdbId,poster_url
1,Heat (1995),0113277,https://example.com/heat.jpg
2,Tide (1984),,https://example.com/tide.jpg
3,Tide (2021),,
4,300 (2007),,
300,Star Route: Home (2001),,
"""
JPEG = b"\xff\xd8\xff\xe0 and the rest"
SRT = "1\n00:00:01,000 --> 00:00:02,000\n<i>Café?</i>\n\n2\n00:00:03,000 --> 00:00:04,000 X1:4\n{\\an8}Room\n101\n"


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def films(write):
    return write("films.csv", FILMS)


def filled(dataset, field):
    return {id: cell for id, cell in zip(dataset.films.text("id"), dataset.films.text(field), strict=True) if cell}


def test_reviews_describe_films_and_add_none(films, write):
    table = 'movieId,rating,review\n1,9,"Taut.<br /><br />3 < 4 &amp; long"\n1,,Slow\n2,2,\n77,4,Unknown\n'
    dataset = read([write("reviews.csv", table), films])
    assert (len(dataset.films), len(dataset.ratings)) == (5, 0)
    assert filled(dataset, "reviews") == {"1": "Taut. 3 < 4 & long Slow"}
    assert (dataset.reviews.films.tolist(), dataset.reviews.people) == ([0, 0], ["", ""])
    np.testing.assert_equal(dataset.reviews.stars, [4.5, np.nan])
    assert "reviews.csv: skipped 1 films that are not in the catalogue." in dataset.report


def test_a_signed_review_is_a_rating_or_a_viewing(films, write):
    table = "id,Reviewer,Title,Stars,Review\n1,ann,Tide (2021),4,Grand\n2,ann,heat,,Loud\n3,,Heat,2,Long\n"
    dataset = read([films, write("reviews.csv", table)])
    assert (dataset.reviews.films.tolist(), dataset.reviews.people) == ([2, 0, 0], ["ann", "ann", ""])
    np.testing.assert_equal([dataset.ratings[0].films, dataset.ratings[0].stars], [[0, 2], [np.nan, 4]])
    moved = dataset.reviews.renumbered(np.array([-1, 0, 1, 2, 3]))
    assert (moved.films.tolist(), moved.texts, moved.stars.tolist()) == ([1], ["Grand"], [4])


def test_a_count_of_reviews_is_no_review(write):
    dataset = read([write("films.csv", "title,year,reviews\nHeat,1995,120\n")])
    assert (len(dataset.films), len(dataset.reviews)) == (1, 0)


def test_long_texts_are_bounded_and_drawn_from_all_through(films, write):
    table = "movieId,review\n" + "".join(f"1,n{at} {'word ' * 300}\n" for at in range(100))
    cues = "".join(f"{at}\n00:00:01,000 --> 00:00:02,000\nThis is line n{at}\n\n" for at in range(5000))
    film = read([films, write("reviews.csv", table), write("subs/1.srt", cues).parent]).films[0]
    assert reviews.LONGEST / 2 < len(film.text("reviews")) <= reviews.LONGEST and "n99 " in film.text("reviews")
    assert media.LONGEST / 2 < len(film.text("dialogue")) <= media.LONGEST and " n49" in film.text("dialogue")[-100:]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_dialogue_is_only_what_is_said(films, write, encoding):
    subtitles = write("Heat (1995).srt", SRT.replace("\n", "\r\n").encode(encoding))
    assert filled(read([films, subtitles]), "dialogue") == {"1": "Café? Room 101"}


def test_a_zip_gives_subtitles_english_first_and_no_posters(films, tmp_path):
    with zipfile.ZipFile(tmp_path / "subs.zip", "w") as archive:
        for suffix in ("de", "en.forced", "en", "pt-BR"):
            archive.writestr(f"subs/Heat.{suffix}.srt", SRT.replace("Room", suffix))
        archive.writestr("3.jpg", JPEG)
    dataset = read([films, tmp_path / "subs.zip"])
    assert filled(dataset, "dialogue") == {"1": "Café? en 101"}
    assert "3" not in filled(dataset, "poster")


@pytest.mark.parametrize(
    ("names", "id"),
    [
        ("1.jpg", "1"),
        ("tt0113277.JPG", "1"),
        ("Tide (2021).jpg", "3"),
        ("Tide.1984.1080p-poster.jpg", "2"),
        ("star route home.jpg", "300"),
        ("Heat (1995)/poster.jpg,Heat (1995)/fanart.jpg,Heat (1995)/3.jpg", "1"),
        ("Heat/folder.jpg", "1"),
        ("Hitze (1995) {imdb-tt0113277}/cover.jpg", "1"),
        ("300.jpg,98.jpg,99.jpg", "300"),
        ("300.jpg,Lost.jpg,Gone.jpg", "4"),
        ("Tide.jpg", None),
        ("Heat (1972).jpg", None),
        ("poster.jpg", None),
    ],
)
def test_a_file_is_named_by_its_film(films, write, tmp_path, monkeypatch, names, id):
    paths = [write(f"art/{name}", JPEG) for name in names.split(",")]
    monkeypatch.chdir(tmp_path)
    dataset = read(["art", films])
    local = {id: cell for id, cell in filled(dataset, "poster").items() if not cell.startswith("https:")}
    assert (local, len(dataset.films)) == ({id: str(paths[0])} if id else {}, 5)
    assert id or f"Skipped 1 posters that name no one film (file {names})." in dataset.report


def test_a_trailer_wins_over_the_film_itself(films, write, tmp_path):
    write("plex/Heat (1995)/Heat (1995).mkv", "film")
    trailer = write("plex/Heat (1995)/Trailers/Second.mp4", "clip")
    assert filled(read([films, tmp_path / "plex"]), "trailer") == {"1": str(trailer)}


def test_only_a_found_image_becomes_a_local_file(write):
    private = write("private.jpg", JPEG)
    table = write("own.csv", f"id,title,poster,Poster,trailer,Trailer\n1,Heat{f',{private}' * 4}\n")
    dataset = read([table, write("art/1.jpg", "a password").parent])
    assert set(dataset.films.texts) == {"id", "title"}
    assert "Skipped 1 posters that cannot be read (file 1.jpg)." in dataset.report


def test_media_alone_is_refused(write):
    with pytest.raises(MatineeError, match="need a table of the films"):
        read([write("art/1.jpg", JPEG).parent])
