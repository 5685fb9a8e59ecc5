// Take an export, and show what matched before anything is saved.
import { filmLink, go, path, query, send } from "../api.js";
import { count, h, icon, named, sentence } from "../dom.js";
import { attempt, notify } from "../notice.js";
import { figures, heading } from "../parts.js";
import { me } from "../profile.js";

const MOST_SHOWN = 300;
const MOST_BYTES = 16 * 2 ** 20;
let pending = []; // for each file: its matches, or what was wrong with it

const post = (route, file) => send("POST", route + query({ filename: file.name }), file);

async function read(file) {
  if (file.size > MOST_BYTES) return { file, problem: "It is over 16 MB. Use the command: matinee import FILE" };
  return post("match", file).then((matches) => ({ file, ...matches }), (error) => ({ file, problem: error.message }));
}

export async function upload(files) {
  notify("Reading…");
  pending = await Promise.all([...files].map(read));
  notify("");
  go("#/import");
}

const save = attempt(async () => {
  const good = pending.filter(({ rows }) => rows);
  for (const { file } of good) await post(path`profiles/${me.name}/import`, file);
  pending = [];
  notify(`Imported ${count(good.flatMap(({ rows }) => rows).length, "row")}.`);
  go("#/");
});

function table(rows) {
  const line = (row) =>
    h("tr", null,
      h("td", null, named(row)),
      h("td", null, row.film ? h("a", { href: filmLink(row.film) }, named(row.film)) : h("span.verdict", null, sentence(row.status))),
      h("td", null, row.rating ? `★ ${row.rating}` : sentence(row.kind)),
    );
  const missesFirst = rows.toSorted((a, b) => Boolean(a.film) - Boolean(b.film));
  return [
    h("table.matches", null, h("thead", null, h("tr", null, ["In your file", "Taken for", "You said"].map((name) => h("th.kicker", null, name)))), h("tbody", null, missesFirst.slice(0, MOST_SHOWN).map(line))),
    rows.length > MOST_SHOWN && h("p.soft", null, `And ${count(rows.length - MOST_SHOWN, "more row")}. The command matinee match lists them all.`),
  ];
}

export function importing() {
  const rows = pending.flatMap(({ rows }) => rows ?? []);
  const matched = rows.filter((row) => row.film).length;
  const problems = pending.map(({ file, problem }) => problem && h("p.panel.guests", { role: "alert" }, h("strong", null, `${file.name}: `), problem));
  if (!rows.length) {
    return [
      heading("Bring your history", "Import an export", "From Letterboxd, IMDb, Netflix, Trakt or MovieLens, or a spreadsheet of your own. You see what matched before anything is saved."),
      problems,
      h("label.dropzone", null, icon("upload"), h("strong", null, "Drop a file here, or choose one"), h("input.unseen", { type: "file", multiple: true, onchange: (event) => upload(event.target.files) })),
    ];
  }
  return [
    heading("Bring your history", "Here is what matched", pending.flatMap(({ notes }) => notes ?? []).join(" ")),
    problems,
    figures([["Rows", rows.length], ["Matched", matched], ["Kept for a bigger library", rows.length - matched]]),
    h("div.line-up", null,
      h("button.button.main", { onclick: save }, me.name === "me" ? "Save and show my picks" : `Save for ${me.name} and show picks`),
      h("button.button", { onclick: () => upload([]) }, "Discard"),
    ),
    table(rows),
  ];
}
