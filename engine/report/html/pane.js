
// Strips under one another, with their titles on the left. A strip has a `lane`, a `title` and a
// `look` for paintRow. One that is not open shows `room` rows at most.

const STRIP_GAP = 3;
const ROOM_FOR_ARROWS = 12;
// With more lanes than this, those that are busy for less than this share of the time are folded.
const FEW_LANES = 7;
const QUIET = 0.01;

// The rows that fit. Outer ones that only repeat one box over the whole view give way first.
function rowsInView({ lane, isOpen, levels }, view) {
  if (isOpen) return lane.rows();
  const rows = lane.briefRows();
  const fills = (row) => {
    const box = row[firstAfter(row, view.start)];
    return box && Math.min(box.end, view.end) - Math.max(box.start, view.start) > 0.85 * lengthOf(view);
  };
  let first = 0;
  while (first + levels < rows.length && fills(rows[first + 1]) && within(rows[first + levels], view).length) first++;
  return rows.slice(first, first + levels);
}

const depthIn = (rows, time) => rows.findLastIndex((row) => row[firstAfter(row, time.start)]?.start < time.end) + 1;

const busyIn = (lane, time) => sum(within(lane.rows()[0], time).flatMap((box) => partsOf(box).map(([, share]) => share * lengthOf(box))));

// Also a thread that only sits in a library's Python, such as a progress bar's.
function quietLanes(lanes, time) {
  const isAtWork = (lane) => (lane.part === "Python" ? lane.boxes.some((box) => box.label?.tone === "python")
                                                     : lanes.length <= FEW_LANES || busyIn(lane, time) >= QUIET * lengthOf(time));
  // The threads that drive and launch come before the first stream.
  const leading = lanes.slice(0, Math.max(0, lanes.findIndex((lane) => !lane.part)) + 1);
  const working = new Set([...leading, ...lanes.filter(isAtWork)].map((lane) => lane.track));
  return lanes.filter((lane) => !working.has(lane.track));
}

function stripsOf(lanes, time, room) {
  return lanes.map((lane, at) => {
    const isFirst = lanes[at - 1]?.track !== lane.track;
    const levels = Math.max(1, Math.min(depthIn(lane.briefRows(), time), room(lane)));
    const below = lane.part && lanes[at + 1]?.boxes.some((box) => box.launch) ? ROOM_FOR_ARROWS : 0;
    return { lane, levels, below, isFirst, title: isFirst ? lane.title : "", part: lane.part, canOpen: depthIn(lane.rows(), time) > levels };
  });
}

class Pane {
  constructor(kind, redraw) {
    this.redraw = redraw;
    this.titles = el(".titles");
    this.canvas = el("canvas");
    this.node = set(el(`.pane.${kind}`, this.titles, this.canvas), { onscroll: redraw, pane: this });
    this.strips = [];
    new ResizeObserver(redraw).observe(this.node);
  }

  show(strips) {
    this.strips = strips;
    this.height = 0;
    this.titles.replaceChildren(...strips.map((strip) => {
      strip.isOpen = Boolean(strip.lane?.isOpen);
      strip.top = this.height;
      strip.height = (strip.isOpen ? strip.lane.rows().length : (strip.levels ?? 1)) * ROW + STRIP_GAP + (strip.below ?? 0);
      this.height += strip.height;
      return this.titleOf(strip);
    }));
  }

  // Those that have anything during `time`, after the `first` strips.
  showLanes(all, time, room, first = []) {
    const lanes = all.filter((lane) => depthIn(lane.rows(), time));
    const quiet = quietLanes(lanes, time);
    const onclick = () => {
      this.showsQuiet = !this.showsQuiet;
      this.showLanes(all, time, room, first);
      this.redraw();
    };
    const fold = { part: `${this.showsQuiet ? "▴ hide" : "▸"} ${count(new Set(quiet.map((lane) => lane.track)).size)} nearly idle`, isFirst: true, onclick };
    const shown = lanes.filter((lane) => this.showsQuiet || !quiet.includes(lane));
    this.show([...first, ...stripsOf(shown, time, room), ...(quiet.length ? [fold] : [])]);
  }

  titleOf(strip) {
    const { title, part, lane, canOpen, isOpen } = strip;
    const toggle = () => {
      lane.isOpen = !isOpen;
      this.show(this.strips);
      this.titles.children[this.strips.indexOf(strip)].focus({ preventScroll: true });
      this.redraw();
    };
    const onclick = strip.onclick ?? (canOpen || isOpen ? toggle : null);
    const sign = canOpen || isOpen ? (isOpen ? "▾ " : "▸ ") : "";
    const both = title && part && strip.height > 1.8 * ROW;
    const lines = [title && el("b", both ? "" : sign, title), part && (both || !title) && el("span", sign, part)];
    const tip = [[lane?.title ?? title, part].filter(Boolean).join(": "), sign && (isOpen ? "Click for fewer rows." : "Click for all rows.")];
    return set(el(`${onclick ? "button" : ""}.title${strip.isFirst ? ".first" : ""}`, lines),
               { onclick, tip: tip.join("\n").trim(), ariaExpanded: sign ? isOpen : null, style: { height: `${strip.height}px` } });
  }

  // Gives the pen, with its origin at the top of the first strip, for what is drawn on top.
  draw(view, ticks, fades, paintBehind) {
    const height = Math.min(this.height, this.node.clientHeight);
    const pen = penFor(this.canvas, this.canvas.clientWidth, height);
    this.scale = scaleOf(view, this.canvas.clientWidth);
    pen.use("line", 0.6);
    for (const [x] of ticks) pen.fillRect(Math.round(x), 0, 1, height);
    pen.translate(0, -this.node.scrollTop);
    paintBehind?.(pen);
    for (const strip of this.strips) {
      if (!strip.lane) continue;
      strip.rows = strip.levels ? rowsInView(strip, view) : strip.lane.rows().slice(0, 1);
      if (strip.isFirst) pen.use("line").fillRect(0, strip.top, this.scale.width, 1);
      strip.rows.forEach((row, level) => {
        const top = this.topOf(strip, level);
        const isSeen = top + ROW > this.node.scrollTop && top < this.node.scrollTop + height;
        if (isSeen) paintRow(pen, row, this.scale, top, strip.look ?? { fades });
      });
    }
    return pen;
  }

  topOf(strip, level) {
    return strip.top + STRIP_GAP - 1 + level * ROW;
  }

  // Where a box is drawn; nothing if it is not.
  find(box) {
    for (const strip of this.strips) {
      const level = strip.rows?.findIndex((row) => within(row, { start: box.start - 1, end: box.end + 1 }).includes(box));
      if (level >= 0) return { strip, top: this.topOf(strip, level) };
    }
  }

  // The box under the pointer, or within a few pixels of it.
  hit({ clientX, clientY }) {
    const { left, top } = this.canvas.getBoundingClientRect();
    const [x, y] = [clientX - left, clientY - top + this.node.scrollTop];
    const strip = this.strips.findLast((strip) => strip.top <= y);
    const row = strip?.rows?.[Math.floor(Math.max(0, y - this.topOf(strip, 0)) / ROW)] ?? [];
    const time = this.scale.time(x);
    const distance = (box) => Math.max(box.start - time, time - box.end);
    const [box] = within(row, { start: this.scale.time(x - 3), end: this.scale.time(x + 3) }).sort((a, b) => distance(a) - distance(b));
    return box && { pane: this, strip, box };
  }
}
