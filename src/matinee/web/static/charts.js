// A chart is a list of names and figures with bars drawn beside them, so a screen reader gets all of it.
import { h } from "./dom.js";

const brief = new Intl.NumberFormat("en", { notation: "compact" });

/** `kind` is "bars" or "columns". A pair is a name and a value, and may add the value's wording. */
export function chart(kind, title, pairs) {
  const most = Math.max(0, ...pairs.map(([, value]) => value));
  const figure = (value) => (kind === "bars" ? value.toLocaleString("en") : brief.format(value));
  const leaders = pairs.filter(([, value]) => value === most).length;
  const item = ([name, value, words]) =>
    h(value === most && leaders <= 3 ? "li.top" : "li", null, h("span", null, name), h("i", { "--share": value / most }), h("b", null, words ?? figure(value)));
  return most > 0 && h("section.panel", null, h("h2", null, title), h(`ol.chart.${kind}`, null, pairs.map(item)));
}

/** The four charts that a person and a library have in common. */
export function makeUp({ histogram, decades, genres, directors }) {
  const halves = Array.from({ length: 10 }, (_, i) => (i + 1) / 2);
  const years = Object.keys(decades).map((name) => parseInt(name));
  const first = Math.max(1880, Math.min(...years));
  const span = Array.from({ length: Math.min(16, (Math.max(...years) - first) / 10 + 1) }, (_, i) => `${first + 10 * i}s`);
  const short = (name) => (span.length > 7 ? [h("span.unseen", null, name.slice(0, 2)), name.slice(2)] : name);
  return [
    chart("columns", "Ratings", halves.map((stars) => [`${stars}★`, histogram[stars] ?? 0])),
    chart("columns", "Decades", span.map((name) => [short(name), decades[name] ?? 0])),
    chart("bars", "Genres", Object.entries(genres)),
    chart("bars", "Directors", Object.entries(directors)),
  ];
}
