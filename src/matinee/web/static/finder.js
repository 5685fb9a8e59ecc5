// The search box: titles while typing, and the full search on Enter.
import { filmLink, get, link } from "./api.js";
import { combobox } from "./combobox.js";
import { h } from "./dom.js";
import { poster } from "./poster.js";
import { go } from "./router.js";
import { session } from "./state/session.js";
import { clipped, dotted } from "./words.js";

export const LONGEST_QUERY = 500;
const SUGGESTIONS = 6;
const QUOTED = 40; // characters of the text, in the last suggestion

/** A film in one line, with its poster. */
export function glimpse(film) {
  return [poster(film), h("span", null, film.title, h("small", null, dotted(film.year, film.director[0])))];
}

/** Titles that start so or, if there are none, whatever the text names. */
export async function filmsFor(q, { unlimited = false } = {}) {
  const limits = unlimited ? {} : session.profile.limits;
  const { films } = await get("suggest", { q, n: SUGGESTIONS, unlimited, ...limits });
  if (films.length) return films;
  const { named } = await get("lookup", { q, ...limits });
  return named.slice(0, SUGGESTIONS);
}

function leaveFor(hash) {
  input.blur();
  go(hash);
}

const submit = (q) => leaveFor(link("search", { q }));

async function suggest(q) {
  const films = q.length > LONGEST_QUERY ? [] : await filmsFor(q);
  return [
    ...films.map((film) => ({ content: glimpse(film), choose: () => leaveFor(filmLink(film)) })),
    { content: `Search everything for “${clipped(q, QUOTED)}”`, choose: () => submit(q) },
  ];
}

const props = {
  type: "search",
  placeholder: "Title, person or plot",
  "aria-label": "Search films",
  "aria-keyshortcuts": "/",
};
const { input, element } = combobox(props, { suggest, submit });
export const finder = element;

export function focusFinder() {
  input.focus();
  input.select();
}

/** Show the text that led to a view, unless the person is typing another. */
export function showQuery(text) {
  if (document.activeElement !== input) input.value = text ?? "";
}
