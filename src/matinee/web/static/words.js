// How the page spells numbers, names and films.

export const number = (n) => n.toLocaleString("en");
export const count = (n, noun, plural = `${noun}s`) => `${number(n)} ${n === 1 ? noun : plural}`;
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const named = (film) => (film.year ? `${film.title} (${film.year})` : film.title);
export const clipped = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
export const day = (date) => new Date(date).toLocaleDateString("en-GB", { dateStyle: "medium" });

/** Those of the parts that are known, in one line. */
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

/** Without case or accents, for finding one text in another. */
export const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();

const LANGUAGES = new Intl.DisplayNames("en", { type: "language" });
const COUNTRIES = new Intl.DisplayNames("en", { type: "region" });
// These codes would be given the names of today's states.
const FORMER_COUNTRIES = { SU: "Soviet Union", YU: "Yugoslavia", CS: "Czechoslovakia", DD: "East Germany" };

export const language = (code) => (/^[a-z]{2,3}$/.test(code) ? LANGUAGES.of(code) : code);

export function country(code) {
  if (!/^[a-z]{2}$/i.test(code)) return code;
  return FORMER_COUNTRIES[code.toUpperCase()] ?? COUNTRIES.of(code.toUpperCase());
}

export function runtime(minutes) {
  if (minutes < 60) return `${minutes} min`;
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** A message of the server's, without its sentences about the command's flags. */
export function plain(message) {
  const sentences = message.split(/(?<=[.?]) (?=[A-Z])/);
  return sentences.filter((each) => !/(^|\s)--[a-z]/.test(each)).join(" ");
}
