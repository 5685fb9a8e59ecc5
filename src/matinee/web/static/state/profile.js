// One profile, and what it says of each film.
import { get, path, query, send } from "../api.js";

/** A film's state has three parts, which change apart from each other. These are their values when unmarked. */
export const PARTS = {
  seen: { seen: false, time: 0, plays: 0, rating: null, rated: 0, liked: false },
  watchlist: { watchlist: false, watchlist_time: 0 },
  not_interested: { not_interested: false, not_interested_time: 0 },
};
const UNMARKED = Object.assign({}, ...Object.values(PARTS));

export function partOf(state, part) {
  return Object.fromEntries(Object.keys(PARTS[part]).map((field) => [field, state[field]]));
}

/** A film that the library lacks has a key in place of an id. */
export const keyOf = (film) => String(film.key ?? film.id);

export class Profile {
  /** Films as the server listed them, oldest first. */
  films = [];
  /** Changes that the server does not have yet, in order. */
  pending = [];
  /** By key: the stars and dates that switching "Seen it" off took away. */
  setAside = new Map();
  /** Counts changes, so that a view can tell that it is out of date. */
  revision = 0;
  #saved = new Map();
  #saves = 0;

  /** A newcomer's profile does not exist until their first step. */
  constructor(name, exists = true) {
    this.name = name;
    this.exists = exists;
  }

  /** The address of one of its routes. None of them may start the profile anew. */
  route(rest) {
    return path`profiles/${this.name}/` + rest + query({ create: false });
  }

  /** What keeps a list to this profile's age limit. */
  get limits() {
    return this.exists ? { profile: this.name } : {};
  }

  async ensure() {
    if (!this.exists) await send("PUT", path`profiles/${this.name}`);
    this.exists = true;
  }

  async load() {
    if (!this.exists) return;
    const saves = this.#saves;
    const { films } = await get(path`profiles/${this.name}/films`);
    if (saves !== this.#saves) return this.load(); // the answer may be from before that save
    this.films = films;
    this.#saved = new Map(films.map((film) => [film.key, film.state]));
  }

  /** The film's state, with the changes that are still on their way. */
  stateOf(film) {
    let state = this.#saved.get(keyOf(film)) ?? UNMARKED;
    for (const change of this.pending) {
      if (keyOf(change.film) === keyOf(film)) state = { ...state, ...change.edit(state) };
    }
    return state;
  }

  isPending(film) {
    return this.pending.some((change) => keyOf(change.film) === keyOf(film));
  }

  /** How many of the listed films have this mark. */
  count(part) {
    return this.films.filter((film) => this.stateOf(film)[part]).length;
  }

  /** Make a change to the state that the server has now, so that nothing done in another window is overwritten. */
  async save(change) {
    await this.ensure();
    const route = this.route(path`films/${keyOf(change.film)}`);
    const before = await send("GET", route);
    change.found ??= before; // a second try may find the first one's work
    const after = { ...before, ...change.edit(before) };
    await send("PUT", route, after);
    this.#saved.set(keyOf(change.film), after);
    this.#saves++;
  }
}
