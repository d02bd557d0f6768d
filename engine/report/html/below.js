
// The pane under the recording: its step replayed with a fix, the baseline, or another rank.

const CAUSE_LOOK = { strength: 1, ink: "on-solid", name: ({ label }) => toneName(label.tone) };
// Steps that run at the same time need a row each.
const stepStrips = (scene) => (scene?.steps.length ? [{ lane: scene.stepLane, title: "Steps", look: {}, levels: Math.min(4, scene.stepLane.rows().length) }] : []);
const causeStrips = ({ causes }) => (causes ? [{ lane: causes, title: "Time goes to", look: CAUSE_LOOK }] : []);

// [cause, ns] of the part of a lane of causes that lies in `time`.
function causesDuring(lane, time) {
  const totals = new Map();
  for (const box of within(lane.rows()[0] ?? [], time)) {
    const ns = Math.min(box.end, time.end) - Math.max(box.start, time.start);
    for (const [{ tone }, share] of partsOf(box)) totals.set(tone, (totals.get(tone) ?? 0) + ns * share);
  }
  return [...totals];
}

// A choice has a title, and `place`, which gives its sheet and the step in it that goes with `step`.
function replayChoice(title, scene, replay, worst) {
  const place = () => ({ sheet: replay.sheet(), own: scene.step(replay.step), time: replay.time });
  return { title, name: "replayed", replay, worst, place };
}

function sceneChoice(other) {
  const place = (own) => {
    const time = other.is_baseline ? other.step(other.typical_step) : other.step(own?.number);
    return own && time && { sheet: other.sheet(), own, time };
  };
  return { title: other.title[0].toUpperCase() + other.title.slice(1), name: other.title, other, place };
}

class Below {
  constructor(timeline) {
    this.timeline = timeline;
    this.pane = new Pane("below", timeline.redraw);
    this.menu = set(el("select"), { ariaLabel: "What is drawn below", onchange: () => this.choose(this.choices[this.menu.selectedIndex], true) });
    this.bars = el("div");
    this.remark = el("span.dim");
    this.link = set(el("button.link"), { onclick: () => timeline.frameStep(this.placed.own) });
    this.head = set(el(".versus", el("div", this.menu, el("span", this.remark, this.link)), this.bars), { id: "below" });
  }

  // Offers what goes with the scene and the chosen finding, and takes the most telling.
  offer(scenes, scene, mark) {
    const others = scenes.filter((other) => other !== scene && !other.is_slice && (!other.is_baseline || other.rank === scene.rank)).map(sceneChoice);
    const title = mark?.replay?.needs_other_fixes ? "With this fix and the other waits gone" : "With this fix";
    const own = mark?.replay && replayChoice(title, scene, mark.replay, mark.worst);
    const all = scene.allFixes && replayChoice("With all fixes", scene, scene.allFixes);
    const baseline = others.find(({ other }) => other.is_baseline);
    const usual = others.find(({ other }) => other.is_usual);
    const first = mark ?? scene.marks[0];
    const isAboutRanks = first?.isHome && !first.worst && (mark || first.finding === 0);
    this.choices = [own, all, ...others, { title: "Nothing below" }].filter(Boolean);
    this.menu.replaceChildren(...this.choices.map(({ title }) => el("option", title)));
    this.whyNoReplay = mark?.whyNoReplay ?? "";
    this.menu.hidden = this.choices.length === 1;
    this.head.hidden = this.menu.hidden && !this.whyNoReplay;
    this.choose(own || baseline || (isAboutRanks && usual) || (!mark && all) || this.choices.at(-1));
  }

  choose(choice, goesThere) {
    this.choice = choice;
    this.menu.selectedIndex = this.choices.indexOf(choice);
    if (goesThere && choice.replay) this.timeline.frameStep(this.timeline.scene.step(choice.replay.step));
    if (goesThere) this.timeline.layOut();
  }

  // `time` is what the pane above has laid its lanes out for.
  layOut(step, time) {
    const { scene } = this.timeline;
    const { replay, other, name } = this.choice;
    this.placed = this.choice.place?.(step);
    this.pane.node.hidden = !this.placed;
    this.bars.replaceChildren();
    if (!this.placed) return;
    const { sheet, own, time: theirs } = this.placed;
    const during = replay ? theirs : shifted(time, theirs.start - own.start);
    // Room is short here. Runtime calls stay only on a thread that has nothing else.
    const isAlone = (lane) => !sheet.lanes.some((other) => other !== lane && other.track === lane.track);
    const lanes = sheet.lanes.filter((lane) => lane.part !== "runtime calls" || isAlone(lane));
    this.pane.showLanes(lanes, during, (lane) => (lane.track === lanes[0].track ? 2 : 1), [...stepStrips(other), ...causeStrips(sheet)]);
    this.bars.append(pairedBars([
      [`${replay ? "recorded" : scene.title}, step ${own.number}`, causesDuring(scene.sheet().causes, own), lengthOf(own)],
      [replay ? name : `${name}, step ${theirs.number}`, causesDuring(sheet.causes, theirs), lengthOf(theirs)],
    ]));
  }

  tell(words, link = "") {
    this.remark.textContent = words;
    set(this.link, { textContent: link, hidden: !link });
  }

  draw(view, ticks, fades) {
    if (!this.choice.replay) this.tell(this.whyNoReplay);
    if (!this.placed) return;
    const { own, time } = this.placed;
    const { replay, worst } = this.choice;
    // Close up, the same work should lie under the instance, however far the fix has moved it.
    const isClose = worst && lengthOf(view) < lengthOf(own) / 2 && worst.end > view.start && worst.start < view.end;
    const pen = this.pane.draw(shifted(view, isClose ? replay.shift : time.start - own.start), ticks, fades);
    if (!replay) return pen;
    const saved = own.end - time.end;
    const isSeen = own.end > view.start && own.start < view.end;
    const step = `${own.number}${this.timeline.scene.isOfSeveral ? ` of ${this.timeline.scene.title}` : ""}`;
    const moved = isClose && replay.shift ? " Here it is lined up with the instance." : "";
    if (isSeen) this.tell(`Step ${step} is ${saved > 0 ? duration(saved) : "no"} shorter. ${replay.remark}${moved} `, lengthOf(view) < lengthOf(own) / 2 ? "See the whole step" : "");
    else this.tell(`Only step ${step} is replayed. `, "Go there");
    if (saved > 0 && !isClose) paintSaving(pen, this.pane, { start: time.end, end: own.end });
    return pen;
  }
}
