// A film in a list, with its stars and marks, and the lists themselves.
import { filmLink } from "./api.js";
import { h, icon, sentence } from "./dom.js";
import { attempt } from "./notice.js";
import { poster } from "./poster.js";
import { me, rate, toggle } from "./profile.js";

const MARK_NAMES = { seen: "Seen it", watchlist: "Watchlist", "not-interested": "Not interested" };

/** A slider under five stars. A click saves at once; keys save on Enter or after a pause, so that they can pass other values. */
function stars(film) {
  const saved = me.seen.get(film.id)?.rating ?? 0;
  let pause;
  const show = (value) => frame.style.setProperty("--stars", value);
  const save = attempt(async (value) => {
    clearTimeout(pause);
    if (value !== saved) await (value ? rate(film, value) : toggle(film, "seen"));
  });
  const pointed = (event) => {
    const { left, width } = frame.getBoundingClientRect();
    return Math.min(5, Math.max(1, Math.ceil((10 * (event.clientX - left)) / width)) / 2);
  };
  const slider = h("input", {
    type: "range", min: 0, max: 5, step: 0.5, value: saved, "aria-label": `Stars for ${film.title}`, "data-key": "stars",
    oninput: () => {
      show(slider.value);
      clearTimeout(pause);
      pause = setTimeout(save, 1500, slider.valueAsNumber);
    },
    onkeydown: (event) => event.key === "Enter" && save(slider.valueAsNumber),
  });
  const frame = h("div.stars", {
    "--stars": saved,
    onpointermove: (event) => show(pointed(event)),
    onpointerleave: () => show(slider.value),
    onclick: (event) => event.target === frame && save(pointed(event)),
  }, slider);
  return frame;
}

export function actions(film, worded = false) {
  const button = ([mark, name]) =>
    h("button.button", { "aria-label": `${name}: ${film.title}`, title: name, "aria-pressed": String(me[mark].has(film.id)), "data-key": mark, onclick: attempt(() => toggle(film, mark)) }, icon(mark), worded && name);
  return h("div.actions", null, stars(film), Object.entries(MARK_NAMES).map(button));
}

/** What the person said of a film, or else what they are expected to say. */
export function verdict(film) {
  const seen = me.seen.get(film.id);
  const guesses = Object.entries(film.predictions ?? {}).map(([name, n], _, all) => (all.length > 1 ? `${sentence(name)} ★\u00a0${n.toFixed(1)}` : `★ ${n.toFixed(1)} predicted`));
  const said = seen ? (seen.rating ? `You gave it ★ ${seen.rating}` : "Seen") : me.watchlist.has(film.id) && "On your watchlist";
  const text = guesses.join(" · ") || said;
  return text && h("p.verdict", null, text);
}

export const reason = (film) => film.why && h("p.why", null, sentence(film.why));

/** Scores mean different things by different methods, so the bar is drawn against the best of the list. */
export const score = (film, best) =>
  h("p.score", null, h("span.bar", { "--share": best > 0 ? Math.max(0, film.score / best) : 0 }), h("span.unseen", null, "Score "), film.score.toFixed(2));

function card(film, best) {
  return h("li.card", null,
    poster(film),
    h("h3", null, h("a", { href: filmLink(film), "data-key": "title", onkeydown: step }, film.title, " ", h("span", null, film.year && String(film.year)))),
    actions(film),
    best != null && score(film, best),
    verdict(film),
    reason(film),
  );
}

/** Arrow keys go from title to title, past the controls between them. */
function step(event) {
  const [card, shelf] = [event.target.closest(".card"), event.target.closest(".shelf")];
  const next = { ArrowLeft: card.previousElementSibling, ArrowRight: card.nextElementSibling, ArrowUp: shelf.previousElementSibling, ArrowDown: shelf.nextElementSibling }[event.key];
  const title = !event.altKey && !event.metaKey && next?.querySelector(".card a");
  if (!title) return;
  event.preventDefault();
  title.focus();
}

export const section = (key, title, controls, ...content) => h("section.shelf", { "data-list": key }, h("header", null, h("h2", null, title), controls), content);

export function grid(films, { scored = false } = {}) {
  const best = scored ? Math.max(...films.map((film) => film.score)) : null;
  return h("ol.grid", null, films.map((film) => card(film, best)));
}

export function row(key, title, films) {
  const list = h("ol.row", null, films.map((film) => card(film)));
  // For the mouse alone: fingers swipe, and keys bring each card into view.
  const turn = (way, arrow) =>
    h("button.button.turn", { tabindex: -1, "aria-hidden": "true", onclick: () => list.scrollBy({ left: way * list.clientWidth * 0.7, behavior: "smooth" }) }, arrow);
  return section(key, title, films.length > 4 && [turn(-1, "‹"), turn(1, "›")], list);
}
