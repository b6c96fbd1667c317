// The page's keys. docs/setup.md lists them.

import {
  cancelSketch,
  chooseTool,
  finishSketch,
  nudge,
  removeSelected,
  selected,
} from "../actions/editing.js";
import { redo, undo } from "../actions/history.js";
import { save } from "../actions/saving.js";
import { state, update } from "../actions/state.js";
import { gestureAt } from "./gestures.js";
import { cancelGesture } from "./pointers.js";
import { fitView, moveView, stageMiddle } from "./viewport.js";

export const ARROWS = { ArrowLeft: [-1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowRight: [1, 0] };
export const ZOOM_STEP = 1.6;
const PAN_STEP_PX = 8;
const SHIFTED_STEPS = 10;

export function onKey(event) {
  if (!state.work || state.conflict) return;
  const action = state.isDragging ? event.key === "Escape" && cancelGesture : actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
}

function actionFor(event) {
  const { key, shiftKey, target } = event;
  if (event.ctrlKey || event.metaKey)
    return { z: shiftKey ? redo : undo, y: redo, s: save }[key.toLowerCase()];
  if (event.altKey || target.matches("input, select") || !state.work.picture) return null;
  const isOnStage = target.matches(".surface");
  const { sketch } = state.work.draft;
  if (key in ARROWS) {
    const [dx, dy] = ARROWS[key].map((step) => step * (shiftKey ? SHIFTED_STEPS : 1));
    return selected() ? () => nudge(dx, dy) : isOnStage && (() => pan(dx, dy));
  }
  return {
    Delete: selected() && removeSelected,
    Backspace: selected() && removeSelected,
    F2: () => document.getElementById("pot-name")?.select(),
    Enter: sketch && !target.matches("button") && finishSketch,
    Escape: sketch ? cancelSketch : selected() ? () => update({ selection: null }) : () => chooseTool(null),
    " ": isOnStage && tapTheMiddle,
    "+": () => moveView(ZOOM_STEP),
    "=": () => moveView(ZOOM_STEP),
    "-": () => moveView(1 / ZOOM_STEP),
    0: fitView,
  }[key];
}

function pan(dx, dy) {
  const [x, y] = stageMiddle();
  moveView(1, [x + dx * PAN_STEP_PX, y + dy * PAN_STEP_PX], [x, y]);
}

/** With the arrows to pan, this places anything without a mouse. */
function tapTheMiddle() {
  gestureAt(stageMiddle(), false).tap?.();
}
