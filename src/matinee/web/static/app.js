// The page's frame: its views, what stands around them, and the keys that work everywhere.
import { once } from "./api.js";
import { $, h, live, put, write } from "./dom.js";
import { finder, focusFinder, showQuery } from "./finder.js";
import { ticket } from "./notice.js";
import { catchUp, current, start } from "./router.js";
import { flush, unsavedCount } from "./state/outbox.js";
import { session } from "./state/session.js";
import { undoLast } from "./state/steps.js";
import { film } from "./views/film.js";
import { forYou } from "./views/for-you.js";
import { importing, receive } from "./views/import.js";
import { library } from "./views/library.js";
import { night } from "./views/night.js";
import { profiles } from "./views/profiles.js";
import { person, search } from "./views/search.js";
import { favourites } from "./views/start.js";
import { taste } from "./views/taste.js";
import { count } from "./words.js";

const VIEWS = {
  "": forYou,
  start: favourites,
  film,
  search,
  person,
  night,
  taste,
  library,
  profiles,
  import: importing,
};

function describeVisit() {
  document.title = `${$("h1").textContent} · Matinee`;
  const tabName = current.name === "start" ? "" : current.name;
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.hash === `#/${tabName}` ? "page" : null;
  }
  showQuery(current.name === "search" ? current.params.get("q") : "");
  once("info").then(credit, () => {});
}

function paintViewer(badge) {
  const { name } = session.profile;
  write(badge, [...name][0]);
  badge.title = `Profiles: watching as ${name}`;
  badge.ariaLabel = badge.title;
}

function credit({ starter, sources, coverage }) {
  const outside = (href, text) => h("a", { href, rel: "noreferrer" }, text);
  const usesMovieLens = starter || sources.some((source) => /\bml-\w/.test(source));
  const movieLens = [
    "Ratings, titles and genres are from ",
    outside("https://grouplens.org/datasets/movielens/", "MovieLens"),
    ", by GroupLens Research at the University of Minnesota (Harper and Konstan, 2015), who do not endorse Matinee.",
    " Not for commercial use.",
  ];
  const tmdb = outside("https://www.themoviedb.org/", "TMDB");
  put(
    $("footer"),
    h("p", null, "Matinee runs on your own machine, and says why."),
    usesMovieLens && h("p", null, movieLens),
    coverage.model_written && h("p", null, "Some films, and facts about them, are model-written and may be wrong."),
    h("p.tmdb", null, "This product uses the ", tmdb, " API but is not endorsed or certified by TMDB."),
  );
}

function trouble() {
  if (!unsavedCount()) return "";
  return `${count(unsavedCount(), "change is", "changes are")} not saved: the server cannot be reached.`;
}

function offer() {
  if (unsavedCount()) return { label: "Try again", action: flush };
  return current?.offer();
}

function shortcut(event) {
  if (event.target.matches("input:not([type=range], [type=file])")) return;
  if (event.key === "/") focusFinder();
  else if (event.key === "z" && (event.ctrlKey || event.metaKey)) undoLast();
  else return;
  event.preventDefault();
}

/** A double click, or a key that is held down, counts once: the second would land on whatever the first brought up. */
function ignoreRepeat(event) {
  const isRepeat = event.type === "keydown" ? event.repeat && event.key === "Enter" : event.detail > 1;
  if (!isRepeat || !event.target.closest("a, button:not([data-repeats]), .stars")) return;
  event.preventDefault();
  event.stopPropagation();
}

/** An export may be dropped anywhere. */
function drag(event) {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.toggle("dropping", event.type === "dragover");
  if (event.type === "drop") receive(event.dataTransfer.files);
}

for (const type of ["dragover", "dragleave", "drop"]) addEventListener(type, drag);
for (const type of ["mousedown", "click", "keydown"]) addEventListener(type, ignoreRepeat, { capture: true });
for (const type of ["focus", "refused"]) addEventListener(type, catchUp);
addEventListener("keydown", shortcut);
addEventListener("shown", describeVisit);
$("#skip").addEventListener("click", () => $("main").focus());

const undo = { next: () => session.steps.at(-1), action: undoLast };
put($("#notice"), ticket({ trouble, offer, undo }));
put($("#finder"), finder);
put($("main"), h("div.interval.loading", null, h("p.soft", null, "Dimming the lights…")));
live($("#who"), paintViewer);
start(VIEWS);
