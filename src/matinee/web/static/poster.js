// A film's poster or, where the library has none, a card designed from its genres. A film always gets the same card.
import { h, svg } from "./dom.js";
import { MOTIFS } from "./motifs.js";
import { clipped } from "./words.js";

// A card's layout, in its own units.
const WIDTH = 200;
const HEIGHT = 300;
const PICTURE_HEIGHT = 185;
const TEXT_WIDTH = 172;
const TITLE_ALONE = { middle: 232, height: 74 };
const TITLE_OVER_SUBTITLE = { middle: 223, height: 58 };
const SMALLEST_TITLE = 9;
const BASELINE = 0.84; // of a line's height
const SUBTITLE = { gap: 15, largest: 12, room: 320 }; // `room` is its size times its length
const CREDIT = { y: 287, size: 8 };
const LONGEST = { title: 70, subtitle: 40, director: 22 }; // characters

// Ground, ink and two colours for the picture.
const MOODS = {
  night: [
    "#101b33 #f5ecd7 #f0a23a #4f8fb5",
    "#0d2b30 #eef3df #5cc9b0 #e9683f",
    "#231a3d #f6e9dc #ef6a75 #7d78d2",
    "#12141a #f1eee4 #d9e4ea #e2512f",
  ],
  dark: [
    "#171313 #f3e9d6 #d3302a #d9c9a8",
    "#b5261e #fff3dc #1c1413 #f0b24a",
    "#e9bb3f #1b1611 #1b1611 #c43a22",
    "#1c2a35 #f2ead8 #e8b546 #59798c",
    "#e9e0cc #191615 #c92f26 #26221f",
    "#0f3538 #f1ead4 #f07c3c #3f8580",
    "#d9622b #1d1412 #1d1412 #fbe7c2",
    "#2c1832 #f5e8d8 #f0595a #8a6aa0",
  ],
  grim: ["#120d0d #efe5d2 #b81d1d #d9cfb8", "#15201a #e9ecd4 #a9bd6a #5a2b2b", "#2a0f17 #f4e4d4 #e05a2b #e6d3b5"],
  earth: [
    "#3a1f16 #fbeed2 #e8853a #b4482a",
    "#173a35 #f8efd4 #e6b04a #4f9a7d",
    "#efd9a7 #2b2017 #cf5a2b #3f7268",
    "#1d3557 #f7edd6 #ee8f4b #5c9dc0",
  ],
  quiet: [
    "#ece2cd #25211d #cc5434 #7f9fa0",
    "#2b4150 #f5ecd9 #e9b872 #7c9fab",
    "#4a2230 #f8e9d8 #e79a6b #a2515a",
    "#33402f #f3eed8 #dfc06e #839a6c",
    "#c7d4cf #1d2a2c #27545c #e2805a",
  ],
  warm: ["#f4cfc4 #4a1524 #d8434f #f09a5c", "#7c1f3a #ffeee2 #f2879a #f4b860", "#f7e8d5 #472033 #e56b6f #8fb5b0"],
  bright: [
    "#f6c445 #27201a #e2452f #fff6e0",
    "#17706f #fff6e2 #f7c548 #f2806a",
    "#f8eedb #20304f #ee5d3d #f3b73b",
    "#2450a0 #fff6e4 #f9c846 #f58a8f",
    "#a9d8d8 #1d2a45 #ee5a48 #fff5dc",
  ],
};
// `spacing` is between letters, in ems, and `largest` the size that a short title gets.
const FACES = {
  block: { font: "700", capitals: true, spacing: 0, largest: 42 },
  serif: { font: "600", capitals: false, spacing: 0, largest: 34 },
  italic: { font: "italic 600", capitals: false, spacing: 0, largest: 34 },
  round: { font: "800", capitals: false, spacing: 0, largest: 34 },
  wide: { font: "500", capitals: true, spacing: 0.1, largest: 34 },
};

// The first line that names one of the film's genres gives its mood, its face and the motifs to choose from.
const STYLES = [
  [/anim|child|family|kids/, "bright", "round", "balloons rainbow waves crescent peaks"],
  [/documentar/, "quiet", "wide", "lens window"],
  [/western/, "earth", "block", "mesa"],
  [/horror/, "grim", "serif", "drips pines door eclipse"],
  [/sci/, "night", "wide", "planet eclipse grid"],
  [/music/, "warm", "italic", "record burst spotlight"],
  [/\bwar\b/, "earth", "block", "searchlights sunset pines"],
  [/fantasy/, "night", "serif", "crescent peaks door"],
  [/comedy.*romance/, "warm", "italic", "pair tiles window balloons"],
  [/noir|myster/, "dark", "serif", "keyhole blinds vertigo spotlight window"],
  [/crime/, "dark", "block", "skyline blinds stairs road spotlight searchlights skyline"],
  [/adventure/, "earth", "block", "peaks waves burst"],
  [/action/, "dark", "block", "slashes burst"],
  [/thriller/, "dark", "block", "vertigo blinds keyhole"],
  [/roman/, "warm", "italic", "pair sunset window crescent"],
  [/comed/, "bright", "round", "tiles rainbow burst stairs"],
  [/(?:)/, "quiet", "serif", "sunset door stairs window waves road spotlight"],
];

/** Gives `random(low, high)`, whose numbers follow from the text: an FNV-1a hash, stirred at each call. */
function seeded(text) {
  let state = 2166136261;
  for (const letter of text) state = Math.imul(state ^ letter.codePointAt(0), 16777619);
  return (low, high) => {
    state = Math.imul(state ^ (state >>> 15), 2246822519) + 374761393;
    return low + ((state >>> 0) / 2 ** 32) * (high - low);
  };
}

const RULER_SIZE = 100;
const ruler = document.createElement("canvas").getContext("2d");
const families = getComputedStyle(document.documentElement);

function wrapped(words, fits) {
  const lines = [];
  for (const word of words) {
    if (lines.length && fits(`${lines.at(-1)} ${word}`)) lines.push(`${lines.pop()} ${word}`);
    else lines.push(word);
  }
  return lines;
}

/** The line breaks that let a title be largest, measured in whichever font this machine has. */
function typeset(title, face, height) {
  const { font, capitals, spacing, largest } = FACES[face];
  ruler.font = `${font} ${RULER_SIZE}px ${families.getPropertyValue(`--${face}`)}`;
  const ems = (line) => ruler.measureText(line).width / RULER_SIZE + spacing * line.length;
  const cased = capitals ? title.toUpperCase() : title;
  const words = cased.match(/\S{1,18}(?: \d$)?/gu) ?? []; // a sequel's number stays with the last word
  for (let size = largest; ; size--) {
    const fits = (line) => ems(line) * size <= TEXT_WIDTH;
    const lines = wrapped(words, fits);
    if (size === SMALLEST_TITLE || (lines.length * size <= height && lines.every(fits))) return { lines, size };
  }
}

function design(film) {
  const random = seeded(`${film.title}${film.year}`);
  const oneOf = (choices) => choices[Math.floor(random(0, choices.length))];
  const genres = film.genres.join(" ").toLowerCase();
  const [, mood, face, motifs] = STYLES.find(([genre]) => genre.test(genres));
  const [ground, ink, a, b] = oneOf(MOODS[mood]).split(" ");
  const motif = MOTIFS[oneOf(motifs.split(" "))];
  return { face, picture: () => motif(random), colours: { "--ground": ground, "--ink": ink, "--a": a, "--b": b } };
}

export const colours = (film) => design(film).colours;

const text = (words, y, size, style) => svg("text", { x: WIDTH / 2, y, "font-size": size, class: style }, words);

/** What follows a colon is set small, if it is long. */
function lettering(title, face) {
  const [, main = title, rest = ""] = title.match(/^(.{4,}?): (.{9,})$/) ?? [];
  const { middle, height } = rest ? TITLE_OVER_SUBTITLE : TITLE_ALONE;
  const { lines, size } = typeset(clipped(main, LONGEST.title), face, height);
  const top = middle - (lines.length * size) / 2;
  const elements = lines.map((line, place) => text(line, top + (place + BASELINE) * size, size, face));
  if (rest) {
    const subtitle = clipped(rest, LONGEST.subtitle);
    const y = top + lines.length * size + SUBTITLE.gap;
    elements.push(text(subtitle, y, Math.min(SUBTITLE.largest, SUBTITLE.room / subtitle.length), "italic"));
  }
  return elements;
}

function card(film) {
  const { face, picture, colours } = design(film);
  const director = clipped(film.director[0] ?? "", LONGEST.director);
  const credit = [director, film.year].filter(Boolean).join("  ·  ").toUpperCase();
  const overSeam = svg("rect", { y: PICTURE_HEIGHT - 1, width: WIDTH, height: 3, class: "ground" });
  return svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, ...colours },
    svg("rect", { width: WIDTH, height: HEIGHT, class: "ground" }),
    svg("svg", { width: WIDTH, height: PICTURE_HEIGHT }, picture()),
    overSeam,
    lettering(film.title, face),
    text(credit, CREDIT.y, CREDIT.size, "credit"),
  );
}

/** The card shows until the real poster arrives, and stays if it never does. */
export function poster(film) {
  const onerror = (event) => event.target.remove();
  const image = film.poster && h("img", { loading: "lazy", alt: "", src: film.poster, onerror });
  return h("div.poster", { "aria-hidden": "true" }, card(film), image);
}

export function backdrop(film) {
  const picture = svg("svg", { viewBox: `0 0 ${WIDTH} ${PICTURE_HEIGHT}` }, design(film).picture());
  return h("div.poster.backdrop", { "aria-hidden": "true" }, picture);
}
