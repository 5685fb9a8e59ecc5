// Five stars. Pointing and arrow keys only show a value: a click, a tap or Enter saves it.
import { h, live } from "./dom.js";
import { isUnsaved } from "./state/outbox.js";
import { rate, TOP_STARS } from "./state/steps.js";
import { count } from "./words.js";

const HALF = 0.5;
const HALF_ZONE = 0.4; // the left part of a star, where a mouse gives half of it
const DOUBLE_TAP_MS = 600;

/** `whose()` gives the profile that is rating. */
export function stars(film, whose) {
  let trial = null; // what is shown and not saved
  let isFinger = false;
  let lastTap = -Infinity;
  const saved = () => whose().stateOf(film).rating ?? 0;

  function paint(element) {
    const value = trial ?? saved();
    element.style.setProperty("--stars", value);
    element.ariaValueNow = value;
    element.ariaValueText = value ? count(value, "star") : "No stars";
    element.classList.toggle("trial", value !== saved());
    element.classList.toggle("unsaved", isUnsaved(whose(), film));
  }

  function tryOut(value) {
    trial = value;
    paint(slider);
  }

  function save(value) {
    tryOut(null);
    rate(whose(), film, value);
  }

  function pointedAt(event) {
    const { left, width } = slider.getBoundingClientRect();
    const place = (TOP_STARS * (event.clientX - left)) / width;
    const star = Math.min(TOP_STARS, Math.floor(Math.max(0, place)) + 1);
    return !isFinger && place - (star - 1) < HALF_ZONE ? star - HALF : star;
  }

  /** A finger is too wide for half a star, so a second tap on a star halves it. */
  function click(event) {
    const value = pointedAt(event);
    const isSecondTap = isFinger && value === saved() && event.timeStamp - lastTap > DOUBLE_TAP_MS;
    lastTap = event.timeStamp;
    save(isSecondTap ? value - HALF : value);
  }

  function point(event) {
    isFinger = event.pointerType !== "mouse";
    if (!isFinger) tryOut(pointedAt(event));
  }

  function press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const value = trial ?? saved();
    const wanted = valueFor(event.key, value);
    if (wanted !== undefined) tryOut(wanted);
    else if (event.key === "Enter") save(value);
    else if (event.key === "Escape") tryOut(null);
    else return;
    event.preventDefault();
  }

  const slider = h("div.stars", {
    role: "slider",
    tabindex: 0,
    "aria-label": `Stars for ${film.title}`,
    "aria-description": "Arrows choose, Enter saves, Escape cancels",
    "aria-valuemin": 0,
    "aria-valuemax": TOP_STARS,
    onpointerdown: point,
    onpointermove: point,
    onpointerleave: () => tryOut(null),
    onblur: () => tryOut(null),
    onclick: click,
    onkeydown: press,
  });
  return live(slider, paint);
}

function valueFor(key, value) {
  if (/^[0-5]$/.test(key)) return Number(key);
  const more = Math.min(TOP_STARS, value + HALF);
  const fewer = Math.max(0, value - HALF);
  return { ArrowRight: more, ArrowUp: more, ArrowLeft: fewer, ArrowDown: fewer, Home: 0, End: TOP_STARS }[key];
}
