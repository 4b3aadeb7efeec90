// The page's words in the household's language, and figures and dates to go with them.

let words = {};
let tag;

export function speak(language) {
  words = language.words;
  // The browser knows the reader's region, where the settings name none.
  tag = navigator.languages.find((own) => own.startsWith(language.tag)) ?? language.tag;
  document.documentElement.lang = language.tag;
}

export const say = (name, values = {}) => (words[name] ?? name).replace(/{(\w+)}/g, (_, key) => values[key]);

const fixed = (value, digits) =>
  value.toLocaleString(tag, { minimumFractionDigits: digits, maximumFractionDigits: digits, signDisplay: "negative" });

export function duration(seconds) {
  const ms = seconds * 1000;
  return ms >= 999.5 ? `${fixed(seconds, 2)} s` : `${fixed(ms, ms < 1 ? 2 : ms < 10 ? 1 : 0)} ms`;
}

export function countdown(seconds) {
  const left = Math.max(Math.ceil(seconds), 0);
  const [h, m, s] = [Math.floor(left / 3600), Math.floor(left / 60) % 60, left % 60];
  const two = (number) => String(number).padStart(2, "0");
  return h ? `${h}:${two(m)}:${two(s)}` : `${m}:${two(s)}`;
}

export const level = (value) => fixed(value, 2).replace("-", "−");
export const percent = (share) => share.toLocaleString(tag, { style: "percent" });
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const inParts = (seconds) => ({ hour: Math.floor(seconds / 3600), minute: Math.floor(seconds / 60) % 60, second: Math.round(seconds % 60) });
export const lasting = (seconds) =>
  Object.entries(inParts(seconds)).flatMap(([unit, count]) => (count ? count.toLocaleString(tag, { style: "unit", unit }) : [])).join(" ");

const DAY = { weekday: "short", day: "numeric", month: "short" };

// For a moment in seconds since 1970.
export function stamp(at) {
  const date = new Date(1000 * at);
  const time = date.toLocaleTimeString(tag, { timeStyle: "short" });
  return date.toDateString() === new Date().toDateString() ? time : `${date.toLocaleDateString(tag, DAY)}, ${time}`;
}

// These are for what Lyra's own clock will show, wherever the browser is.
const onItsClock = (at, form) => new Date(`${at}Z`).toLocaleString(tag, { timeZone: "UTC", ...form });
export const clock = (at) => onItsClock(at, { timeStyle: "short" });
export const weekday = (day, length = "short") => onItsClock(`2024-01-0${day + 1}T00:00`, { weekday: length });

export function day(at, today) {
  const ahead = (new Date(at.slice(0, 10)) - new Date(today)) / 86400000;
  if (ahead === 0 || ahead === 1) return capital(new Intl.RelativeTimeFormat(tag, { numeric: "auto" }).format(ahead, "day"));
  return onItsClock(at, ahead > 300 ? { ...DAY, year: "numeric" } : DAY);
}
