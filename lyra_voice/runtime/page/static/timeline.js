// A turn's seven stages, to scale. Each span is [stage, start, seconds], as it was measured.

import { el } from "./dom.js";
import { capital, count, duration } from "./format.js";

const STAGES = {
  perception: "From the start of speech until its words were understood",
  speculation: "Thinking ahead on partial transcripts",
  reflex: "How long the reply before was lowered or paused",
  appraisal: "Moving the affect",
  deliberation: "Planning, and scoring each way to respond",
  synthesis: "Storing, calling, wording and synthesising, until the first sound",
  closure: "From the first sound until the reply was closed",
};

function whyNot(stage, turn) {
  if (turn.under_way === stage) return "Under way";
  if (stage === "closure" && turn.under_way) return "Still to come";
  if (stage === "closure") return "No reply";
  if (stage === "synthesis") return "No words were spoken";
  if (turn.source === "lyra") return "Unprompted";
  if (stage === "appraisal") return "Not meant for it";
  if (turn.source === "earlier") return "Not timed";
  if (turn.source === "typed") return "Typed";
  return stage === "reflex" ? "No reply was lowered" : "No partial transcript";
}

function row(stage, turn, length) {
  const spans = turn.spans.filter(([name]) => name === stage);
  const seconds = spans.reduce((sum, span) => sum + span[2], 0);
  const marks = spans.map(([, start, took]) => el("i", { "--from": start / length, "--share": took / length }));
  return el("div", { class: `row ${stage}`, title: STAGES[stage] },
    el("span", { class: "label" }, capital(stage)),
    spans.length
      ? [el("span", { class: "track" }, marks), el("span", { class: "figure" }, duration(seconds))]
      : el("span", { class: "absent" }, whyNot(stage, turn)));
}

export function timeline(turn) {
  if (turn.source === "earlier" && !turn.spans.length) {
    return el("p", { class: "note" }, "This came before the page was on, so it was not timed.");
  }
  const length = Math.max(...turn.spans.map(([, start, took]) => start + took), 1e-6);
  const guesses = turn.spans.filter(([stage]) => stage === "speculation").length;
  const prepared = turn.prepared ? ", and prepared a reply" : "";
  return el("div", { class: "timeline" },
    Object.keys(STAGES).map((stage) => row(stage, turn, length)),
    turn.spans.length > 0 && el("div", { class: "axis" }, el("span", {}, "0"), el("span", {}, duration(length))),
    guesses > 0 && el("p", { class: "note" }, `It thought ahead on ${count(guesses, "partial transcript")}${prepared}.`));
}
