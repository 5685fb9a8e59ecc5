// One film, large.
import { filmLink, get, link, path, personLink } from "./api.js";
import { actions, ownership, reason, verdict, viewer } from "./cards.js";
import { h, live, put } from "./dom.js";
import { backdrop, colours, poster } from "./poster.js";
import { count, country, dotted, language, runtime } from "./words.js";

const NAMES_SHOWN = 8;
const GENRES_SHOWN = 4;
const SUITS = { family: "All the family", teen: "Teenagers and adults", adult: "Adults" };
const SITES = { "imdb.com": "IMDb", "themoviedb.org": "TMDB" };
const WITHDRAWN = "This film has been withdrawn, and is left out of every list.";

const searchLink = (q) => link("search", { q });

function links(names, addressOf) {
  return names.slice(0, NAMES_SHOWN).map((name, place) => [place > 0 && ", ", h("a", { href: addressOf(name) }, name)]);
}

function audience({ stars, votes }) {
  if (!stars) return "";
  return `★ ${stars.toFixed(1)}${votes ? ` from ${count(votes, "viewer")}` : ""}`;
}

function siteOf(url) {
  const host = url.split(/[/?#]/)[2].replace(/^www\./, "");
  return SITES[host] ?? host;
}

function credits(film) {
  const lines = {
    Director: links(film.director, personLink),
    Starring: links(film.cast, personLink),
    Series: links(film.series ? [film.series] : [], searchLink),
    Themes: links(film.keywords, searchLink),
    Country: film.countries.map(country).join(", "),
    Language: film.languages.map(language).join(", "),
    Suits: SUITS[film.suits] ?? "",
    Audience: audience(film),
    Elsewhere: film.url ? [h("a", { href: film.url, rel: "noreferrer" }, siteOf(film.url))] : [],
  };
  const known = Object.entries(lines).filter(([, value]) => value.length > 0);
  return h(
    "dl",
    null,
    known.map(([name, value]) => [h("dt", null, name), h("dd", null, value)]),
  );
}

function stage(film, kicker, title, about) {
  const facts = dotted(film.year, film.runtime && runtime(film.runtime), film.genres.slice(0, GENRES_SHOWN).join(", "));
  return h(
    "section.screen",
    { ...colours(film), "data-list": "screen" },
    backdrop(film),
    poster(film),
    h("header", null, h("p.kicker", null, kicker), title, h("p.soft", null, facts)),
    h(
      "div.about",
      null,
      film.withdrawn && h("p.withdrawn", null, WITHDRAWN),
      film.overview && h("p.premise", null, film.overview),
      about,
      ownership(film, ".button.main.play"),
      film.model_written && h("small", null, "Some facts here are model-written, from memory, and may be wrong."),
    ),
  );
}

/** The head of a film's own page. */
export function screen(film) {
  const about = [credits(film), actions(film, viewer, { worded: true }), verdict(film, viewer)];
  return stage(film, film.tagline, h("h1", { tabindex: -1 }, film.title), about);
}

/**
 * The head of a list: the first of the `picks` that none of the `guests` has turned down.
 * Gives the element, and the settings that keep its film out of the list below.
 */
export async function feature(billing, picks, guests, whose = viewer) {
  const isWanted = (pick) => guests.every((guest) => !guest.stateOf(pick).not_interested);
  const facts = new Map();
  const element = h("div.feature");
  const staged = new Set();
  let shown = null;

  async function fetchFacts(pick) {
    if (pick && !facts.has(pick)) facts.set(pick, await get(path`films/${pick.id}`).catch(() => ({})));
  }

  function draw(pick) {
    const film = { ...facts.get(pick), ...pick };
    const title = h("h2", { tabindex: -1 }, h("a", { href: filmLink(film) }, film.title));
    const about = [h("div", null, verdict(film, whose), reason(film)), actions(film, whose, { worded: true })];
    const hadFocus = element.contains(document.activeElement);
    put(element, stage(film, billing, title, about));
    // Not to the same button, where one more press would turn down a film that has not been looked at.
    if (hadFocus) title.focus({ preventScroll: true });
  }

  function paint() {
    const wanted = picks.filter(isWanted);
    const first = wanted[0] ?? shown ?? picks[0];
    if (first === shown) return;
    shown = first;
    staged.add(first);
    draw(first);
    fetchFacts(wanted[1]);
  }

  await Promise.all(picks.slice(0, 2).map(fetchFacts));
  live(element, paint);
  const isAway = (film) => film === shown || (staged.has(film) && !isWanted(film));
  return { element, settings: { whose, isAway } };
}
