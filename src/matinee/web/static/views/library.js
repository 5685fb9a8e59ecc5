// The library in figures.
import { filmLink, get } from "../api.js";
import { chart, makeUp } from "../charts.js";
import { h } from "../dom.js";
import { figures, heading } from "../parts.js";
import { day, named, sentence } from "../words.js";

const FIELDS = {
  aka: "Other titles",
  model_written: "Model-written facts",
  imdb: "IMDb id",
  tmdb: "TMDB id",
  suits: "Whom it suits",
};

export async function library() {
  const info = await get("info");
  const starter = ["This is the starter. For a bigger library, run ", h("code", null, "matinee build ml-32m"), "."];
  const rated = (film) => [h("a", { href: filmLink(film) }, named(film)), film.votes];
  const covered = ([name, share]) => [FIELDS[name] ?? sentence(name), share, `${Math.round(share * 100)}%`];
  const coverage = Object.entries(info.coverage).sort(([, a], [, b]) => b - a);
  return [
    heading("The projection room", "The library", info.starter ? starter : `Built on ${day(info.built)}.`),
    figures(Object.entries({ Films: info.films, Ratings: info.ratings, People: info.people })),
    h(
      "div.charts",
      null,
      makeUp(info),
      chart("Most rated", info.most_rated.map(rated)),
      chart("Films with each fact", coverage.map(covered)),
    ),
  ];
}
