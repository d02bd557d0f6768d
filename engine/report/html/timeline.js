
// The timeline's state: which scene is shown, which time, and which finding is marked.

const SHORTEST_VIEW = 200;
const FINDING_ROWS = 3;
const ROWS_OF_THREADS = 18;
// An instance is shown in its whole step if it or the saving has at least this share of that.
const VISIBLE_INSTANCE = 1 / 60;
const VISIBLE_SAVING = 0.1;
const HELP = "Drag to pan. Ctrl+scroll, pinch, or W and S zoom; A and D pan. Click an event to keep its details; double-click to zoom to it.";

const shifted = ({ start, end }, ns) => ({ start: start + ns, end: end + ns });
const widened = (time, share) => ({ start: time.start - share * lengthOf(time), end: time.end + share * lengthOf(time) });

class Timeline {
  constructor(scenes, findings) {
    Object.assign(this, { scenes, findings, ranks: scenes.filter((scene) => !scene.is_baseline && !scene.is_slice) });
    this.redraw = () => (this.frameRequest ??= requestAnimationFrame(() => this.draw()));
    this.head = new Pane("head", this.redraw);
    this.main = new Pane("recorded", this.redraw);
    this.below = new Below(this);
    this.search = new Search(this);
    this.overview = set(el("canvas"), { tip: "The whole recording. Click or drag to move the view." });
    this.status = set(el("output"), { id: "view" });
    this.closer = set(el("button.link", "Zoom to it"), { onclick: () => this.frameInstance(this.instance) });
    this.legend = el(".row.legend");
    this.details = set(el("p.dim"), { id: "picked" });
    this.node = set(el("section.card.timeline", this.toolbar(), el(".pane.overview", el(".title", el("b", "Recording")), this.overview),
      this.head.node, this.main.node, this.below.head, this.below.pane.node, this.legend, this.details), { id: "timeline", ariaLabel: "Timeline" });
    for (const pane of this.panes) attachPointer(this, pane);
    attachOverview(this, this.overview);
    attachKeys(this);
    new MutationObserver(this.redraw).observe(document.documentElement, { attributeFilter: ["class"] });
    const [first] = scenes;
    this.open(first, first.is_slice ? first.marks[0] : null);
  }

  get panes() {
    return [this.head, this.main, this.below.pane];
  }

  toolbar() {
    const button = (text, ariaLabel, onclick) => set(el("button", text), { ariaLabel, tip: ariaLabel, onclick });
    const checkbox = (checked) => set(el("input"), { type: "checkbox", checked, onchange: this.redraw });
    this.rankMenu = set(el("select", this.ranks.map(({ title }) => el("option", title))), {
      ariaLabel: "Rank", hidden: this.ranks.length < 2, onchange: () => this.goTo(this.ranks[this.rankMenu.selectedIndex].rank, this.step?.number),
    });
    [this.critical, this.arrows] = [checkbox(false), checkbox(true)];
    this.stepButtons = el(".joined", button("‹", "Previous step", () => this.moveSteps(-1)), button("Step", "Show the whole step", () => this.moveSteps(0)),
      button("›", "Next step", () => this.moveSteps(1)));
    return [el(".row.tools", this.rankMenu, this.stepButtons,
      el(".joined", button("−", "Zoom out", () => this.zoom(1 / 2)), button("All", "Show the whole recording", () => this.frame(this.scene.time)),
        button("+", "Zoom in", () => this.zoom(2))),
      el("label", this.critical, " Critical path"), el("label", this.arrows, " Launch arrows"),
      el(".row.push", this.search.result, this.search.input)), el("p.status", this.status, " ", this.closer)];
  }

  homeOf(finding) {
    const isIt = (mark) => mark.finding === finding && mark.isHome;
    const scene = this.scenes.find((scene) => scene.marks.some(isIt));
    return scene && { scene, mark: scene.marks.find(isIt) };
  }

  // Shows a finding's worst instance; with no mark, a step.
  open(scene, mark, step = scene.step(mark?.step) ?? scene.step(scene.typical_step)) {
    Object.assign(this, { scene, mark, instance: mark?.worst });
    const { lanes } = scene.sheet();
    this.rankMenu.selectedIndex = this.ranks.indexOf(scene);
    this.stepButtons.hidden = !scene.steps.length || scene.is_slice;
    this.critical.parentElement.hidden = !scene.critical().length;
    this.arrows.parentElement.hidden = !lanes.some((lane) => lane.boxes.some((box) => box.launch));
    const tones = new Set([scene.sheet().causes ?? [], lanes].flat().flatMap((lane) => lane.boxes.map((box) => box.label?.tone)));
    this.legend.replaceChildren(...[...tones].filter(Boolean).sort().map((tone) => el("span", swatch(tone), toneName(tone))));
    this.below.offer(this.scenes, scene, mark);
    this.search.update();
    this.pick(null);
    this.laidOutFor = null;
    const worst = mark?.worst;
    const saved = mark?.replay ? step.end - mark.replay.time.end : 0;
    if (scene.is_slice || !(step || worst)) this.frame(scene.time);
    else if (!worst) this.frameStep(step);
    else if (!step) this.frame(widened(worst, 0.5));
    else if (lengthOf(worst) < VISIBLE_INSTANCE * lengthOf(step) && saved < VISIBLE_SAVING * lengthOf(step)) this.frameInstance(worst);
    else this.frame(widened({ start: Math.min(step.start, worst.start), end: Math.max(step.end, worst.end) }, 0.02));
    this.onchoose?.(mark?.finding);
  }

  // False if the page has no events of that rank.
  goTo(rank, number) {
    const scene = rank === undefined ? this.ranks.find((scene) => scene === this.scene) : this.ranks.find((scene) => scene.rank === rank);
    if (scene) this.open(scene, null, number === undefined ? undefined : scene.stepNear(number));
    return Boolean(scene);
  }

  frame({ start, end }) {
    const limits = widened(this.scene.time, 0.02);
    // What is drawn below may last longer than the recording.
    limits.end = Math.max(limits.end, this.furthest ?? 0);
    const length = Math.max(SHORTEST_VIEW, Math.min(end - start, lengthOf(limits)));
    const from = Math.max(limits.start, Math.min((start + end - length) / 2, limits.end - length));
    this.view = { start: from, end: from + length };
    const { steps } = this.scene;
    const held = (step) => (step ? Math.min(step.end, this.view.end) - Math.max(step.start, this.view.start) : -Infinity);
    const central = steps[Math.min(firstAfter(steps, from + length / 2), steps.length - 1)];
    const isWhollySeen = steps.includes(this.step) && held(this.step) >= lengthOf(this.step) / 2;
    if (!isWhollySeen) this.step = central;
    this.isWide = !this.step || length > 4 * lengthOf(this.step) || held(this.step) <= 0;
    if (this.laidOutFor !== (this.isWide ? this.scene : this.step)) this.layOut();
    this.redraw();
  }

  frameStep(step) {
    this.step = step;
    const beside = this.below.choice.other && this.below.choice.place(step)?.time;
    const time = widened({ start: step.start, end: step.start + Math.max(lengthOf(step), beside ? lengthOf(beside) : 0) }, 0.02);
    this.furthest = time.end;
    this.frame(time);
  }

  // With about a step around it at most.
  frameInstance(instance) {
    const { steps } = this.scene;
    const step = steps[firstAfter(steps, instance.start)] ?? instance;
    this.instance = instance;
    this.frame(widened(instance, Math.max(0.2, Math.min(10, lengthOf(step) / lengthOf(instance) / 6))));
  }

  frameHit({ pane, box }) {
    this.frame(widened(shifted(box, this.view.start - pane.scale.start), 0.1));
  }

  moveSteps(way) {
    const step = this.scene.steps[this.scene.steps.indexOf(this.step) + way];
    if (step) this.frameStep(step);
  }

  zoom(factor, share = 0.5) {
    const length = Math.max(SHORTEST_VIEW, lengthOf(this.view) / factor);
    const start = this.view.start + share * (lengthOf(this.view) - length);
    this.frame({ start, end: start + length });
  }

  pan(share) {
    this.frame(shifted(this.view, share * lengthOf(this.view)));
  }

  centreAt(share) {
    const { time } = this.scene;
    this.frame(shifted(this.view, time.start + share * lengthOf(time) - this.view.start - lengthOf(this.view) / 2));
  }

  hover(pane, hit) {
    pane.canvas.tip = hit && this.describe(hit);
    if (hit?.box === this.hovered?.box) return;
    this.hovered = hit;
    this.redraw();
  }

  describe({ strip, box }) {
    return strip.finding && !box.mix ? `${strip.finding.rule}\n${describe(box).trim()}` : describe(box);
  }

  pick(hit) {
    this.picked = hit;
    this.details.textContent = hit ? this.describe(hit).replaceAll("\n", " · ") : HELP;
    this.details.className = hit ? "" : "dim";
    this.redraw();
  }

  // Brings a box into view, opening its lane if need be.
  reveal({ lane, box }) {
    const isSeen = box.start >= this.view.start && box.end <= this.view.end && lengthOf(box) > lengthOf(this.view) / 200;
    if (!isSeen) this.frame(widened(box, 3));
    this.draw();
    if (!this.main.find(box)) {
      lane.isOpen = this.main.showsQuiet = true;
      this.layOut();
      this.draw();
    }
    const place = this.main.find(box);
    if (!place) return;
    const { node } = this.main;
    node.scrollTop = Math.max(place.top + 2 * ROW - node.clientHeight, Math.min(node.scrollTop, place.top - ROW));
    this.pick({ pane: this.main, strip: place.strip, box });
  }

  findingStrips() {
    const marks = this.scene.marks.filter((mark) => mark.claims.boxes.length);
    return marks.filter((mark, at) => at < FINDING_ROWS || mark === this.mark).map((mark) => {
      const finding = this.findings[mark.finding];
      const name = (box) => `${box.start === this.mark?.worst?.start && mark === this.mark ? "worst: " : ""}${duration(lengthOf(box))}`;
      const isBold = this.mark ? mark === this.mark : finding.severity !== "note";
      const look = { tone: "error", strength: isBold ? 1 : 0.4, ink: isBold ? "card" : "ink", name };
      const home = this.homeOf(mark.finding);
      return { lane: mark.claims, title: finding.rule, finding, look,
               onclick: home && (() => this.open(home.scene, home.mark)) };
    });
  }

  // Lanes are chosen for a whole step, so that they keep still while the view moves within it.
  layOut() {
    const { scene, step, isWide } = this;
    const sheet = scene.sheet();
    this.laidOutFor = isWide ? scene : step;
    const time = isWide || scene.is_slice ? scene.time : widened(step, 0.02);
    this.head.show([
      { title: isWide ? "From the start" : `From step ${step.number}` },
      ...stepStrips(scene), ...causeStrips(sheet), ...this.findingStrips()]);
    const threads = new Set(sheet.lanes.filter((lane) => lane.part === "operators").map((lane) => lane.track));
    const room = (lane) => (lane.track === sheet.lanes[0].track ? (sheet.lanes.length <= 3 ? 6 : 4) : Math.max(1, Math.min(3, Math.floor(ROWS_OF_THREADS / threads.size))));
    this.main.showLanes(sheet.lanes, time, (lane) => (lane.part === "runtime calls" ? 1 : room(lane)));
    this.below.layOut(step, time);
    this.redraw();
  }

  statusText() {
    const { scene, step, mark, view, instance } = this;
    const hasCrowd = (least) => this.main.strips.some(({ rows }) => rows?.some((row) => within(row, view).some((box) => box.mix && lengthOf(box) > least)));
    const isOnInstance = instance && instance.end > view.start && instance.start < view.end;
    this.closer.hidden = !isOnInstance || lengthOf(instance) > VISIBLE_INSTANCE * 2 * lengthOf(view);
    const isTypical = step?.number === scene.typical_step && scene.steps.length > 1;
    const where = this.isWide ? "" : `, at step ${step.number}${isTypical ? ", a typical one" : ""}`;
    const rule = this.findings[mark?.finding]?.rule;
    const detailed = scene.detailed_steps ?? [];
    const isDetailed = !detailed.length || (!this.isWide && detailed.includes(step.number));
    return [
      `${duration(lengthOf(view))} in view${where}${scene.isOfSeveral ? `, on ${scene.title}` : ""}.`,
      scene.is_slice && "A snapshot keeps only this part of the timeline; check the profile itself for all of it.",
      scene.averaged && "The profile holds only means, which are laid end to end here.",
      hasCrowd(isDetailed ? lengthOf(view) / 100 : 0) &&
        `Short events are summed up here${isDetailed ? "" : `; the detail is in step ${detailed.toSorted((a, b) => a - b).join(", ")}`}.`,
      scene.tracks_left_out > 0 && `${count(scene.tracks_left_out)} minor threads or streams are left out.`,
      // Evidence may list a whole wait, of which the finding explains only the idle time after it.
      isOnInstance && (instance === mark.worst ? `The worst instance of ${rule} accounts for` : `This instance of ${rule} lasts`) + ` ${duration(lengthOf(instance))}.`,
    ].filter(Boolean).join(" ");
  }

  drawOverview() {
    const { scene, overview, view } = this;
    const pen = penFor(overview, overview.clientWidth, ROW);
    const scale = scaleOf(scene.time, overview.clientWidth);
    pen.use("well").fillRect(0, 3, scale.width, ROW - 6);
    paintRow(pen, (scene.sheet().causes ?? scene.stepLane).rows()[0] ?? [], scale, 3, { strength: 1, height: ROW - 5 });
    const [left, right] = [Math.max(1, scale.x(view.start)), Math.min(scale.width - 1, scale.x(view.end))];
    pen.use("card", 0.55).fillRect(0, 0, left, ROW);
    pen.fillRect(right, 0, scale.width, ROW);
    pen.use("ink").strokeRect(left - 0.5, 0.5, Math.max(right - left, 1) + 1, ROW - 1);
  }

  draw() {
    cancelAnimationFrame(this.frameRequest);
    this.frameRequest = null;
    const { scene, view, head, main, mark } = this;
    if (!head.canvas.clientWidth) return;
    const ticks = ticksOf(scaleOf(view, head.canvas.clientWidth), this.isWide ? 0 : this.step.start);
    const { fades } = this.search;
    const pens = [head.draw(view, ticks), main.draw(view, ticks, fades, mark && ((pen) => paintClaims(pen, main, mark))), this.below.draw(view, ticks, fades)];
    for (const [x, text] of ticks) if (x + 4 + pens[0].measureText(text).width < head.scale.width) pens[0].use("dim").fillText(text, x + 4, ROW / 2 + 2);
    if (this.critical.checked && scene.critical().length) paintCriticalPath(pens[1], main, scene.critical());
    if (this.instance) paintEdges(pens[1], main, this.instance);
    paintLaunches(pens[1], main, scene.sheet().lanes, this.hovered ?? this.picked, this.arrows.checked && !this.critical.checked && !this.isWide);
    this.panes.forEach((pane, at) => {
      for (const hit of [this.picked, this.hovered]) if (hit?.pane === pane && pens[at]) paintOutline(pens[at], pane, hit.box);
    });
    this.drawOverview();
    const status = this.statusText();
    if (this.status.textContent !== status) this.status.textContent = status;
  }
}
