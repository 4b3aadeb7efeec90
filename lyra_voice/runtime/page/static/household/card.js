// A card of things, as each kind has one.

import { showMore } from "../daemon.js";
import { $, el, icon, iconButton, sync, write } from "../dom.js";
import { say } from "../format.js";
import { sendingFrom } from "../talk.js";

export const heading = (symbol, title, ...buttons) =>
  el("div", { class: "heading" }, icon(symbol), el("h2", {}, title), buttons);

export function adder(label, message) {
  const box = el("input", { "aria-label": label, placeholder: label, autocomplete: "off", enterkeyhint: "done" });
  const submit = sendingFrom(box, { do: "add", ...message });
  return el("form", { class: "adder", submit }, box, iconButton("plus", say("add"), submit));
}

// `top` and `bottom` make what stands around the things. A card that has no words for being empty hides.
export function showCard(kind, { things, unshown = 0, trouble }, { symbol, row, add, top, bottom }) {
  const card = $(kind);
  if (!card.firstChild) {
    card.className = "card";
    card.ariaLabel = say(kind);
    card.append(...[
      heading(symbol, say(kind), add && iconButton("plus", say(`${kind}.new`), () => add())),
      top?.(), el("ul"), el("p", { class: "note empty" }),
      el("button", { class: "more", click: showMore }), bottom?.(),
    ].filter(Boolean));
  }
  const [more, none] = [card.querySelector(".more"), say(`${kind}.none`)];
  sync(card.querySelector("ul"), things, row);
  write(card.querySelector(".empty"), trouble ?? none);
  write(more, say("more", { count: unshown }));
  more.hidden = !unshown;
  card.hidden = !things.length && none === `${kind}.none`;
}

// Its words are the button that changes it, if it can be changed.
export const words = (change, ...lines) =>
  el(change ? "button" : "div", { class: "words", click: change, title: change && say("change") }, lines);

export const text = (content) => content && el("span", { class: "text", dir: "auto" }, content);
export const note = (...parts) => el("span", { class: "note" }, parts.filter(Boolean).join(" · "));
