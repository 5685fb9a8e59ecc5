// Take exports, and show what matched before anything is saved.
import { get, path, send } from "../api.js";
import { h, icon, live, put, repaint } from "../dom.js";
import { Upload } from "../import/upload.js";
import { attempt, notify } from "../notice.js";
import { button, heading, section } from "../parts.js";
import { go } from "../router.js";
import { count, day } from "../words.js";

const INTRODUCTION =
  "From Letterboxd, IMDb, Netflix, Trakt or MovieLens, or a spreadsheet of your own. " +
  "You can check and correct what matched before anything is saved.";

let handOver = []; // files on their way to the view

/** Open the view with these files. */
export function receive(files) {
  handOver = [...files];
  go("#/import");
}

function dropzone(take) {
  function choose({ target }) {
    take([...target.files]);
    target.value = ""; // so that the same file can be chosen again
  }
  const input = h("input.unseen", { type: "file", multiple: true, onchange: choose });
  return h("label.dropzone", null, icon("upload"), h("strong", null, "Drop a file here, or choose one"), input);
}

async function earlierImports(profile) {
  if (!profile.exists) return null;
  const { imports } = await get(path`profiles/${profile.name}/imports`);

  function entry({ id, source, time, changed }) {
    const name = source || "An import";
    const undo = attempt(async () => {
      if (!confirm(`Take back ${name}? What you did in Matinee stays.`)) return;
      const answer = await send("DELETE", path`profiles/${profile.name}/imports/${id}`);
      profile.revision++;
      put(action, h("span.soft", null, "Taken back"));
      notify(`${name} is taken back, which changed ${count(answer.changed, "film")}.`);
    });
    const action = h("span", null, button("Take back", undo));
    const about = h("span.soft", null, `${day(time * 1000)} · ${count(changed, "film")}`);
    return h("li.panel.line-up", null, h("strong", null, name), about, action);
  }

  const list = h("ul.people", null, imports.toReversed().map(entry));
  return imports.length > 0 && section("imports", "Earlier imports", null, list);
}

export async function importing(visit) {
  const uploads = [];
  const list = h("div.uploads");
  const open = () => uploads.filter((upload) => !upload.isDiscarded);

  /** The address names the uploads, so that a reload loses no correction. */
  function onChange() {
    visit.amend({ upload: open().map((upload) => upload.id) }, { replace: true });
    repaint();
  }

  function add() {
    const upload = new Upload(visit.profile, onChange);
    uploads.push(upload);
    list.append(upload.element);
    return upload;
  }

  function take(files) {
    for (const file of files) add().read(file);
    repaint();
  }

  visit.offer = () => {
    const unsaved = open().filter((upload) => upload.canBeSaved);
    if (!unsaved.length) return null;
    const label = unsaved.length > 1 ? `Save ${unsaved.length} files` : "Save import";
    return { label, action: () => saveEach(unsaved) };
  };
  await Promise.all(visit.params.getAll("upload").map((id) => add().resume(id)));
  const invitation = h("div", null, dropzone(take), await earlierImports(visit.profile));
  live(invitation, () => invitation.classList.toggle("afterwards", open().length > 0));
  take(handOver.splice(0));
  return [heading("Bring your history", "Import an export", INTRODUCTION), list, invitation];
}

async function saveEach(uploads) {
  for (const upload of uploads) await upload.save();
}
