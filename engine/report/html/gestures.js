
// Turns the mouse, fingers and keys into calls of a Timeline. The keys are Perfetto's.

const DRAG_PIXELS = 4;

function attachPointer(timeline, pane) {
  const { canvas } = pane;
  const pointers = new Map();
  let moved = 0;
  const shareAt = (clientX) => (clientX - canvas.getBoundingClientRect().left) / canvas.clientWidth;

  canvas.onpointerdown = (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
    moved = 0;
  };
  canvas.onpointermove = (event) => {
    const before = pointers.get(event.pointerId);
    if (!before) return timeline.hover(pane, pane.hit(event));
    const other = [...pointers.values()].find((each) => each !== before);
    pointers.set(event.pointerId, event);
    moved += Math.abs(event.clientX - before.clientX) + Math.abs(event.clientY - before.clientY);
    if (moved < DRAG_PIXELS) return;
    timeline.hover(pane, null);
    if (other) {
      const apart = ({ clientX }) => Math.max(20, Math.abs(clientX - other.clientX));
      timeline.zoom(apart(event) / apart(before), shareAt(other.clientX));
    } else {
      timeline.pan((before.clientX - event.clientX) / canvas.clientWidth);
      if (event.pointerType === "mouse") pane.node.scrollTop += before.clientY - event.clientY;
    }
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
  canvas.onpointerleave = () => timeline.hover(pane, null);
  canvas.onclick = (event) => moved < DRAG_PIXELS && timeline.pick(pane.hit(event));
  canvas.ondblclick = (event) => {
    const hit = pane.hit(event);
    if (hit) timeline.frameHit(hit);
    else timeline.zoom(2, shareAt(event.clientX));
  };
  canvas.addEventListener("wheel", (event) => {
    const sideways = event.shiftKey ? event.deltaX || event.deltaY : Math.abs(event.deltaX) > Math.abs(event.deltaY) && event.deltaX;
    // A pinch on a touchpad comes as small turns with Ctrl.
    if (event.ctrlKey || event.metaKey) timeline.zoom(Math.exp(-Math.max(-40, Math.min(event.deltaY, 40)) / 100), shareAt(event.clientX));
    else if (sideways) timeline.pan(sideways / canvas.clientWidth);
    else return;
    event.preventDefault();
  }, { passive: false });
}

function attachOverview(timeline, canvas) {
  const centre = (event) => timeline.centreAt((event.clientX - canvas.getBoundingClientRect().left) / canvas.clientWidth);
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    centre(event);
  };
  canvas.onpointermove = (event) => canvas.hasPointerCapture(event.pointerId) && centre(event);
}

// Keys work anywhere while the timeline is on the screen, except those that the page needs itself.
function attachKeys(timeline) {
  let share = 0.5;
  timeline.node.addEventListener("pointermove", ({ clientX }) => {
    const { left, width } = timeline.head.canvas.getBoundingClientRect();
    share = Math.max(0, Math.min(1, (clientX - left) / width));
  });
  timeline.node.addEventListener("pointerleave", () => (share = 0.5));
  const actions = [
    [["w", "+", "="], () => timeline.zoom(1.5, share)],
    [["s", "-"], () => timeline.zoom(1 / 1.5, share)],
    [["a", "arrowleft"], () => timeline.pan(-0.15)],
    [["d", "arrowright"], () => timeline.pan(0.15)],
    [[","], () => timeline.moveSteps(-1)],
    [["."], () => timeline.moveSteps(1)],
    [["0"], () => timeline.moveSteps(0)],
    [["f"], () => timeline.picked && timeline.frameHit(timeline.picked)],
    [["c"], () => timeline.critical.click()],
    [["/"], () => timeline.search.input.focus()],
    [["escape"], () => timeline.pick(null)],
  ];
  document.addEventListener("keydown", (event) => {
    const { top, bottom } = timeline.node.getBoundingClientRect();
    if (event.ctrlKey || event.metaKey || event.altKey || top > innerHeight || bottom < 0) return;
    if (event.target.matches("input[type=search], select") || (event.key.startsWith("Arrow") && event.target.matches("pre, .scroll"))) return;
    const [, act] = actions.find(([keys]) => keys.includes(event.key.toLowerCase())) ?? [];
    if (!act) return;
    event.preventDefault();
    act();
  });
}
