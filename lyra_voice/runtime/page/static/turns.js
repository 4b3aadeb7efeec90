// The latest turns. The newest is open, until the reader opens or closes one themselves.

import { $, bar, el, sync, write } from "./dom.js";
import { capital, clock, level, percent, title } from "./format.js";
import { timeline } from "./timeline.js";

const AT_FIRST = 6;
const DIRECTIVES = {
  PROCEED: "sure enough to go ahead",
  HEDGE: "acted, without taking it for granted",
  VERIFY: "worth confirming first",
  ASK_CLARIFICATION: "too unsure to act",
  ABSTAIN: "nothing to act on",
};
const CLOSURES = {
  COMPLETED: "played to the end",
  TRUNCATED: "cut off",
  CANCELLED: "nothing was played",
  FAILED: "the voice failed",
};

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
    details.lastChild.replaceChildren(timeline(turn), ...turn.decisions.map(utilities), verdicts(turn));
  });
  $("earlier").hidden = turns.length <= AT_FIRST;
  write($("earlier"), showsAll ? "Show fewer" : `Show ${turns.length - AT_FIRST} earlier`);
}

function frame() {
  const details = el("details", {}, el("summary"), el("div", { class: "workings" }));
  details.firstChild.addEventListener("click", () => chosen.add(details));
  return el("li", {}, details);
}

function headline(turn) {
  const action = turn.decisions.at(-1)?.action;
  const wordless = !action ? "Spoke up" : action === "WAIT" ? "Left alone. The words are not kept." : "The words are not kept.";
  const heard = el("span", { class: turn.heard ? "heard" : "heard wordless" }, capital(turn.heard) || wordless);
  const isCut = turn.status && turn.status !== "COMPLETED";
  const said = isCut && turn.said.startsWith(turn.played)
    ? [turn.played, el("s", { title: "Not played" }, turn.said.slice(turn.played.length))]
    : turn.said;
  return [
    el("span", { class: "exchange" }, heard, turn.said && el("span", { class: "said" }, said)),
    el("span", { class: "stamp" }, el("time", {}, clock(new Date(1000 * turn.at))),
      action && el("span", { class: `chip ${action.toLowerCase()}` }, title(action))),
  ];
}

function utilities(decision, index) {
  const values = decision.candidates.map((candidate) => candidate.utility);
  const [low, high] = [Math.min(0, ...values), Math.max(1, ...values)];
  const place = (value) => (value - low) / (high - low);
  const ranked = [...decision.candidates].sort((a, b) => b.utility - a.utility);
  const winner = ranked.find((candidate) => candidate.action === decision.action);
  return el("div", { class: "utilities" },
    el("h3", {}, index ? "Utilities, after looking" : "Utilities"),
    ranked.map((candidate) => {
      const { action, utility } = candidate;
      const [from, to] = [Math.min(utility, 0), Math.max(utility, 0)].map(place);
      return bar(title(action), from, to, level(utility), candidate === winner ? "chosen" : "");
    }),
    el("p", { class: "note" }, decision.reason));
}

function verdicts(turn) {
  const decision = turn.decisions.at(-1);
  const entry = (name, value, gloss) =>
    [el("dt", {}, name), el("dd", {}, el("b", {}, value), gloss && ` · ${gloss}`)];
  const unclosed = turn.under_way ? "Not yet" : turn.source === "earlier" ? "Not recorded" : "None";
  return el("dl", { class: "verdicts" },
    decision && [
      ...entry("Intent", decision.intent ?? "None", `${percent(decision.confidence)} sure`),
      ...entry("Addressed", `${percent(decision.addressed)} likely`),
      ...Object.entries(decision.evidence ?? {}).flatMap(([why, odds]) =>
        entry(odds > 0 ? "For" : "Against", Math.abs(odds).toFixed(1), why)),
      ...entry("Directive", title(decision.directive), DIRECTIVES[decision.directive]),
    ],
    entry("Closure", turn.status ? title(turn.status) : unclosed, CLOSURES[turn.status]));
}

$("earlier").addEventListener("click", () => {
  showsAll = !showsAll;
  draw();
});
