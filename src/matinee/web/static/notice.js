// The ticket at the foot of the screen: what just happened, and what can be done about it.
import { h, live, repaint, write } from "./dom.js";

const SHOWN_MS = 10_000;
let message = "";
let timer;

export function notify(text) {
  message = text;
  clearTimeout(timer);
  timer = setTimeout(expire, SHOWN_MS);
  repaint();
}

function expire() {
  if (document.querySelector("#notice:is(:hover, :focus-within)")) timer = setTimeout(expire, SHOWN_MS);
  else message = "";
  repaint();
}

/** Wrap a handler so that its failure is told. */
export function attempt(action) {
  return async (...args) => {
    try {
      await action(...args);
    } catch (error) {
      notify(error.message);
    }
  };
}

/**
 * `trouble()` gives a text that stays until it is put right, `offer()` a `{ label, action }`, and `undo` has
 * `next()`, the step that it would undo, and `action()`. The buttons are never replaced, and Undo keeps its place from one step to the next.
 */
export function ticket({ trouble, offer, undo }) {
  const text = h("p", { role: "status" });
  const offerButton = h("button", { onclick: () => offer()?.action() });
  const undoButton = h("button", { onclick: undo.action, "aria-keyshortcuts": "Control+Z" }, "Undo");
  return live(h("div.ticket", null, text, offerButton, undoButton), (element) => {
    write(text, trouble() || message);
    write(offerButton, offer()?.label ?? "");
    offerButton.hidden = !offer();
    undoButton.title = undo.next() ? `Undo: ${undo.next().text}` : "";
    undoButton.ariaDisabled = !undo.next();
    undoButton.hidden = !undo.next() && !(message && document.activeElement === undoButton);
    element.classList.toggle("resting", !text.textContent);
    element.classList.toggle("trouble", Boolean(trouble()));
    element.classList.toggle("unseen", !text.textContent && offerButton.hidden && undoButton.hidden);
  });
}
