// A film in a list, with its stars and marks, and the lists themselves.
import { filmLink } from "./api.js";
import { h, icon, live, write } from "./dom.js";
import { paged, section } from "./parts.js";
import { poster } from "./poster.js";
import { stars } from "./stars.js";
import { isUnsaved } from "./state/outbox.js";
import { DEFAULT_NAME, session } from "./state/session.js";
import { rate, toggle } from "./state/steps.js";
import { dotted, sentence } from "./words.js";

export const MARK_NAMES = { seen: "Seen it", watchlist: "Watchlist", not_interested: "Not interested" };
const GRID_PAGE = 24;
const ROW_TURN = 0.7; // of a row's width
const FITS_IN_A_ROW = 4;

/** Wherever `whose` is taken, it gives the profile that stars and marks go to. */
export const viewer = () => session.profile;

function markButton(film, whose, part, worded) {
  const name = MARK_NAMES[part];
  const props = {
    "aria-label": `${name}: ${film.title}`,
    title: name,
    "data-mark": part,
    onclick: () => toggle(whose(), film, part),
  };
  return live(h("button.button", props, icon(part), worded && name), (button) => {
    button.ariaPressed = whose().stateOf(film)[part];
  });
}

function clearButton(film, whose) {
  const props = {
    "aria-label": `Clear stars: ${film.title}`,
    title: "Clear stars",
    onclick: () => rate(whose(), film, 0),
  };
  return live(h("button.button.clear", props, icon("clear")), (button) => {
    const hasStars = Boolean(whose().stateOf(film).rating);
    button.ariaDisabled = !hasStars;
    button.tabIndex = hasStars ? 0 : -1;
  });
}

export function actions(film, whose, { worded = false } = {}) {
  const marks = Object.keys(MARK_NAMES).map((part) => markButton(film, whose, part, worded));
  return h("div.actions", null, stars(film, whose), clearButton(film, whose), marks);
}

function said(profile, film) {
  if (isUnsaved(profile, film)) return "Not saved yet";
  const state = profile.stateOf(film);
  const who = profile === viewer() ? "You" : sentence(profile.name);
  if (state.rating) return `${who} gave it ★\u00a0${state.rating}`;
  if (state.not_interested) return profile === viewer() ? "Not interested" : `Not for ${who}`;
  return state.seen ? "Seen" : "";
}

function predicted(film, isGroup) {
  const guess = ([name, value]) => {
    const figure = `★\u00a0${value.toFixed(1)}`;
    if (!isGroup) return `${figure} predicted`;
    return `${name === DEFAULT_NAME ? "You" : name} ${figure}`;
  };
  return dotted(...Object.entries(film.predictions ?? {}).map(guess));
}

/** What the person said of a film, or else what they are expected to say. */
export function verdict(film, whose) {
  return live(h("p.verdict"), (line) => {
    const wanted = whose().stateOf(film).watchlist ? "On the watchlist" : "";
    write(line, said(whose(), film) || dotted(wanted, predicted(film, whose !== viewer)));
  });
}

export const reason = (film) => film.why && h("p.why", null, sentence(film.why));

/** A link to the film on the user's own server. It opens apart, so that the list and its undo stay. */
function serverLink({ title, server }, style) {
  const text = `Open in ${server.name}`;
  const props = { href: server.url, target: "_blank", rel: "noreferrer", "aria-label": `${text}: ${title}` };
  return h(`a${style}`, props, icon("play"), text);
}

export function ownership(film, linkStyle = ".owned") {
  if (film.server) return serverLink(film, linkStyle);
  return film.owned && h("p.owned", null, icon("owned"), "You own it");
}

/** Scores mean different things by different methods, so the bar is drawn against the best of the list. */
export function score(film, best) {
  const share = best > 0 ? Math.max(0, film.score / best) : 0;
  const bar = h("span.bar", { "--share": share });
  return h("p.score", null, bar, h("span.unseen", null, "Score "), film.score.toFixed(2));
}

/** `best` is the list's best score, if scores are shown. `isAway()` says that the film stands elsewhere for now. */
function card(film, { whose = viewer, best = null, isAway = () => false }) {
  const name = [film.title, " ", h("span", null, film.year && String(film.year))];
  const title = film.id == null ? name : h("a", { href: filmLink(film), onkeydown: step }, name);
  const element = h(
    "li.card",
    null,
    poster(film),
    h("h3", null, title),
    actions(film, whose),
    best !== null && score(film, best),
    verdict(film, whose),
    ownership(film),
    reason(film),
  );
  return live(element, () => {
    element.hidden = isAway(film);
    element.classList.toggle("unwanted", whose().stateOf(film).not_interested);
  });
}

/** Arrow keys go from title to title, past the controls between them. */
function step(event) {
  if (event.altKey || event.metaKey) return;
  const titlesIn = (shelf) => [...(shelf?.querySelectorAll(".card:not([hidden]) h3 a") ?? [])];
  const shelf = event.target.closest(".shelf");
  const titles = titlesIn(shelf);
  const place = titles.indexOf(event.target);
  const next = {
    ArrowLeft: titles[place - 1],
    ArrowRight: titles[place + 1],
    ArrowUp: titlesIn(shelf.previousElementSibling)[0],
    ArrowDown: titlesIn(shelf.nextElementSibling)[0],
  }[event.key];
  if (!next) return;
  event.preventDefault();
  next.focus();
}

export function grid(films, settings = {}) {
  return paged(h("ol.grid"), films, (film) => card(film, settings), GRID_PAGE);
}

export function row(key, title, films, settings = {}, remark = null) {
  const list = h(
    "ol.row",
    null,
    films.map((film) => card(film, settings)),
  );
  // For the mouse alone: fingers swipe, and keys bring each card into view.
  const turn = (way, arrow) => {
    const onclick = () => list.scrollBy({ left: way * list.clientWidth * ROW_TURN, behavior: "smooth" });
    return h("button.button.turn", { tabindex: -1, "aria-hidden": "true", "data-repeats": true, onclick }, arrow);
  };
  return section(key, title, films.length > FITS_IN_A_ROW && [turn(-1, "‹"), turn(1, "›")], remark, list);
}
