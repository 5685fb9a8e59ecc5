// Picks for one person, and for a group.
import { filmLink, get, go, link, path } from "../api.js";
import { grid, row, section } from "../cards.js";
import { count, h } from "../dom.js";
import { chosen, filters } from "../filters.js";
import { button, heading, interval } from "../parts.js";
import { me } from "../profile.js";
import { screen } from "../screen.js";

const TITLES = { top: "Top picks", watchlist: "Your watchlist, best first", gems: "Hidden gems" };
const billed = async (pick, billing) => screen({ ...(await get(path`films/${pick.id}`)), ...pick }, billing);
const nothing = (clear, text = "No film passes all of these filters.") => interval("An empty house", text, button("Clear filters", clear, ".main"));

/** A filter that the server refuses is explained beneath the filters, where it can be put right. */
function refused(error, clear) {
  if (![400, 404].includes(error.status)) throw error;
  return nothing(clear, error.message + (error.suggestions.length ? ` Did you mean ${error.suggestions[0]}?` : ""));
}

async function shelves(params) {
  const { shelves } = await get("shelves", { profile: me.name, n: 16, ...chosen(params) });
  if (!shelves.length) return nothing("#/");
  const feature = shelves[0].kind === "top" && (await billed(shelves[0].picks.shift(), "Top of the bill"));
  const title = (kind, because) => TITLES[kind] ?? ["Because you liked ", h("a", { href: filmLink(because) }, because.title)];
  return [feature, shelves.map(({ kind, because, picks }) => picks.length > 0 && row(`${kind} ${because?.id}`, title(kind, because), picks))];
}

export async function forYou(params) {
  if (!me.seen.size && !me.watchlist.size) return "#/start";
  const [toggle, panel] = await filters("", params);
  const kicker = `${me.name === "me" ? "Drawn" : `For ${me.name}, drawn`} from ${count(me.seen.size, "film")}`;
  return [h("div.programme", null, heading(kicker, "Today’s programme"), toggle), panel, await shelves(params).catch((error) => refused(error, "#/"))];
}

async function agreed(profile, params) {
  const { picks, notes } = await get("recommend", { profile, n: 19, ...chosen(params) });
  if (!picks.length) return nothing(link("night", { profile }));
  return [await billed(picks[0], "Tonight’s feature"), notes.map((note) => h("p.why", null, note)), picks.length > 1 && section("night", "Or, if there is a veto", null, grid(picks.slice(1)))];
}

export async function night(params) {
  const top = heading("Movie night", "One film for everyone", "Films that none of you has seen, and that suit even the one they suit least.");
  if (me.everyone.length < 2) return [top, interval("It takes two", "Give each guest a profile with a few favourites, then come back.", button("Add a guest", "#/profiles", ".main"))];
  if (!params.all.has("profile")) return link("night", { profile: me.everyone.slice(0, 4), ...chosen(params) });
  const profile = me.everyone.filter((name) => params.all.getAll("profile").includes(name));
  const guest = (name) => {
    const then = profile.includes(name) ? profile.filter((other) => other !== name) : [...profile, name];
    return h("button.button", { "aria-pressed": String(profile.includes(name)), "data-key": "guest", onclick: () => then.length && go(link("night", { profile: then, ...chosen(params) })) }, name);
  };
  const [toggle, panel] = await filters("night", params, { profile });
  return [
    h("div.programme", null, top, toggle),
    h("div.line-up.guests", { role: "group", "aria-label": "Who is watching" }, me.everyone.map(guest), h("a", { href: "#/profiles" }, "Add a guest")),
    panel,
    profile.length < 2 ? interval("Who is coming?", "Choose two or more guests.") : await agreed(profile, params).catch((error) => refused(error, link("night", { profile }))),
  ];
}
