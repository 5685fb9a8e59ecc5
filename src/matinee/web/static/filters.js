// The filters and sliders. Their values live in the address, under the API's own names.
import { get, once } from "./api.js";
import { combobox } from "./combobox.js";
import { h, icon, write } from "./dom.js";
import { button, field, options } from "./parts.js";
import { clipped, language } from "./words.js";

const FIRST_YEAR = 1870;
const LAST_YEAR = 2100;
const RUNTIMES = [90, 105, 120, 150];
const RATINGS = [3, 3.5, 4];
const OWNED = [
  ["only", "Owned"],
  ["exclude", "Not owned"],
];
const SEEN = [
  ["include", "Include"],
  ["only", "Only those"],
];
const LONGEST_NAME = 100;
const ONE_CHOICE_MS = 1500; // changes to a menu within this time are one step of history, as when typing into it

/** Every filter that this library can apply. A new one is a line here, and an option of the API by the same name. */
function offered({ genres, languages, knows_fame, has_stars, knows_owned }, { coverage }) {
  const byGenre = genres.map((genre) => [genre, genre]);
  const byLanguage = languages.map((code) => [code, language(code)]).sort(([, a], [, b]) => a.localeCompare(b));
  const filters = [
    knows_owned && menu("owned", "My collection", OWNED),
    menu("seen", "Seen films", SEEN, "Leave out"),
    genres.length && menu("genre", "Genre", byGenre),
    genres.length && menu("not_genre", "But not", byGenre, "Nothing"),
    coverage.year && year("min_year", "From year"),
    coverage.year && year("max_year", "To year"),
    coverage.runtime &&
      menu(
        "max_runtime",
        "Length",
        RUNTIMES.map((n) => [n, `Up to ${n} min`]),
      ),
    languages.length && menu("language", "Language", byLanguage),
    (coverage.director || coverage.cast) && person("person", "Director or actor"),
    has_stars &&
      menu(
        "min_rating",
        "Audience rating",
        RATINGS.map((n) => [n, `${n} stars or more`]),
      ),
    slider("variety", "Variety", 0, ["Closest", "Mixed"]),
    knows_fame && slider("obscurity", "Obscurity", -1, ["Sure things", "Hidden gems"]),
  ];
  return filters.filter(Boolean);
}

// A filter has a `name`, an `input` and the `element` around it. `accepts(value)` checks a value from the address.
// `settle(values)` gives what was entered, or throws a `Refusal` that says what is wrong with it.

class Refusal extends Error {}

function menu(name, label, choices, none = "Any") {
  const input = h("select", { name }, options([["", none], ...choices]));
  const accepts = (value) => choices.some(([choice]) => String(choice) === value);
  return { name, input, element: field(label, input), accepts, settle: () => input.value };
}

function slider(name, label, min, ends) {
  const input = h("input", { name, type: "range", min, max: 1, step: 0.1, value: 0 });
  const element = field(
    label,
    input,
    h(
      "small",
      null,
      ends.map((end) => h("span", null, end)),
    ),
  );
  const accepts = (value) => Number(value) >= min && Number(value) <= 1 && Number(value) !== 0;
  return { name, input, element, accepts, blank: "0", settle: () => (input.valueAsNumber ? input.value : "") };
}

function year(name, label) {
  const input = h("input", { name, inputmode: "numeric", placeholder: "Any", autocomplete: "off" });
  const accepts = (value) => /^\d{4}$/.test(value) && Number(value) >= FIRST_YEAR && Number(value) <= LAST_YEAR;

  function settle(values) {
    const value = input.value.trim();
    if (value && !accepts(value)) throw new Refusal(`Give a year from ${FIRST_YEAR} to ${LAST_YEAR}.`);
    if (isBackwards({ ...values, [name]: value })) throw new Refusal("The first year is after the last.");
    return value;
  }

  return { name, input, element: field(label, input), accepts, settle };
}

const isBackwards = ({ min_year, max_year }) => min_year && max_year && Number(min_year) > Number(max_year);

function person(name, label) {
  const submit = () => input.dispatchEvent(new Event("change"));

  async function suggest(q) {
    const { names } = await get("people", { q });
    return names.map((content) => ({ content, choose: () => choose(content) }));
  }

  function choose(chosen) {
    input.value = chosen;
    submit();
  }

  async function settle() {
    const typed = input.value.trim();
    if (!typed) return "";
    const { meant } = await get("people", { q: typed });
    if (!meant) throw new Refusal(`Nobody here is called “${clipped(typed, 30)}”.`);
    if (input.value.trim() === typed) input.value = meant;
    return meant;
  }

  const props = { name, placeholder: "Anyone", maxlength: LONGEST_NAME };
  const { input, element } = combobox(props, { suggest, submit });
  return { name, input, element: field(label, element), accepts: (value) => value.length <= LONGEST_NAME, settle };
}

/** A button and the panel that it opens. They are made once, so nothing that is being typed or chosen is disturbed. */
export class Filters {
  #visit;
  #filters;
  #onChange;
  #label = h("span");
  #problems = new Map();
  #lastChange = null;

  static async of(visit, onChange) {
    const [choices, info] = await Promise.all([once("filters"), once("info")]);
    return new Filters(visit, offered(choices, info), onChange);
  }

  constructor(visit, filters, onChange) {
    this.#visit = visit;
    this.#filters = filters;
    this.#onChange = onChange;
    for (const filter of filters) {
      this.#problems.set(filter, h("small.problem", { role: "alert" }));
      filter.element.append(this.#problems.get(filter));
      filter.input.addEventListener("change", () => this.#apply(filter));
    }
    const fields = filters.map((filter) => filter.element);
    const clear = button("Clear filters", () => this.clear());
    this.panel = h("div.filters", { id: "filters", role: "group", "aria-label": "Filters" }, fields, clear);
    const props = { "aria-controls": "filters", onclick: () => this.#open(this.panel.hidden) };
    this.toggle = h("button.button", props, icon("filters"), this.#label);
    this.#open(Object.keys(this.values).length > 0);
    this.show();
  }

  /** Those of the address's values that make sense. */
  get values() {
    const values = {};
    for (const { name, accepts } of this.#filters) {
      const value = this.#visit.params.get(name);
      if (value && accepts(value)) values[name] = value;
    }
    if (isBackwards(values)) delete values.max_year;
    return values;
  }

  /** Set the controls from the address. */
  show() {
    const { values } = this;
    for (const filter of this.#filters) {
      filter.input.value = values[filter.name] ?? filter.blank ?? "";
      this.#complain(filter, "");
    }
    this.#lastChange = null;
    this.#paintToggle();
  }

  clear() {
    this.#visit.amend(Object.fromEntries(this.#filters.map(({ name }) => [name, ""])));
    this.show();
    this.#onChange();
  }

  #open(isOpen) {
    this.panel.hidden = !isOpen;
    this.toggle.ariaExpanded = isOpen;
  }

  #paintToggle() {
    const active = Object.keys(this.values).length;
    write(this.#label, active ? `Filters (${active})` : "Filters");
    this.toggle.classList.toggle("main", active > 0);
  }

  #complain(filter, text) {
    write(this.#problems.get(filter), text);
    filter.input.ariaInvalid = Boolean(text);
  }

  async #apply(filter) {
    let value;
    try {
      value = await filter.settle(this.values);
    } catch (error) {
      return this.#complain(filter, `${error.message} Not applied.`);
    }
    this.#complain(filter, "");
    if (value === (this.values[filter.name] ?? "")) return;
    this.#visit.amend({ [filter.name]: value }, { replace: this.#continues(filter) });
    this.#lastChange = { filter, time: performance.now() };
    this.#paintToggle();
    this.#onChange();
    // One year may have been refused only for the sake of the other.
    for (const other of this.#filters) {
      if (other.input.ariaInvalid === "true" && other.input !== document.activeElement) this.#apply(other);
    }
  }

  /** Whether this change belongs to the same step of history as the one before. */
  #continues(filter) {
    if (this.#lastChange?.filter !== filter) return false;
    return filter.input.type === "range" || performance.now() - this.#lastChange.time < ONE_CHOICE_MS;
  }
}
