// Timers, alarms, reminders and routines, and whichever of them is ringing.

import { about, act, remove } from "../changes.js";
import { $, el, icon, iconButton, write } from "../dom.js";
import { edit, field, longField } from "../editor.js";
import { capital, clock, countdown, day, inParts, lasting, say, weekday } from "../format.js";
import { note, showCard, text, words } from "./card.js";

const QUICK = [180, 300, 600, 1200]; // seconds
const WEEK = [0, 1, 2, 3, 4, 5, 6];
const SYMBOLS = { timer: "timer", alarm: "alarm", reminder: "flag", routine: "repeat" };

export function showTimers({ pending, ringing }, { today }) {
  for (const [kind, symbol] of Object.entries(SYMBOLS)) {
    const things = pending.filter((thing) => thing.kind === kind).map((thing) => ({ ...thing, today }));
    // One that is paused stays where it was, under the finger.
    things.sort((a, b) => (kind === "timer" ? a.key - b.key : a.at.localeCompare(b.at)));
    showCard(kind, { things }, kind === "timer"
      ? { symbol, row: timerRow, add: editTimer, bottom: quickTimers }
      : { symbol, row: clockRow, add: kind !== "routine" && (() => editByClock({ kind })) });
  }
  showRing(ringing);
}

export function showCountdowns({ now }) {
  for (const row of $("timer").querySelectorAll("[data-due]")) {
    const left = row.dataset.due - now;
    write(row.querySelector(".big"), countdown(left));
    row.style.setProperty("--share", Math.max(left / row.dataset.seconds, 0).toFixed(2));
  }
}

function showRing(ringing) {
  const names = ringing.map((thing) => capital(thing.text || (thing.seconds ? lasting(thing.seconds) : thing.name))).join(", ");
  const button = (name, action, kind) =>
    el("button", { class: kind, click: () => act({ do: action, kind: "ring" }) }, say(name));
  if (ringing.length && $("ring").querySelector("h2")?.textContent !== names) {
    $("ring").replaceChildren(icon("bell"), el("h2", {}, names),
      el("div", { class: "buttons" }, button("ring.stop", "delete", "primary"), button("ring.snooze", "extend")));
  } else if (!ringing.length) $("ring").replaceChildren();
  $("ring").hidden = !ringing.length;
}

const quickTimers = () =>
  el("div", { class: "chips" }, QUICK.map((length) =>
    el("button", { class: "small", "aria-label": say("timer.quick", { length: lasting(length) }),
      click: () => act({ do: "add", kind: "timer", seconds: length }) }, lasting(length))));

function timerRow(timer) {
  timer = { ...timer, name: timer.text || lasting(timer.seconds) };
  const [isPaused, named] = [timer.paused != null, { text: timer.name }];
  const ask = (action, more) => () => act({ do: action, ...about(timer), ...more });
  return el("li", { class: isPaused ? "off" : "", "data-due": timer.due, "data-seconds": timer.seconds,
    "--share": (timer.paused ?? 0) / timer.seconds },
    words(() => editTimer(timer), el("span", { class: "big" }, countdown(timer.paused ?? 0)),
      note(capital(timer.name), timer.room && capital(timer.room), isPaused && say("paused"))),
    el("button", { class: "round", "aria-label": say("timer.extend", named), click: ask("extend", { seconds: 60 }) }, "+1"),
    isPaused ? iconButton("play", say("resume", named), ask("resume")) : iconButton("pause", say("pause", named), ask("pause")),
    iconButton("cross", say("delete.it", named), () => remove(timer)));
}

function editTimer(timer) {
  const length = timer?.seconds ?? 0;
  const number = ([name, value]) =>
    field(`${name}s`, { name, type: "number", min: 0, inputmode: "numeric", placeholder: "0", autofocus: name === "minute" }, value || "");
  edit({
    title: say(timer ? "timer.change" : "timer.new"),
    thing: timer,
    hint: timer && say("timer.afresh"),
    fields: [el("div", { class: "side-by-side" }, Object.entries(inParts(length)).map(number)), field("label", { name: "text" }, timer?.text)],
    read(data) {
      const seconds = 3600 * data.get("hour") + 60 * data.get("minute") + Number(data.get("second"));
      const which = timer ? { do: "change", ...about(timer) } : { do: "add", kind: "timer" };
      return { ...which, text: data.get("text"), seconds: timer && seconds === Math.round(length) ? null : seconds };
    },
  });
}

function days({ at, rule, weekdays, today, skips, paused }) {
  const usual = { "0123456": "every_day", "01234": "weekdays", "56": "weekends" }[weekdays.join("")];
  const names = weekdays.map((each) => weekday(each, weekdays.length > 1 ? "short" : "long")).join(", ");
  const repeats = rule ? capital(rule) : usual ? say(usual) : names && say("every", { days: names });
  return repeats ? [repeats, (rule || skips) && paused == null && say("next", { day: day(at, today) })] : [day(at, today)];
}

function clockRow(thing) {
  const isOn = thing.paused == null;
  const click = () => act({ do: isOn ? "pause" : "resume", ...about(thing) });
  const details = [...days(thing), thing.room && capital(thing.room)];
  const lines = thing.kind === "alarm"
    ? [el("span", { class: "big" }, clock(thing.at)), note(capital(thing.text), ...details)]
    : [text(thing.text), note(clock(thing.at), ...details)];
  return el("li", { class: isOn ? "" : "off" },
    words(() => editByClock(thing), ...lines),
    el("button", { class: "switch", role: "switch", "aria-checked": String(isOn), "aria-label": thing.name, click }));
}

// Only what was changed is sent, so a rule that the form cannot show is kept.
function editByClock(thing) {
  const { kind, key, rule, at = "", weekdays = [] } = thing;
  const was = { time: at.slice(11), date: rule || weekdays.length ? "" : at.slice(0, 10), weekdays: rule ? [] : weekdays };
  const box = (each) => el("label", {},
    el("input", { type: "checkbox", name: "weekdays", value: each, "aria-label": weekday(each, "long"), checked: was.weekdays.includes(each) }),
    el("span", { "aria-hidden": true }, weekday(each).slice(0, 2)));
  edit({
    title: say(key ? `${kind}.change` : `${kind}.new`),
    thing: key && thing,
    hint: kind === "routine" && thing.text,
    fields: [
      kind === "reminder" && longField("reminder.text", thing.text),
      el("div", { class: "side-by-side" },
        field("time", { name: "time", type: "time", required: true }, was.time),
        !rule && field("date", { name: "date", type: "date" }, was.date)),
      el("fieldset", {}, el("legend", {}, rule ? say("repeat.instead", { rule }) : say("repeat")), WEEK.map(box)),
      kind === "alarm" && field("label", { name: "text" }, thing.text),
    ],
    read(data) {
      const now = { time: data.get("time"), date: data.get("date") ?? "", weekdays: data.getAll("weekdays").map(Number) };
      const changed = Object.keys(now).filter((name) => String(now[name]) !== String(was[name]));
      // An alarm's date is only the next time that its hour comes round, unless somebody chose it.
      const date = kind === "alarm" && now.date === was.date && new Date(now.date) - new Date(thing.today) <= 86400000 ? "" : now.date;
      const when = { time: now.time, date: date || null, weekdays: changed.includes("weekdays") ? now.weekdays : null };
      return { ...(key ? { do: "change", ...about(thing) } : { do: "add", kind }), text: data.get("text"), ...(changed.length && when) };
    },
  });
}
