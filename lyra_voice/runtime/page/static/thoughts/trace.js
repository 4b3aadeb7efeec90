// The microphone's level over the last seconds.

import { $, write } from "../dom.js";
import { say } from "../format.js";

const FLOOR_DB = -70;
const PITCH = 6; // pixels from one bar to the next
const MOST_BARS = 160;

const bars = [];
let last;

export function showTrace(live) {
  const ducked = live.lowered || live.ducks > (last?.ducks ?? live.ducks);
  const height = live.muted ? 0 : Math.max(1 - live.level_db / FLOOR_DB, 0);
  const quiet = live.reply ? "--reply" : "--faint";
  bars.unshift({ height, colour: ducked ? "--duck" : live.doing === "hearing" ? "--accent" : quiet });
  bars.splice(MOST_BARS);
  last = live;
  if (!$("trace").offsetParent) return;
  drawTrace();
  write($("level"), live.muted ? say("doing.muted") : `${live.level_db} dB`.replace("-", "−"));
  write($("ducks"), say("trace.lowered", { count: live.ducks }));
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
