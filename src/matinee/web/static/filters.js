// The filters and sliders. Their values live in the address, under the API's own names.
import { go, link, once } from "./api.js";
import { h, icon } from "./dom.js";
import { field, language, select } from "./parts.js";

const NAMES = ["genre", "not_genre", "language", "person", "min_year", "max_year", "max_runtime", "min_rating", "variety", "obscurity"];
let open = false;
let last = {};

export const chosen = (params) => Object.fromEntries(NAMES.filter((name) => params[name]).map((name) => [name, params[name]]));

function form(params, { genres, languages }, { coverage, ratings }, apply) {
  const props = (name, more) => ({ name, "data-key": name, ...more });
  const menu = (label, name, choices, none = "Any") => choices.length > 0 && field(label, select(props(name), [["", none], ...choices], params[name]));
  const input = (label, name, more) => field(label, h("input", props(name, { value: params[name], ...more })));
  const year = { type: "number", min: 1870, max: 2100, placeholder: "Any" };
  const slider = (label, name, low, high) =>
    field(label, h("input", props(name, { type: "range", min: 0, max: 1, step: 0.1, value: params[name] ?? 0 })), h("small", null, h("span", null, low), " ", h("span", null, high)));
  const byName = genres.map((genre) => [genre, genre]);
  const rated = ratings > 0 || coverage.votes;
  return h("form.filters", { id: "filters", "aria-label": "Filters", onsubmit: (event) => event.preventDefault(), onchange: (event) => event.target.reportValidity() && apply(Object.fromEntries(new FormData(event.currentTarget))) },
    menu("Genre", "genre", byName),
    menu("But not", "not_genre", byName, "Nothing"),
    coverage.year && [input("From year", "min_year", year), input("To year", "max_year", year)],
    coverage.runtime && menu("Length", "max_runtime", [90, 105, 120, 150].map((n) => [`${n}`, `Up to ${n} minutes`])),
    menu("Language", "language", languages.map((code) => [code, language(code)]).sort((a, b) => a[1].localeCompare(b[1]))),
    (coverage.director || coverage.cast) && input("Director or actor", "person", { placeholder: "Anyone" }),
    rated && menu("Audience rating", "min_rating", [3, 3.5, 4].map((n) => [`${n}`, `${n} stars or more`])),
    slider("Variety", "variety", "Closest", "Mixed"),
    rated && slider("Obscurity", "obscurity", "Hits", "Hidden gems"),
    h("button.button", { type: "button", "data-key": "clear", onclick: () => { last = {}; apply({}); } }, "Clear filters"),
  );
}

/** A button and the panel it opens. `kept` are the view's other parameters. */
export async function filters(view, params, kept = {}) {
  const address = (values) => link(view, { ...kept, ...chosen(values) });
  const apply = (values) => {
    const set = Object.fromEntries(Object.entries(values).filter(([, value]) => value !== "0"));
    last.address = address(set);
    go(last.address);
  };
  // The form that led here is used again, so that what is being typed into it is not lost.
  if (last.address !== address(params) || !last.panel) {
    last = { address: address(params), panel: form(params, await once("filters"), await once("info"), apply) };
  }
  const { panel } = last;
  const active = Object.keys(chosen(params)).length;
  const show = (shown) => {
    panel.hidden = !(open = shown);
    toggle.setAttribute("aria-expanded", open);
  };
  const toggle = h(`button.button${active ? ".main" : ""}`, { "aria-controls": "filters", "data-key": "filters", onclick: () => show(!open) }, icon("filters"), active ? `Filters (${active})` : "Filters");
  show(open);
  return [toggle, panel];
}
