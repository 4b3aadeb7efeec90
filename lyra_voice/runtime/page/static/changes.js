// Asking for a change, telling what came of it, and taking it back.

import { send } from "./daemon.js";
import { $, el } from "./dom.js";
import { say } from "./format.js";

const TOAST_MS = 8000;

let lastTurn = null; // what a spoken "undo" would take back
let own = null; // how to undo what the mind does not hold: a word, or a fact that it has forgotten
let toastTimer;

function toast(text, undo) {
  const button = undo && el("button", { click: () => takeBack(undo) }, say("undo"));
  $("toast").replaceChildren(...(text ? [el("p", {}, text), button].filter(Boolean) : []));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => $("toast").matches(":focus-within") || toast(), TOAST_MS);
}

// Returns why it was refused, if it was.
export async function attempt(message, instead) {
  const { error, said, undo } = await send(message);
  if (error) return error;
  if (undo) own = undo.do === "undo" ? null : undo;
  toast(said || instead, undo);
}

// Says whether it was done. If not, the reason is shown.
export async function act(message, instead) {
  const error = await attempt(message, instead);
  if (error) toast(error);
  return !error;
}

export const about = ({ kind, key, text }) => ({ kind, key, was: text });
export const remove = (thing) => act({ do: "delete", ...about(thing) }, say("deleted", { text: thing.name ?? thing.text }));

async function takeBack(undo) {
  if (undo === own) own = null;
  const { error, said } = await send(undo);
  toast(error ?? ((undo.do === "undo" && said) || say("undone")));
}

export function showUndo(live) {
  if (live.undo && Number(live.undo) > Number(lastTurn)) own = null;
  lastTurn = live.undo;
  $("undo").ariaDisabled = !(own || lastTurn);
}

function undoLast() {
  if (own || lastTurn) takeBack(own ?? { do: "undo", key: lastTurn });
}

$("undo").addEventListener("click", undoLast);
addEventListener("keydown", (event) => {
  const isUndo = event.key === "z" && (event.ctrlKey || event.metaKey) && !event.repeat;
  if (isUndo && !event.target.closest("input, textarea, dialog") && !$("switches").inert) undoLast();
});
