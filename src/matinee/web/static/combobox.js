// A text box with suggestions under it.
import { latestOnly } from "./api.js";
import { h, put } from "./dom.js";

let made = 0;

/**
 * `suggest(text)` gives suggestions, each `{ content, choose }`. `submit(text)` is for Enter without one.
 * Gives the box, and the element that holds it and its list.
 */
export function combobox(props, { suggest, submit }) {
  const id = `suggestions-${++made}`;
  const latest = latestOnly((text) => (text ? suggest(text).catch(() => []) : []));
  let offered = [];
  let active = -1;

  function highlight(place) {
    active = place;
    [...list.children].forEach((option, at) => option.setAttribute("aria-selected", at === place));
    if (place < 0) input.removeAttribute("aria-activedescendant");
    else input.setAttribute("aria-activedescendant", `${id}-${place}`);
    list.children[place]?.scrollIntoView({ block: "nearest" });
  }

  function offer(suggestions) {
    offered = suggestions;
    const option = (suggestion, place) =>
      h("li", { id: `${id}-${place}`, role: "option", onclick: () => choose(suggestion) }, suggestion.content);
    put(list, suggestions.map(option));
    list.hidden = suggestions.length === 0;
    input.ariaExpanded = !list.hidden;
    highlight(-1);
  }

  async function type() {
    highlight(-1);
    const suggestions = await latest(input.value.trim());
    if (suggestions) offer(suggestions);
  }

  function close() {
    latest(""); // drops an answer that is on its way
    offer([]);
  }

  function choose(suggestion) {
    close();
    suggestion.choose();
  }

  function enter() {
    if (active >= 0) return choose(offered[active]);
    close();
    submit(input.value.trim());
  }

  function press(event) {
    if (event.isComposing) return;
    const size = offered.length;
    if (event.key === "ArrowDown" && size) highlight((active + 1) % size);
    else if (event.key === "ArrowUp" && size) highlight(active > 0 ? active - 1 : size - 1);
    else if (event.key === "Escape" && size) close();
    else if (event.key === "Enter") enter();
    else return;
    event.preventDefault();
  }

  const keepFocus = (event) => event.preventDefault();
  const listProps = { id, role: "listbox", "aria-label": "Suggestions", tabindex: -1, hidden: true };
  const list = h("ul.suggestions", { ...listProps, onmousedown: keepFocus, onclick: keepFocus });
  const input = h("input", {
    role: "combobox",
    autocomplete: "off",
    spellcheck: "false",
    "aria-controls": id,
    "aria-autocomplete": "list",
    "aria-expanded": "false",
    oninput: type,
    onkeydown: press,
    onblur: close,
    ...props,
  });
  return { input, element: h("div.combobox", null, input, list) };
}
