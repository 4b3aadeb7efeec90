// The one dialog in which anything is added or changed.

import { attempt, remove } from "./changes.js";
import { $, el, markFocus, write } from "./dom.js";
import { say } from "./format.js";

export const field = (label, attributes, value = "") =>
  el("label", {}, say(label), el("input", { autocomplete: "off", value, ...attributes }));

export const longField = (label, value) =>
  el("label", {}, say(label), el("textarea", { name: "text", rows: 3, required: true }, value));

// `read` makes a message of the form's data. With a `thing`, it can be deleted too.
export function edit({ title, fields, read, thing, hint }) {
  const [dialog, refocus] = [$("editor"), markFocus()];
  const trouble = el("p", { class: "trouble", role: "alert" });
  let isWaiting = false;
  const submit = async (event) => {
    event.preventDefault();
    if (isWaiting) return;
    isWaiting = true;
    const error = await attempt(read(new FormData(form)), say("saved"));
    isWaiting = false;
    if (error) write(trouble, error);
    else dialog.close();
  };
  const keydown = (event) => {
    if (event.key !== "Enter" || !event.target.matches("textarea")) return;
    event.preventDefault(); // a thing is one line, however long
    form.requestSubmit();
  };
  const discard = () => {
    dialog.close();
    remove(thing);
  };
  const form = el("form", { submit, keydown },
    el("h2", { id: "editor-title" }, title), hint && el("p", { class: "note" }, hint), fields, trouble,
    el("div", { class: "buttons" },
      el("button", { class: "primary" }, say("save")),
      el("button", { type: "button", click: () => dialog.close() }, say("cancel")),
      thing && el("button", { type: "button", class: "danger", click: discard }, say("delete"))));
  dialog.replaceChildren(form);
  dialog.onclose = () => {
    if (dialog.open) return;
    dialog.replaceChildren();
    refocus();
  };
  dialog.showModal();
}
