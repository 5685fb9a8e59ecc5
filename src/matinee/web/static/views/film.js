// A film's facts, and the films like it by one method or by two side by side.
import { filmLink, get, once, path } from "../api.js";
import { grid, reason, score } from "../cards.js";
import { h } from "../dom.js";
import { field, interval, options, Region, section } from "../parts.js";
import { poster } from "../poster.js";
import { screen } from "../screen.js";
import { session } from "../state/session.js";
import { named, plain, sentence } from "../words.js";

const IN_A_GRID = 18;
const IN_A_COLUMN = 10;
const METHODS = {
  hybrid: "Matinee’s blend",
  count: "Shared words",
  tfidf: "Shared rare words",
  ratings: "Ratings alone",
  genres: "Genres alone",
  lsa: "Related words",
  meaning: "Meaning of the plot",
  looks: "Look of the poster",
};
const methodName = (method) => METHODS[method] ?? sentence(method);
const nothing = (notes) => interval("Nothing like it", plain(notes.join(" ")));

async function similar(id, method, n) {
  const asked = { film: `id:${id}`, method, n, seen: "include", ...session.profile.limits };
  const { picks, notes } = await get("similar", asked);
  return { method, picks, notes, best: Math.max(...picks.map((pick) => pick.score)) };
}

function column({ method, picks, notes, best }, rival) {
  function item(pick) {
    const isInBoth = rival.picks.some(({ id }) => id === pick.id);
    const title = h("a", { href: filmLink(pick) }, named(pick));
    const text = h("div", null, title, " ", isInBoth && h("mark", null, "in both"), score(pick, best), reason(pick));
    return h("li", null, poster(pick), text);
  }
  const list = picks.length ? h("ol", null, picks.map(item)) : nothing(notes);
  return h("div", null, h("h3.kicker", null, methodName(method)), list);
}

async function lists(id, method, beside) {
  if (!beside) {
    const { picks, notes, best } = await similar(id, method, IN_A_GRID);
    return picks.length ? grid(picks, { best }) : nothing(notes);
  }
  const [left, right] = await Promise.all([similar(id, method, IN_A_COLUMN), similar(id, beside, IN_A_COLUMN)]);
  return h("div.duel", null, column(left, right), column(right, left));
}

export async function film(visit) {
  const [facts, { methods }] = await Promise.all([get(path`films/${visit.id}`), once("filters")]);
  const choices = methods.map((name) => [name, methodName(name)]);
  const method = h("select", { name: "method", onchange: choose }, options(choices));
  const beside = h("select", { name: "beside", onchange: choose }, options([["", "Nothing"], ...choices]));
  const region = new Region(() => lists(visit.id, method.value, beside.value));

  function choose({ target }) {
    visit.amend({ [target.name]: target.value }, { replace: true });
    region.refresh();
  }

  for (const menu of [method, beside]) {
    const asked = visit.params.get(menu.name);
    if (methods.includes(asked)) menu.value = asked;
  }
  const menus = h("div.methods", null, field("Method", method), field("Side by side with", beside));
  return [screen(facts), section("similar", "More like this", menus, await region.refresh())];
}
