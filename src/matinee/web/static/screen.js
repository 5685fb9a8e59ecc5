// One film, large.
import { filmLink, link } from "./api.js";
import { actions, reason, verdict } from "./cards.js";
import { count, h } from "./dom.js";
import { language } from "./parts.js";
import { backdrop, colours, poster } from "./poster.js";

function credits(film) {
  const searches = (names) => names.slice(0, 8).map((name, i) => [i > 0 && ", ", h("a", { href: link("search", { q: name }) }, name)]);
  const lines = {
    Director: searches(film.director),
    Starring: searches(film.cast),
    Themes: searches(film.keywords),
    Language: film.languages.map(language).join(", "),
    Audience: film.stars ? `★ ${film.stars.toFixed(1)} from ${count(film.votes, "viewer")}` : "",
    Elsewhere: film.url ? [h("a", { href: film.url, rel: "noreferrer" }, siteOf(film.url))] : "",
  };
  return h("dl", null, Object.entries(lines).map(([name, value]) => value.length > 0 && [h("dt", null, name), h("dd", null, value)]));
}

/** With a `billing`, such as "Top of the bill", it heads a list. Without, it is the film's own page. */
export function screen(film, billing) {
  const length = film.runtime && (film.runtime < 60 ? `${film.runtime} min` : `${Math.floor(film.runtime / 60)} h ${film.runtime % 60} min`);
  return h("section.screen", { ...colours(film), "data-list": "screen" },
    backdrop(film),
    poster(film),
    h("header", null,
      h("p.kicker", null, billing ?? film.tagline),
      billing ? h("h2", null, h("a", { href: filmLink(film), "data-key": "title" }, film.title)) : h("h1", { tabindex: -1 }, film.title),
      h("p.soft", null, [film.year, length, film.genres.slice(0, 4).join(", ")].filter(Boolean).join(" · ")),
    ),
    h("div.about", null,
      film.overview && h("p.premise", null, film.overview),
      billing ? h("div", null, verdict(film), reason(film)) : credits(film),
      actions(film, true),
      film.model_written && h("small", null, "Some facts here are model-written, from memory, and may be wrong."),
    ),
  );
}

function siteOf(url) {
  const host = url.split(/[/?#]/)[2].replace(/^www\./, "");
  return { "imdb.com": "IMDb", "themoviedb.org": "TMDB" }[host] ?? host;
}
