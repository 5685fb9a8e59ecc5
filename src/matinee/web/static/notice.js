// The ticket at the foot of the screen, which says what just happened and can undo it.
import { $, h, put } from "./dom.js";

let timer;
let undoable;

export function notify(text, undo) {
  undoable = undo;
  put($("#notice"), text && h("div.ticket", null, h("p", null, text), undo && h("button", { onclick: undoLast, "aria-keyshortcuts": "Control+Z" }, "Undo")));
  clearTimeout(timer);
  timer = setTimeout(() => $("#notice").matches(":hover, :focus-within") || put($("#notice")), 12000);
}

/** Wraps a handler so that its failure is told. */
export const attempt = (action) => async (...args) => {
  try {
    await action(...args);
  } catch (error) {
    notify(error.message);
  }
};

export const undoLast = attempt(async () => {
  const undo = undoable;
  if (!undo) return;
  undoable = null;
  await undo();
  notify("Undone.");
});
