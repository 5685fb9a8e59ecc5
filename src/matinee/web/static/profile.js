// Who is watching, and what they have said of each film.
import { get, go, path, send } from "./api.js";
import { notify } from "./notice.js";

const MARKS = ["seen", "watchlist", "not-interested"];
export const me = { name: localStorage.getItem("profile") ?? "me", everyone: [], seen: new Map(), watchlist: new Map(), "not-interested": new Map() };

export function become(name) {
  localStorage.setItem("profile", (me.name = name));
  notify("");
}

/** Read afresh for every view, since the command or another tab may have changed it. */
export async function load() {
  const name = me.name;
  const { profiles } = await get("profiles");
  const lists = await Promise.all(MARKS.map((mark) => (profiles.includes(name) ? get(path`profiles/${name}/${mark}`) : { films: [] })));
  if (name !== me.name) return;
  me.everyone = profiles;
  MARKS.forEach((mark, i) => (me[mark] = new Map(lists[i].films.filter((film) => film.id !== null).map((film) => [film.id, film]))));
}

const setMark = (film, mark, on) => send(on ? "PUT" : "DELETE", path`profiles/${me.name}/${mark}/${film.id}`);
export const setStars = (film, rating) => send("PUT", path`profiles/${me.name}/ratings/${film.id}`, { rating });

async function change(film, mark, text, save) {
  const before = me[mark].get(film.id);
  await save();
  notify(text, async () => {
    if (before?.rating) await setStars(film, before.rating);
    else {
      await setMark(film, mark, false);
      if (before) await setMark(film, mark, true);
    }
    go();
  });
  go();
}

export const rate = (film, stars) => change(film, "seen", `${stars} ${stars === 1 ? "star" : "stars"} for ${film.title}.`, () => setStars(film, stars));

const SAID = {
  seen: ["is marked as seen", "is no longer marked as seen or rated"],
  watchlist: ["is on your watchlist", "is off your watchlist"],
  "not-interested": ["will not be offered again", "may be offered again"],
};

export function toggle(film, mark) {
  const had = me[mark].has(film.id);
  return change(film, mark, `${film.title} ${SAID[mark][Number(had)]}.`, () => setMark(film, mark, !had));
}
