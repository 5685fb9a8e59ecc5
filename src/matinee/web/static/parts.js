// Small pieces that several views share.
import { h } from "./dom.js";

export const heading = (kicker, title, text) =>
  h("header.heading", null, h("p.kicker", null, kicker), h("h1", { tabindex: -1 }, title), text && h("p.soft", null, text));

/** Stands where there is nothing to show. */
export const interval = (title, text, ...buttons) =>
  h("div.interval", null, h("h2", null, title), h("p.soft", null, text), h("div.line-up", null, buttons));

export const button = (text, href, style = "") => h(`a.button${style}`, { href }, text);
export const field = (label, control, ...more) => h("label.field", null, h("span", null, label), control, more);

/** `choices` are pairs of a value and its name. */
export function select(props, choices, chosen = "") {
  const known = choices.some(([value]) => value === chosen) ? choices : [...choices, [chosen, chosen]];
  return h("select", props, known.map(([value, name]) => h("option", { value, selected: value === chosen }, name)));
}

export const figures = (pairs) =>
  h("dl.figures", null, pairs.filter(([, value]) => value != null).map(([name, value]) => h("div", null, h("dt", null, name), h("dd", null, value.toLocaleString("en")))));

export function language(code) {
  return /^[a-z]{2,3}$/.test(code) ? new Intl.DisplayNames("en", { type: "language" }).of(code) : code;
}
