// Shows the view that the address names.
//
// A view is built once for each visit, and never drawn again: its controls paint themselves in place (`live`), and its
// lists are replaced only when the person asks (`Region`). Back returns to the very elements that were left.
import { link } from "./api.js";
import { $, h, put, repaint } from "./dom.js";
import { notify } from "./notice.js";
import { failure } from "./parts.js";
import { everyone, refresh, session } from "./state/session.js";

const KEPT_VISITS = 12;
const NOWHERE = { status: 404, message: "Nothing has this address." };
const main = $("main");
let views;
let turn = 0;

/** The visit that is on screen. */
export let current = null;

function parse(hash) {
  const [, place, name, id, text] = hash.match(/^#?\/?(([^/?]*)\/?([^?]*))\??(.*)$/s);
  return { place, name, id, params: new URLSearchParams(text) };
}

/** What a view is given. */
class Visit {
  key = `${Date.now()}.${turn}`;
  element = h("div.view");
  profile = session.profile;
  /** A view may set this to a function that gives `{ label, action }` for the ticket, or null. */
  offer = () => null;
  /** A view may set this to a function that follows Back and Forward between its own parameters. */
  onParams = () => {};
  #left = null;

  constructor({ place, name, id, params }) {
    this.place = place;
    this.name = name;
    this.escapedId = id;
    this.params = params;
  }

  get id() {
    return decodeURIComponent(this.escapedId);
  }

  /** Change some of the address's parameters, without leaving the view. */
  amend(changes, { replace = false } = {}) {
    const kept = [...this.params.keys()].map((name) => [name, this.params.getAll(name)]);
    const hash = link(this.place, { ...Object.fromEntries(kept), ...changes });
    this.params = parse(hash).params;
    const isInAddressBar = history.state?.visit === this.key; // not once another view is on its way
    if (isInAddressBar && hash !== location.hash) record(hash, { visit: this.key }, replace);
  }

  follow(params) {
    if (String(params) === String(this.params)) return;
    this.params = params;
    this.onParams();
  }

  leave() {
    const rows = [...this.element.querySelectorAll(".row")].map((row) => [row, row.scrollLeft]);
    this.#left = { top: scrollY, rows, focused: document.activeElement };
  }

  /** Go to the top or, on coming back, to where the person was. */
  enter({ moveFocus }) {
    const { top = 0, rows = [], focused = null } = this.#left ?? {};
    for (const [row, left] of rows) row.scrollLeft = left;
    const target = this.element.contains(focused) ? focused : this.element.querySelector("h1");
    if (moveFocus) target?.focus({ preventScroll: true });
    scrollTo({ top });
  }
}

function record(hash, state, replace) {
  const address = location.href.split("#")[0] + hash;
  if (replace) history.replaceState(state, "", address);
  else history.pushState(state, "", address);
}

/** Visit an address afresh. */
export function go(hash = location.hash, { replace = hash === location.hash } = {}) {
  record(hash, null, replace);
  return navigate();
}

/** Catch up with other windows, and leave the view if its profile has been deleted. */
export async function catchUp() {
  const isThere = await refresh().catch(() => true); // the next step says so, if the server is away
  if (!isThere) go(afterDeletion());
}

const afterDeletion = () => (everyone.length ? "#/profiles" : "#/start");

async function navigate() {
  const mine = ++turn;
  const address = parse(location.hash);
  const kept = session.visits.get(history.state?.visit);
  if (kept) {
    show(kept);
    kept.follow(address.params);
    return;
  }
  main.ariaBusy = "true";
  const visit = new Visit(address);
  const content = await build(visit);
  if (mine !== turn) return;
  if (typeof content === "string") return go(content, { replace: true });
  put(visit.element, content);
  record(location.hash, { visit: visit.key }, true);
  show(visit);
}

/** A view gives its elements, or the address to go to instead. */
async function build(visit) {
  try {
    if (!(await refresh())) return afterDeletion();
    const view = views.get(visit.name);
    if (!view) return failure(NOWHERE, go);
    const content = await view(visit);
    if (!view.isAlwaysFresh) keep(visit);
    return content;
  } catch (error) {
    return failure(error instanceof URIError ? NOWHERE : error, go);
  }
}

function keep(visit) {
  if (visit.profile !== session.profile) return;
  const { visits } = session;
  visits.set(visit.key, visit);
  if (visits.size > KEPT_VISITS) visits.delete(visits.keys().next().value);
}

function show(visit) {
  main.ariaBusy = "false";
  if (visit === current) return;
  const moveFocus = current !== null && !$("#finder").contains(document.activeElement);
  current?.leave();
  current = visit;
  put(main, visit.element);
  repaint();
  visit.enter({ moveFocus });
  dispatchEvent(new Event("shown"));
}

function followLink(event) {
  const anchor = event.target.closest("a[href^='#/']");
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  notify("");
  go(anchor.hash);
}

/** `named` maps the first part of an address to its view. */
export function start(named) {
  views = new Map(Object.entries(named));
  history.scrollRestoration = "manual";
  addEventListener("popstate", navigate);
  addEventListener("click", followLink);
  navigate();
}
