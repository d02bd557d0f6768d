
// Draws rows of boxes on a canvas. A scale maps the time in view to its width.

const ROW = 17;
const COLUMN = 2;
const NARROWEST_BOX = 4;
const TONE_NAMES = { wait: "waiting", range: "named range", python: "Python", library: "library Python", crowd: "short events" };

const toneName = (tone) => TONE_NAMES[tone] ?? spaced(tone);

function scaleOf(view, width) {
  const ratio = width / lengthOf(view);
  return { ...view, width, x: (time) => (time - view.start) * ratio, time: (x) => view.start + x / ratio };
}

// Sizes and clears the canvas. The result also gives the theme's colours by name.
function penFor(canvas, width, height) {
  const [wide, high] = [width, height].map((pixels) => Math.round(pixels * devicePixelRatio));
  if (canvas.width !== wide || canvas.height !== high) set(canvas, { width: wide, height: high, style: { height: `${height}px` } });
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  const style = getComputedStyle(canvas);
  const known = new Map();
  pen.variable = (name) => known.get(name) ?? known.set(name, style.getPropertyValue(`--${name}`) || "gray").get(name);
  pen.use = (name, alpha = 1, colour = pen.variable(name)) => {
    if (colour !== pen.colour) pen.colour = pen.fillStyle = pen.strokeStyle = colour;
    pen.globalAlpha = alpha;
    return pen;
  };
  // Paler, but still opaque, so that a highlight behind a box does not change its colour.
  pen.useTint = (name, strength) => pen.use(null, 1, `color-mix(in srgb, ${pen.variable(name)} ${100 * strength}%, ${pen.variable("card")})`);
  return Object.assign(pen, { colour: null, font: "11px system-ui, sans-serif", textBaseline: "middle" });
}

// What does not fit loses its namespace first: many names share that.
function writeWithin(pen, name, left, room, y) {
  const text = pen.measureText(name).width <= room ? name : name.replace(/^(void )?([a-z_]\w*(::|: ))*(?=.)/, "");
  const whole = pen.measureText(text).width;
  const letters = Math.floor((text.length * room) / whole) - 2;
  if (whole <= room) pen.fillText(text, left, y);
  else if (letters >= 3) pen.fillText(`${text.slice(0, letters)}…`, left, y, room);
}

// Adds to each column the part of it that lies between the two times.
function cover(columns, scale, { start, end }, share) {
  const [left, right] = [Math.max(0, scale.x(start) / COLUMN), Math.min(columns.length, scale.x(end) / COLUMN)];
  for (let at = Math.floor(left); at < right; at++) columns[at] += share * (Math.min(right, at + 1) - Math.max(left, at));
}

const emptyColumns = (scale) => new Float32Array(Math.ceil(scale.width / COLUMN));
const partsOf = (box) => box.mix?.map(([label, ns]) => [label, ns / (lengthOf(box) || 1)]) ?? [[box.label, 1]];

// Calls `draw` with the left, the width and the covered share of each run of equal columns.
function forEachCovered(lane, scale, draw) {
  const columns = emptyColumns(scale);
  for (const box of within(lane?.rows()[0] ?? [], scale)) for (const [, share] of partsOf(box)) cover(columns, scale, box, share);
  const level = (at) => Math.ceil(Math.min(1, columns[at]) * 16) / 16;
  for (let first = 0, end = 0; first < columns.length; first = end) {
    while (end < columns.length && level(end) === level(first)) end++;
    draw(first * COLUMN, (end - first) * COLUMN, level(first));
  }
}

// What is too narrow for a box becomes columns whose height is the time that is busy, so that a
// lane of short kernels shows how idle it is. `look` may set the colours, the names, and which labels fade.
function paintRow(pen, row, scale, top, look = {}) {
  const height = (look.height ?? ROW) - 1;
  const toneOf = (label) => (look.fades?.(label) ? "line" : (look.tone ?? label.tone));
  const strength = +pen.variable("strength");
  const narrow = new Map();
  // The pixels that boxes take from the left and the right of each column.
  const [before, after] = [emptyColumns(scale), emptyColumns(scale)];
  for (const box of within(row, scale)) {
    let [left, right] = [Math.max(scale.x(box.start), -4), Math.min(scale.x(box.end), scale.width + 4)];
    if (box.mix || right - left < NARROWEST_BOX) {
      for (const [label, share] of partsOf(box)) {
        const tone = toneOf(label);
        if (!narrow.has(tone)) narrow.set(tone, emptyColumns(scale));
        cover(narrow.get(tone), scale, box, share);
      }
      continue;
    }
    const tone = toneOf(box.label);
    box.label.shade ??= (hashOf(box.label.name) % 4) * 0.07;
    before[Math.floor(right / COLUMN)] = right % COLUMN;
    after[Math.floor(left / COLUMN)] = COLUMN - (left % COLUMN);
    [left, right] = [left, right].map(Math.round);
    const gap = right - left > 8 && !look.strength ? 0.7 : 0;
    pen.useTint(tone, look.strength ?? strength + box.label.shade).fillRect(left, top, right - left - gap, height);
    if (right - left < 28 || height < 12) continue;
    const from = Math.max(left, 0) + 3;
    pen.use(tone === "line" ? "dim" : (look.ink ?? "ink"));
    writeWithin(pen, look.name?.(box) ?? box.label.name, from, right - from - 2, top + height / 2 + 0.5);
  }
  const filled = emptyColumns(scale);
  for (const [tone, columns] of [...narrow].sort(([a], [b]) => a.localeCompare(b))) {
    pen.useTint(tone, look.strength ?? strength + 0.15);
    columns.forEach((share, at) => {
      const room = COLUMN - before[at] - after[at];
      const [left, right] = [at * COLUMN + before[at], (at + 1) * COLUMN - after[at]].map(Math.round);
      if (share <= 0 || right <= left) return;
      const high = Math.min(Math.max((share * height * COLUMN) / room, filled[at] ? 0 : 1.5), height - filled[at]);
      filled[at] += high;
      pen.fillRect(left, top + height - filled[at], right - left, high);
    });
  }
}

// Round times at least 80 pixels apart, counted from `origin`, each with its text.
function ticksOf(scale, origin) {
  const least = Math.max(1, (80 * lengthOf(scale)) / scale.width);
  const power = 10 ** Math.floor(Math.log10(least));
  const gap = power * [1, 2, 5, 10].find((factor) => power * factor >= least);
  const furthest = Math.max(Math.abs(scale.start - origin), Math.abs(scale.end - origin));
  const [size, unit] = TIME_UNITS.find(([size]) => furthest >= size) ?? [1, "ns"];
  const digits = Math.max(0, Math.ceil(Math.log10(size / gap) - 1e-9));
  const ticks = [];
  for (let at = Math.ceil((scale.start - origin) / gap); origin + at * gap < scale.end; at++) {
    ticks.push([scale.x(origin + at * gap), at ? `${((at * gap) / size).toFixed(digits)} ${unit}` : "0"]);
  }
  return ticks;
}
