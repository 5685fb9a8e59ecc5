# ruff: noqa: F811
"""The page for a household: owned films, rewatches and age limits, in Chromium and by its routes."""

import pandas as pd
import pytest
from browsing import browser, button, eventually, expect, like, made_up_films, open_view, visit  # noqa: F401
from fastapi.testclient import TestClient
from media_servers import KEY, Jellyfin

import matinee
from matinee.syncing import sync
from matinee.web.app import create_app

FILMS = pd.DataFrame(made_up_films())
FILMS["certificate"] = [["G", "R", "PG-13", ""][place % 4] for place in range(len(FILMS))]
FOR_CHILDREN = set(FILMS.title[FILMS.certificate == "G"])
OWNED = set(FILMS.title[:12])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("household")
    matinee.build(FILMS, library=folder)
    served = {film["id"]: film for film in FILMS[:12].to_dict("records")}
    with pytest.MonkeyPatch.context() as patch, Jellyfin(served) as server:
        patch.setenv("MATINEE_HOME", str(tmp_path_factory.mktemp("home")))
        patch.delenv("MATINEE_DATABASE", raising=False)
        sync("jellyfin", server.url, KEY, library=folder)
    return folder


@pytest.fixture
def library(folder):
    library = matinee.open(folder)
    like(library, "me", "Silent Harbour", "Silent Orchard")
    like(library, "kid", "Silent Lantern")
    return library


def titles_in(answer):
    """Of every film that is offered, however deep it lies."""
    if isinstance(answer, list):
        return set().union(*map(titles_in, answer))
    if not isinstance(answer, dict):
        return set()
    if "title" in answer:
        return {answer["title"]}
    return titles_in([value for key, value in answer.items() if key not in ("film", "because")])


def shown(page):
    expect(page.locator(".region")).to_have_attribute("aria-busy", "false")
    return {name.rpartition(" ")[0] for name in page.locator(".card h3").all_text_contents()}


@pytest.mark.parametrize(
    "route",
    [
        "shelves?seen=exclude",
        "shelves?seen=include",
        "night?viewer=me&profile=me",
        "similar?film=id:2",
        "lookup?q=silent",
        "suggest?q=silent",
        "credits?person=Ann+Valentin",
        "favourites?",
    ],
)
def test_every_list_keeps_to_an_age_limit_and_to_the_site(library, route):
    def offered(library):
        client = TestClient(create_app(library), base_url="http://localhost")
        return titles_in(client.get(f"/api/{route}&profile=kid").raise_for_status().json())

    library.profiles.mark("kid", library.film("Golden Orchard"), "watchlist")
    assert set() < offered(library.limited(among=list(range(3, 9)))) <= set(FILMS.title[2:8])
    assert offered(library) - FOR_CHILDREN
    library.profiles.limit_age("kid", 7)
    assert set() < offered(library) <= FOR_CHILDREN


def test_a_film_of_a_history_can_be_named_past_the_limits_of_the_site(library):
    client = TestClient(create_app(library.limited(owned="only")), base_url="http://localhost")
    assert "Golden Tide" not in titles_in(client.get("/api/suggest?q=golden+tide").json())
    assert "Golden Tide" in titles_in(client.get("/api/suggest?q=golden+tide&unlimited=true").json())


@pytest.mark.slow
def test_owned_films_both_ways_with_a_link_to_the_server(visit, library):
    page = visit(library)
    button(page, "Filters").click()
    page.get_by_label("My collection").select_option("Owned")
    assert shown(page) == OWNED - {"Silent Harbour", "Silent Orchard"}
    link = page.get_by_role("link", name="Open in Jellyfin: Silent Tide")
    assert f"/web/#/details?id={9:032x}" in link.get_attribute("href")
    link.click(trial=True)  # nothing lies over it
    expect(page.locator(".screen").get_by_role("link", name="Open in Jellyfin")).to_be_visible()

    page.get_by_label("My collection").select_option("Not owned")
    assert set() < shown(page) <= set(FILMS.title) - OWNED
    expect(page.get_by_role("link", name="Open in Jellyfin")).to_have_count(0)


@pytest.mark.slow
def test_rewatches_alone_and_for_a_movie_night(visit, library):
    page = visit(library, "?seen=only")
    assert shown(page) == {"Silent Harbour", "Silent Orchard"}
    open_view(page, "night")
    expect(page.locator("h1")).to_have_text("One film for everyone")
    button(page, "Filters").click()
    page.get_by_label("Seen films").select_option("Only those")
    assert shown(page) == {"Silent Harbour", "Silent Orchard", "Silent Lantern"}
    expect(page.locator(".heading")).to_contain_text("one of you has seen")
    page.get_by_label("My collection").select_option("Not owned")
    expect(page.locator(".interval")).to_contain_text("only seen films were asked for")


@pytest.mark.slow
def test_an_age_limit_is_set_and_holds_in_every_view(visit, library):
    page = visit(library)
    assert shown(page) - FOR_CHILDREN
    open_view(page, "profiles")
    page.get_by_label("Age limit of me").select_option("Age 7")
    expect(page.locator("#notice")).to_contain_text("known to suit the age of 7")
    page.go_back()
    expect(page.locator(".remark").first).to_contain_text("Left out 25 films whose suitability for an age is unknown.")
    assert set() < shown(page) <= FOR_CHILDREN
    open_view(page, "film/1")
    expect(page.locator("h1")).to_have_text("Silent Harbour")
    assert set() < shown(page) <= FOR_CHILDREN
    open_view(page, "search?q=Crimson Frontier")
    expect(page.locator(".view")).to_contain_text("“Crimson Frontier” is left out, by your profile’s age limit")

    open_view(page, "profiles")
    expect(page.get_by_label("Age limit of me")).to_have_value("7")
    page.get_by_label("Age limit of me").select_option("None")
    eventually(page, lambda: library.profiles.age_limit("me"), None)
