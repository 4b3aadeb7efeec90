// Lyra's state, typing to it, the latest exchange, and correcting what it misheard.

import { act } from "./changes.js";
import { $, el, icon, sync, write } from "./dom.js";
import { edit, longField } from "./editor.js";
import { capital, say } from "./format.js";

let muted = false;

export function showLive(live) {
  muted = live.muted;
  write($("name"), live.name);
  write($("doing"), say(`doing.${live.doing}`));
  $("doing").className = live.doing;
  write($("mute").lastChild, say(muted ? "unmute" : "mute"));
  $("mute").classList.toggle("muted", muted);
  const words = [["stable", live.stable], ["unsure", live.partial.slice(live.stable.length)]];
  sync($("partial"), live.partial ? words : [], ([kind, text]) => el("span", { class: kind }, text));
}

export const heardIn = (turn) =>
  turn.meant ? [el("s", {}, capital(turn.heard)), " ", capital(turn.meant)] : capital(turn.heard);

export function correctButton(turn) {
  const click = () => edit({
    title: say("correct.title"),
    hint: say("correct.how"),
    fields: [longField("correct.said", capital(turn.meant || turn.heard))],
    read: (data) => ({ do: "correct", turn: turn.id, text: data.get("text") }),
  });
  return turn.heard && turn.source !== "typed" && el("button", { class: "small", click }, icon("pencil"), say("correct"));
}

export function showLatest(turns) {
  const latest = turns.filter((turn) => turn.heard).slice(-1);
  sync($("latest"), latest, (turn) =>
    el("div", {},
      el("p", { class: "exchange" }, el("span", { class: "heard" }, heardIn(turn)), el("span", { class: "said" }, turn.said)),
      correctButton(turn)),
    ({ id, heard, said, meant }) => JSON.stringify([id, heard, said, meant]));
}

$("mute").addEventListener("click", () => act({ do: muted ? "unmute" : "mute" }));

// The box is emptied at once, so that the next thing can be typed while this one is on its way.
export const sendingFrom = (box, message) => async (event) => {
  event.preventDefault();
  const text = box.value.trim();
  box.value = "";
  if (text && !(await act({ ...message, text }))) box.value ||= text;
};

$("typing").addEventListener("submit", sendingFrom($("typed"), { do: "type" }));
