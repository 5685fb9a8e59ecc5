// The server, and the addresses of views.
import { plain } from "./words.js";

const TIMEOUT_MS = 60_000;
const NO_ANSWER = "The server does not answer. Is Matinee still running?";

export class ServerError extends Error {
  /** `status` is 0 if no answer came. */
  constructor(status, { error, question }) {
    super(plain(error) || "Matinee cannot do that here.");
    this.status = status;
    this.question = question;
  }

  /** Whether the same request may succeed later. */
  get isPassing() {
    return this.status === 0 || this.status === 401 || this.status >= 500;
  }
}

/** An object's lists become repeated parameters, and its empty values are left out. */
export function query(params = {}) {
  const pairs = new URLSearchParams();
  for (const [name, values] of Object.entries(params)) {
    for (const value of [values].flat()) {
      if (value != null && value !== "") pairs.append(name, value);
    }
  }
  return pairs.size ? `?${pairs}` : "";
}

/** path`profiles/${name}` escapes what it is given. */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));
export const link = (view, params) => `#/${view}${query(params)}`;
export const filmLink = (film) => link(path`film/${film.id}`);
export const personLink = (name) => link(path`person/${name}`);

/** `body` is a file, or anything that JSON can hold. */
export async function send(method, route, body) {
  const request = { method, body, signal: AbortSignal.timeout(TIMEOUT_MS) };
  if (body && !(body instanceof Blob)) {
    request.body = JSON.stringify(body);
    request.headers = { "Content-Type": "application/json" };
  }
  let response;
  try {
    // Built on the origin, since a browser refuses to fetch from an address that holds the token.
    response = await fetch(`${location.origin}${location.pathname}api/${route}`, request);
  } catch {
    throw new ServerError(0, { error: NO_ANSWER });
  }
  const answer = await response.json().catch(() => null);
  if (!answer)
    throw new ServerError(response.ok ? 0 : response.status, { error: "The server’s answer was unreadable." });
  if (!response.ok) throw new ServerError(response.status, answer);
  return answer;
}

export const get = (route, params) => send("GET", route + query(params));

const answers = new Map();

/** For what changes only with the library. */
export function once(route) {
  if (!answers.has(route)) {
    const answer = get(route);
    answer.catch(() => answers.delete(route));
    answers.set(route, answer);
  }
  return answers.get(route);
}

/** A function like `ask` whose answer is null if it has been called again meanwhile. */
export function latestOnly(ask) {
  let calls = 0;
  return async (...args) => {
    const mine = ++calls;
    try {
      const answer = await ask(...args);
      return mine === calls ? answer : null;
    } catch (error) {
      if (mine === calls) throw error;
      return null;
    }
  };
}
