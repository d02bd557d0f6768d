
const causeColour = (cause) => `var(--${cause})`;
const swatch = (cause) => set(el("i.swatch"), { style: { background: causeColour(cause) } });
const segment = (cause, share) => set(el("div"), { style: { flex: `0 0 ${width(share)}`, background: causeColour(cause) } });

// `causes` is [name, ns] for the judged step, the largest first.
function breakdown(causes) {
  if (!causes.length) return null;
  const step = sum(causes.map(([, ns]) => ns));
  const key = ([cause, ns]) => el("span", swatch(cause), `${spaced(cause)} `, el("b", duration(ns)), el("span.dim", ` ${percent(ns / step)}`));
  return [el(".stack", causes.map(([cause, ns]) => segment(cause, ns / step))),
          el(".row", causes.filter(([, ns]) => ns >= step / 1000).map(key))];
}

// Steps on one scale. Each is [title, [cause, ns] of each cause, ns].
function pairedBars(steps) {
  const longest = Math.max(...steps.map(([, , ns]) => ns), 1);
  const part = ([cause, ns]) => set(segment(cause, ns / longest), { tip: `${spaced(cause)} ${duration(ns)}` });
  // What the steps have in common comes first, so that the difference stands at the end.
  const common = ([cause]) => Math.min(...steps.map(([, causes]) => causes.find(([other]) => other === cause)?.[1] ?? 0));
  const parts = (causes) => causes.toSorted((a, b) => common(b) - common(a)).map(part);
  return el(".paired", steps.map(([title, causes, ns]) => [el("span.dim", title), el(".stack", parts(causes)), el("b", duration(ns))]));
}

const causeLines = (causes, times) => causes.flatMap((cause, at) => (times[at] > 0 ? `${spaced(cause)} ${duration(times[at])}` : []));

// Each bar is [number, steady, ns of each cause]. A click gives its number to `choose`.
function barChart(noun, bars, causes, choose) {
  const totals = bars.map(([, , times]) => sum(times));
  const longest = Math.max(...totals, 1);
  const column = ([number, steady, times], at) => {
    const tip = [`${noun} ${number}: ${duration(totals[at])}${steady ? "" : " (not steady)"}`, ...causeLines(causes, times)].join("\n");
    const parts = causes.map((cause, place) => times[place] > 0 && segment(cause, times[place] / totals[at]));
    return set(el(steady ? ".bar" : ".bar.unsteady", parts), { tip, onclick: () => choose(number), style: { height: width(totals[at] / longest) } });
  };
  const [slowest] = bars[totals.indexOf(Math.max(...totals))];
  const standsOut = longest > 1.02 * median(totals) ? ` The longest is ${noun} ${slowest}, at ${duration(longest)}.` : "";
  const faint = bars.some(([, steady]) => !steady) ? " Faint steps are not steady, and are not judged." : "";
  return [el(bars.length < 120 ? ".bars.few" : ".bars", bars.map(column)),
          bars.length <= 32 && el(".numbers.dim", bars.map(([number]) => el("span", String(number)))),
          el("p.dim", `From ${noun} ${bars[0][0]} to ${bars.at(-1)[0]}.${standsOut}${faint}`)];
}

function stepsSection({ causes, by_step, by_rank, heat }, phases, timeline) {
  const goTo = (rank, step) => timeline?.goTo(rank, step) && timeline.node.scrollIntoView({ block: "nearest" });
  const card = (id, title, remark, chart) => set(el(".card", el(".row", el("h3", title), el("span.dim", remark)), chart), { id });
  const stepRemark = [heat && "The mean of all ranks.", by_step.stride > 1 && `Each bar is the longest of ${count(by_step.stride)} steps.`];
  const rankRemark = `The mean steady step${by_rank.stride > 1 ? ` of the slowest in each ${by_rank.stride} ranks` : ""}.`;
  const cards = [
    phases.rows.length > 1 && el(".card", plainTable(phases)),
    heat && heatCard(heat, causes, timeline?.ranks.map(({ rank }) => rank) ?? [], goTo),
    by_rank.bars.length > 1 && card("by-rank", "By rank", rankRemark, barChart("rank", by_rank.bars, causes, goTo)),
    by_step.bars.length > 1 && card("by-step", "By step", stepRemark.filter(Boolean).join(" "),
                                    barChart("step", by_step.bars, causes, (step) => goTo(undefined, step))),
  ].filter(Boolean);
  return cards.length ? section("steps", heat ? "Ranks and steps" : "Steps", cards) : null;
}
