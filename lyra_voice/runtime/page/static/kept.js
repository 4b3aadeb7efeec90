// What Lyra keeps, on shelves. Removing a thing takes two presses, since it cannot be undone.

import { act } from "./daemon.js";
import { $, el, sync, write } from "./dom.js";
import { capital, count, countdown } from "./format.js";

const BEFORE_LISTS = { timer: "Timers", alarm: "Alarms", reminder: "Reminders", routine: "Routines", event: "Calendar" };
const AFTER_LISTS = { note: "Notes", fact: "Facts", phrase: "Learned phrases", word: "Learned words", sender: "Senders" };
const DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

let kept = { things: [], unshown: {} };
let words = { things: [], unshown: 0 };

export function showKept(news) {
  kept = news;
  draw();
}

export function showWords(news) {
  words = news;
  draw();
}

export function showCountdowns(now) {
  for (const node of $("shelves").querySelectorAll("[data-due]")) write(node, countdown(node.dataset.due - now));
}

function shelves() {
  const ofKind = (kind) => [...kept.things, ...words.things].filter((thing) => thing.kind === kind);
  const unshown = { ...kept.unshown, word: words.unshown };
  const plain = (names) => Object.entries(names).map(([kind, name]) => {
    const note = (kind === "word" && words.trouble) || (unshown[kind] ? `And ${unshown[kind]} more.` : "");
    return { kind, name, note, things: ofKind(kind) };
  }).filter(({ things, note }) => things.length || note);
  const lists = ofKind("list").map((list) => {
    const things = ofKind("item").filter((item) => item.key === list.key);
    return { kind: "item", name: `${capital(list.text)} list`, note: things.length ? "" : "Empty.", things, list };
  });
  return [...plain(BEFORE_LISTS), ...lists, ...plain(AFTER_LISTS)];
}

function draw() {
  const buttons = () => [...$("shelves").querySelectorAll("button")];
  const focused = buttons().indexOf(document.activeElement);
  const all = shelves();
  sync($("shelves"), all, shelf, ({ kind, name }) => `${kind} ${name}`).forEach((node, index) => {
    sync(node.querySelector("ul"), all[index].things, entry);
    write(node.lastChild, all[index].note);
  });
  if (focused >= 0 && document.activeElement === document.body) {
    (buttons()[focused] ?? buttons().at(-1) ?? $("kept")).focus({ preventScroll: true });
  }
}

const shelf = ({ kind, name, list }) =>
  el("div", { class: `shelf of-${kind}` },
    el("div", { class: "heading" }, el("h3", {}, name), list && remover(list, `the whole ${list.text} list`)),
    el("ul"),
    el("p", { class: "note" }));

const entry = (thing) =>
  el("li", {}, el("span", { class: "text" }, thing.text), detail(thing), remover(thing, thing.text));

function detail(thing) {
  const note = (text) => el("span", { class: "note" }, text);
  if (thing.paused != null) return note(`${countdown(thing.paused)}, paused`);
  if (thing.due != null) return el("span", { class: "figure", "data-due": thing.due });
  if (thing.at) return note(when(thing) + (thing.off ? ", paused" : ""));
  if (thing.meaning) return note(`${thing.meaning} (${thing.evidence})`);
  if (thing.kind === "sender") return note(count(thing.notices, "notice") + (thing.silenced ? ", silenced" : ""));
  return null;
}

// `at` is what Lyra's own clock will show, wherever the browser is.
function when({ at, repeats, rule, all_day }) {
  const show = (form) => new Date(`${at}Z`).toLocaleString([], { timeZone: "UTC", ...form });
  const days = rule ?? (repeats.length === 7 ? "Every day" : repeats.map((day) => DAYS[day]).join(" "));
  return `${days || show({ weekday: "short", day: "numeric", month: "short" })}, ${all_day ? "all day" : show({ timeStyle: "short" })}`;
}

function remover({ kind, key, text }, name) {
  const button = el("button", { type: "button", class: "remove" });
  const arm = (armed) => {
    button.classList.toggle("armed", armed);
    button.textContent = armed ? "Remove" : "×";
    button.ariaLabel = armed ? `Press again to remove ${name}` : `Remove ${name}`;
  };
  arm(false);
  button.addEventListener("blur", () => arm(false));
  button.addEventListener("keydown", (event) => {
    if (event.key === "Escape") arm(false);
    if (event.key === "Enter" && event.repeat) event.preventDefault(); // held, it would empty the shelf
  });
  button.addEventListener("click", () => {
    const confirmed = button.classList.contains("armed");
    button.focus(); // Safari would not, and then it would never blur
    arm(!confirmed);
    if (confirmed) act({ do: "remove", kind, key, text });
  });
  return button;
}
