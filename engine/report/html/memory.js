
// Each level is [ns, reserved bytes, bytes of each kind]; each kind is [colour, label].
function memorySection(memory, owners) {
  if (!memory) return null;
  const { title, kinds, levels, limit } = memory;
  const totals = levels.map(([, , bytes]) => sum(bytes));
  const peak = totals.indexOf(Math.max(...totals));
  const top = Math.max(...totals, ...levels.map(([, reserved]) => reserved), limit, 1);
  const column = ([ns, reserved, bytes], at) => {
    const parts = kinds.map(([colour, label], place) => [colour, label, bytes[place]]).filter(([, , part]) => part > 0);
    const cached = reserved > totals[at] ? [["cached", "free in the cache", reserved - totals[at]]] : [];
    const tip = [`${size(totals[at])} in use${ns >= 1e3 ? `, at ${duration(ns)}` : ""}`,
                 ...[...parts, ...cached].map(([, label, part]) => `${label} ${size(part)}`)].join("\n");
    return set(el(at === peak ? ".bar.peak" : ".bar", [...parts, ...cached].map(([colour, , part]) => segment(colour, part / top))), { tip });
  };
  const key = ([colour, label], place) =>
    levels.some(([, , bytes]) => bytes[place] >= top / 500) && el("span", swatch(colour), `${label} `, el("b", size(levels[peak][2][place])));
  const chart = el(".bars.memory", el("span.dim.scale", limit >= top ? `${size(top)}, all that it could have` : size(top)), levels.map(column));
  return section("memory", "Memory", el(".card", el("h3", title), chart,
    el(".row", kinds.map(key), levels.some(([, reserved]) => reserved) && el("span", swatch("cached"), "free in the cache")),
    el("p.dim", "From left to right in the order of allocation. The figures are those of the peak, which is marked."),
    plainTable(owners)));
}
