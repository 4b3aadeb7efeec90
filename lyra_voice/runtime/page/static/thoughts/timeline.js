// A turn's seven stages, to scale. Each span is [stage, start, seconds], as it was measured.

import { el } from "../dom.js";
import { duration, say } from "../format.js";

const STAGES = ["perception", "speculation", "reflex", "appraisal", "deliberation", "synthesis", "closure"];

function whyNot(stage, turn) {
  if (turn.under_way === stage) return "under_way";
  if (stage === "closure") return turn.under_way ? "to_come" : "no_reply";
  if (stage === "synthesis") return "no_reply";
  if (turn.source === "lyra") return "unprompted";
  if (stage === "appraisal") return "not_meant";
  if (turn.source === "earlier") return "untimed";
  if (turn.source === "typed") return "typed";
  return stage === "reflex" ? "not_lowered" : "no_partial";
}

function row(stage, turn, length) {
  const spans = turn.spans.filter(([name]) => name === stage);
  const seconds = spans.reduce((sum, span) => sum + span[2], 0);
  const marks = spans.map(([, start, took]) => el("i", { "--from": start / length, "--share": took / length }));
  return el("div", { class: `row ${stage}` },
    el("span", { class: "label" }, say(`stage.${stage}`)),
    spans.length
      ? [el("span", { class: "track" }, marks), el("span", { class: "figure" }, duration(seconds))]
      : el("span", { class: "absent" }, say(`absent.${whyNot(stage, turn)}`)));
}

export function timeline(turn) {
  if (turn.source === "earlier" && !turn.spans.length) {
    return el("p", { class: "note" }, say("turn.untimed"));
  }
  const length = Math.max(...turn.spans.map(([, start, took]) => start + took), 1e-6);
  const guesses = turn.spans.filter(([stage]) => stage === "speculation").length;
  return el("div", { class: "timeline" },
    STAGES.map((stage) => row(stage, turn, length)),
    turn.spans.length > 0 && el("div", { class: "axis" }, el("span", {}, "0"), el("span", {}, duration(length))),
    guesses > 0 && el("p", { class: "note" }, say(turn.prepared ? "turn.prepared" : "turn.guesses", { count: guesses })));
}
