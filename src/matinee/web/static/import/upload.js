// One file on its way into a profile: read, asked about, checked, saved, and perhaps undone.
import { get, path, query, send } from "../api.js";
import { h, put } from "../dom.js";
import { attempt } from "../notice.js";
import { button, figures, linkButton } from "../parts.js";
import { record, undoStep } from "../state/steps.js";
import { DEFAULT_NAME } from "../state/session.js";
import { count, dotted, plain, sentence } from "../words.js";
import { review } from "./review.js";

const MOST_MEGABYTES = 16;
const TOO_BIG = `It is over ${MOST_MEGABYTES} MB, which is more than the page takes. The matinee command can import it.`;

export class Upload {
  /** The server's name for it, once it has been read. */
  id = null;
  canBeSaved = false;
  isDiscarded = false;
  #profile;
  #onChange;
  #filename = "";
  #title = h("h2", { tabindex: -1 });
  #status = h("div.status", { "aria-live": "polite" });
  #films = h("div");
  element = h("section.upload", null, this.#title, this.#status, this.#films);

  constructor(profile, onChange) {
    this.#profile = profile;
    this.#onChange = onChange;
  }

  /** `answers` are those given so far to questions about the file, as lists by option. */
  async read(file, answers = {}) {
    this.#name(file.name);
    if (file.size > MOST_MEGABYTES * 2 ** 20) return this.#fail(TOO_BIG);
    this.#busy("Reading the file and matching its films…");
    try {
      this.#review(await send("POST", `uploads${query({ filename: file.name, ...answers })}`, file));
    } catch (error) {
      if (error.question) this.#ask(error.question, file, answers);
      else this.#fail(error.message, error.isPassing && button("Try again", () => this.read(file, answers), ".main"));
    }
  }

  /** Show an upload that the server holds already. */
  async resume(id) {
    this.#name("An earlier upload");
    try {
      this.#review(await get(path`uploads/${id}`));
    } catch (error) {
      this.#fail(error.message);
    }
  }

  async save() {
    if (!this.canBeSaved) return;
    this.#busy("Saving…");
    try {
      await this.#profile.ensure();
      this.#saved(await send("POST", this.#profile.route("imports"), { upload: this.id }));
    } catch (error) {
      this.#offerToSave(h("p.problem", { role: "alert" }, `Nothing was saved. ${error.message}`));
      if (error.status === 404) dispatchEvent(new Event("refused"));
    }
    this.#title.focus();
  }

  #name(filename) {
    this.#filename = filename;
    put(this.#title, filename);
  }

  #show(content, { canBeSaved = false } = {}) {
    const hadFocus = this.#status.contains(document.activeElement);
    put(this.#status, content);
    if (hadFocus) this.#title.focus({ preventScroll: true });
    this.canBeSaved = canBeSaved;
    this.#onChange();
  }

  #busy(text) {
    this.#show(h("p.working", null, h("progress", { "aria-label": text }), text));
  }

  #discardButton() {
    const discard = attempt(async () => {
      if (this.id) await send("DELETE", path`uploads/${this.id}`);
      this.isDiscarded = true;
      this.element.remove();
      this.#onChange();
      document.querySelector(".dropzone input")?.focus();
    });
    return button("Discard", discard);
  }

  #fail(message, retry) {
    this.#show([h("p.problem", { role: "alert" }, message), h("div.line-up", null, retry, this.#discardButton())]);
  }

  #ask({ text, option, choices }, file, answers) {
    const answer = ({ value, label }) => {
      const more = { ...answers, [option]: [...(answers[option] ?? []), value] };
      return button(sentence(label), () => this.read(file, more));
    };
    this.#show([
      h("p.kicker", null, "A question about this file"),
      h("p.question", null, text),
      h("div.line-up", { role: "group", "aria-label": text }, choices.map(answer)),
      h("div.line-up", null, this.#discardButton()),
    ]);
  }

  #review(upload) {
    this.id = upload.id;
    this.#name(upload.filename);
    const size = dotted(upload.service, count(upload.rows, "row"), count(upload.films.length, "title"));
    this.#title.after(h("p.soft", null, sentence(size)));
    const notes = upload.notes.map(plain).filter(Boolean);
    const onCorrection = () =>
      this.canBeSaved || this.#offerToSave(h("p", null, "Save again to keep that correction."));
    put(
      this.#films,
      notes.map((note) => h("p.remark", null, note)),
      review(upload, onCorrection),
    );
    this.#offerToSave();
  }

  #offerToSave(remark = h("p", null, "Nothing is saved yet. Look over the matches below, or save them as they are.")) {
    const { name } = this.#profile;
    const save = button(name === DEFAULT_NAME ? "Save" : `Save for ${sentence(name)}`, () => this.save(), ".main");
    this.#show([remark, h("div.line-up", null, save, this.#discardButton())], { canBeSaved: true });
  }

  #saved({ id, changed, added, updated, unchanged, kept_out }) {
    const profile = this.#profile;
    profile.revision++;
    const takeBack = async () => {
      await send("DELETE", path`profiles/${profile.name}/imports/${id}`);
      profile.revision++;
      await profile.load();
      this.#offerToSave(h("p", null, "The import is undone, and your profile is as it was."));
    };
    const step = id && record(`${this.#filename} changed ${count(changed, "title")}.`, takeBack);
    const outcome = changed ? "Saved." : "Nothing changed: your profile has all of this already.";
    const counts = { New: added, Updated: updated, "Already there": unchanged, "Removed by you": kept_out };
    const undo = step && button("Undo import", () => undoStep(step));
    this.#show([
      h("p.question", null, outcome),
      figures(Object.entries(counts).filter(([, value]) => value > 0)),
      h("div.line-up", null, linkButton("Show my picks", "#/", ".main"), undo),
    ]);
  }
}
