// Drive against inhibition, for the first of the notices that wait.

import { $, el, write } from "../dom.js";
import { level, say } from "../format.js";

// A labelled bar. `from` and `to` are shares of its track.
export const bar = (name, from, to, figure, kind = "") =>
  el("div", { class: `row ${kind}` },
    el("span", { class: "label" }, name),
    el("span", { class: "track" }, el("i", { "--from": from, "--share": to - from })),
    el("span", { class: "figure" }, figure));

export function showPressure({ drive, inhibition, threshold, reasons }) {
  write($("threshold"), say("pressure.lead", { lead: level(threshold) }));
  $("pressure").replaceChildren(
    bar(say("pressure.drive"), 0, drive, level(drive), "drive"),
    bar(say("pressure.inhibition"), 0, inhibition, level(inhibition), "inhibition"),
    el("p", { class: "note" }, reasons.join(" ") || say("pressure.free")));
}
