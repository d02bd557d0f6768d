
// The heat map of ranks by steps.

const MOST_RANKS_DOWN = 64;
const HEAT_MARGIN = { left: 64, top: 16 };
// The colours span at least this part of a step, so that noise stays pale.
const LEAST_HEAT_RANGE = 0.2;

// Ranks that meet in collectives have steps of one length, so a slow one shows only outside those.
function heatMeasures(cells, causes) {
  const used = causes.map((cause, at) => [spaced(cause), (times) => times[at]]).filter(([, of]) => cells.some(({ times }) => of(times) > 0));
  const waits = used.find(([name]) => name === "collective")?.[1];
  return [...(waits ? [["time outside collectives", (times) => sum(times) - waits(times)]] : []), ["step time", sum], ...used];
}

function heatCard({ rank_stride, step_stride, cells: raw }, causes, ranksWithEvents, goTo) {
  const cells = raw.map(([place, rank, step, steady, times]) => ({ rank, step, steady, times, at: { rank: place, step: Math.floor(step / step_stride) } }));
  const extent = (axis) => 1 + cells.reduce((most, { at }) => Math.max(most, at[axis]), 0);
  const [down, across] = extent("rank") > MOST_RANKS_DOWN ? ["step", "rank"] : ["rank", "step"];
  const [rows, columns] = [extent(down), extent(across)];
  const high = Math.max(4, Math.min(22, Math.floor(400 / rows)));
  const judged = cells.some(({ steady }) => steady) ? cells.filter(({ steady }) => steady) : cells;
  const canvas = set(el("canvas.heat"), { role: "img" });
  const [key, remark] = [el("span.dim.push"), el("p.dim")];
  let name, of, wide;

  const draw = () => {
    const pen = penFor(canvas, canvas.clientWidth, HEAT_MARGIN.top + rows * high);
    wide = Math.min(90, (canvas.clientWidth - HEAT_MARGIN.left) / columns);
    const ordered = cells.toSorted((a, b) => a.steady - b.steady || of(a.times) - of(b.times));
    const values = judged.map(({ times }) => of(times));
    const low = Math.min(...values);
    const range = Math.max(Math.max(...values) - low, LEAST_HEAT_RANGE * median(judged.map(({ times }) => sum(times))), 1);
    const gap = wide > 6 && high > 6 ? 1 : 0;
    // The hottest come last and are never too narrow to see.
    for (const { at, times, steady } of ordered) {
      const heat = Math.max(0, Math.min(1, (of(times) - low) / range));
      const box = [HEAT_MARGIN.left + at[across] * wide, HEAT_MARGIN.top + at[down] * high, Math.max(wide - gap, 3), high - gap];
      pen.use("well").fillRect(...box);
      pen.use(steady ? "heat" : "other", steady ? heat : 0.15 + 0.4 * heat).fillRect(...box);
      if (wide >= 56 && high >= 16) pen.use(steady && heat > 0.6 ? "card" : "ink").fillText(duration(of(times)), box[0] + 4, box[1] + high / 2);
    }
    const label = (axis, every, write) => {
      const firsts = new Map(cells.toReversed().map((cell) => [cell.at[axis], cell[axis]]));
      for (const [place, number] of firsts) if (place % every === 0) write(`${axis} ${number}`, place);
    };
    pen.use("dim");
    label(down, Math.ceil(14 / high), (text, place) => pen.fillText(text, 0, HEAT_MARGIN.top + (place + 0.5) * high));
    label(across, 2 ** Math.ceil(Math.log2(Math.max(1, 64 / wide))), (text, place) => pen.fillText(text, HEAT_MARGIN.left + place * wide, 7));
    const top = judged[values.indexOf(Math.max(...values))];
    key.replaceChildren(duration(low), el("i.ramp"), duration(low + range));
    remark.textContent = canvas.ariaLabel = [
      `The most ${name} is on rank ${top.rank} in step ${top.step}: ${duration(of(top.times))}, against a median of ${duration(median(values))}.`,
      rank_stride * step_stride > 1 && `Each cell is the slowest of ${count(rank_stride * step_stride)}.`,
      judged.length < cells.length && "Grey steps are not steady.",
    ].filter(Boolean).join(" ");
  };

  const cellAt = ({ offsetX, offsetY }) => {
    const [column, row] = [(offsetX - HEAT_MARGIN.left) / wide - 0.5, Math.floor((offsetY - HEAT_MARGIN.top) / high)];
    const near = cells.filter(({ at }) => at[down] === row && Math.abs(at[across] - column) <= Math.max(0.5, 3 / wide));
    return near.sort((a, b) => of(b.times) - of(a.times))[0];
  };
  canvas.onpointermove = (event) => {
    const cell = cellAt(event);
    const opens = ranksWithEvents.includes(cell?.rank);
    canvas.style.cursor = opens ? "pointer" : "";
    canvas.tip = cell && [`rank ${cell.rank}, step ${cell.step}: ${duration(sum(cell.times))}`, ...causeLines(causes, cell.times),
                          ...(opens ? ["Click to see it on the timeline."] : [])].join("\n");
  };
  canvas.onclick = (event) => cellAt(event) && goTo(cellAt(event).rank, cellAt(event).step);
  const measures = heatMeasures(cells, causes);
  const choice = menu("What the colour shows", measures.map(([name]) => name), (at) => {
    [name, of] = measures[at];
    if (canvas.isConnected) draw();
  });
  new ResizeObserver(() => requestAnimationFrame(draw)).observe(canvas);
  new MutationObserver(draw).observe(document.documentElement, { attributeFilter: ["class"] });
  return set(el(".card", el(".row", el("h3", "Ranks by steps"), choice, key), canvas, remark), { id: "heat" });
}
