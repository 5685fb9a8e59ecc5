// Who is watching. All that belongs to one profile's use of the page is in its session, and ends with it.
import { get } from "../api.js";
import { repaint } from "../dom.js";
import { notify } from "../notice.js";
import { flush } from "./outbox.js";
import { Profile } from "./profile.js";

export const DEFAULT_NAME = "me";
const STORED = "profile";

class Session {
  /** What can be undone, the latest last. Each is `{ text, undo }`. */
  steps = [];
  /** The views that Back returns to, by their ids. */
  visits = new Map();
  #guests = new Map();

  constructor(profile) {
    this.profile = profile;
  }

  /** The viewer's own profile, or a guest's. */
  profileOf(name) {
    if (name === this.profile.name) return this.profile;
    if (!this.#guests.has(name)) this.#guests.set(name, new Profile(name));
    return this.#guests.get(name);
  }
}

// Each window keeps to its own profile, and a new window starts with the latest.
const remembered = sessionStorage.getItem(STORED) ?? localStorage.getItem(STORED);

export let session = new Session(new Profile(remembered ?? DEFAULT_NAME, remembered !== null));
/** Every profile's name. */
export let everyone = [];

/** Start a session. Without a name it is a newcomer's. */
export function become(name) {
  session = new Session(new Profile(name ?? DEFAULT_NAME, Boolean(name)));
  for (const storage of [sessionStorage, localStorage]) {
    if (name) storage.setItem(STORED, name);
    else storage.removeItem(STORED);
  }
  notify("");
}

/** Catch up with other windows and the command. Gives false if the profile is gone, and its session with it. */
export async function refresh() {
  await flush();
  const { profile } = session;
  const existed = profile.exists;
  everyone = (await get("profiles")).profiles;
  if (profile !== session.profile) return true;
  if (everyone.includes(profile.name)) {
    profile.exists = true;
    sessionStorage.setItem(STORED, profile.name);
    await profile.load();
  } else if (existed) {
    become(null);
    notify(`The profile “${profile.name}” has been deleted, so nothing more is saved to it.`);
    return false;
  }
  repaint();
  return true;
}
