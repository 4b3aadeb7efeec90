// Building the page. Strings only ever become text nodes, so nobody's words can become markup.

export const $ = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("--")) node.style.setProperty(name, value);
    else if (typeof value === "function") node.addEventListener(name, value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter(Boolean));
  return node;
}

export const el = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Writing the same text again would cost a layout, and make a screen reader repeat it.
export function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

const keys = new WeakMap();

// Makes the children match the items. Those that stay are not touched, and so keep the focus.
export function sync(parent, items, build, keyOf = (item) => JSON.stringify(item)) {
  const old = new Map([...parent.children].map((node) => [keys.get(node), node]));
  const nodes = items.map((item) => {
    const key = keyOf(item);
    const node = old.get(key) ?? build(item);
    old.delete(key);
    keys.set(node, key);
    return node;
  });
  for (const node of [...parent.children]) if (!nodes.includes(node)) node.remove();
  nodes.forEach((node, index) => {
    if (parent.children[index] !== node) parent.insertBefore(node, parent.children[index] ?? null);
  });
  return nodes;
}

const CONTROLS = "button, input, summary";

// Returns a function that puts the focus back, or on what has taken its place in the same card.
export function markFocus() {
  const was = document.activeElement;
  const around = [was.closest("section"), was.closest("main")];
  const controls = (parent) => [...parent.querySelectorAll(CONTROLS)].filter((node) => node.offsetParent);
  const places = around.map((parent) => parent && controls(parent).indexOf(was));
  return () => {
    const level = around.findIndex((parent) => parent?.isConnected && parent.offsetParent);
    if (level < 0 || (document.activeElement !== document.body && document.activeElement.offsetParent)) return;
    const near = controls(around[level]);
    (near[places[level]] ?? near.at(-1))?.focus({ preventScroll: true });
  };
}

const ICONS = {
  home: "M4 11l8-7 8 7M6 9.5V20h12V9.5M10 20v-5h4v5",
  book: "M5 18V6a2 2 0 0 1 2-2h12v12H7a2 2 0 0 0 0 4h12M9 8h6",
  bell: "M5 17h14l-2-3v-4a5 5 0 0 0-10 0v4zM10 20h4",
  pulse: "M3 12h4l3-7 4 14 3-7h4",
  undo: "M9 5L4 10l5 5M4 10h10a5 5 0 0 1 0 10h-2",
  microphone: "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM6 11a6 6 0 0 0 12 0M12 17v4",
  timer: "M12 7a7 7 0 1 0 .01 0M12 14v-4M10 3h4",
  alarm: "M12 6a7 7 0 1 0 .01 0M12 9v4l3 2M3 6l3-3M21 6l-3-3",
  flag: "M6 21V4h12l-3 4 3 4H6",
  calendar: "M4 6h16v14H4zM4 10h16M8 3v4M16 3v4",
  repeat: "M4 12V7h15l-3-3M20 12v5H5l3 3",
  list: "M9 7h11M9 12h11M9 17h11M4 7h1M4 12h1M4 17h1",
  words: "M4 5h16v11H10l-4 4v-4H4z",
  music: "M9 17V5l10-2v12M9 17a2.5 2.5 0 1 1-.01-.2M19 15a2.5 2.5 0 1 1-.01-.2",
  pencil: "M4 20l1-4L16 5l3 3L8 19z",
  plus: "M12 5v14M5 12h14",
  cross: "M7 7l10 10M17 7L7 17",
  tick: "M6 12l4 4 8-8",
  pause: "M9 6v12M15 6v12",
  play: "M8 5v14l11-7z",
  shuffle: "M3 7h4l8 10h6M3 17h4l8-10h6M18 4l3 3-3 3M18 14l3 3-3 3",
  stop: "M7 7h10v10H7z",
  next: "M6 6v12l9-6zM18 6v12",
  previous: "M18 6v12l-9-6zM6 6v12",
};

export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: ICONS[name] }));

export const iconButton = (name, label, click, kind = "") =>
  el("button", { type: "button", class: `round ${kind}`, "aria-label": label, title: label, click }, icon(name));
