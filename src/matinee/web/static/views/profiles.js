// Choose, add, export and delete profiles.
import { get, go, path, send } from "../api.js";
import { h } from "../dom.js";
import { attempt } from "../notice.js";
import { button, field, heading } from "../parts.js";
import { become, me } from "../profile.js";

function watchAs(name) {
  become(name);
  go("#/");
}

const add = attempt(async (event) => {
  event.preventDefault();
  const name = new FormData(event.target).get("name").trim().toLowerCase().normalize();
  await send("PUT", path`profiles/${name}`);
  watchAs(name);
});

const remove = attempt(async (name) => {
  if (!confirm(`Delete ${name}, with every rating and mark? This cannot be undone.`)) return;
  await send("DELETE", path`profiles/${name}`);
  if (name === me.name) become((await get("profiles")).profiles[0] ?? "me");
  go();
});

const person = (name) =>
  h("li.panel.line-up", null,
    h("strong", null, name),
    name === me.name ? h("span.kicker", null, "Watching now") : h("button.button.main", { "aria-label": `Watch as ${name}`, onclick: () => watchAs(name) }, "Watch as"),
    h("a.button", { href: path`api/profiles/${name}/export`, download: `${name}.csv`, "aria-label": `Export ${name}` }, "Export"),
    h("button.button", { "aria-label": `Delete ${name}`, onclick: () => remove(name) }, "Delete"),
  );

export const profiles = () => [
  heading("The box office", "Who is watching?", "Each profile has its own ratings and watchlist. Two or more make a movie night."),
  h("ul.people", null, me.everyone.map(person)),
  h("form.line-up.ask", { onsubmit: add },
    field("New profile", h("input", { name: "name", required: true, maxlength: 64, pattern: "[^\\/]*[^\\/.\\s][^\\/]*", title: "A name, without a slash", autocomplete: "off" })),
    h("button.button.main", null, "Add"),
  ),
  h("div.line-up.shelf", null, button(`Add favourites for ${me.name}`, "#/start"), button(`Import a file for ${me.name}`, "#/import")),
];
