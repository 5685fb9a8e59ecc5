// Small pieces that several views share.
import { latestOnly } from "./api.js";
import { h, put } from "./dom.js";
import { number, plain } from "./words.js";

export function heading(kicker, title, text) {
  return h(
    "header.heading",
    null,
    h("p.kicker", null, kicker),
    h("h1", { tabindex: -1 }, title),
    text && h("p.soft", null, text),
  );
}

/** Stands where there is nothing to show. */
export function interval(title, text, ...buttons) {
  return h("div.interval", null, h("h2", null, title), h("p.soft", null, text), h("div.line-up", null, buttons));
}

/** What the server says of a list, such as how many films a filter left out for lack of a fact. */
export function remarks(notes) {
  const text = plain(notes.join(" "));
  return text && h("p.remark", null, text);
}

/** Stands in for a whole view. */
export function failure({ status, message }, retry) {
  const stop = (title, text, action) =>
    h(
      "div.interval",
      null,
      h("h1", { tabindex: -1 }, title),
      h("p.soft", null, text),
      h("div.line-up", null, action, linkButton("Back to the foyer", "#/")),
    );
  if (status === 401) {
    const text = "This server wants its token. When your browser asks, give any name, and the token as the password.";
    return stop(
      "Tickets, please",
      text,
      button("Enter the token", () => location.reload(), ".main"),
    );
  }
  const title = status === 404 ? "Not on the programme" : "The reel has jammed";
  return stop(
    title,
    message,
    button("Try again", () => retry(), ".main"),
  );
}

export const button = (text, onclick, style = "") => h(`button.button${style}`, { type: "button", onclick }, text);
export const linkButton = (text, href, style = "") => h(`a.button${style}`, { href }, text);
export const field = (label, control, ...more) => h("label.field", null, h("span", null, label), control, more);

/** `choices` are pairs of a value and its name. */
export function options(choices) {
  return choices.map(([value, name]) => h("option", { value }, name));
}

export function section(key, title, controls, ...content) {
  return h("section.shelf", { "data-list": key }, h("header", null, h("h2", null, title), controls), content);
}

/** Pairs of a name and a value, large. Those without a value are left out. */
export function figures(pairs) {
  const known = pairs.filter(([, value]) => value != null);
  const figure = ([name, value]) => h("div", null, h("dt", null, name), h("dd", null, number(value)));
  return h("dl.figures", null, known.map(figure));
}

/** A list that shows `size` items at first. Its button adds more after them, and takes the keyboard there. */
export function paged(list, items, draw, size) {
  const more = button("", showMore);
  const footer = h("div.line-up.more", null, more);

  function extend() {
    const shown = list.children.length;
    const added = items.slice(shown, shown + size).map((item) => draw(item));
    list.append(...added);
    const left = items.length - list.children.length;
    put(more, "More films", h("span.soft", null, number(left)));
    footer.hidden = left === 0;
    return added;
  }

  function showMore() {
    const top = scrollY;
    const [first] = extend();
    first.querySelector("a, button")?.focus({ preventScroll: true });
    scrollTo({ top }); // the browser would follow the button down the page
  }

  extend();
  return [list, footer];
}

/** The part of a view that is replaced when the person asks for something else. The controls that ask stay outside. */
export class Region {
  element = h("div.region");
  #load;

  /** `load` gives the content. */
  constructor(load) {
    const retry = button("Try again", () => this.refresh(), ".main");
    const guarded = () => load().catch((error) => interval("The reel has jammed", error.message, retry));
    this.#load = latestOnly(guarded);
  }

  async refresh() {
    this.element.ariaBusy = "true";
    const content = await this.#load();
    if (content === null) return this.element;
    const hadFocus = this.element.contains(document.activeElement);
    const restorePlace = this.#notePlace();
    put(this.element, content);
    this.element.ariaBusy = "false";
    restorePlace();
    if (hadFocus) this.focus();
    return this.element;
  }

  /** Take the keyboard to the first list that is in view. */
  focus() {
    const list = this.#listInView() ?? this.element;
    list.tabIndex = -1;
    list.focus({ preventScroll: true });
  }

  #lists() {
    return [...this.element.querySelectorAll("[data-list]")];
  }

  #listInView() {
    return this.#lists().find((list) => list.getBoundingClientRect().top >= 0);
  }

  /** Gives a function that scrolls the list in view back to where it is now, whatever has come or gone above it. */
  #notePlace() {
    const list = this.#listInView();
    if (!list || this.element.getBoundingClientRect().top >= 0) return () => {};
    const { top } = list.getBoundingClientRect();
    const place = this.#lists().indexOf(list);
    return () => {
      const same = this.#lists().find((other) => other.dataset.list === list.dataset.list) ?? this.#lists()[place];
      if (same) scrollBy({ top: same.getBoundingClientRect().top - top });
    };
  }
}
