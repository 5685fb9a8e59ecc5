// Draws the view that the address names. A view is a function from the address's parameters to elements.
import { go, once } from "./api.js";
import { $, h, put } from "./dom.js";
import { finder } from "./finder.js";
import { undoLast } from "./notice.js";
import { button } from "./parts.js";
import { load, me } from "./profile.js";
import { library, taste } from "./views/figures.js";
import { film } from "./views/film.js";
import { importing, upload } from "./views/import.js";
import { forYou, night } from "./views/picks.js";
import { profiles } from "./views/profiles.js";
import { search } from "./views/search.js";
import { start } from "./views/start.js";

const VIEWS = new Map(Object.entries({ "": forYou, start, film, search, night, taste, library, profiles, import: importing }));
const lost = () => failure({ status: 404, message: "Nothing has this address." });
const main = $("main");
const scrolls = new Map(); // how far down each address was left
let shown;
let turn = 0;

function failure({ status, message }) {
  const stop = (title, text, action, onclick) =>
    h("div.interval", null, h("h1", { tabindex: -1 }, title), h("p.soft", null, text), h("div.line-up", null, h("button.button.main", { onclick }, action), button("Back to the foyer", "#/")));
  if (status === 401) return stop("Tickets, please", "This server wants its token. When your browser asks, give any name, and the token as the password.", "Enter the token", () => location.reload());
  return stop(status === 404 ? "Not on the programme" : "The reel has jammed", message, "Try again", () => go());
}

/** Redraw without losing one's place: rows stay scrolled, and focus goes to the same control in the same spot. */
function redraw(content) {
  const lists = () => [...main.querySelectorAll("[data-list]")];
  const listed = (name) => lists().find((list) => list.dataset.list === name);
  const offsets = lists().map((list) => [list.dataset.list, list.querySelector(".row")?.scrollLeft]);
  const focused = document.activeElement;
  const name = focused.closest("[data-list]")?.dataset.list;
  const peers = () => [...(listed(name) ?? main).querySelectorAll(`[data-key="${focused.dataset.key}"]`)];
  const [spot, inside, top] = [peers().indexOf(focused), main.contains(focused), scrollY];
  put(main, content);
  for (const [list, left] of offsets) listed(list)?.querySelector(".row")?.scrollTo({ left });
  if (inside) (peers()[spot] ?? peers().at(-1) ?? main).focus({ preventScroll: true });
  scrollTo({ top });
}

async function draw(event) {
  const [mine, hash] = [++turn, location.hash];
  const [, place, name, id, text] = hash.match(/^#?\/?(([^/?]*)\/?([^?]*))\??(.*)$/);
  const all = new URLSearchParams(text);
  main.ariaBusy = "true";
  let content;
  try {
    await load();
    content = await (VIEWS.get(name) ?? lost)({ ...Object.fromEntries(all), all, id: decodeURIComponent(id) });
  } catch (error) {
    content = failure(error);
  }
  if (mine !== turn) return;
  if (typeof content === "string") return go(content, { replace: true });
  if (shown) scrolls.set(shown.hash, scrollY);
  if (place === shown?.place && (name !== "search" || all.get("q") === shown.q)) redraw(content);
  else {
    put(main, content);
    if (shown && document.activeElement !== finder[0]) $("h1").focus({ preventScroll: true });
    scrollTo({ top: event?.state?.visited ? (scrolls.get(hash) ?? 0) : 0 });
  }
  history.replaceState({ visited: true }, "");
  shown = { place, hash, q: all.get("q") };
  main.ariaBusy = "false";
  frame(name === "start" ? "" : name);
}

function frame(view) {
  document.title = `${$("h1").textContent} · Matinee`;
  for (const tab of document.querySelectorAll("nav a")) tab.ariaCurrent = tab.hash === `#/${view}` ? "page" : null;
  put($("#who"), [...me.name][0]).ariaLabel = $("#who").title = `Profiles: watching as ${me.name}`;
  once("info").then(credit, () => {});
}

function credit({ starter, sources, coverage }) {
  const out = (href, text) => h("a", { href, rel: "noreferrer" }, text);
  put($("footer"),
    h("p", null, "Matinee runs on your own machine, and says why."),
    (starter || sources.some((source) => /\bml-\w/.test(source))) &&
      h("p", null, "Ratings, titles and genres are from ", out("https://grouplens.org/datasets/movielens/", "MovieLens"), ", by GroupLens Research at the University of Minnesota (Harper and Konstan, 2015), who do not endorse Matinee. Not for commercial use."),
    coverage.model_written && h("p", null, "Directors, casts, themes and premises of some films are model-written, and may be wrong."),
    h("p.tmdb", null, "This product uses the ", out("https://www.themoviedb.org/", "TMDB"), " API but is not endorsed or certified by TMDB."),
  );
}

addEventListener("keydown", (event) => {
  if (event.target.matches("input:not([type=range]), select")) return;
  if (event.key === "/") finder[0].focus();
  else if (event.key === "z" && (event.ctrlKey || event.metaKey)) undoLast();
  else return;
  event.preventDefault();
});

// An export may be dropped anywhere.
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") upload(event.dataTransfer.files);
  });
}

history.scrollRestoration = "manual";
addEventListener("popstate", draw);
addEventListener("redraw", draw);
$("#skip").addEventListener("click", () => main.focus());
put($("#finder"), finder);
put(main, h("div.interval.loading", null, h("p.soft", null, "Dimming the lights…")));
draw();
