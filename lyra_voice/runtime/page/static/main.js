// Hands each part of the news to the module that shows it.

import { showAffect } from "./affect.js";
import { follow } from "./daemon.js";
import { $, el, sync, write } from "./dom.js";
import { showCountdowns, showKept, showWords } from "./kept.js";
import { showLive } from "./live.js";
import { showPressure } from "./pressure.js";
import { showTurns } from "./turns.js";

const main = document.querySelector("main");

const warn = (sentences) =>
  sync($("warnings"), sentences, (sentence) => el("p", { class: "warning" }, sentence));

const SHOW = {
  problems: warn,
  live: showLive,
  turns: showTurns,
  moods: showAffect,
  pressure: showPressure,
  kept: showKept,
  words: showWords,
};

function onNews(news) {
  if (main.hidden) main.hidden = $("mute").hidden = false;
  for (const [part, show] of Object.entries(SHOW)) if (part in news) show(news[part]);
  showCountdowns(news.live.now);
}

// Old news is hidden, since it would pass for the present.
function onTrouble(sentence) {
  main.hidden = $("mute").hidden = true;
  write($("doing"), "Not connected");
  $("doing").className = "";
  warn([sentence]);
}

follow(onNews, onTrouble);
