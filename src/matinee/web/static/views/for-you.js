// Rows of picks for one person.
import { filmLink, get } from "../api.js";
import { row } from "../cards.js";
import { h, repaint, write } from "../dom.js";
import { Filters } from "../filters.js";
import { button, heading, interval, Region, remarks } from "../parts.js";
import { feature } from "../screen.js";
import { flush } from "../state/outbox.js";
import { DEFAULT_NAME } from "../state/session.js";
import { count, plain, sentence } from "../words.js";

const ROW_LENGTH = 16;
const TITLES = { top: "Top picks", watchlist: "Your watchlist, best first", gems: "Hidden gems" };

/** The server's `notes` say what emptied the list. */
export function emptyHouse(filters, notes) {
  const isFiltered = Object.keys(filters.values).length > 0;
  const clear = isFiltered && button("Clear filters", () => filters.clear(), ".main");
  return interval("An empty house", plain(notes.join(" ")), clear);
}

/**
 * A region of picks, which stay where they are while the person rates them. The ticket offers new ones.
 * `profiles()` gives those whose changes put the picks out of date.
 */
export function picksRegion(visit, profiles, load) {
  const revisions = () =>
    profiles()
      .map((profile) => profile.revision)
      .join();
  let drawnAt;
  const region = new Region(async () => {
    drawnAt = revisions();
    repaint();
    await flush();
    await Promise.all(profiles().map((profile) => profile.load()));
    return load();
  });

  async function update() {
    await region.refresh();
    region.focus();
  }

  visit.offer = () => (drawnAt === revisions() ? null : { label: "Update picks", action: update });
  return region;
}

/** A name in the address that no film has is no fault of the server's. */
export function orNothing(nothing) {
  return (error) => {
    if (error.status === 404) return { ...nothing, notes: [error.message] };
    throw error;
  };
}

function shelfRow({ kind, because, picks, notes }, settings) {
  const title = TITLES[kind] ?? ["Because you liked ", h("a", { href: filmLink(because) }, because.title)];
  return row(`${kind} ${because?.id ?? ""}`, title, picks, settings, remarks(notes));
}

export async function forYou(visit) {
  const { profile } = visit;
  if (!profile.count("seen") && !profile.count("watchlist")) return "#/start";
  const top = heading("", "Today’s programme");

  async function load() {
    const asked = { profile: profile.name, n: ROW_LENGTH, ...filters.values };
    const { shelves, notes } = await get("shelves", asked).catch(orNothing({ shelves: [] }));
    write(top.querySelector(".kicker"), source(profile));
    if (!shelves.length) return emptyHouse(filters, notes);
    const [first, ...rest] = shelves;
    if (first.kind !== "top") return [remarks(notes), shelves.map((shelf) => shelfRow(shelf))];
    const { element, settings } = await feature("Top of the bill", first.picks, [profile]);
    const runnersUp = first.picks.length > 1 && shelfRow(first, settings);
    return [remarks(notes), element, runnersUp, rest.map((shelf) => shelfRow(shelf))];
  }

  const region = picksRegion(visit, () => [profile], load);
  const filters = await Filters.of(visit, () => region.refresh());
  visit.onParams = () => {
    filters.show();
    region.refresh();
  };
  return [h("div.programme", null, top, filters.toggle), filters.panel, await region.refresh()];
}

function source(profile) {
  const known = profile.films.filter(({ film }) => film).filter((film) => profile.stateOf(film).seen);
  const drawn = profile.name === DEFAULT_NAME ? "Drawn" : `For ${sentence(profile.name)}, drawn`;
  return `${drawn} from ${count(known.length, "film")}`;
}
