// Every notice, and what became of it. Those that wait come first.

import { $, el, write } from "../dom.js";
import { say, stamp } from "../format.js";
import { showCard, text } from "./card.js";

let kept = { things: [] };
let turnedAway = [];

export function showNotices(news) {
  kept = news;
  draw();
}

export function showTurnedAway(news) {
  turnedAway = news;
  draw();
}

function draw() {
  const things = [...kept.things, ...turnedAway].sort((a, b) => a.settled - b.settled || b.arrived - a.arrived);
  showCard("notice", { ...kept, things }, { symbol: "bell", row });
  write($("waiting"), String(things.filter((notice) => !notice.settled || notice.missed).length || ""));
}

function row({ text: words, id, sender, priority, arrived, outcome, reason, settled, missed }) {
  const fate = !settled ? (outcome === "silenced" ? "held" : "waiting") : missed ? "missed" : outcome;
  const from = sender === undefined ? id : sender || say("notice.own");
  return el("li", {},
    el("div", { class: "words" },
      el("span", { class: `chip ${fate}` }, say(`fate.${fate}`)),
      text(words) || el("span", { class: "wordless" }, say("turn.wordless")),
      el("span", { class: "note" }, el("bdi", {}, from), priority && ` · ${say(`priority.${priority}`)}`, ` · ${stamp(arrived)}`),
      el("span", { class: "note" }, reason)));
}
