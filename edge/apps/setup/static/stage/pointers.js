// Tells taps, drags and pinches apart. A second finger calls off whatever the first had begun.

import { distance, midpoint } from "../model/shapes.js";
import { gestureAt, panning } from "./gestures.js";
import { moveView } from "./viewport.js";

// A pointer must travel this far before a tap becomes a drag.
const SLOP_PX = { touch: 6, other: 3 };
const WHEEL_LINE_PX = 16;
const ZOOM_PER_WHEEL_PX = 0.002;
const ZOOM_PER_TRACKPAD_PX = 0.01;

const pointers = new Map();
/** { gesture, start, isDrag }, or null during and after a pinch. */
let current = null;

function pointOf(event) {
  const { left, top } = event.currentTarget.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

export function cancelGesture() {
  current?.gesture.cancel?.();
  current = null;
}

function onPointerDown(event) {
  const start = pointOf(event);
  event.currentTarget.setPointerCapture(event.pointerId);
  cancelGesture();
  if (event.isPrimary) pointers.clear(); // of any whose end was missed
  pointers.set(event.pointerId, start);
  if (pointers.size > 1) return;
  const isPan = event.button !== 0 || event.shiftKey;
  const gesture = isPan ? panning(start) : gestureAt(start, event.pointerType === "touch");
  current = { gesture, start, isDrag: false };
}

function onPointerMove(event) {
  if (!pointers.has(event.pointerId)) return;
  const before = [...pointers.values()];
  const point = pointOf(event);
  pointers.set(event.pointerId, point);
  if (pointers.size === 2) {
    const after = [...pointers.values()];
    const factor = Math.max(distance(...after), 1) / Math.max(distance(...before), 1);
    moveView(factor, midpoint(...before), midpoint(...after));
  } else if (current) {
    current.isDrag ||= distance(current.start, point) > (SLOP_PX[event.pointerType] ?? SLOP_PX.other);
    if (current.isDrag) current.gesture.drag(point);
  }
}

function onPointerUp(event) {
  pointers.delete(event.pointerId);
  if (current?.isDrag) current.gesture.drop?.();
  else current?.gesture.tap?.();
  current = null;
}

function onPointerCancel(event) {
  pointers.delete(event.pointerId);
  cancelGesture();
}

function onWheel(event) {
  event.preventDefault();
  const pixels = event.deltaY * (event.deltaMode ? WHEEL_LINE_PX : 1);
  moveView(Math.exp(-pixels * (event.ctrlKey ? ZOOM_PER_TRACKPAD_PX : ZOOM_PER_WHEEL_PX)), pointOf(event));
}

export const pointerHandlers = {
  onPointerDown,
  onPointerMove,
  onPointerUp,
  onPointerCancel,
  onWheel,
  // Chromium would take a quick stroke for a fling, and the next tap on a button for stopping it.
  onTouchMove: (event) => event.cancelable && event.preventDefault(),
  onContextMenu: (event) => event.preventDefault(),
};
