// The lists, a card each. The usual one is there even before it has been started.

import { about, remove } from "../changes.js";
import { $, el, icon, iconButton, sync } from "../dom.js";
import { edit, field } from "../editor.js";
import { capital, say } from "../format.js";
import { adder, heading, text, words } from "./card.js";

export function showLists({ things, usual }) {
  const lists = !usual || things.some((list) => list.text === usual) ? things : [{ text: usual, items: [] }, ...things];
  const starter = { text: "" };
  const cards = sync($("lists"), [...lists, starter], (list) => (list === starter ? newList() : card(list, usual)), (list) => list.text);
  lists.forEach((list, index) => {
    const items = list.items.map((item) => ({ kind: "item", key: list.key, text: item }));
    sync(cards[index].querySelector("ul"), items, row);
    Object.assign(cards[index].querySelector(".heading button"), { hidden: !list.key, onclick: () => rename(list, "list.change") });
  });
}

const card = (list, usual) =>
  el("section", { class: "card list", "aria-label": capital(list.text) },
    heading("list", capital(list.text), iconButton("pencil", say("list.change"))),
    el("ul"),
    adder(say("item.new"), { kind: "item", key: list.text === usual ? "" : list.key }));

const row = (item) =>
  el("li", {},
    iconButton("tick", say("item.tick", item), () => remove(item), "tick"),
    words(() => rename(item, "item.change"), text(item.text)));

function newList() {
  const click = () => edit({
    title: say("list.new"),
    fields: [field("name", { name: "text", required: true })],
    read: (data) => ({ do: "add", kind: "list", text: data.get("text") }),
  });
  return el("button", { class: "dashed", click }, icon("plus"), say("list.new"));
}

const rename = (thing, title) => edit({
  title: say(title),
  thing,
  fields: [field("name", { name: "text", required: true }, thing.text)],
  read: (data) => ({ do: "change", ...about(thing), text: data.get("text") }),
});
