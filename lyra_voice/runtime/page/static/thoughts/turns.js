// The latest turns. The newest is open, until the reader opens or closes one themselves.

import { $, el, sync, write } from "../dom.js";
import { level, percent, say, stamp } from "../format.js";
import { correctButton, heardIn } from "../talk.js";
import { bar } from "./pressure.js";
import { timeline } from "./timeline.js";

const AT_FIRST = 6;

let turns = [];
let showsAll = false;
const chosen = new WeakSet();
const drawn = new WeakMap();

export function showTurns(news) {
  turns = [...news].reverse();
  draw();
}

function draw() {
  const shown = showsAll ? turns : turns.slice(0, AT_FIRST);
  sync($("turns"), shown, frame, (turn) => `${turn.id} ${turn.at}`).forEach((item, index) => {
    const [details, turn] = [item.firstChild, shown[index]];
    if (!chosen.has(details)) details.open = index === 0;
    if (drawn.get(details) === JSON.stringify(turn)) return;
    drawn.set(details, JSON.stringify(turn));
    details.firstChild.replaceChildren(...headline(turn));
    const workings = [correctButton(turn), timeline(turn), ...turn.decisions.map(utilities), verdicts(turn)];
    details.lastChild.replaceChildren(...workings.filter(Boolean));
  });
  $("earlier").hidden = turns.length <= AT_FIRST;
  write($("earlier"), showsAll ? say("fewer") : say("more", { count: turns.length - AT_FIRST }));
}

function frame() {
  const details = el("details", {}, el("summary"), el("div", { class: "workings" }));
  details.firstChild.addEventListener("click", () => chosen.add(details));
  return el("li", {}, details);
}

function headline(turn) {
  const action = turn.decisions.at(-1)?.action;
  const wordless = say(turn.source === "lyra" ? "turn.spoke_up" : action === "WAIT" ? "turn.left_alone" : "turn.wordless");
  const heard = el("span", { class: turn.heard ? "heard" : "heard wordless" }, heardIn(turn) || wordless);
  const isCut = turn.status && turn.status !== "COMPLETED";
  const said = isCut && turn.said.startsWith(turn.played)
    ? [turn.played, el("s", { title: say("turn.unplayed") }, turn.said.slice(turn.played.length))]
    : turn.said;
  return [
    el("span", { class: "exchange" }, heard, turn.said && el("span", { class: "said" }, said)),
    el("span", { class: "stamp" }, el("time", {}, stamp(turn.at)),
      action && el("span", { class: `chip ${action.toLowerCase()}` }, say(`action.${action}`))),
  ];
}

function utilities(decision, index) {
  const values = decision.candidates.map((candidate) => candidate.utility);
  const [low, high] = [Math.min(0, ...values), Math.max(1, ...values)];
  const place = (value) => (value - low) / (high - low);
  const ranked = [...decision.candidates].sort((a, b) => b.utility - a.utility);
  const winner = ranked.find((candidate) => candidate.action === decision.action);
  return el("div", { class: "utilities" },
    el("h3", {}, say(index ? "utilities.again" : "utilities")),
    ranked.map((candidate) => {
      const { action, utility } = candidate;
      const [from, to] = [Math.min(utility, 0), Math.max(utility, 0)].map(place);
      return bar(say(`action.${action}`), from, to, level(utility), candidate === winner ? "chosen" : "");
    }),
    el("p", { class: "note" }, decision.reason));
}

function verdicts(turn) {
  const decision = turn.decisions.at(-1);
  const entry = (name, value, gloss) =>
    [el("dt", {}, say(`verdict.${name}`)), el("dd", {}, el("b", {}, value), gloss && ` · ${gloss}`)];
  return el("dl", { class: "verdicts" },
    decision && [
      ...entry("intent", decision.intent ?? "–", percent(decision.confidence)),
      ...entry("addressed", percent(decision.addressed)),
      ...Object.entries(decision.evidence ?? {}).flatMap(([why, odds]) =>
        entry(odds > 0 ? "for" : "against", level(Math.abs(odds)).slice(0, -1), why)),
      ...entry("directive", say(`directive.${decision.directive}`)),
    ],
    turn.status && entry("closure", say(`closure.${turn.status}`)));
}

$("earlier").addEventListener("click", () => {
  showsAll = !showsAll;
  draw();
});
