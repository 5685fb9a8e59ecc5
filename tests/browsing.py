"""Chromium, a real server, and a made-up library, for the tests of the page.

In a test module: `from browsing import browser, catalogue, library, visit  # noqa: F401`.
"""

import random
import shutil
import socket
import threading
import time
from contextlib import ExitStack

import pandas as pd
import pytest
import uvicorn
from conftest import lacking

import matinee
from matinee.web.app import create_app

try:
    from playwright.sync_api import expect, sync_playwright
except ImportError:
    expect = None
    sync_playwright = None

KEY_DELAY_MS = 70  # a quick typist
PATIENCE_S = 15
PHONE = {"viewport": {"width": 320, "height": 640}, "has_touch": True, "is_mobile": True}
LANDSCAPE = {"viewport": {"width": 667, "height": 320}, "has_touch": True, "is_mobile": True}
ADJECTIVES = ["Silent", "Crimson", "Hollow", "Golden", "Distant", "Broken", "Frozen", "Hidden", "Restless", "Narrow"]
NOUNS = ["Harbour", "Orchard", "Signal", "Frontier", "Lantern", "Meridian", "Carnival", "Witness", "Tide", "Garden"]
DIRECTORS = ["Ann Valentin", "Bo Lindqvist", "Cy Holloway"]
ACTORS = ["Zoë Ruiz", "Di Fox", "Ed Gray", "Tom Marsh", "Ida Valentin"]
GENRES = ["Comedy", "Crime", "Drama", "Horror", "Western"]


def made_up_films():
    """A hundred films, the best-known first. The first is Silent Harbour (1950)."""
    titles = [f"{adjective} {noun}" for adjective in ADJECTIVES for noun in NOUNS]
    for place, title in enumerate(titles):
        yield {
            "id": place + 1,
            "title": title,
            "year": 1950 + place * 37 % 70,
            "genres": GENRES[place % 5],
            "director": DIRECTORS[place % 3],
            "cast": ACTORS[place // 3 % 5],
            "languages": ["en", "fr", "fi", "hi"][place % 4],
            "overview": f"A stranger comes to the {NOUNS[place % 10].lower()}.",
            "runtime": 80 + place,
            "votes": 10_000 // (place + 1),
            "stars": round(random.Random(place).uniform(3, 4.5), 1),
        }


@pytest.fixture(scope="session")
def catalogue(tmp_path_factory):
    return tmp_path_factory.mktemp("page")


@pytest.fixture
def library(catalogue):
    if not any(catalogue.iterdir()):
        matinee.build(pd.DataFrame(made_up_films()), library=catalogue)
    return matinee.open(catalogue)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not (sync_playwright and chromium):
        lacking("needs Playwright, and chromium on the PATH")
    expect.set_options(timeout=PATIENCE_S * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


def serve(stack, library, token):
    listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
    server = uvicorn.Server(uvicorn.Config(create_app(library, token), log_config=None, ws="none"))
    thread = threading.Thread(target=server.run, args=([listener],))
    thread.start()
    stack.callback(thread.join)
    stack.callback(setattr, server, "should_exit", True)
    return f"http://127.0.0.1:{listener.getsockname()[1]}/"


@pytest.fixture
def visit(browser):
    """Serves a library and opens a view of it. Any console error, or request to elsewhere, fails the test.

    `refusals` allows for requests that fail.
    """
    problems = []

    def stop(route):
        problems.append(route.request.url)
        route.abort()

    def visit(library, view="", token="", refusals=False, **settings):
        def log(message):
            if not (refusals and "Failed to load resource" in message.text):
                problems.append(message.text)

        origin = serve(stack, library, token)
        context = stack.enter_context(browser.new_context(reduced_motion="reduce", **settings))
        context.set_default_timeout(PATIENCE_S * 1000)
        page = context.new_page()
        page.route("https://**", stop)
        page.on("request", lambda request: request.url.startswith((origin, "https:")) or problems.append(request.url))
        page.on("console", log)
        page.on("pageerror", problems.append)
        page.goto(f"{origin}#/{view}")
        expect(page.locator("h1")).to_be_visible()
        return page

    with ExitStack() as stack:
        yield visit
    assert not problems


def like(library, name, *titles):
    for title in titles:
        library.profiles.rate(name, library.film(title), 5)


def stars_in(library, name="me"):
    """The stars of each film that has been seen, by title."""
    if name not in library.profiles.names():
        return {}
    return {entry.title: entry.stars for entry in library.profiles.entries(name) if entry.kind == "watched"}


def eventually(page, read, wanted):
    """Wait for the server's side to come to this."""
    deadline = time.monotonic() + PATIENCE_S
    while read() != wanted and time.monotonic() < deadline:
        page.wait_for_timeout(25)
    assert read() == wanted


def button(within, name):
    return within.get_by_role("button", name=name).first


def type_slowly(page, text):
    for key in text:
        page.keyboard.press("Tab" if key == "\t" else key, delay=KEY_DELAY_MS)


def click_star(stars, number, act="click"):
    """In the very middle of that star."""
    size = stars.bounding_box()
    getattr(stars, act)(position={"x": size["width"] * (number - 0.5) / 5, "y": size["height"] / 2})


def title_of(card):
    return card.locator(".stars").get_attribute("aria-label").removeprefix("Stars for ")


def open_view(page, view):
    page.evaluate("view => { location.hash = `#/${view}`; }", view)


def choose_file(page, text, name="ratings.csv"):
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    page.locator("[type=file]").set_input_files(file)
