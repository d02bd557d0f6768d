
const OPEN_FINDINGS = 3;

// A line that is too long wraps to further in than it began, so that it is not taken for two.
const codeLine = (text) => set(el("span.code", text), { style: { "--indent": `${Math.max(0, text.search(/\S/)) + 4}ch` } });

// Indented lines are code.
function prose(lines) {
  const blocks = [];
  let indent = 0;
  for (const line of lines) {
    const code = line.startsWith(" ");
    if (code && blocks.at(-1)?.tagName === "PRE") blocks.at(-1).append(codeLine(line.slice(indent)));
    else blocks.push(code ? el("pre", codeLine(line.slice((indent = line.search(/\S/))))) : el("p", line));
  }
  return blocks;
}

const facts = (pairs) => el("dl", pairs.filter(([, what]) => what.length).map(([label, what]) => [el("dt", label), el("dd", what)]));
const folded = (title, open, ...children) => set(el("details", el("summary", title), children), { open });
const list = (items) => el("ul", items.map((item) => el("li", item)));

function sourceBlock({ first_line, marked_line, lines, caveat }) {
  const indent = Math.min(...lines.filter((text) => text.trim()).map((text) => text.search(/\S/)));
  const line = (text, at) => el(first_line + at === marked_line ? "span.line.marked" : "span.line", el("i", String(first_line + at)), codeLine(text.slice(indent)));
  return [lines.length && el("pre.source", lines.map(line)), caveat && el("p.caveat", caveat)];
}

function findingCard(finding, place, { show, ofRows }) {
  const { severity, symptoms } = finding;
  const body = el("div",
    finding.ranks && el("p.dim", `On ${finding.ranks}.`),
    finding.place && el("p", el("b", "At "), el("code", finding.place)), finding.source && sourceBlock(finding.source),
    finding.fix.length && el(".fix", prose(finding.fix)),
    finding.evidence.rows.length > 1 && folded("Evidence", place === 0, plainTable(finding.evidence, ofRows)),
    symptoms.length && folded(`It also explains ${count(symptoms.length)} more`, false, list(symptoms)));
  const card = el(`article.card.finding.${severity}`,
    el(".row", el("span.badge", severity), el("h3", finding.rule), finding.novelty && el("span.dim", finding.novelty),
       el("button.link.push", show ? "Show" : "More")),
    finding.saving && el("p.saving", `Saves ${finding.saving}`), el(".message", prose(finding.message)), set(body, { className: "body" }));
  card.classList.toggle("open", place === 0 || (place < OPEN_FINDINGS && severity !== "note"));
  card.classList.toggle("shows", Boolean(show));
  card.querySelector("button").ariaLabel = show ? `Show ${finding.rule} on the timeline` : `More of ${finding.rule}`;
  card.onclick = ({ target }) => {
    const isButton = target.matches("button");
    if (!isButton && (target.closest("details") || !getSelection().isCollapsed)) return;
    const wasOpen = card.classList.contains("open");
    card.classList.add("open");
    show?.(isButton || (wasOpen && !target.closest(".body")));
  };
  return card;
}

// The ways from a finding to the timeline: `show`, and one for each row of its evidence. Any may be missing.
function leadsOf(finding, place, timeline) {
  const home = timeline.homeOf(place);
  const scene = home?.scene ?? timeline.ranks.find(({ rank }) => rank === finding.rank);
  if (!scene) return {};
  const lead = (then) => (scrolls = true) => {
    timeline.search.clear();
    timeline.open(scene, home?.mark);
    then?.();
    timeline.onchoose(place);
    if (scrolls) timeline.node.scrollIntoView({ block: "nearest" });
  };
  const rows = finding.evidence.rows.slice(1);
  const hasInstances = home?.mark.worst && !scene.is_slice && scene.rank === finding.rank && finding.instances.length === rows.length;
  const ofRows = rows.map((row, at) => {
    if (hasInstances) return lead(() => timeline.frameInstance(interval(finding.instances[at])));
    const name = row.find((text) => scene.names().has(text));
    return name && lead(() => timeline.search.seek(name));
  });
  return { show: home ? lead() : ofRows[0], ofRows };
}

function findingsSection(report, timeline) {
  const cards = report.findings.map((finding, place) => findingCard(finding, place, timeline ? leadsOf(finding, place, timeline) : {}));
  const mark = (chosen) => cards.forEach((card, place) => {
    card.ariaCurrent = place === chosen ? "true" : null;
    if (place === chosen) card.classList.add("open");
  });
  if (timeline) mark(set(timeline, { onchoose: mark }).mark?.finding);
  const remarks = report.diagnostics.filter(([severity]) => severity === "note").map(([, text]) => el("p.dim", text));
  return section("findings", report.tally, report.all_fixes && el("p", report.all_fixes), cards,
    report.more_findings && el("p.dim", `And ${count(report.more_findings)} more; the JSON report has all.`), remarks,
    report.skipped.length && folded(`Rules that lacked their data: ${report.skipped.length}`, false, list(report.skipped)));
}
