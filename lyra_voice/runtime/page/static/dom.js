// Building the page. Strings only ever become text nodes, so nobody's words can become markup.

export const $ = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("--")) node.style.setProperty(name, value);
    else node.setAttribute(name, value);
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

// A labelled bar. `from` and `to` are shares of its track.
export const bar = (name, from, to, figure, kind = "") =>
  el("div", { class: `row ${kind}` },
    el("span", { class: "label" }, name),
    el("span", { class: "track" }, el("i", { "--from": from, "--share": to - from })),
    el("span", { class: "figure" }, figure));
