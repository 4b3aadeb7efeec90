// What is one line each: facts, notes, words, phrases, events and the senders of notices.

import { about, remove } from "../changes.js";
import { el, iconButton } from "../dom.js";
import { edit, longField } from "../editor.js";
import { clock, day, say } from "../format.js";
import { adder, note, showCard, text, words } from "./card.js";

const change = (thing) => edit({
  title: say(`${thing.kind}.change`),
  thing,
  fields: [longField("text", thing.text)],
  read: (data) => ({ do: "change", ...about(thing), text: data.get("text") }),
});

const shelf = (kind, symbol, { written, details } = {}) => (part, live) => showCard(kind, part, {
  symbol,
  top: written && (() => adder(say(`${kind}.new`), { kind })),
  row: (thing) => el("li", { class: thing.unsure ? "off" : "" },
    words(written && (() => change(thing)), text(thing.text), details && note(...details(thing, live))),
    !thing.repeats && iconButton("cross", say("delete.it", thing), () => remove(thing))),
});

export const SHELVES = {
  fact: shelf("fact", "book", { written: true }),
  note: shelf("note", "pencil", { written: true }),
  word: shelf("word", "words", { written: true, details: (word) => [word.unsure && say("word.unsure")] }),
  phrase: shelf("phrase", "repeat", { details: (phrase) => [phrase.meaning] }),
  event: shelf("event", "calendar", {
    details: ({ at, all_day }, { today }) => [day(at, today), all_day ? say("all_day") : clock(at)],
  }),
  sender: shelf("sender", "flag", {
    details: (sender) => [say("sender.count", { count: sender.interactions }), sender.dissolved && say("sender.silenced")],
  }),
};
