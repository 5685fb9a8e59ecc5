// A first visit: choose a few favourites.
import { go, link, once } from "../api.js";
import { count, h, icon, named, put } from "../dom.js";
import { attempt } from "../notice.js";
import { button } from "../parts.js";
import { poster } from "../poster.js";
import { me, setStars } from "../profile.js";

const PAGE = 24;
const loved = new Set();

export async function start({ pages = 1 }) {
  const films = (await once("favourites")).films.filter((film) => !me.seen.has(film.id));
  const usher = h("div.usher");
  const save = attempt(async () => {
    for (const film of loved) await setStars(film, 5);
    loved.clear();
    go("#/");
  });
  const invite = () =>
    put(usher, loved.size > 0 && h("div.ticket", null, h("p", null, count(loved.size, "favourite"), loved.size < 3 && ". A few more will help."), h("button", { onclick: save }, "Show my picks")));
  const choice = (film) => {
    const choose = ({ currentTarget }) => {
      if (!loved.delete(film)) loved.add(film);
      currentTarget.ariaPressed = loved.has(film);
      invite();
    };
    return h("li", null, h("button.choice", { title: named(film), "aria-pressed": String(loved.has(film)), onclick: choose }, poster(film), icon("heart"), h("span.unseen", null, named(film))));
  };
  const more = () => go(link("start", { pages: Number(pages) + 1 }), { replace: true });
  return [
    h("div.sign", null, h("div", null, h("p", null, "Now showing"), h("h1", { tabindex: -1 }, "Your next favourite film"))),
    h("div.invitation", null,
      h("p", null, "Choose a few films you love, and we will write the programme."),
      h("p.soft", null, "Each gets five stars. Keep a diary on Letterboxd, IMDb or Netflix? ", h("a", { href: "#/import" }, "Bring your export"), "."),
    ),
    h("ul.grid.choices", null, films.slice(0, pages * PAGE).map(choice)),
    h("div.line-up.more", null, films.length > pages * PAGE && h("button.button", { "data-key": "more", onclick: more }, "More films"), button("Import a file", "#/import")),
    invite(),
  ];
}
