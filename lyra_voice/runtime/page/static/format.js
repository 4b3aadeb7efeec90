// Figures and names, for people.

export function duration(seconds) {
  if (seconds >= 0.9995) return `${seconds.toFixed(2)} s`;
  const ms = seconds * 1000;
  return `${ms.toFixed(ms < 1 ? 2 : ms < 10 ? 1 : 0)} ms`;
}

export function countdown(seconds) {
  const left = Math.max(Math.ceil(seconds), 0);
  const [h, m, s] = [Math.floor(left / 3600), Math.floor(left / 60) % 60, left % 60];
  const two = (number) => String(number).padStart(2, "0");
  return h ? `${h}:${two(m)}:${two(s)}` : `${m}:${two(s)}`;
}

export const level = (value) => value.toFixed(2).replace("-0.00", "0.00").replace("-", "−");
export const percent = (share) => `${Math.round(100 * share)}%`;
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const title = (name) => capital(name.toLowerCase().replaceAll("_", " "));
export const clock = (date) => date.toLocaleTimeString([], { timeStyle: "short" });
