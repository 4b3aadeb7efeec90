// The player.

import { act } from "../changes.js";
import { $, el, iconButton, sync } from "../dom.js";
import { capital, say } from "../format.js";
import { heading, note, text } from "./card.js";

const order = (message) => act({ do: "music", ...message });

function build(card) {
  const box = el("input", { "aria-label": say("music.search"), placeholder: say("music.search"), enterkeyhint: "go" });
  const submit = async (event) => {
    event.preventDefault();
    if (await order({ text: box.value })) box.value = "";
  };
  const change = (event) => order({ volume: Number(event.target.value) });
  card.className = "card";
  card.ariaLabel = say("music");
  card.append(
    heading("music", say("music")), el("div", { class: "track-now" }), el("div", { class: "transport" }),
    el("label", { class: "volume" }, say("music.volume"), el("input", { type: "range", step: 5, change })),
    el("form", { class: "adder", submit }, box, iconButton("play", say("music.play"), submit)),
    el("div", { class: "chips" }));
}

function control([name, state]) {
  const symbol = name === "resume" ? "play" : name;
  const message = name === "shuffle" ? { shuffle: !state } : { button: name };
  const button = iconButton(symbol, say(`music.${name}`), () => order(message), name);
  if (name === "shuffle") button.ariaPressed = state;
  return button;
}

export function showMusic({ state, track, skips, shuffled, volume, has_tracks, presets }) {
  const card = $("music");
  const part = (selector) => card.querySelector(selector);
  if (!card.firstChild) build(card);
  part(".adder").hidden = !has_tracks;
  sync(part(".track-now"), [track], () =>
    el("p", { class: "words" }, track ? [text(capital(track.title)), note(track.artist, track.album)] : note(say("music.none"))));
  const main = [state === "playing" ? "pause" : "resume"];
  const controls = skips ? [["shuffle", shuffled], ["previous"], main, ["next"], ["stop"]] : [main, ["stop"]];
  sync(part(".transport"), track ? controls : [], control);
  if (!part("[type=range]").matches(":active")) part("[type=range]").value = volume;
  sync(part(".chips"), presets, (name) => el("button", { class: "small", click: () => order({ text: name }) }, capital(name)));
}
