# ruff: noqa: F811
"""The page's views, in Chromium against a real server: filters, search, import and layout."""

import re

import pytest
from browsing import (  # noqa: F401
    LANDSCAPE,
    PHONE,
    browser,
    button,
    catalogue,
    choose_file,
    click_star,
    eventually,
    expect,
    library,
    like,
    open_view,
    stars_in,
    type_slowly,
    visit,
)
from fastapi.testclient import TestClient
from postgres import postgres  # noqa: F401
from pydantic import TypeAdapter

import matinee
from matinee.web import lookup
from matinee.web import page as routes
from matinee.web.app import create_app

EXPORT = "Name,Year,Rating\nSilent Harbour,1950,4.5\nSilent Orchard,1987,5\nNo Such Picture,2001,3\n"
LONG_NAME = "wolfeschlegelsteinhausenbergerdorff" + "x" * 29
# Elements that stick out of the window, and words that are split over two lines although a line could hold them.
MISFITS = """() => {
    const misfits = [];
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
        const node = walker.currentNode;
        if (node.parentElement.closest("svg, .unseen, .row, option") || !node.parentElement.checkVisibility()) continue;
        for (const word of node.data.matchAll(/\\p{L}+/gu)) {
            const range = new Range();
            range.setStart(node, word.index);
            range.setEnd(node, word.index + word[0].length);
            const isSplit = range.getClientRects().length > 1 && word[0].length < 20;
            if (isSplit || range.getBoundingClientRect().right > screen.width) misfits.push(word[0]);
        }
    }
    if (document.documentElement.scrollWidth > screen.width) misfits.push("the page");
    return misfits;
}"""


@pytest.mark.slow
def test_filters_take_typing_across_new_picks(visit, library):
    like(library, "me", "Silent Harbour")
    page = visit(library)
    button(page, "Filters").click()
    page.get_by_label("From year").focus()
    type_slowly(page, "1990\t2005\t")
    expect(page).to_have_url(re.compile(r"#/\?min_year=1990&max_year=2005$"))
    page.get_by_label("Language").focus()
    type_slowly(page, "French")
    expect(page).to_have_url(re.compile("language=fr$"))
    expect(page.locator(".region")).to_have_attribute("aria-busy", "false")
    expect(page.get_by_label("Language")).to_be_focused()
    years = page.locator(".card h3 span").all_text_contents()
    assert years
    assert all(1990 <= int(year) <= 2005 for year in years)

    address = page.url
    page.get_by_label("Director or actor").focus()
    type_slowly(page, "Ann Va\t")
    expect(page.locator(".filters")).to_contain_text("Nobody here is called “Ann Va”. Not applied.")
    page.get_by_label("To year").fill("1980")
    page.keyboard.press("Enter")
    expect(page.locator(".filters")).to_contain_text("The first year is after the last. Not applied.")
    assert page.url == address

    page.get_by_label("Obscurity").focus()
    for _ in range(4):
        page.keyboard.press("ArrowLeft")
    expect(page).to_have_url(f"{address}&obscurity=-0.4")
    page.go_back()
    expect(page).to_have_url(address)
    expect(page.get_by_label("Obscurity")).to_have_value("0")
    expect(page.get_by_label("To year")).to_have_value("2005")


def test_search_says_what_is_absent_and_forgives_slips(visit, library):
    page = visit(library, "search")
    box = page.get_by_label("Search films")

    def search(text):
        box.fill(text)
        box.press("Enter")
        expect(page.locator("h1")).to_contain_text(text[:20])

    search("Purple Harbour Nights")
    expect(page.locator(".remark")).to_have_text("No film called “Purple Harbour Nights” is in this library.")
    search("restles carnivl")
    expect(page.locator(".card h3").first).to_contain_text("Restless Carnival")
    expect(box).to_have_value("restles carnivl")
    search("long " * 300)
    expect(page.locator(".interval")).to_contain_text("That is too long")
    search("lindquist")
    expect(page.locator("[data-list=named] h2")).to_have_text("Bo Lindqvist")

    page.locator(".card a").first.click()
    methods = ["Matinee’s blend", "Shared words", "Shared rare words", "Genres alone"]
    expect(page.locator("[name=method] option")).to_contain_text(methods)
    expect(page.locator("[name=method]")).not_to_contain_text(re.compile("Ratings|poster|lsa"))
    page.locator(".screen").get_by_role("link", name="Bo Lindqvist").click()
    button(page, "More films").click()
    theirs = [library.films[row] for row, name in enumerate(library.films.text("director")) if name == "Bo Lindqvist"]
    expect(page.locator(".card h3")).to_have_text([f"{film.title} {film.year}" for film in theirs])
    expect(page.locator(".card a").nth(24)).to_be_focused()


@pytest.mark.slow
def test_an_import_is_corrected_saved_once_and_undone(visit, library):
    page = visit(library, "import")
    sent = []
    page.on("request", lambda request: "filename=" in request.url and sent.append(request.url))
    choose_file(page, EXPORT)
    button(page, "Change the match of Silent Orchard").click()
    button(page, "None in this library").click()
    expect(button(page, "Change the match of Silent Orchard")).to_be_focused()
    button(page, "Change the match of No Such Picture").click()
    type_slowly(page, "golden ti")
    page.get_by_role("option", name="Golden Tide").click()
    expect(page.locator(".match", has_text="No Such Picture")).to_contain_text("Your choice")
    assert not library.profiles.names()

    page.reload()
    button(page.locator(".status"), "Save").dblclick()
    expect(page.locator(".status")).to_contain_text("New3")
    watched = {library.films[row].title for row in library.taste("me").films}
    assert watched == {"Silent Harbour", "Golden Tide"}
    assert len(sent) == 1
    button(page, "Undo import").click()
    expect(page.locator(".status")).to_contain_text("undone")
    assert stars_in(library) == {}


@pytest.mark.slow
def test_a_long_import_has_every_row_and_a_repeat_changes_nothing(visit, library):
    films = [library.films[row] for row in range(100)]
    rows = [f"tt9{place:06},{film.title},{film.year},8,Movie" for place, film in enumerate(films)]
    rows += ["tt8000001,Absent Friends,1921,4,Movie", "tt8000002,Nightly News,2004,6,TV Series"]
    export = "\n".join(["Const,Title,Year,Your Rating,Title Type", *rows])
    page = visit(library, "import")
    choose_file(page, export)
    expect(page.locator("[data-status=television]")).not_to_have_attribute("open", "")
    for _ in range(2):
        button(page, "More films").click()
    expect(page.locator("[data-status=matched] li.match")).to_have_count(100)
    button(page, "Save import").click()
    expect(page.locator(".status")).to_contain_text("Saved.")
    choose_file(page, export)
    button(page, "Save import").click()
    expect(page.locator(".status").last).to_contain_text("Nothing changed")

    page.get_by_role("link", name="Your taste").click()
    expect(page.locator(".figures", has_text="Films seen")).to_contain_text("Films seen101")
    expect(page.locator(".chart li", has_text="1920s")).to_contain_text("1")
    page.get_by_label("Sort by").select_option("worst")
    expect(page.locator(".card").first).to_contain_text("Not in this library")
    page.get_by_label("Find", exact=True).focus()
    type_slowly(page, "golden tid")
    expect(page.locator(".card h3")).to_have_text([re.compile("Golden Tide")])


@pytest.mark.slow
def test_a_dropped_file_that_is_ambiguous_is_asked_about(visit, library):
    page = visit(library, refusals=True)
    drop = """text => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "ours.csv"));
        dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }"""
    page.evaluate(drop, "User,Title,Year,Rating\nAda,Silent Harbour,1950,4.5\nBen,Silent Orchard,1987,2.5\n")
    expect(page.locator(".question")).to_contain_text("?")
    expect(page.locator(".status")).not_to_contain_text("--")
    button(page, "Ben").click()
    button(page, "Save import").click()
    eventually(page, lambda: stars_in(library), {"Silent Orchard": 2.5})


@pytest.mark.slow
def test_back_returns_to_the_same_place(visit, library):
    like(library, "me", "Silent Harbour", "Golden Tide")
    page = visit(library)
    title = page.locator("[data-list^=because] .card a").nth(12)
    title.focus()
    title.scroll_into_view_if_needed()
    page.wait_for_timeout(300)  # the row snaps to a card
    place = title.bounding_box()
    page.keyboard.press("Enter")
    expect(page.locator(".screen h1")).to_be_focused()
    click_star(page.locator(".screen .stars"), 5)
    page.go_back()
    expect(title).to_be_focused()
    assert title.bounding_box() == pytest.approx(place, abs=2)

    shelf = page.locator("[data-list^=because]").last
    card = shelf.locator(".card").first
    card.hover()
    button(card, "Watchlist").click()
    gems = page.locator("[data-list^=gems]")
    gems.evaluate("gems => scrollBy(0, gems.getBoundingClientRect().top - 100)")
    top = gems.bounding_box()["y"]
    button(page, "Update picks").click()
    expect(page.locator("[data-list^=watchlist]")).to_be_attached()
    assert gems.bounding_box()["y"] == pytest.approx(top, abs=2)


@pytest.mark.slow
@pytest.mark.parametrize("device", [PHONE, LANDSCAPE], ids=["320", "landscape"])
def test_nothing_overflows_or_breaks_a_word(visit, library, device):
    like(library, "me", "Silent Harbour")
    like(library, LONG_NAME, "Golden Tide")
    page = visit(library, "profiles", **device)
    assert page.evaluate(MISFITS) == []
    button(page, f"Watch as {LONG_NAME}").click()
    expect(page.locator(".screen")).to_be_visible()
    views = ["?genre=Drama", "night", "film/3?beside=genres", "taste", "library", "search?q=tide", "start", "import"]
    for view in views:
        page.locator(".view").evaluate("view => view.classList.add('left')")
        open_view(page, view)
        expect(page.locator(".view:not(.left) h1")).to_be_visible()
        assert page.evaluate(MISFITS) == [], view
    choose_file(page, EXPORT)
    button(page, "Change the match").click()
    assert page.evaluate(MISFITS) == []


@pytest.mark.slow
def test_markup_stays_text_behind_a_token(visit, tmp_path):
    title = "<img src=x onerror=alert(1)> & Co"
    name = "<b>bo?#"
    films = f"id,title,year,genres\na/1?,{title},1999,Drama\nb,Second,2001,Drama\nc,Third,2002,Drama|Comedy\n"
    (tmp_path / "films.csv").write_text(films)
    library = matinee.build(tmp_path / "films.csv", library=tmp_path / "library")
    credentials = {"username": "", "password": "secret"}
    page = visit(library, "profiles", "secret", refusals=True, http_credentials=credentials)
    page.get_by_label("New profile").fill(name)
    page.keyboard.press("Enter")
    button(page, title).click()
    button(page, "Show my picks").click()
    expect(page.locator(".screen h2")).to_have_text("Second")
    page.get_by_role("link", name="Your taste").click()
    page.get_by_role("link", name=title).click()
    expect(page.locator("h1")).to_have_text(title)
    assert page.locator("img, b").count() == 0
    assert stars_in(library, name) == {title: 5}
    library.withdraw("b")
    open_view(page, "film/b")
    expect(page.locator(".screen")).to_contain_text("has been withdrawn")
    open_view(page, "film/nothing")
    expect(page.locator(".interval")).to_contain_text("No film in this library has the id")
    page.route("**/api/profiles", lambda route: route.fulfill(status=401, json={"error": "No.", "suggestions": []}))
    button(page, "Try again").click()
    expect(button(page, "Enter the token")).to_be_visible()


@pytest.mark.slow
def test_posters_a_token_and_postgresql(visit, postgres, tmp_path, monkeypatch):
    monkeypatch.setenv("MATINEE_DATABASE", postgres.fresh())
    linked = "https://image.tmdb.org/t/p/w342/first.jpg"
    local = tmp_path / "posters/2.png"
    local.parent.mkdir()
    local.write_bytes((routes.STATIC.parents[3] / "docs/page.png").read_bytes())
    films = f"id,title,year,genres,poster\n1,First,1990,Drama,{linked}\n2,Second,1991,Drama,\n"
    (tmp_path / "films.csv").write_text(films)
    library = matinee.build([tmp_path / "films.csv", local.parent], library=tmp_path / "library")
    credentials = {"username": "", "password": "secret"}
    page = visit(library, "import", "secret", refusals=True, http_credentials=credentials)
    page.route(linked, lambda route: route.fulfill(path=local))
    credit = page.get_by_text("not endorsed or certified by TMDB")
    expect(credit).to_be_attached()
    expect(credit).to_be_hidden()
    choose_file(page, "Name,Year,Rating\nFirst,1990,4.5\n")
    button(page, "Save import").click()
    expect(credit).to_be_visible()
    page.get_by_role("link", name="Show my picks").click()
    expect(page.locator(".screen img")).not_to_have_js_property("naturalWidth", 0)
    click_star(page.locator(".screen .stars"), 3)
    eventually(page, lambda: stars_in(library), {"First": 4.5, "Second": 3})
    for _ in range(2):
        page.keyboard.press("Control+z")
    eventually(page, lambda: stars_in(library), {})


@pytest.mark.slow
def test_the_starter_by_keyboard(visit, starter):
    page = visit(starter, "library")
    expect(page.locator(".figures")).to_contain_text(f"{len(starter.films):,}")
    expect(page.locator("footer")).to_contain_text("GroupLens")
    type_slowly(page, "/toy story (1995)")
    expect(page.get_by_role("option").last).to_contain_text("(1995)”")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Toy Story", level=1)).to_be_focused()
    expect(page.locator(".screen")).to_contain_text("model-written")
    newer = starter.film("Parasite (2019)")
    open_view(page, f"film/{newer.id}")
    expect(page.locator(".screen dl")).to_contain_text(re.compile("CountrySouth Korea.*Suits"))
    page.go_back()
    alike = [f"{pick.film.title} {pick.film.year}" for pick in starter.similar(1, n=18)]
    expect(page.locator(".card a")).to_have_text(alike)
    page.get_by_label("Side by side with").select_option("genres")
    expect(page.locator(".duel li")).to_have_count(20)


def test_answers_fit_their_descriptions(library):
    like(library, "me", "Silent Harbour")
    client = TestClient(create_app(library), base_url="http://localhost")
    shapes = {
        "favourites": routes.schemas.Cards,
        "shelves?profile=me": routes.PickRows,
        "night?profile=me&viewer=me": routes.schemas.Listing,
        "taste?profile=me": routes.TasteFigures,
        "filters": routes.Choices,
        "lookup?q=valentin": lookup.Sections,
        "credits?person=zoe+ruiz": lookup.Credits,
        "people?q=val": lookup.PeopleNames,
    }
    for route, shape in shapes.items():
        answer = client.get(f"/api/{route}").json()
        assert TypeAdapter(shape).validate_python(answer, strict=True) == answer
    assert client.get("/api/people?q=val").json() == {"names": ["Ann Valentin", "Ida Valentin"], "meant": None}
    assert client.get("/static/%2e%2e/page.py").status_code == 404
