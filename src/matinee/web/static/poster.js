// A film's poster or, where the library has none, a card designed from its genres. A film always gets the same card.
import { h, svg } from "./dom.js";
import { MOTIFS } from "./motifs.js";
import { clipped } from "./words.js";

// Ground, ink and two colours for the picture.
const MOODS = {
  night: ["#101b33 #f5ecd7 #f0a23a #4f8fb5", "#0d2b30 #eef3df #5cc9b0 #e9683f", "#231a3d #f6e9dc #ef6a75 #7d78d2", "#12141a #f1eee4 #d9e4ea #e2512f"],
  dark: ["#171313 #f3e9d6 #d3302a #d9c9a8", "#b5261e #fff3dc #1c1413 #f0b24a", "#e9bb3f #1b1611 #1b1611 #c43a22", "#1c2a35 #f2ead8 #e8b546 #59798c", "#e9e0cc #191615 #c92f26 #26221f",
    "#0f3538 #f1ead4 #f07c3c #3f8580", "#d9622b #1d1412 #1d1412 #fbe7c2", "#2c1832 #f5e8d8 #f0595a #8a6aa0"],
  grim: ["#120d0d #efe5d2 #b81d1d #d9cfb8", "#15201a #e9ecd4 #a9bd6a #5a2b2b", "#2a0f17 #f4e4d4 #e05a2b #e6d3b5"],
  earth: ["#3a1f16 #fbeed2 #e8853a #b4482a", "#173a35 #f8efd4 #e6b04a #4f9a7d", "#efd9a7 #2b2017 #cf5a2b #3f7268", "#1d3557 #f7edd6 #ee8f4b #5c9dc0"],
  quiet: ["#ece2cd #25211d #cc5434 #7f9fa0", "#2b4150 #f5ecd9 #e9b872 #7c9fab", "#4a2230 #f8e9d8 #e79a6b #a2515a", "#33402f #f3eed8 #dfc06e #839a6c", "#c7d4cf #1d2a2c #27545c #e2805a"],
  warm: ["#f4cfc4 #4a1524 #d8434f #f09a5c", "#7c1f3a #ffeee2 #f2879a #f4b860", "#f7e8d5 #472033 #e56b6f #8fb5b0"],
  bright: ["#f6c445 #27201a #e2452f #fff6e0", "#17706f #fff6e2 #f7c548 #f2806a", "#f8eedb #20304f #ee5d3d #f3b73b", "#2450a0 #fff6e4 #f9c846 #f58a8f", "#a9d8d8 #1d2a45 #ee5a48 #fff5dc"],
};
const FACES = { block: ["700", true], serif: ["600", false], italic: ["italic 600", false], round: ["800", false], wide: ["500", true] };

// The first line that names one of the film's genres decides.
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

function seeded(text) {
  let state = [...text].reduce((hash, letter) => Math.imul(hash ^ letter.codePointAt(0), 16777619), 2166136261);
  return (low, high) => {
    state = Math.imul(state ^ (state >>> 15), 2246822519) + 374761393;
    return low + ((state >>> 0) / 2 ** 32) * (high - low);
  };
}

const ruler = document.createElement("canvas").getContext("2d");
const families = getComputedStyle(document.documentElement);

/** The line breaks that let a title be largest, measured in whichever font this machine has. */
function typeset(title, face, height) {
  ruler.font = `${FACES[face][0]} 100px ${families.getPropertyValue(`--${face}`)}`;
  const width = (line) => ruler.measureText(line).width / 100 + (face === "wide" ? 0.1 * line.length : 0);
  const words = title.match(/\S{1,18}(?: \d$)?/gu) ?? []; // a sequel's number stays with the last word
  for (let size = face === "block" ? 42 : 34; ; size--) {
    const lines = [];
    for (const word of words) {
      if (lines.length && width(`${lines.at(-1)} ${word}`) * size <= 172) lines.push(`${lines.pop()} ${word}`);
      else lines.push(word);
    }
    if (size < 10 || (lines.length * size <= height && lines.every((line) => width(line) * size <= 172))) return { lines, size };
  }
}

function design(film) {
  const random = seeded(`${film.title}${film.year}`);
  const oneOf = (choices) => choices[Math.floor(random(0, choices.length))];
  const [, mood, face, motifs] = STYLES.find(([genre]) => genre.test(film.genres.join(" ").toLowerCase()));
  const [ground, ink, a, b] = oneOf(MOODS[mood]).split(" ");
  return { random, face, motif: MOTIFS[oneOf(motifs.split(" "))], colours: { "--ground": ground, "--ink": ink, "--a": a, "--b": b } };
}

export const colours = (film) => design(film).colours;

function card(film) {
  const { random, face, motif, colours } = design(film);
  const [, main, sub] = film.title.match(/^(.{4,}?): (.{9,})$/) ?? [0, film.title];
  const title = clipped(main, 70);
  const { lines, size } = typeset(FACES[face][1] ? title.toUpperCase() : title, face, sub ? 58 : 74);
  const top = (sub ? 223 : 232) - (lines.length * size) / 2;
  const credit = [clipped(film.director[0] ?? "", 22), film.year].filter(Boolean).join("  ·  ").toUpperCase();
  const text = (words, y, fontSize, style) => svg("text", { x: 100, y, "font-size": fontSize, class: style }, words);
  return svg("svg", { viewBox: "0 0 200 300", ...colours },
    svg("rect", { width: 200, height: 300, class: "ground" }),
    svg("svg", { width: 200, height: 185 }, motif(random)),
    svg("rect", { y: 184, width: 200, height: 3, class: "ground" }), // hides the seam where the picture is cut off
    lines.map((line, i) => text(line, top + (i + 0.84) * size, size, face)),
    sub && text(clipped(sub, 40), top + lines.length * size + 15, Math.min(12, 320 / Math.min(sub.length, 40)), "italic"),
    text(credit, 287, 8, "credit"),
  );
}

export function poster(film) {
  const frame = h("div.poster", { "aria-hidden": "true" }, card(film));
  // The card shows until the picture arrives, and stays if it never does.
  if (film.poster) frame.append(h("img", { loading: "lazy", alt: "", src: film.poster, onerror: (event) => event.target.remove() }));
  return frame;
}

export function backdrop(film) {
  const { random, motif } = design(film);
  return h("div.poster.backdrop", { "aria-hidden": "true" }, svg("svg", { viewBox: "0 0 200 185" }, motif(random)));
}
