// The server, and the address bar.

/** An object's lists become repeated parameters, and its empty values are left out. */
export function query(params = {}) {
  const pairs = Object.entries(params).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  const text = String(new URLSearchParams(pairs.filter(([, value]) => value != null && value !== "")));
  return text && `?${text}`;
}

/** path`profiles/${name}` escapes what it is given. */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));
export const link = (view, params) => `#/${view}${query(params)}`;
export const filmLink = (film, params) => link(path`film/${film.id}`, params);

export async function send(method, route, body) {
  const json = body && !(body instanceof Blob);
  // Built on the origin, since a browser refuses to fetch from an address that holds the token.
  const response = await fetch(`${location.origin}${location.pathname}api/${route}`, {
    method,
    body: json ? JSON.stringify(body) : body,
    headers: json ? { "Content-Type": "application/json" } : {},
  }).catch(() => {
    throw new Error("The server does not answer. Is matinee serve still running?");
  });
  const answer = await response.json().catch(() => ({ error: `The server answered ${response.status}.` }));
  if (answer.error) throw Object.assign(new Error(answer.error), { status: response.status, suggestions: answer.suggestions });
  return answer;
}

export const get = (route, params) => send("GET", route + query(params));

const kept = {};
/** For what changes only with the library. */
export const once = async (route) => (kept[route] ??= await get(route));

/** Change the address, or stay, and draw the view again. */
export function go(hash = location.hash, { replace = false } = {}) {
  if (hash !== location.hash) history[replace ? "replaceState" : "pushState"](null, "", location.href.split("#")[0] + hash);
  dispatchEvent(new Event("redraw"));
}
