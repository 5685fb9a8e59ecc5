// Choose, add, export and delete profiles.
import { path, send } from "../api.js";
import { h, write } from "../dom.js";
import { attempt, notify } from "../notice.js";
import { field, heading, linkButton } from "../parts.js";
import { go } from "../router.js";
import { become, everyone, session } from "../state/session.js";
import { sentence } from "../words.js";

const LONGEST_NAME = 64;

function watchAs(name) {
  become(name);
  go("#/");
}

const remove = attempt(async (name) => {
  if (!confirm(`Delete ${name}, with every rating and mark? This cannot be undone.`)) return;
  await send("DELETE", path`profiles/${name}`);
  // A new session also drops the steps and views that name a deleted guest.
  const others = everyone.filter((other) => other !== name);
  become(others.includes(session.profile.name) ? session.profile.name : others[0]);
  await go();
  notify(`The profile “${name}” is deleted.`);
});

function entry(name) {
  const labelled = (verb, props) => ({ "aria-label": `${verb} ${name}`, ...props });
  const watch = h("button.button.main", labelled("Watch as", { onclick: () => watchAs(name) }), "Watch as");
  const download = { href: path`api/profiles/${name}/export`, download: `${name}.csv` };
  return h(
    "li.panel.line-up",
    null,
    h("strong", null, sentence(name)),
    name === session.profile.name ? h("span.kicker", null, "Watching now") : watch,
    h("a.button", labelled("Export", download), "Export"),
    h("button.button", labelled("Delete", { onclick: () => remove(name) }), "Delete"),
  );
}

function newProfileForm() {
  const problem = h("p.problem", { role: "alert" });
  const input = h("input", { maxlength: LONGEST_NAME, autocomplete: "off", oninput: () => write(problem, "") });

  async function add(event) {
    event.preventDefault();
    // A browser would read a name of dots as a step up the address.
    if (/\/|^[\s.]*$/.test(input.value)) return write(problem, "Give a name, without a slash.");
    try {
      const { name } = await send("POST", "profiles", { name: input.value });
      watchAs(name);
    } catch (error) {
      write(problem, error.message);
    }
  }

  const controls = [field("New profile", input), h("button.button.main", null, "Add")];
  return [h("form.line-up.ask", { onsubmit: add }, controls), problem];
}

export function profiles() {
  const text = "Each profile has its own ratings and watchlist. Two or more make a movie night.";
  return [
    heading("The box office", "Who is watching?", text),
    h("ul.people", null, everyone.map(entry)),
    newProfileForm(),
    h("div.line-up.shelf", null, linkButton("Add favourites", "#/start"), linkButton("Import a file", "#/import")),
  ];
}

// Its list of names would be out of date on coming back.
profiles.isAlwaysFresh = true;
