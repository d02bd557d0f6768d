
const NARROWEST_FRAME = 0.002;
const FRAME_HEIGHT = 19;

const hueOf = (name) => 10 + (hashOf(name) % 45);

// Rows are [parent, name, library, ...totals], parents first; a parent of -1 is the top.
function flameTree(rows, measure, withLibraries) {
  const root = { name: "all", value: 0, children: [] };
  const holders = [];
  for (const [parentRow, name, library, ...totals] of rows) {
    const parent = parentRow < 0 ? root : holders[parentRow];
    const value = totals[measure];
    if (parentRow < 0) root.value += value;
    if (library && !withLibraries) {
      holders.push(parent);
      continue;
    }
    // With the frames between them hidden, two calls of one function become one.
    let node = parent.children.find((child) => child.name === name);
    if (!node) parent.children.push((node = { name, library, value: 0, parent, children: [] }));
    node.value += value;
    holders.push(node);
  }
  return root;
}

function drawFlame(holder, root, focus, word) {
  const boxes = [];
  let rows = 0;
  const add = (node, level, from, share) => {
    rows = Math.max(rows, level + 1);
    boxes.push(set(el("button.box", share > 0.015 && node.name), {
      tip: `${node.name}\n${word(node.value)}, ${percent(node.value / root.value)}`,
      ariaLabel: node.name,
      onclick: () => drawFlame(holder, root, node, word),
      style: { left: width(from), width: width(share), top: `${level * FRAME_HEIGHT}px`, "--hue": node.library ? 215 : hueOf(node.name) },
    }));
  };
  const above = [];
  for (let node = focus.parent; node; node = node.parent) above.unshift(node);
  above.forEach((node, level) => add(node, level, 0, 1));
  for (const waiting = [[focus, above.length, 0]]; waiting.length; ) {
    let [node, level, from] = waiting.pop();
    add(node, level, from, node.value / focus.value);
    for (const child of node.children.sort((a, b) => b.value - a.value)) {
      if (child.value / focus.value >= NARROWEST_FRAME) waiting.push([child, level + 1, from]);
      from += child.value / focus.value;
    }
  }
  holder.replaceChildren(set(el(".frames", boxes), { style: { height: `${rows * FRAME_HEIGHT}px` } }));
}

function flameSection(id, title, rows, unit) {
  const measures = [["device time", duration], ["host time", duration], ["parameters", count]]
    .map(([name, word], at) => ({ name, word, at })).filter(({ at }) => rows.some((row) => row[3 + at] > 0));
  if (!measures.length) return null;
  const holder = el(".scroll");
  const mixed = rows.some((row) => row[2]) && rows.some((row) => !row[2]);
  const libraries = set(el("input"), { type: "checkbox", checked: !mixed });
  const choice = menu("Measure", measures.map(({ name }) => name), (at) => {
    libraries.onchange = () => {
      const root = flameTree(rows, measures[at].at, libraries.checked);
      drawFlame(holder, root, root, measures[at].word);
    };
    libraries.onchange();
  });
  const controls = el(".row", choice ?? el("span", measures[0].name), el("span.dim", `${unit} Click a frame to zoom.`),
                      mixed && el("label.push", libraries, " library frames"));
  return section(id, title, el(".card", controls, holder));
}
