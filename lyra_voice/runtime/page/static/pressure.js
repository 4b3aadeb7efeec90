// Drive against inhibition, for the first of the notices that wait.

import { $, bar, el, sync, write } from "./dom.js";
import { capital, level } from "./format.js";

const notice = ({ text, sender, priority, reason }) =>
  el("li", {},
    el("span", { class: "text" }, text),
    el("span", { class: "note" }, el("bdi", {}, sender || "Its own remark"), ` · ${capital(priority)}`, reason && ` · ${reason}`));

export function showPressure({ drive, inhibition, threshold, reasons, waiting, unshown }) {
  write($("threshold"), `Needs a lead of ${level(threshold)}`);
  const obstacles = reasons.filter((reason) => reason !== waiting[0]?.reason).join(" ");
  $("pressure").replaceChildren(
    bar("Drive", 0, drive, level(drive), "drive"),
    bar("Inhibition", 0, inhibition, level(inhibition), "inhibition"),
    el("p", { class: "note" }, reasons.length ? obstacles : "Nothing holds it back."));
  const more = (number) => el("li", { class: "note" }, `And ${number} more.`);
  sync($("notices"), unshown ? [...waiting, unshown] : waiting, (item) => (item.text ? notice(item) : more(item)));
}
