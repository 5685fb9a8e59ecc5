"""The page's main journeys, in Chromium against a real server."""

import shutil
import socket
import threading
from contextlib import ExitStack

import pytest
import uvicorn
from conftest import lacking
from fastapi.testclient import TestClient
from pydantic import TypeAdapter

import matinee
from matinee.web import page as routes
from matinee.web.app import create_app

try:
    from playwright.sync_api import expect, sync_playwright
except ImportError:
    sync_playwright = None


@pytest.fixture(scope="module")
def browser():
    if not (sync_playwright and (chromium := shutil.which("chromium") or shutil.which("google-chrome"))):
        lacking("needs Playwright, and chromium on the PATH")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Serves a library and opens a view of it. Any console error, or request to elsewhere, fails the test."""
    problems = []

    def visit(library, view="", token="", refusals=False, **settings):
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        origin = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        server = uvicorn.Server(uvicorn.Config(create_app(library, token), log_config=None, ws="none"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        page = stack.enter_context(browser.new_context(reduced_motion="reduce", **settings)).new_page()
        page.route(lambda url: not url.startswith(origin), lambda r: (problems.append(r.request.url), r.abort()))
        page.on("console", lambda m: (refusals and "status of 40" in m.text) or problems.append(m.text))
        page.on("pageerror", problems.append)
        page.goto(f"{origin}#/{view}")
        return page

    with ExitStack() as stack:
        yield visit
    assert not problems


def like(library, name, *titles):
    for title in titles:
        library.profiles.rate(name, library.film(title), 5)


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def test_three_clicks_to_picks_then_rate_undo_and_filter(visit, starter):
    page = visit(starter)
    page.locator(".choice").nth(0).click()
    page.locator(".choice").nth(1).click()
    press(page, "Show my picks")
    feature = page.locator(".screen h2")
    first = feature.inner_text()
    films = page.locator(".card a").evaluate_all("links => links.map(link => link.hash)")
    assert len(set(films)) == len(films) > 40

    page.locator(".screen .stars").click(position={"x": 90, "y": 10})
    expect(feature).not_to_have_text(first)
    assert {e.title: e.stars for e in starter.profiles.entries("me")}[first] == 3.5
    press(page, "Undo")
    expect(feature).to_have_text(first)
    assert len(starter.profiles.entries("me")) == 2

    press(page, "Filters")
    page.locator("[name=genre]").select_option("Western")
    expect(page.locator(".screen header")).to_contain_text("Western")
    page.reload()
    expect(page.locator("[name=genre]")).to_have_value("Western")
    page.go_back()
    expect(feature).to_have_text(first)
    expect(page.locator("[name=genre]")).to_have_value("")


def test_search_mark_and_compare_methods_by_keyboard(visit, starter):
    page = visit(starter, "library")
    expect(page.locator(".figures")).to_contain_text(f"{len(starter.films):,}")
    expect(page.locator("footer")).to_contain_text("GroupLens")
    page.keyboard.type("/toy st")
    expect(page.get_by_role("option").last).to_contain_text("toy st”")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Toy Story", level=1)).to_be_focused()
    expect(page.locator(".screen")).to_contain_text("model-written")
    expect(page.locator(".card a")).to_have_text([f"{p.film.title} {p.film.year}" for p in starter.similar(1, n=18)])

    page.get_by_label("Stars for Toy Story", exact=True).focus()
    for key in ("End", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".screen [data-key=seen]")).to_have_attribute("aria-pressed", "true")
    assert [entry.stars for entry in starter.profiles.entries("me")] == [4.5]
    for key in ("Tab", "Tab", "Space"):
        page.keyboard.press(key)
    watchlist = page.locator(".screen [data-key=watchlist]")
    expect(watchlist).to_have_attribute("aria-pressed", "true")
    expect(watchlist).to_be_focused()
    page.keyboard.press("Control+z")
    expect(watchlist).to_have_attribute("aria-pressed", "false")

    page.get_by_label("Side by side with").select_option("genres")
    expect(page.locator(".duel li")).to_have_count(20)
    page.get_by_label("Search films").fill("Michael Mann")
    page.keyboard.press("Enter")
    expect(page.locator("[data-list=found]")).to_contain_text("Heat")


def test_a_dropped_export_then_movie_night_on_a_phone(visit, starter):
    like(starter, "ana", "Clueless", "Toy Story")
    page = visit(starter, viewport={"width": 375, "height": 700}, has_touch=True, color_scheme="dark")
    expect(page.locator(".sign")).to_be_visible()
    drop = """text => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "ratings.csv"));
        dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }"""
    page.evaluate(drop, "Name,Year,Rating\nHeat,1995,4.5\nAlien,1979,5\nNo Such Picture,2001,3\n")
    expect(page.locator("tbody tr")).to_contain_text(["Not in this library", "Heat (1995)", "Alien (1979)"])
    assert starter.profiles.names() == ["ana"]
    press(page, "Save and show my picks")
    expect(page.get_by_role("heading", name="Because you liked Alien")).to_be_visible()
    page.get_by_role("link", name="Movie night").click()
    expect(page.locator(".screen h2")).to_have_text(starter.recommend(profile=["ana", "me"], n=19)[0].film.title)
    page.get_by_role("link", name="Your taste").click()
    expect(page.locator(".chart li", has_text="Ridley Scott")).to_contain_text("1")
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_markup_stays_text_behind_a_token(visit, tmp_path):
    title, name = "<img src=x onerror=alert(1)> & Co", "<b>bo?#"
    (tmp_path / "films.csv").write_text(
        f"id,title,year,genres\na/1?,{title},1999,Drama\nb,Second,2001,Drama\nc,Third,2002,Drama|Comedy\n"
    )
    library = matinee.build(tmp_path / "films.csv", library=tmp_path / "library")
    credentials = {"username": "", "password": "secret"}
    page = visit(library, "profiles", "secret", refusals=True, http_credentials=credentials)
    page.get_by_label("New profile").fill(name)
    page.keyboard.press("Enter")
    press(page, title)
    press(page, "Show my picks")
    expect(page.locator(".screen h2")).to_have_text("Second")
    page.get_by_role("link", name="Your taste").click()
    page.get_by_role("link", name=title).click()
    expect(page.locator("h1")).to_have_text(title)
    assert page.locator("img, b").count() == 0
    assert [entry.title for entry in library.profiles.entries(name)] == [title]
    page.evaluate("location.hash = '#/film/nothing'")
    expect(page.locator(".interval")).to_contain_text("No film in this library has the id")
    page.route("**/api/profiles", lambda route: route.fulfill(status=401, json={"error": "No.", "suggestions": []}))
    press(page, "Try again")
    expect(page.get_by_role("button", name="Enter the token")).to_be_visible()


def test_posters_show_with_their_credit(visit, tmp_path):
    poster = "https://image.tmdb.org/t/p/w342/first.jpg"
    (tmp_path / "films.csv").write_text(f"id,title,genres,poster\n1,First,Drama,{poster}\n2,Second,Comedy,\n")
    page = visit(matinee.build(tmp_path / "films.csv", library=tmp_path / "library"), "library")
    page.route(poster, lambda route: route.fulfill(path=routes.FILES["icon.svg"]))
    credit = page.get_by_text("not endorsed or certified by TMDB")
    expect(credit).to_be_attached()
    expect(credit).to_be_hidden()
    page.evaluate("location.hash = '#/film/1'")
    expect(page.locator(".screen img")).not_to_have_js_property("naturalWidth", 0)
    expect(credit).to_be_visible()


def test_answers_fit_their_descriptions(starter):
    like(starter, "me", "Heat")
    client = TestClient(create_app(starter), base_url="http://localhost")
    described = [route for route in routes.router.routes if route.response_model and "GET" in route.methods]
    assert len(described) == 4
    for route in described:
        answer = client.get(route.path, params={"profile": "me"}).json()
        assert TypeAdapter(route.response_model).validate_python(answer, strict=True) == answer
    assert client.get("/static/%2e%2e/page.py").status_code == 404
