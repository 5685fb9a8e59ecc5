// Choose, add, export and delete profiles.
import { get, path, send } from "../api.js";
import { h, write } from "../dom.js";
import { attempt, notify } from "../notice.js";
import { field, heading, linkButton, options } from "../parts.js";
import { go } from "../router.js";
import { become, everyone, session } from "../state/session.js";
import { sentence } from "../words.js";

const LONGEST_NAME = 64;
const AGES = Array.from({ length: 19 }, (_, age) => age);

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

/** `saved` is the age that the server has, or null. The command can set one that is past the menu's. */
function ageLimit(name, saved) {
  const ages = saved === null || AGES.includes(saved) ? AGES : [...AGES, saved];
  const choices = [["", "None"], ...ages.map((age) => [age, `Age ${age}`])];
  const menu = h("select", { "aria-label": `Age limit of ${name}` }, options(choices));
  const showSaved = () => (menu.value = saved ?? "");
  let latest = Promise.resolve();

  async function save(age) {
    try {
      await send("PUT", session.profileOf(name).route("settings"), { age_limit: age });
    } catch (error) {
      showSaved();
      throw error;
    }
    saved = age;
    session.visits.clear(); // Back would show lists from before the limit
    const limit = age === null ? "has no age limit" : `gets only films known to suit the age of ${age}`;
    notify(`The profile “${name}” ${limit}.`);
  }

  // One after another, since keys change a menu faster than the server answers.
  menu.addEventListener("change", () => {
    const age = menu.value === "" ? null : Number(menu.value);
    latest = latest.then(attempt(() => save(age)));
  });
  showSaved();
  return h("label.age-limit", null, h("span.soft", null, "Age limit"), menu);
}

async function entry(name) {
  const { age_limit } = await get(path`profiles/${name}/settings`);
  const labelled = (verb, props) => ({ "aria-label": `${verb} ${name}`, ...props });
  const watch = h("button.button.main", labelled("Watch as", { onclick: () => watchAs(name) }), "Watch as");
  const download = { href: path`api/profiles/${name}/export`, download: `${name}.csv` };
  return h(
    "li.panel.line-up",
    null,
    h("strong", null, sentence(name)),
    name === session.profile.name ? h("span.kicker", null, "Watching now") : watch,
    ageLimit(name, age_limit),
    h(
      "div.line-up",
      null,
      h("a.button", labelled("Export", download), "Export"),
      h("button.button", labelled("Delete", { onclick: () => remove(name) }), "Delete"),
    ),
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

export async function profiles() {
  const text =
    "Each profile has its own ratings and watchlist. Two or more make a movie night, " +
    "which keeps to the lowest of their age limits.";
  return [
    heading("The box office", "Who is watching?", text),
    h("ul.people", null, await Promise.all(everyone.map(entry))),
    newProfileForm(),
    h("div.line-up.shelf", null, linkButton("Add favourites", "#/start"), linkButton("Import a file", "#/import")),
  ];
}

// Its list of names would be out of date on coming back.
profiles.isAlwaysFresh = true;
