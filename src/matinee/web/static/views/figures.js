// A person's taste, and the library, in figures.
import { filmLink, get, go, link } from "../api.js";
import { grid, section } from "../cards.js";
import { chart, makeUp } from "../charts.js";
import { h, named, sentence } from "../dom.js";
import { button, figures, heading, interval } from "../parts.js";
import { me } from "../profile.js";

const PAGE = 24;
const LISTS = { seen: "Seen", watchlist: "Watchlist", "not-interested": "Not interested" };
const FIELDS = { aka: "Other titles", model_written: "Model-written facts", imdb: "IMDb id", tmdb: "TMDB id" };

function marked(list, pages) {
  const films = [...me[list].values()].reverse();
  const opens = (params) => () => go(link("taste", params), { replace: true });
  const tabs = Object.entries(LISTS).map(([mark, name]) =>
    h("button.button", { "aria-pressed": String(mark === list), "data-key": "list", onclick: opens({ list: mark }) }, `${name} ${me[mark].size}`));
  return section("marked", "Your films", tabs,
    films.length ? grid(films.slice(0, pages * PAGE)) : h("p.soft", null, "No film has this mark yet."),
    films.length > pages * PAGE && h("div.line-up.more", null, h("button.button", { "data-key": "more", onclick: opens({ list, pages: pages + 1 }) }, "More films")),
  );
}

export async function taste({ list, pages = 1 }) {
  const title = me.name === "me" ? "Your taste" : `${sentence(me.name)}’s taste`;
  const films = marked(Object.hasOwn(LISTS, list) ? list : "seen", Number(pages));
  if (!me.seen.size) return [heading("From the stalls", title), interval("No ticket stubs yet", "Rate a few films and your taste shows here.", button("Choose favourites", "#/start", ".main"), button("Import a file", "#/import")), films];
  const own = await get("taste", { profile: me.name });
  const commonest = (counts) => Object.keys(counts).sort((a, b) => counts[b] - counts[a])[0];
  const gap = own.above_crowd?.toLocaleString("en", { signDisplay: "exceptZero", maximumFractionDigits: 1 });
  return [
    heading("From the stalls", title),
    figures([["Films seen", own.watched], ["Mean stars", own.mean?.toFixed(1)], ["Stars against the crowd", gap], ["Top genre", commonest(own.genres)], ["Top decade", commonest(own.decades)]]),
    h("div.charts", null, makeUp(own)),
    films,
  ];
}

export async function library() {
  const info = await get("info");
  const built = new Date(info.built).toLocaleDateString("en-GB", { dateStyle: "long" });
  const coverage = Object.entries(info.coverage).sort((a, b) => b[1] - a[1]);
  return [
    heading("The projection room", "The library", info.starter ? ["This is the starter. For a bigger library, run ", h("code", null, "matinee build ml-32m"), "."] : `Built on ${built}.`),
    figures([["Films", info.films], ["Ratings", info.ratings], ["People", info.people]]),
    h("div.charts", null,
      makeUp(info),
      chart("bars", "Most rated", info.most_rated.map((film) => [h("a", { href: filmLink(film) }, named(film)), film.votes])),
      chart("bars", "Films with each fact", coverage.map(([name, share]) => [FIELDS[name] ?? sentence(name), share, `${Math.round(share * 100)}%`])),
    ),
  ];
}
