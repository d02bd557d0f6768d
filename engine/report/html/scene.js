
// Decodes what html_scene.cc writes. A box has a start, an end and a label. A crowd stands for
// `count` short boxes, and has a `mix` of labels with their times in place of a label.

const MOST_ROWS = 80;
const LABEL_FIELDS = ["tone", "name", "kind", "operator", "inputs", "place", "scope", "fullName"];

function once(make) {
  let made;
  return () => (made ??= make());
}

const lengthOf = ({ start, end }) => end - start;
const interval = ([start, end]) => ({ start, end });

// The place of the first of the ordered `boxes` that ends after `time`.
function firstAfter(boxes, time) {
  let [low, high] = [0, boxes.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (boxes[middle].end > time) high = middle;
    else low = middle + 1;
  }
  return low;
}

// Those of a row that touch `view`.
function within(row, view) {
  const first = firstAfter(row, view.start);
  let end = first;
  while (end < row.length && row[end].start < view.end) end++;
  return row.slice(first, end);
}

// Each box takes the first row that is free, which for nested ones is their depth. On a stream a
// kernel may start just before the last has ended, and still belongs in its row.
function stackRows(boxes, isStream) {
  const rows = [];
  for (const box of boxes) {
    const row = rows.find((row) => row.at(-1).end <= box.start || (isStream && row.at(-1).end < box.end));
    if (row) row.push(box);
    else if (rows.length < MOST_ROWS) rows.push([box]);
  }
  return rows;
}

// The user's frames, and the outermost library calls that do not lead to any of those.
function userFrames(boxes) {
  const [open, parents, leadToUser] = [[], new Map(), new Set([undefined])];
  const isLibrary = (frame) => frame.label.tone === "library";
  const frames = boxes.filter((box) => box.label);
  for (const frame of frames) {
    while (open.length && open.at(-1).end <= frame.start) open.pop();
    parents.set(frame, open.at(-1));
    open.push(frame);
    if (isLibrary(frame)) continue;
    for (let outer = frame; !leadToUser.has(outer); outer = parents.get(outer)) leadToUser.add(outer);
  }
  if (frames.every(isLibrary)) return boxes;
  return frames.filter((frame) => !isLibrary(frame) || (!leadToUser.has(frame) && leadToUser.has(parents.get(frame))));
}

function laneOf(boxes, facts = {}) {
  boxes.sort((a, b) => a.start - b.start || b.end - a.end);
  const rows = once(() => stackRows(boxes, facts.part === ""));
  return { ...facts, boxes, rows, briefRows: facts.part === "Python" ? once(() => stackRows(userFrames(boxes))) : rows };
}

function decodeLane({ boxes: numbers = [], crowds = [], launches, track, title, part = "" }, labels) {
  const boxes = [];
  for (let at = 0, start = 0; at < numbers.length; at += 3) {
    start += numbers[at];
    const box = { start, end: start + numbers[at + 1], label: labels[numbers[at + 2]] };
    const place = (2 * at) / 3;
    if (launches?.[place] >= 0) box.launch = { lane: launches[place], time: start - launches[place + 1] };
    boxes.push(box);
  }
  let start = 0;
  for (const [later, ns, count, ...parts] of crowds) {
    start += later;
    const mix = parts.flatMap((part, at) => (at % 2 ? [] : [[labels[part], parts[at + 1]]]));
    boxes.push({ start, end: start + ns, count, mix });
  }
  return laneOf(boxes, { track, title, part });
}

// A long run lacks most of its steps. A crowd stands for those between two that it has.
function stepLaneOf(steps) {
  const crowds = steps.slice(1).flatMap((step, at) => {
    const [start, count] = [steps[at].end, step.number - steps[at].number - 1];
    return count && start < step.start ? { start, end: step.start, count, mix: [[step.label, step.start - start]] } : [];
  });
  return laneOf([...steps, ...crowds]);
}

function decodeScene(raw) {
  const labels = [];
  for (let at = 0; at < raw.labels.length; at += LABEL_FIELDS.length) {
    labels.push(Object.fromEntries(LABEL_FIELDS.map((field, place) => [field, raw.words[raw.labels[at + place]]])));
  }
  const lane = (each) => decodeLane(each, labels);
  const sheet = ({ causes, lanes }) => ({ causes: causes && lane(causes), lanes: lanes.map(lane) });
  const replay = (each) => each && { ...each, time: interval(each.time), sheet: once(() => sheet(each)) };
  const steps = raw.steps.map(([number, start, ns, remark]) => {
    const name = `step ${number}${remark && ` (${remark})`}`;
    return { number, start, end: start + ns, label: { tone: "range", name: `${name}: ${duration(ns)}`, kind: "step" } };
  });
  return {
    ...raw,
    isOfSeveral: raw.title !== "this run",
    time: interval(raw.time),
    steps,
    stepLane: stepLaneOf(steps),
    step: (number) => steps.find((step) => step.number === number),
    stepNear: (number) => steps.toSorted((a, b) => Math.abs(a.number - number) - Math.abs(b.number - number))[0],
    names: once(() => new Set(labels.flatMap(({ name, operator }) => [name, operator]).filter(Boolean))),
    sheet: once(() => sheet(raw)),
    critical: once(() => (raw.critical ?? []).map(lane)),
    allFixes: replay(raw.all_fixes),
    marks: raw.marks.map((mark) => ({
      finding: mark.finding,
      step: mark.step,
      isHome: mark.step >= 0 || Boolean(mark.worst),
      worst: mark.worst && interval(mark.worst),
      claims: lane(mark),
      replay: replay(mark.replay),
      whyNoReplay: mark.why_no_replay,
    })),
  };
}

// What a box says when it is pointed at.
function describe(box) {
  const when = `${duration(lengthOf(box))}, from ${(box.start / 1e6).toFixed(3)} ms`;
  if (box.mix) {
    const parts = box.mix.map(([label, ns]) => `${toneName(label.tone) || "in all"} ${duration(ns)}`);
    return [`${count(box.count)} short, not kept one by one`, when, ...parts].join("\n");
  }
  const { tone, name, kind, operator, inputs, place, scope, fullName } = box.label;
  return [
    name || toneName(tone),
    kind && kind !== "step" ? `${kind}, ${when}` : when,
    box.launch && `launched ${duration(Math.max(0, box.start - box.launch.time))} earlier`,
    operator && `operator: ${operator}`,
    inputs && `inputs: ${inputs}`,
    scope && `scope: ${scope}`,
    place && `at ${place}`,
    fullName,
  ].filter(Boolean).join("\n");
}
