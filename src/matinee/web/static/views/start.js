// A first visit: choose a few favourites. Each is saved as it is chosen.
import { get } from "../api.js";
import { h, icon, live, write } from "../dom.js";
import { notify } from "../notice.js";
import { linkButton, paged } from "../parts.js";
import { poster } from "../poster.js";
import { go } from "../router.js";
import { isUnsaved } from "../state/outbox.js";
import { favour, TOP_STARS, unfavour } from "../state/steps.js";
import { named } from "../words.js";

const PAGE = 24;

function choice(profile, film) {
  const rating = () => profile.stateOf(film).rating;
  const badge = h("span.badge");

  function choose() {
    if (rating() === TOP_STARS) unfavour(profile, film);
    else if (rating()) notify(`You gave ${film.title} ★ ${rating()}. Change that on the film’s own page.`);
    else favour(profile, film);
  }

  function paint(button) {
    button.ariaPressed = rating() === TOP_STARS;
    const otherStars = rating() && rating() !== TOP_STARS ? `★ ${rating()}` : "";
    write(badge, isUnsaved(profile, film) ? "Not saved yet" : otherStars);
  }

  const content = [poster(film), icon("heart"), h("span.unseen", null, named(film)), badge];
  return h("li", null, live(h("button.choice", { title: named(film), onclick: choose }, content), paint));
}

export async function favourites(visit) {
  const { profile } = visit;
  const { films } = await get("favourites", profile.limits);
  const unseen = films.filter((film) => !profile.stateOf(film).seen);
  const hasAny = () => [...profile.films, ...unseen].some((film) => profile.stateOf(film).seen);
  visit.offer = () => (hasAny() ? { label: "Show my picks", action: () => go("#/") } : null);
  const sign = h("div", null, h("p", null, "Now showing"), h("h1", { tabindex: -1 }, "Your next favourite film"));
  const bringExport = h("a", { href: "#/import" }, "Bring your export");
  return [
    h("div.sign", null, sign),
    h(
      "div.invitation",
      null,
      h("p", null, "Choose a few films you love, and we will write the programme."),
      h("p.soft", null, "Each gets five stars. Keep a diary on Letterboxd, IMDb or Netflix? ", bringExport, "."),
    ),
    paged(h("ul.grid.choices"), unseen, (film) => choice(profile, film), PAGE),
    h("div.line-up.more", null, linkButton("Import a file", "#/import")),
  ];
}
