// The full search, by title, person or description, and one person's films.
import { get, personLink } from "../api.js";
import { grid } from "../cards.js";
import { h } from "../dom.js";
import { LONGEST_QUERY } from "../finder.js";
import { heading, interval, linkButton, section } from "../parts.js";
import { clipped, count, number } from "../words.js";

const IN_A_HEADING = 60; // characters
const HINT = "Try a title, a director, an actor, or a few words of the plot.";
const WITHHELD = "is left out, by your profile’s age limit or by this site’s choice of films.";

const shelf = (key, title, films, controls) => films.length > 0 && section(key, title, controls, grid(films));

export async function search({ params, profile }) {
  const q = params.get("q")?.trim();
  if (!q) return [heading("Search", "Find a film"), interval("What are you looking for?", HINT)];
  const quoted = `“${clipped(q, IN_A_HEADING)}”`;
  const top = heading("Search", quoted);
  if (q.length > LONGEST_QUERY) {
    return [top, interval("That is too long", `A search takes up to ${number(LONGEST_QUERY)} characters. ${HINT}`)];
  }
  const { exact, withheld, person, named, loose } = await get("lookup", { q, ...profile.limits });
  const absent = withheld ? `${quoted} ${WITHHELD}` : `No film called ${quoted} is in this library.`;
  if (!named.length && !loose.length) return [top, interval("Nothing found", `${absent} ${HINT}`)];
  const remark = named.length && !withheld ? "No film in this library has exactly that title." : absent;
  const allTheirs = person && linkButton("All their films", personLink(person));
  return [
    top,
    !exact && !person && h("p.remark", null, remark),
    shelf("named", person ?? (exact ? "By title" : "Titles like it"), named, allTheirs),
    shelf("loose", named.length ? "Looser matches" : "Films that fit it as a description", loose),
  ];
}

export async function person({ id, profile }) {
  const { name, is_director, directed, acted } = await get("credits", { person: id, ...profile.limits });
  const top = heading("A retrospective", name);
  if (!directed.length && !acted.length) return [top, interval("Nothing to show", `Every film of theirs ${WITHHELD}`)];
  const shelves = [
    shelf("directed", `Directed ${count(directed.length, "film")}`, directed),
    shelf("acted", `Acted in ${count(acted.length, "film")}`, acted),
  ];
  return [top, is_director ? shelves : shelves.reverse()];
}
