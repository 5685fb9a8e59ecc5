// One list for several profiles.
import { get, link } from "../api.js";
import { grid } from "../cards.js";
import { h, live, put, repaint, write } from "../dom.js";
import { Filters } from "../filters.js";
import { field, heading, interval, linkButton, options, remarks, section } from "../parts.js";
import { feature } from "../screen.js";
import { everyone, session } from "../state/session.js";
import { sentence } from "../words.js";
import { emptyHouse, orNothing, picksRegion } from "./for-you.js";

const PICKS = 19; // the feature, and a grid that comes out even
const FIRST_GUESTS = 4;
const MOST_GUESTS = 20;
const BY_SEEN = {
  exclude: "Films that none of you has seen",
  include: "Films new to you or worth seeing again",
  only: "Films that one of you has seen",
};

const introduction = (seen = "exclude") => `${BY_SEEN[seen]}, chosen to suit even the one they suit least.`;

export async function night(visit) {
  const top = heading("Movie night", "One film for everyone", introduction());
  const viewer = visit.profile.name;
  const names = everyone.toSorted((a, b) => (b === viewer) - (a === viewer));
  if (names.length < 2) {
    const text = "Give each guest a profile with a few favourites, then come back.";
    return [top, interval("It takes two", text, linkButton("Add a guest", "#/profiles", ".main"))];
  }
  if (!visit.params.has("profile")) {
    return link("night", { ...Object.fromEntries(visit.params), profile: names.slice(0, FIRST_GUESTS) });
  }

  const invited = () => names.filter((name) => visit.params.getAll("profile").includes(name));
  const guests = () => invited().map((name) => session.profileOf(name));
  const label = (name) => sentence(name) + (name === viewer ? " (you)" : "");
  const speaker = h("select", { onchange: repaint });
  const whose = () => session.profileOf(speaker.value || viewer);

  /** Stars and marks go to a guest, and never to someone who is only looking. */
  function offerSpeakers() {
    const chosen = speaker.value;
    put(speaker, options(invited().map((name) => [name, label(name)])));
    if (invited().includes(chosen)) speaker.value = chosen;
  }

  async function load() {
    write(top.querySelector(".soft"), introduction(filters.values.seen));
    if (invited().length < 2) return interval("Who is coming?", "Choose two or more guests.");
    if (invited().length > MOST_GUESTS) return interval("A full house", `Choose at most ${MOST_GUESTS} guests.`);
    const asked = { profile: invited(), viewer, n: PICKS, ...filters.values };
    const { picks, notes } = await get("night", asked).catch(orNothing({ picks: [] }));
    if (!picks.length) return emptyHouse(filters, notes);
    const { element, settings } = await feature("Tonight’s feature", picks, guests(), whose);
    return [
      remarks(notes),
      element,
      picks.length > 1 && section("night", "Or, if there is a veto", null, grid(picks, settings)),
    ];
  }

  function update() {
    offerSpeakers();
    region.refresh();
  }

  function guestButton(name) {
    function toggle() {
      const others = invited().filter((other) => other !== name);
      const profile = invited().includes(name) ? others : [...others, name];
      if (!profile.length) return;
      visit.amend({ profile });
      update();
    }
    return live(h("button.button", { onclick: toggle }, label(name)), (button) => {
      button.ariaPressed = invited().includes(name);
    });
  }

  const region = picksRegion(visit, guests, load);
  const filters = await Filters.of(visit, () => region.refresh());
  visit.onParams = () => {
    filters.show();
    update();
  };
  offerSpeakers();
  const invitations = [names.map(guestButton), h("a", { href: "#/profiles" }, "Add a guest")];
  return [
    h("div.programme", null, top, filters.toggle),
    h(
      "div.guests",
      null,
      h("div.line-up", { role: "group", "aria-label": "Who is watching" }, invitations),
      field("Stars and marks are for", speaker),
    ),
    filters.panel,
    await region.refresh(),
  ];
}
