// The full search: by title, person or description.
import { get } from "../api.js";
import { grid, section } from "../cards.js";
import { count } from "../dom.js";
import { heading, interval } from "../parts.js";

export async function search({ q = "" }) {
  const { picks } = q.trim() ? await get("search", { q, n: 24 }) : { picks: [] };
  return [
    heading("Search", q ? `“${q}”` : "Find a film"),
    picks.length ? section("found", count(picks.length, "film"), null, grid(picks)) : interval("Nothing found", "Try a title, a director, an actor, or a few words of the plot."),
  ];
}
