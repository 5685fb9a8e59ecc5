// A person's taste in figures, and every film of their profile.
import { get } from "../api.js";
import { grid } from "../cards.js";
import { makeUp } from "../charts.js";
import { h, live, put, repaint, write } from "../dom.js";
import { button, field, figures, heading, interval, linkButton, options, section } from "../parts.js";
import { DEFAULT_NAME } from "../state/session.js";
import { day, dotted, folded, number, sentence } from "../words.js";

const LISTS = {
  seen: { name: "Seen", holds: (state, { television }) => state.seen && !television },
  watchlist: { name: "Watchlist", holds: (state, { television }) => state.watchlist && !television },
  not_interested: { name: "Not interested", holds: (state) => state.not_interested },
  television: { name: "Television", holds: (_, { television }) => television },
};

// The films come latest first, and each sort keeps that order among equals.
const ORDERS = {
  latest: { name: "Latest first", compare: () => 0 },
  best: { name: "Most stars", compare: (a, b) => (b.state.rating ?? 0) - (a.state.rating ?? 0) },
  worst: { name: "Fewest stars", compare: (a, b) => (a.state.rating ?? Infinity) - (b.state.rating ?? Infinity) },
  title: { name: "Title", compare: (a, b) => a.title.localeCompare(b.title) },
  year: { name: "Newest film", compare: (a, b) => (b.year ?? 0) - (a.year ?? 0) },
};

/** A film that the library lacks gets a card too, without a link. */
function asCard({ key, title, year, film, television, state }) {
  const seenOn = state.time && `Seen ${day(state.time * 1000)}`;
  const why = dotted(seenOn, !film && !television && "Not in this library");
  return { key, title, year, genres: [], director: [], ...film, why };
}

/** The list is drawn when the person chooses it, so that a card stays put while its stars are changed. */
function ownFilms(visit) {
  const { profile, params } = visit;
  let list = Object.hasOwn(LISTS, params.get("list")) ? params.get("list") : "seen";
  const results = h("div.own-films");
  const text = h("input", { type: "search", value: params.get("q"), placeholder: "Title or director", oninput: draw });
  const order = h("select", { onchange: draw }, options(Object.entries(ORDERS).map(([key, { name }]) => [key, name])));
  if (Object.hasOwn(ORDERS, params.get("order"))) order.value = params.get("order");

  function filmsIn(key) {
    const films = profile.films.map((saved) => ({ ...saved, state: profile.stateOf(saved) }));
    return films.filter((saved) => LISTS[key].holds(saved.state, saved)).reverse();
  }

  function draw(event) {
    const wanted = folded(text.value);
    const fits = ({ title, film }) => folded(`${title} ${film?.director ?? ""}`).includes(wanted);
    const films = filmsIn(list).filter(fits).sort(ORDERS[order.value].compare);
    const none = wanted ? "None of these films fits that." : "No film has this mark yet.";
    put(results, films.length ? grid(films.map(asCard)) : h("p.soft", null, none));
    if (event) visit.amend({ list, q: text.value, order: order.value }, { replace: true });
  }

  function tab(key) {
    function choose(event) {
      list = key;
      draw(event);
      repaint();
    }
    return live(h("button.button", { onclick: choose }), (element) => {
      const size = filmsIn(key).length;
      write(element, `${LISTS[key].name} ${number(size)}`);
      element.ariaPressed = key === list;
      element.hidden = key === "television" && size === 0;
    });
  }

  draw();
  const tools = h("div.tools", null, field("Find", text), field("Sort by", order));
  return section("marked", "Your films", Object.keys(LISTS).map(tab), tools, results);
}

async function inFigures(profile) {
  if (!profile.count("seen")) {
    const buttons = [linkButton("Choose favourites", "#/start", ".main"), linkButton("Import a file", "#/import")];
    return interval("No ticket stubs yet", "Rate a few films and your taste shows here.", buttons);
  }
  const own = await get("taste", { profile: profile.name });
  const commonest = (counts) => Object.keys(counts).sort((a, b) => counts[b] - counts[a])[0];
  const signed = { signDisplay: "exceptZero", maximumFractionDigits: 1 };
  const outside = `This library lacks ${number(own.outside)} of these films, so genres and directors count only the rest.`;
  return [
    figures([
      ["Films seen", own.watched],
      ["Mean stars", own.mean?.toFixed(1)],
      ["Stars against the crowd", own.above_crowd?.toLocaleString("en", signed)],
      ["Top genre", commonest(own.genres)],
      ["Top decade", commonest(own.decades)],
    ]),
    own.outside > 0 && h("p.remark", null, outside),
    h("div.charts", null, makeUp(own)),
  ];
}

export async function taste(visit) {
  const { profile } = visit;
  const title = profile.name === DEFAULT_NAME ? "Your taste" : `${sentence(profile.name)}’s taste`;
  const films = profile.films.length > 0 && ownFilms(visit);

  function skipToFilms() {
    films.scrollIntoView();
    films.querySelector("[aria-pressed=true]").focus({ preventScroll: true });
  }

  const top = h("div.programme", null, heading("From the stalls", title), films && button("Your films", skipToFilms));
  return [top, await inFigures(profile), films];
}
