// An upload's films, one row each, and the means to correct a match. A corrected row stays where it is.
import { filmLink, path, send } from "../api.js";
import { combobox } from "../combobox.js";
import { h, put, write } from "../dom.js";
import { filmsFor, glimpse, LONGEST_QUERY } from "../finder.js";
import { button, field, paged } from "../parts.js";
import { poster } from "../poster.js";
import { dotted, folded, named, number } from "../words.js";

const PAGE = 40;
const GROUPS = [
  { status: "doubtful", title: "Worth a look", text: "These may mean another film.", open: true },
  { status: "matched", title: "Matched", text: "", open: true },
  {
    status: "not in this library",
    title: "Not in this library",
    text: "They are saved too, and will count in a library that has them.",
    open: true,
  },
  { status: "television", title: "Television", text: "It is saved too, and plays no part in your picks.", open: false },
];

function opinion({ rating, seen, liked, watchlist, not_interested }) {
  const watched = rating ? `★\u00a0${rating}` : seen && "Seen";
  return dotted(watched, liked && "Liked", watchlist && "Watchlist", not_interested && "Not interested");
}

function takenFor({ film, corrected, doubt }) {
  const remark = h("small", null, corrected ? "Your choice" : (doubt ?? film?.director[0]));
  if (!film) return h("span.soft", null, "No film", remark);
  return [poster(film), h("span", null, h("a", { href: filmLink(film) }, named(film)), remark)];
}

/** `correct(method, body)` sends a choice. */
function chooser(match, correct) {
  const choose = (film) => correct("PUT", { film: film?.id ?? null });
  const suggest = async (q) =>
    (await filmsFor(q, { unlimited: true })).map((film) => ({ content: glimpse(film), choose: () => choose(film) }));
  const reopen = () => input.dispatchEvent(new Event("input"));
  const props = { type: "search", placeholder: "Its title", maxlength: LONGEST_QUERY };
  const { input, element } = combobox(props, { suggest, submit: reopen });
  const candidate = (film) => h("button.candidate", { onclick: () => choose(film) }, glimpse(film));
  return [
    match.candidates.length > 0 && h("div.line-up", null, match.candidates.map(candidate)),
    field("Find the right film", element),
    h(
      "div.line-up",
      null,
      match.doubt && match.film && button("It is right as it is", () => choose(match.film)),
      button("None in this library", () => choose(null)),
      match.corrected && button("Take back my choice", () => correct("DELETE")),
    ),
  ];
}

function matchRow(upload, match, onCorrection) {
  const taken = h("div.taken", null, takenFor(match));
  const panel = h("div.chooser", { hidden: true });
  const problem = h("p.problem", { role: "alert" });
  const props = { "aria-label": `Change the match of ${named(match)}`, "aria-expanded": "false" };
  const change = h("button.button", { ...props, onclick: () => open(panel.hidden) }, "Change");

  function open(isOpen) {
    put(panel, isOpen && [chooser(match, correct), problem]);
    panel.hidden = !isOpen;
    change.ariaExpanded = isOpen;
    if (isOpen) panel.querySelector("button, input").focus();
    else change.focus();
  }

  async function correct(method, body) {
    try {
      Object.assign(match, await send(method, path`uploads/${upload.id}/films/${match.number}`, body));
    } catch (error) {
      return write(problem, `That was not changed. ${error.message}`);
    }
    write(problem, "");
    put(taken, takenFor(match));
    open(false);
    onCorrection();
  }

  panel.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.defaultPrevented) open(false);
  });
  const written = h("div.written", null, named(match), h("small", null, opinion(match.state)));
  return h("li.match", null, written, taken, change, panel);
}

export function review(upload, onCorrection) {
  const text = h("input", { type: "search", placeholder: "A title", oninput: draw });
  const results = h("div");
  const groups = Map.groupBy(upload.films, (match) => match.status);

  function group({ status, title, text: about, open }, wanted) {
    const fits = (match) => folded(`${match.title} ${match.film?.title ?? ""}`).includes(wanted);
    const matches = (groups.get(status) ?? []).filter(fits);
    if (!matches.length) return null;
    const columns = ["In your file", "Taken for"].map((name) => h("span", null, name));
    return h(
      "details.matches",
      { open: open || Boolean(wanted), "data-status": status },
      h("summary", null, title, " ", h("span.soft", null, number(matches.length))),
      about && h("p.soft", null, about),
      h("div.match.columns", { "aria-hidden": "true" }, columns),
      paged(h("ol"), matches, (match) => matchRow(upload, match, onCorrection), PAGE),
    );
  }

  function draw() {
    const found = GROUPS.map((each) => group(each, folded(text.value))).filter(Boolean);
    put(results, found.length ? found : h("p.soft", null, "No title in this file fits that."));
  }

  draw();
  return [h("div.tools", null, field("Find in this file", text)), results];
}
