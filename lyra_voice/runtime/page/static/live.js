// What is happening now: the level, the words so far, the reply; and muting and typing.

import { act } from "./daemon.js";
import { $, el, sync, write } from "./dom.js";
import { capital, count } from "./format.js";

const FLOOR_DB = -70;
const PITCH = 6; // pixels from one bar to the next
const MOST_BARS = 160;

const bars = [];
let last;

export function showLive(live) {
  const ducked = live.lowered || live.ducks > (last?.ducks ?? live.ducks);
  const height = live.muted ? 0 : Math.max(1 - live.level_db / FLOOR_DB, 0);
  const quiet = live.reply ? "--reply" : "--faint";
  bars.unshift({ height, colour: ducked ? "--duck" : live.doing === "hearing" ? "--accent" : quiet });
  bars.splice(MOST_BARS);
  last = live;
  drawTrace();

  write($("name"), live.name);
  write($("doing"), capital(live.doing));
  $("doing").className = live.doing;
  write($("mute"), live.muted ? "Unmute" : "Mute");
  write($("level"), live.muted ? "Muted" : `${live.level_db} dB`.replace("-", "−"));
  write($("ducks"), live.ducks ? count(live.ducks, "duck") : "");
  write($("reply"), live.reply);
  $("reply").classList.toggle("lowered", live.lowered);
  const words = [["stable", live.stable], ["unsure", live.partial.slice(live.stable.length)]];
  sync($("partial"), live.partial ? words : [], ([kind, text]) => el("span", { class: kind }, text));
}

function drawTrace() {
  const canvas = $("trace");
  const { clientWidth: width, clientHeight: height } = canvas;
  const style = getComputedStyle(canvas);
  const pen = canvas.getContext("2d");
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  for (let age = 0; (age + 0.5) * PITCH <= width; age++) {
    const bar = bars[age] ?? { height: 0, colour: "--line" };
    const length = Math.max(bar.height * height, 3);
    pen.fillStyle = style.getPropertyValue(bar.colour);
    pen.fillRect(width - (age + 0.5) * PITCH, (height - length) / 2, PITCH / 2, length);
  }
}

$("mute").addEventListener("click", () => act({ do: last.muted ? "unmute" : "mute" }));

$("typing").addEventListener("submit", async (event) => {
  event.preventDefault();
  const box = $("typed");
  const text = box.value.trim();
  box.value = "";
  if (text && !(await act({ do: "type", text }))) box.value ||= text;
});

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === $("typed") || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  $("typed").focus();
});
