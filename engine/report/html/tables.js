
const cell = (tag, text, numeric) => set(el(`${tag}${numeric ? ".number" : text.length > 16 ? ".long" : ""}`, text), { tip: text.length > 50 && text });

// Cells that are already worded; the first row holds the heads. Each other row may have one of `actions`.
function plainTable({ rows, numeric, left_out }, actions = []) {
  if (rows.length < 2) return null;
  const line = (row, place) => {
    const node = el("tr", row.map((text, at) => cell(place ? "td" : "th", text, numeric[at])));
    const onclick = actions[place - 1];
    return onclick ? set(node, { onclick, className: "leads", tabIndex: 0, onkeydown: ({ key }) => key === "Enter" && onclick() }) : node;
  };
  return [el(".scroll", el("table", rows.map(line))), left_out > 0 && el("p.dim", `And ${count(left_out)} more.`)];
}

// Rows are [name, category, calls, host ns, device ns, float ops].
function totalsTable({ rows, host, device }, search) {
  const timed = (whole) => (ns) => (ns ? `${duration(ns)} · ${percent(ns / whole)}` : "");
  const columns = [
    { head: "name" },
    { head: "category" },
    { head: "calls", word: count },
    { head: "host time", word: timed(host) },
    { head: "device time", word: timed(device) },
    { head: "FLOPs", word: (ops) => (ops ? count(ops) : "") },
  ].map((column, at) => ({ ...column, at })).filter(({ at }) => rows.some((row) => row[at]));

  const body = el("tbody");
  const draw = () => {
    const wanted = rows.filter((row) => row[0].toLowerCase().includes(search.value.toLowerCase()));
    const line = (row) => el("tr", columns.map(({ at, word }) => cell("td", word ? word(row[at]) : row[at], word)));
    body.replaceChildren(...wanted.map(line));
  };
  const sortBy = (column) => {
    const { at, word, th } = column;
    const ascending = th.ariaSort ? th.ariaSort === "descending" : !word;
    rows.sort((a, b) => (ascending ? 1 : -1) * (word ? a[at] - b[at] : a[at].localeCompare(b[at])));
    for (const each of columns) each.th.removeAttribute("aria-sort");
    th.ariaSort = ascending ? "ascending" : "descending";
    draw();
  };
  for (const column of columns) {
    column.th = el(column.word ? "th.number" : "th", set(el("button", column.head), { onclick: () => sortBy(column) }));
  }
  search.oninput = draw;
  sortBy(columns.find(({ at }) => at === (device ? 4 : 3)) ?? columns.at(-1));
  return el("table.sortable", el("thead", el("tr", columns.map(({ th }) => th))), body);
}

function totalsSection(totals, unit) {
  const tables = totals.filter(({ rows }) => rows.length);
  if (!tables.length) return null;
  const search = set(el("input.push"), { type: "search", placeholder: "Filter by name", ariaLabel: "Filter by name" });
  const holder = el(".scroll");
  const remark = el("span.dim");
  const choice = menu("Table", tables.map(({ title }) => title), (at) => {
    const { rows, all } = tables[at];
    remark.textContent = all > rows.length ? `${unit} The ${rows.length} costliest of ${count(all)}.` : unit;
    holder.replaceChildren(totalsTable(tables[at], search));
  });
  return section("operators", "Operators", el(".card", el(".row", choice, remark, search), holder));
}
