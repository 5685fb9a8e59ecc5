// Changes show at once, and go to the server one at a time. What cannot be sent waits here to be tried again.
import { repaint } from "../dom.js";
import { notify } from "../notice.js";

const waiting = [];
let sending = null;
let isStalled = false;

/** `edit` takes a film's state and gives the fields to change. */
export function post(profile, film, edit) {
  const change = { profile, film, edit };
  waiting.push(change);
  profile.pending.push(change);
  profile.revision++;
  flush();
  repaint();
  return change;
}

/** Send what is waiting. It ends when all is saved, or the server fails. */
export function flush() {
  sending ??= sendAll().finally(() => {
    sending = null;
  });
  return sending;
}

async function sendAll() {
  while (waiting.length) {
    const change = waiting[0];
    try {
      await change.profile.save(change);
    } catch (error) {
      if (error.isPassing) break;
      notify(`That was not saved. ${error.message}`);
      dispatchEvent(new Event("refused"));
    }
    waiting.shift();
    change.profile.pending.shift();
  }
  isStalled = waiting.length > 0;
  repaint();
}

export const unsavedCount = () => (isStalled ? waiting.length : 0);
export const isUnsaved = (profile, film) => isStalled && profile.isPending(film);

addEventListener("online", flush);
addEventListener("beforeunload", (event) => {
  if (waiting.length) event.preventDefault();
});
