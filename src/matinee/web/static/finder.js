// The search box: titles while typing, and the full search on Enter or when no title fits.
import { filmLink, get, go, link } from "./api.js";
import { h, put } from "./dom.js";
import { poster } from "./poster.js";

const list = h("ul", { id: "suggestions", role: "listbox", "aria-label": "Suggestions", hidden: true, onmousedown: (event) => event.preventDefault() });
const input = h("input", {
  type: "search", role: "combobox", placeholder: "Title, person or plot", maxlength: 500, autocomplete: "off", spellcheck: "false",
  "aria-label": "Search films", "aria-controls": "suggestions", "aria-autocomplete": "list", "aria-expanded": "false", "aria-keyshortcuts": "/",
  oninput: suggest, onkeydown: press, onblur: close,
});
export const finder = [input, list];

let typed = 0; // counts keystrokes, so that a slow answer to an old one is dropped
let active = -1;

function highlight(place) {
  active = place;
  [...list.children].forEach((option, i) => option.setAttribute("aria-selected", i === place));
  if (place < 0) input.removeAttribute("aria-activedescendant");
  else input.setAttribute("aria-activedescendant", `suggestion-${place}`);
}

function offer(options) {
  put(list, options.map(([hash, ...content], i) => h("li", { id: `suggestion-${i}`, role: "option", onclick: () => choose(hash) }, content)));
  list.hidden = !options.length;
  input.setAttribute("aria-expanded", !list.hidden);
  highlight(-1);
}

function close() {
  typed++;
  offer([]);
}

function choose(hash) {
  input.value = "";
  input.blur();
  go(hash);
}

async function suggest() {
  const [q, turn] = [input.value.trim(), ++typed];
  if (!q) return close();
  highlight(-1);
  const show = (films) => turn === typed && offer([
    ...films.map((film) => [filmLink(film), poster(film), h("span", null, film.title, h("small", null, [film.year, film.director[0]].filter(Boolean).join(" · ")))]),
    [link("search", { q }), `Search everything for “${q}”`],
  ]);
  try {
    const { films } = await get("suggest", { q, n: 6 });
    show(films);
    if (films.length) return;
    await new Promise((wake) => setTimeout(wake, 250));
    if (turn === typed) show((await get("search", { q, n: 6 })).picks);
  } catch {
    show([]); // the full search says what is wrong
  }
}

function press(event) {
  const [size, q] = [list.children.length, input.value.trim()];
  if (event.isComposing) return;
  if (event.key === "ArrowDown" && size) highlight((active + 1) % size);
  else if (event.key === "ArrowUp" && size) highlight(active > 0 ? active - 1 : size - 1);
  else if (event.key === "Enter" && active >= 0) list.children[active].click();
  else if (event.key === "Enter" && q) choose(link("search", { q }));
  else if (event.key === "Escape" && size) close();
  else return;
  event.preventDefault();
}
