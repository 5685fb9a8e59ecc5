// A chart is a list of names and figures with bars drawn beside them, so a screen reader gets all of it.
import { personLink } from "./api.js";
import { h } from "./dom.js";
import { number } from "./words.js";

const MOST_LEADERS = 3; // a longest bar is picked out, unless more than this many tie
const HALF_STARS = Array.from({ length: 10 }, (_, place) => 5 - place / 2);

/** A bar is a name and a value, and may add the value's wording. */
export function chart(title, bars) {
  const most = Math.max(0, ...bars.map(([, value]) => value));
  if (!most) return null;
  const leaders = bars.filter(([, value]) => value === most).length;
  const bar = ([name, value, wording = number(value)]) => {
    const selector = value === most && leaders <= MOST_LEADERS ? "li.top" : "li";
    return h(selector, null, h("span", null, name), h("i", { "--share": value / most }), h("b", null, wording));
  };
  return h("section.panel", null, h("h2", null, title), h("ol.chart", null, bars.map(bar)));
}

/** The four charts that a person and a library have in common. */
export function makeUp({ histogram, decades, genres, directors }) {
  const director = ([name, films]) => [h("a", { href: personLink(name) }, name), films];
  return [
    chart(
      "Ratings",
      HALF_STARS.map((stars) => [`★ ${stars}`, histogram[stars] ?? 0]),
    ),
    chart("Decades", Object.entries(decades).reverse()),
    chart("Genres", Object.entries(genres)),
    chart("Directors", Object.entries(directors).map(director)),
  ];
}
