
// What is drawn on top of a pane's boxes.

const ARROW_SPACING = 45;
const MOST_ARROWS = 150;

function paintClaims(pen, { scale, height }, mark) {
  forEachCovered(mark.claims, scale, (left, wide, share) => share && pen.use("error", 0.13 * share).fillRect(left, 0, wide, height));
}

function paintEdges(pen, { scale, height }, { start, end }) {
  for (const time of [start, end]) pen.use("error").fillRect(scale.x(time) - 0.75, 0, 1.5, height);
}

// Fades all that is off the path, and joins its pieces with a line.
function paintCriticalPath(pen, pane, paths) {
  const [scale, strips] = [pane.scale, pane.strips.filter((strip) => strip.lane)];
  const pathOf = (strip) => paths.find((path) => path.track === strip.lane.track);
  for (const strip of strips) {
    forEachCovered(pathOf(strip), scale, (left, wide, share) => pen.use("card", 0.8 * (1 - share)).fillRect(left, strip.top + 1, wide, strip.height));
  }
  const pieces = [];
  for (const path of paths) {
    const strip = strips.findLast((strip) => pathOf(strip) === path);
    if (!strip) continue;
    const y = strip.top + strip.height - strip.below - 1;
    forEachCovered(path, scale, (left, wide, share) => share && pen.use("path", share).fillRect(left, y - 1.5, wide, 3));
    for (const box of within(path.rows()[0], scale)) if (scale.x(box.end) - scale.x(box.start) >= 4 && !box.mix) pieces.push([box, y]);
  }
  pieces.sort(([a], [b]) => a.start - b.start);
  pen.use("path").beginPath();
  pieces.slice(1).forEach(([box, y], at) => {
    const [before, from] = pieces[at];
    if (from === y) return;
    pen.moveTo(scale.x(before.end), from);
    pen.lineTo(scale.x(box.start), y);
  });
  pen.stroke();
}

function paintArrow(pen, [x0, y0], [x1, y1]) {
  const bend = (y1 - y0) / 2;
  const tip = Math.sign(bend) * 5;
  pen.beginPath();
  pen.moveTo(x0, y0);
  pen.bezierCurveTo(x0, y0 + bend, x1, y1 - bend, x1, y1 - tip);
  pen.stroke();
  pen.fill(new Path2D(`M${x1} ${y1}l-3 ${-tip}h6z`));
}

// Arrows to the work that `chosen` launched or is. With `isAll`, also to as many others as fit.
function paintLaunches(pen, pane, lanes, chosen, isAll) {
  const [scale, strips] = [pane.scale, pane.strips.filter((strip) => strip.lane)];
  const near = (x) => Math.max(-scale.width, Math.min(x, 2 * scale.width));
  const draw = (box, strip, level) => {
    const from = strips.find((strip) => strip.lane === lanes[box.launch.lane]);
    if (!from) return;
    const depth = Math.max(1, depthIn(from.rows, { start: box.launch.time, end: box.launch.time + 1 }));
    paintArrow(pen, [near(scale.x(box.launch.time)), pane.topOf(from, depth) - 2], [near(scale.x(box.start)), pane.topOf(strip, level)]);
  };
  const isChosen = (box) => box === chosen.box || (lanes[box.launch.lane].track === chosen.strip.lane.track &&
                                                   box.launch.time >= chosen.box.start && box.launch.time < chosen.box.end);
  let lastX = -Infinity;
  const streams = strips.filter((strip) => !strip.part);
  const launched = (among) => streams.flatMap((strip) => strip.rows.flatMap((row, level) =>
    among(row).filter((box) => box.launch).map((box) => [box, strip, level])));
  const own = chosen?.pane === pane ? launched((row) => row).filter(([box]) => isChosen(box)) : [];
  pen.use("ink", own.length ? 0.8 : 0.45);
  const stride = Math.ceil(own.length / MOST_ARROWS);
  own.forEach((arrow, at) => at % stride || draw(...arrow));
  if (!isAll || own.length) return;
  const seen = launched((row) => within(row, scale)).filter(([box]) => box.launch.time >= scale.start);
  for (const arrow of seen.sort(([a], [b]) => a.start - b.start)) {
    const x = scale.x(arrow[0].start);
    if (x - lastX < Math.max(ARROW_SPACING, (x - scale.x(arrow[0].launch.time)) / 2) && seen.length > scale.width / ARROW_SPACING) continue;
    lastX = x;
    draw(...arrow);
  }
}

function paintOutline(pen, pane, box) {
  const place = pane.find(box);
  if (!place) return;
  const [left, right] = [Math.max(-2, pane.scale.x(box.start)), Math.min(pane.scale.width + 2, pane.scale.x(box.end))];
  pen.use("ink").strokeRect(left - 0.5, place.top - 0.5, Math.max(right - left, 1) + 1, ROW);
}

function paintSaving(pen, pane, time) {
  const text = `${duration(lengthOf(time))} saved`;
  const [left, right] = [Math.max(0, pane.scale.x(time.start)), Math.min(pane.scale.width, pane.scale.x(time.end))];
  if (right <= left) return;
  pen.use("good", 0.16).fillRect(left, 0, right - left, pane.height);
  pen.use("good").fillRect(pane.scale.x(time.start), 0, 1.5, pane.height);
  pen.font = "600 13px system-ui, sans-serif";
  const wide = pen.measureText(text).width;
  if (wide + 8 < right - left) pen.fillText(text, (left + right - wide) / 2, pane.node.scrollTop + ROW * 0.7);
}
