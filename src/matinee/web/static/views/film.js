// A film's facts, and the films like it by one method or by two side by side.
import { filmLink, get, go, once, path } from "../api.js";
import { grid, reason, score, section } from "../cards.js";
import { h, named } from "../dom.js";
import { field, interval, select } from "../parts.js";
import { poster } from "../poster.js";
import { screen } from "../screen.js";

const METHODS = { hybrid: "Matinee’s blend", count: "Shared words", tfidf: "Rare words (TF-IDF)", ratings: "Ratings alone", genres: "Genres alone", meaning: "Meaning of the plot" };
const methodName = (method) => METHODS[method] ?? method;

async function similar(id, method, n) {
  try {
    return { method, ...(await get("similar", { film: `id:${id}`, method, n })) };
  } catch (error) {
    if (error.status !== 400) throw error;
    return { method, picks: [], problem: error.message }; // the library lacks what this method reads
  }
}

const empty = ({ picks, problem }) => !picks.length && interval("Nothing like it", problem ?? "This method finds no film that has anything in common with it.");

function column(list, rival) {
  const item = (film) =>
    h("li", null, poster(film), h("div", null,
      h("a", { href: filmLink(film) }, named(film)),
      rival.picks.some(({ id }) => id === film.id) && h("mark", null, "in both"),
      score(film, list.picks[0].score),
      reason(film),
    ));
  return h("div", null, h("h3.kicker", null, methodName(list.method)), empty(list) || h("ol", null, list.picks.map(item)));
}

export async function film({ id, method = "hybrid", beside = "" }) {
  const [facts, info] = await Promise.all([get(path`films/${id}`), once("info")]);
  const [first, second] = await Promise.all([similar(id, method, beside ? 10 : 18), beside && similar(id, beside, 10)]);
  const methods = info.methods.similar.map((name) => [name, methodName(name)]);
  const menu = (name, choices, value) => select({ "data-key": name, onchange: (event) => go(filmLink(facts, { method, beside, [name]: event.target.value })) }, choices, value);
  const controls = [field("Method", menu("method", methods, method)), field("Side by side with", menu("beside", [["", "Nothing"], ...methods], beside))];
  const lists = second ? h("div.duel", null, column(first, second), column(second, first)) : empty(first) || grid(first.picks, { scored: true });
  return [screen(facts), section("similar", "More like this", h("div.methods", null, controls), lists)];
}
