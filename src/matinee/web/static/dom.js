// Elements are made here and nowhere else, so a string can only ever become a text node.

function fill(element, props, children) {
  for (const [name, value] of Object.entries(props ?? {})) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return put(element, children);
}

/** Replace an element's children. Lists are flattened, and what is false or empty is left out. */
export function put(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** `h("a.button.quiet", { href }, "Text")` */
export function h(selector, props, ...children) {
  const [tag, ...classes] = selector.split(".");
  const attributes = { class: classes.join(" ") || null, ...props };
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, props, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), props, children);
}

export const $ = (selector) => document.querySelector(selector);

/** Unlike setting `textContent`, this leaves alone a text that is selected or being read out. */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

const painters = new WeakMap();

/** Keep an element up to date without replacing it: `paint(element)` runs now, and at every `repaint`. */
export function live(element, paint) {
  element.dataset.live = "";
  painters.set(element, paint);
  paint(element);
  return element;
}

/** Show the present state in every live element. */
export function repaint() {
  for (const element of document.querySelectorAll("[data-live]")) painters.get(element)(element);
}

const ICONS = {
  seen: "M2 12s3.6-7 10-7 10 7 10 7-3.6 7-10 7S2 12 2 12Zm10-3a3 3 0 1 0 0 6 3 3 0 0 0 0-6Z",
  watchlist: "M6 3h12v18l-6-5-6 5Z",
  not_interested: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18ZM5.6 5.6l12.8 12.8",
  clear: "m7 7 10 10M17 7 7 17",
  heart: "M12 20S3 14.5 3 9a4.6 4.6 0 0 1 9-1.5A4.6 4.6 0 0 1 21 9c0 5.5-9 11-9 11Z",
  owned: "m5 12 5 5 9-10",
  play: "M7 4v16l13-8Z",
  filters: "M3 7h10m4 0h4M3 17h4m4 0h10M15 4v6M9 14v6",
  upload: "M12 16V4M7 9l5-5 5 5M4 15v5h16v-5",
};

export function icon(name) {
  return svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));
}
