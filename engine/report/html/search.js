
// Finds events by name, operator, scope or line. Enter goes from one to the next.
class Search {
  constructor(timeline) {
    this.timeline = timeline;
    this.result = set(el("span.dim"), { id: "matches", role: "status" });
    this.input = set(el("input"), {
      type: "search", placeholder: "Find events ( / )", ariaLabel: "Find events",
      oninput: () => this.update(),
      onkeydown: ({ key, shiftKey }) => {
        if (key === "Enter") this.next(shiftKey ? -1 : 1);
        if (key === "Escape") this.input.blur();
      },
    });
  }

  update() {
    const words = this.input.value.toLowerCase().split(" ").filter(Boolean);
    const known = new Map();
    const lacks = ({ name, operator, scope, place, fullName }) => {
      const text = [name, operator, scope, place, fullName].join(" ").toLowerCase();
      return !words.every((word) => text.includes(word));
    };
    this.fades = words.length ? (label) => known.get(label) ?? known.set(label, lacks(label)).get(label) : null;
    this.matches = !this.fades ? [] : this.timeline.scene.sheet().lanes
      .flatMap((lane) => lane.boxes.filter((box) => box.label && !this.fades(box.label)).map((box) => ({ lane, box })))
      .sort((a, b) => a.box.start - b.box.start);
    this.place = null;
    this.tell();
    this.timeline.redraw();
  }

  tell() {
    const { length } = this.matches;
    const isWhole = this.timeline.scene.sheet().lanes.every((lane) => lane.boxes.every((box) => box.label));
    const found = this.place === null ? `${count(length)} found` : `${count(this.place + 1)} of ${count(length)}`;
    this.result.textContent = !this.fades ? "" : isWhole ? found : `${found} in the kept events`;
  }

  clear() {
    this.input.value = "";
    this.update();
  }

  // Goes to the longest event of that name, in the step that is in view if it has one.
  seek(name) {
    this.input.value = name;
    this.update();
    const { step } = this.timeline;
    const merit = ({ box }) => [[box.label.name, box.label.operator].includes(name), box.start >= step?.start && box.start < step?.end, lengthOf(box)];
    const [best] = this.matches.map((match, place) => [...merit(match), place]).sort((a, b) => b[0] - a[0] || b[1] - a[1] || b[2] - a[2]);
    if (best) this.goTo(best.at(-1));
  }

  next(way) {
    const { length } = this.matches;
    if (!length) return;
    const firstInView = Math.max(0, this.matches.findIndex(({ box }) => box.start >= this.timeline.view.start));
    this.goTo(this.place === null ? firstInView : (this.place + way + length) % length);
  }

  goTo(place) {
    this.place = place;
    this.tell();
    this.timeline.reveal(this.matches[place]);
  }
}
