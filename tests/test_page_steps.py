# ruff: noqa: F811
"""What a person does on the page is saved once, for the right film and profile, and can be undone."""

import re

import pytest
from browsing import (  # noqa: F401
    PHONE,
    browser,
    button,
    catalogue,
    click_star,
    eventually,
    expect,
    library,
    like,
    open_view,
    stars_in,
    title_of,
    visit,
)

from matinee.data.entries import Entry

FIRST = {"Silent Harbour": 5}


def unwanted(library, name):
    return [library.films[row].title for row in library.taste(name).unwanted]


@pytest.mark.slow
def test_favourites_are_saved_as_chosen_and_stay_with_their_profile(visit, library):
    page = visit(library, refusals=True)
    for place in range(4):
        page.locator(".choice").nth(place).click()
    fifth = page.locator(".choice").nth(4)
    page.get_by_label("Search films").fill(fifth.get_attribute("title"))
    page.keyboard.press("Enter")
    card = page.locator(".card").first
    card.hover()
    click_star(card.locator(".stars"), 3)
    page.go_back()
    fifth.click()
    expect(page.locator(".ticket")).to_contain_text("You gave")
    page.get_by_role("link", name="For you").click()
    expect(page.locator(".heading")).to_contain_text("Drawn from 5 films")
    assert sorted(stars_in(library).values()) == [3, 5, 5, 5, 5]

    page.locator("#who").click()
    page.get_by_label("New profile").fill("Me")
    page.keyboard.press("Enter")
    expect(page.locator(".problem")).to_have_text("There is already a profile called me.")
    page.get_by_label("New profile").fill("Ana")
    page.keyboard.press("Enter")
    expect(page.locator(".sign")).to_be_visible()
    expect(page.locator(".choice[aria-pressed=true]")).to_have_count(0)
    page.keyboard.press("Control+z")
    page.locator(".choice").first.click()
    eventually(page, lambda: len(stars_in(library, "ana")), 1)
    assert len(stars_in(library)) == 5


def test_a_double_click_counts_once_and_steps_are_undone_in_turn(visit, library):
    like(library, "me", "Silent Harbour")
    page = visit(library)
    card = page.locator(".card:visible").first
    title = title_of(card)
    card.hover()
    click_star(card.locator(".stars"), 4, "dblclick")
    eventually(page, lambda: stars_in(library), FIRST | {title: 4})
    assert title_of(card) == title

    feature = page.locator(".screen h2")
    billed = feature.inner_text()
    button(page.locator(".screen"), "Not interested").dblclick()
    expect(feature).not_to_have_text(billed)
    expect(feature).to_be_focused()
    page.keyboard.press("Space")
    eventually(page, lambda: unwanted(library, "me"), [billed])

    button(page, "Undo").click()
    expect(feature).to_have_text(billed)
    button(page, "Undo").click()
    eventually(page, lambda: stars_in(library), FIRST)
    assert unwanted(library, "me") == []


@pytest.mark.slow
def test_keys_save_stars_only_on_enter(visit, library):
    like(library, "me", "Silent Harbour")
    page = visit(library)
    card = page.locator("[data-list^=because] .card").nth(2)
    stars = card.locator(".stars")
    stars.focus()
    for key in ("End", "ArrowLeft", "Enter", "ArrowUp"):
        page.keyboard.press(key)
    eventually(page, lambda: stars_in(library), FIRST | {title_of(card): 4.5})
    expect(stars).to_be_focused()
    expect(stars).to_be_in_viewport()
    expect(stars).to_have_attribute("aria-valuenow", "5")
    page.keyboard.press("Escape")
    expect(stars).to_have_attribute("aria-valuenow", "4.5")
    for key in ("Home", "Tab", "Enter"):  # leaving cancels too, and the next control clears the stars
        page.keyboard.press(key)
    eventually(page, lambda: stars_in(library), FIRST | {title_of(card): None})


def test_what_cannot_be_saved_shows_and_can_be_tried_again(visit, library):
    page = visit(library, "film/1", refusals=True)
    screen = page.locator(".screen")

    def with_the_network_cut(step, wanted):
        before = stars_in(library)
        page.route("**/api/**", lambda route: route.abort())
        step()
        expect(screen.locator(".verdict")).to_have_text("Not saved yet")
        expect(page.locator(".ticket")).to_contain_text("1 change is not saved")
        assert stars_in(library) == before
        page.unroute("**/api/**")
        button(page, "Try again").click()
        eventually(page, lambda: stars_in(library), wanted)
        expect(screen.locator(".verdict")).not_to_have_text("Not saved yet")

    with_the_network_cut(lambda: click_star(screen.locator(".stars"), 5), FIRST)
    with_the_network_cut(button(page, "Undo").click, {})


@pytest.mark.slow
def test_a_tap_gives_a_whole_star_and_seen_it_keeps_it(visit, library):
    page = visit(library, "film/1", **PHONE)
    stars = page.locator(".screen .stars")
    click_star(stars, 5, "tap")
    eventually(page, lambda: stars_in(library), FIRST)
    button(page, "Seen it").click()
    eventually(page, lambda: stars_in(library), {})
    button(page, "Seen it").click()
    eventually(page, lambda: stars_in(library), FIRST)
    page.wait_for_timeout(700)  # longer than a double tap
    click_star(stars, 5, "tap")
    eventually(page, lambda: stars_in(library), {"Silent Harbour": 4.5})


@pytest.mark.slow
def test_a_card_of_ones_taste_stays_put_and_undo_keeps_its_date(visit, library):
    history = [Entry("Silent Harbour", 1950, stars=2, time=10**9), Entry("Absent", 2001, stars=3, time=2 * 10**8)]
    library.profiles.add("me", history)
    like(library, "me", "Golden Tide")
    before = library.profiles.state("me", library.film("Silent Harbour"))
    page = visit(library, "taste")
    card = page.locator(".card").nth(1)
    card.hover()
    button(card, "Seen it").click()
    eventually(page, lambda: "Silent Harbour" in stars_in(library), False)
    button(page, "Undo").click()
    eventually(page, lambda: library.profiles.state("me", library.film("Silent Harbour")), before)
    for number in (4, 5):
        card.hover()
        click_star(card.locator(".stars"), number)
    outside = page.locator(".card").nth(2)
    outside.hover()
    click_star(outside.locator(".stars"), 1)
    eventually(page, lambda: stars_in(library), {"Silent Harbour": 5, "Golden Tide": 5, "Absent": 1})


@pytest.mark.slow
def test_a_veto_on_movie_night_is_a_guests_and_you_is_the_viewer(visit, library):
    for name, title in {"me": "Silent Harbour", "ana": "Golden Tide", "bo": "Frozen Signal"}.items():
        like(library, name, title)
    page = visit(library, "night?profile=ana&profile=bo")
    feature = page.locator(".screen h2")
    billed = feature.inner_text()
    page.get_by_label("Stars and marks are for").select_option("bo")
    button(page.locator(".screen"), "Not interested").click()
    expect(feature).not_to_have_text(billed)
    expect(page.locator(".ticket")).to_contain_text(f"For Bo: {billed}")
    eventually(page, lambda: unwanted(library, "bo"), [billed])
    assert unwanted(library, "me") == []

    page.locator("#who").click()
    button(page, "Watch as ana").click()
    expect(page.locator(".heading")).to_contain_text("For Ana")
    open_view(page, "night?profile=ana&profile=me")
    expect(page.locator(".region")).to_contain_text(re.compile("you liked Golden Tide", re.IGNORECASE))
    expect(page.locator(".region")).not_to_contain_text(re.compile("you liked Silent Harbour", re.IGNORECASE))


@pytest.mark.slow
def test_another_window_loses_nothing_and_revives_no_profile(visit, library):
    like(library, "me", "Golden Tide")
    page = visit(library, "film/1", refusals=True)
    like(library, "me", "Silent Harbour")
    button(page, "Watchlist").click()
    eventually(page, lambda: len(library.profiles.entries("me")), 3)
    assert stars_in(library)["Silent Harbour"] == 5

    library.profiles.delete("me")
    click_star(page.locator(".screen .stars"), 2)
    expect(page.locator(".ticket")).to_contain_text("“me” has been deleted")
    expect(page.locator(".sign")).to_be_visible()
    assert library.profiles.names() == []
