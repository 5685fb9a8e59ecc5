// What a person can say of a film. Each step can be undone, the latest first.
import { attempt, notify } from "../notice.js";
import { count, sentence } from "../words.js";
import { post } from "./outbox.js";
import { keyOf, partOf, PARTS } from "./profile.js";
import { session } from "./session.js";

export const TOP_STARS = 5;
const now = () => Math.floor(Date.now() / 1000);

/** Tell of a step, and keep the function that takes it back. */
export function record(text, undo) {
  const step = { text, undo };
  session.steps.push(step);
  notify(text);
  return step;
}

/** A step that fails to be undone stays, to be tried again. */
export const undoStep = attempt(async (step) => {
  const { steps } = session;
  const place = steps.indexOf(step);
  if (place < 0) return;
  steps.splice(place, 1);
  try {
    await step.undo();
  } catch (error) {
    steps.splice(place, 0, step);
    throw error;
  }
  notify(`Undone: ${step.text}`);
});

export const undoLast = () => undoStep(session.steps.at(-1));

function take(profile, film, part, text, edit) {
  const shown = profile.stateOf(film);
  const change = post(profile, film, edit);
  const whose = profile === session.profile ? "" : `For ${sentence(profile.name)}: `;
  record(whose + text, () => post(profile, film, () => partOf(change.found ?? shown, part)));
}

/** A film that was seen before keeps its day of watching. */
function withStars(state, rating, time) {
  const watching = state.seen ? {} : { seen: true, time, plays: 1 };
  return { ...watching, rating, rated: Math.max(time, state.rated) };
}

export function rate(profile, film, stars) {
  if (stars === (profile.stateOf(film).rating ?? 0)) return;
  const time = now();
  if (stars) {
    take(profile, film, "seen", `${count(stars, "star")} for ${film.title}.`, (state) => withStars(state, stars, time));
  } else {
    const text = `${film.title} has no stars now, and stays seen.`;
    take(profile, film, "seen", text, () => ({ rating: null, rated: 0, liked: false }));
  }
}

/** Top stars, unless the film has been given stars elsewhere meanwhile. */
export function favour(profile, film) {
  const time = now();
  const edit = (state) => (state.rating ? {} : withStars(state, TOP_STARS, time));
  take(profile, film, "seen", `${film.title} is a favourite.`, edit);
}

export function unfavour(profile, film) {
  take(profile, film, "seen", `${film.title} is no longer a favourite.`, () => PARTS.seen);
}

const TEXTS = {
  seen: { on: "is marked as seen", off: "is no longer marked as seen" },
  watchlist: { on: "is on the watchlist", off: "is off the watchlist" },
  not_interested: { on: "will not be offered again", off: "may be offered again" },
};

export function toggle(profile, film, part) {
  const state = profile.stateOf(film);
  if (state[part]) {
    if (part === "seen") profile.setAside.set(keyOf(film), partOf(state, part));
    take(profile, film, part, `${film.title} ${TEXTS[part].off}.`, () => PARTS[part]);
  } else {
    const fields = marked(profile, film, part);
    take(profile, film, part, `${film.title} ${TEXTS[part].on}.`, (latest) => (latest[part] ? {} : fields));
  }
}

function marked(profile, film, part) {
  if (part !== "seen") return { [part]: true, [`${part}_time`]: now() };
  return profile.setAside.get(keyOf(film)) ?? { seen: true, time: now(), plays: 1 };
}
