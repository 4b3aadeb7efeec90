// The six levels over time, each on a small chart of its own.

import { $, el, svg, write } from "../dom.js";
import { lasting, level, say } from "../format.js";

const SIGNED = ["pleasure", "arousal", "dominance"];
const SMALLEST_RANGE = 0.5; // so that a ripple does not look like a storm

function chart(name, moods) {
  const [first, last] = [moods[0][0], moods.at(-1)[0]];
  const values = moods.map(([, mood]) => mood[name]);
  const high = Math.max(SMALLEST_RANGE, ...values.map(Math.abs));
  const low = SIGNED.includes(name) ? -high : 0;
  const y = (value) => (38 - (36 * (value - low)) / (high - low)).toFixed(1);
  const x = (at) => ((100 * (at - first)) / (last - first || 1)).toFixed(1);
  const points = moods.map(([at, mood]) => `${x(at)},${y(mood[name])}`).join(" ");
  const about = `${level(values[0])} → ${level(values.at(-1))}`;
  return el("figure", { class: SIGNED.includes(name) ? "feeling" : "hormone" },
    el("figcaption", {}, say(`affect.${name}`), el("span", { class: "figure" }, level(values.at(-1)))),
    svg("svg", { viewBox: "0 0 100 40", preserveAspectRatio: "none", role: "img", "aria-label": about },
      svg("line", { x1: 0, x2: 100, y1: y(0), y2: y(0) }),
      svg("polygon", { points: `0,${y(0)} ${points} ${x(last)},${y(0)}` }),
      svg("polyline", { points })));
}

export function showAffect(moods) {
  if (!moods.length) return;
  const length = lasting(60 * Math.max(Math.ceil((moods.at(-1)[0] - moods[0][0]) / 60), 1));
  write($("affect-span"), length);
  $("affect").replaceChildren(...Object.keys(moods[0][1]).map((name) => chart(name, moods)));
}
