
// Everything on the page is made here, and text only ever becomes a text node.
// `kind` is "tag.class.class". Children may be nested lists; falsy ones are left out.
function el(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const node = document.createElement(tag || "div");
  node.classList.add(...classes);
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

function set(node, { style = {}, ...properties }) {
  for (const [name, value] of Object.entries(style)) node.style.setProperty(name, value);
  return Object.assign(node, properties);
}

const section = (id, title, ...children) => set(el("section", el("h2", title), children), { id });
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const median = (numbers) => numbers.toSorted((a, b) => a - b)[(numbers.length - 1) >> 1];
const width = (share) => `${100 * share}%`;
const spaced = (name) => name.replaceAll("_", " ");
const count = (value) => (value < 100 ? +value.toPrecision(3) : Math.round(value)).toLocaleString("en");
const percent = (share) => `${+(100 * share).toFixed(share < 0.0995 ? 1 : 0)}%`;

const hashOf = (name) => [...name].reduce((hash, character) => (hash * 31 + character.codePointAt(0)) % 9973, 0);

const TIME_UNITS = [[1e9, "s"], [1e6, "ms"], [1e3, "us"]];

function duration(ns) {
  const [size, unit] = TIME_UNITS.find(([size]) => ns >= size * 0.9995) ?? [1, "ns"];
  return `${count(ns / size)} ${unit}`;
}

function size(bytes) {
  const [unit, name] = [[2 ** 40, "TiB"], [2 ** 30, "GiB"], [2 ** 20, "MiB"], [2 ** 10, "KiB"]].find(([unit]) => bytes >= unit) ?? [1, "B"];
  return `${count(bytes / unit)} ${name}`;
}

function themeButton() {
  const classes = document.documentElement.classList;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const button = el("button.push");
  const apply = (dark) => (button.textContent = classes.toggle("dark", dark) ? "Light" : "Dark");
  apply(system.matches);
  system.onchange = () => apply(system.matches);
  return set(button, { id: "theme", onclick: () => apply(!classes.contains("dark")) });
}

// A menu of `labels`, or nothing if there is no choice. Calls `choose` now and on each change.
function menu(title, labels, choose) {
  choose(0);
  if (labels.length < 2) return null;
  const select = el("select", labels.map((label) => el("option", label)));
  return set(select, { ariaLabel: title, onchange: () => choose(select.selectedIndex) });
}

// An element's `tip` is shown beside the pointer.
function followPointer(event) {
  const box = document.getElementById("tip");
  let node = event.target;
  while (node && !node.tip) node = node.parentElement;
  box.hidden = !node;
  if (!node) return;
  box.textContent = node.tip;
  box.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - box.offsetWidth - 20))}px`;
  box.style.top = `${Math.max(0, Math.min(event.clientY + 14, innerHeight - box.offsetHeight - 4))}px`;
}
