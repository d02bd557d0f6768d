
function comparisonSection(comparison) {
  const { tone, verdict, step, gone, caveats, causes, leading, tables, added, fixed } = comparison;
  const run = (title, place) => [title, causes.map((cause) => [cause[0], cause[place]]), sum(causes.map((cause) => cause[place]))];
  const card = el(`.card.toned${tone && `.${tone}`}`, el("h3", verdict), causes.length && pairedBars([run("baseline", 1), run("this run", 2)]),
    facts([["step", step], ["gone", gone], ["but", prose(caveats)], ["new", prose(added)], ["fixed", prose(fixed)]]),
    plainTable(leading), tables.length && folded("All changes", false, tables.map((table) => plainTable(table))));
  return section("comparison", "Against the baseline", card);
}

function showPage({ report, scenes, problems }) {
  const unit = report.per_step ? "Mean of a steady step." : "Whole profile.";
  const isTimed = report.breakdown.length > 0;
  const memory = memorySection(report.memory, report.memory_owners);
  const timeline = scenes.length ? new Timeline(scenes.map(decodeScene), report.findings) : null;
  const doubts = [...report.diagnostics.filter(([severity]) => severity !== "note"), ...problems.map((text) => ["warning", text])];
  document.title = `proflint: ${report.source}`;
  document.addEventListener("pointermove", followPointer);
  document.querySelector("main").replaceWith(el(timeline ? "main.wide" : "main",
    el("header.row", el("b", "proflint"), el("span.dim", `${report.source}: ${report.headline}`), themeButton()),
    el("h1", report.verdict),
    breakdown(report.breakdown),
    el("p.dim", `${report.purposes} ${report.efficiency}`.trim()),
    doubts.map(([severity, text]) => el(`.card.toned.${severity}`, text)),
    report.comparison && comparisonSection(report.comparison),
    !isTimed && memory,
    el(".workspace", findingsSection(report, timeline), timeline?.node),
    stepsSection(report.steps, report.phases, timeline),
    isTimed && memory,
    totalsSection(report.totals, unit),
    flameSection("scope", "Scopes and modules", report.scope, unit),
    flameSection("code", "Python code", report.code, unit)));
}

showPage(JSON.parse(document.getElementById("data").textContent));
