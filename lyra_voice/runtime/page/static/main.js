// Hands each part of the news to the module that shows it, and says when there is none.

import { showUndo } from "./changes.js";
import { follow, pair, takeLink } from "./daemon.js";
import { $, el, icon, markFocus, sync, write } from "./dom.js";
import { say, speak } from "./format.js";
import { showLists } from "./household/lists.js";
import { showMusic } from "./household/music.js";
import { showNotices, showTurnedAway } from "./household/notices.js";
import { SHELVES } from "./household/shelves.js";
import { showCountdowns, showTimers } from "./household/timers.js";
import { showLatest, showLive } from "./talk.js";
import { showAffect } from "./thoughts/affect.js";
import { showPressure } from "./thoughts/pressure.js";
import { showTrace } from "./thoughts/trace.js";
import { showTurns } from "./thoughts/turns.js";

const all = (selector) => [...document.querySelectorAll(selector)];
const [main, nav] = [all("main")[0], all("nav")[0]];
const hello = await (await fetch("hello")).json();
let problems = [];

const SHOW = {
  language: ({ tag }) => tag === hello.language.tag || location.reload(),
  problems: (news) => (problems = news),
  turns: (turns) => [showLatest(turns), showTurns(turns)],
  moods: showAffect,
  pressure: showPressure,
  timers: showTimers,
  list: showLists,
  music: showMusic,
  notice: showNotices,
  turned_away: showTurnedAway,
  ...SHELVES,
};

const warn = (sentences) =>
  sync($("warnings"), sentences, (sentence) => el("p", { class: "warning" }, sentence));

function onNews({ live, ...parts }) {
  if (main.hidden) main.hidden = nav.hidden = $("switches").hidden = false;
  $("pairing").hidden = true;
  const refocus = Object.keys(parts).length ? markFocus() : () => {};
  for (const [name, part] of Object.entries(parts)) SHOW[name]?.(part, live);
  refocus();
  if (live.frozen) return onTrouble("frozen");
  setStale(false);
  warn(problems);
  for (const show of [showLive, showTrace, showCountdowns, showUndo]) show(live);
}

// Old news stays, since a list is still of use in the shop, but it must not pass for the present.
function setStale(isStale) {
  if (document.body.classList.contains("stale") === isStale) return;
  document.body.classList.toggle("stale", isStale);
  main.inert = $("switches").inert = isStale;
}

function onTrouble(kind) {
  if (kind === "shut_out" && !main.hidden) return location.reload(); // nothing of the household's may stay
  const mayPair = kind === "shut_out" && hello.pairs;
  setStale(true);
  $("pairing").hidden = !mayPair;
  write($("doing"), say(kind === "frozen" || kind === "silent" ? "doing.frozen" : "doing.away"));
  $("doing").className = "away";
  warn(mayPair ? [] : [say(`trouble.${kind}`)]);
}

function showView(name) {
  sessionStorage.setItem("view", name);
  for (const node of all("[data-view]")) node.hidden = !node.dataset.view.includes(name);
  for (const button of nav.children) button.ariaCurrent = button.dataset.shows === name ? "page" : null;
  scrollTo(0, 0);
}

function openLink() {
  const form = $("pairing").elements;
  form.code.value = takeLink();
  form.device.value ||= navigator.userAgent.match(/iPhone|iPad|Android|Mac|Windows|Linux(?!; Android)/)?.[0] ?? "";
}

speak(hello.language);
for (const node of all("[data-say]")) write(node, say(node.dataset.say));
for (const node of all("[data-label]")) node.ariaLabel = node.placeholder = say(node.dataset.label);
for (const node of all("[data-icon]")) node.prepend(icon(node.dataset.icon));
for (const button of nav.children) button.addEventListener("click", () => showView(button.dataset.shows));

$("pairing").addEventListener("submit", async (event) => {
  event.preventDefault();
  const { code, device } = event.target.elements;
  write(event.target.querySelector(".trouble"), (await pair(code.value, device.value)) ?? "");
});

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.closest("input, textarea, dialog") || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if ($("talk").hidden) showView("home");
  $("typed").focus();
});

addEventListener("hashchange", () => location.reload());
showView(sessionStorage.getItem("view") ?? "home");
openLink();
follow(onNews, onTrouble);
