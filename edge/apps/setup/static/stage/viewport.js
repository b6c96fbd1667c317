// Zooming and panning. A `point` is in pixels from the stage's top left; a `place` is in picture fractions.

import { state, update } from "../actions/state.js";
import { clamp } from "../model/shapes.js";

const MARGIN_PX = 16; // so that a handle on the picture's edge can be gripped
const MOST_ZOOM = 40;

/** Where the picture lies on the stage. At a zoom of 1 all of it fits. */
export function pictureRect() {
  const { stageSize, view, work } = state;
  const { size } = work.picture;
  const fit = Math.min(...[0, 1].map((axis) => Math.max(stageSize[axis] - 2 * MARGIN_PX, 1) / size[axis]));
  return rectAround(view.centre, [size[0] * fit * view.zoom, size[1] * fit * view.zoom], stageSize);
}

/** A picture of this size, with `place` at the middle of a window. */
export function rectAround(place, [width, height], windowSize) {
  const [left, top] = [windowSize[0] / 2 - place[0] * width, windowSize[1] / 2 - place[1] * height];
  return {
    left,
    top,
    width,
    height,
    pointOf: ([x, y]) => [left + x * width, top + y * height],
    placeOf: ([x, y]) => [(x - left) / width, (y - top) / height],
  };
}

export const stageMiddle = () => state.stageSize.map((side) => side / 2);

/** Zooms by a factor, and brings what was under one point to another. */
export function moveView(factor, from = stageMiddle(), to = from) {
  const rect = pictureRect();
  const zoom = clamp(state.view.zoom * factor, 1, MOST_ZOOM);
  const place = rect.placeOf(from);
  const centre = [rect.width, rect.height].map((side, axis) => {
    const [newSide, half] = [(side * zoom) / state.view.zoom, state.stageSize[axis] / 2];
    // When zoomed, even the picture's corner can be brought to the middle, away from the stage's edge.
    const reach = Math.min(0.5, zoom - 1);
    return clamp(place[axis] + (half - to[axis]) / newSide, 0.5 - reach, 0.5 + reach);
  });
  update({ view: { zoom, centre } });
}

export const fitView = () => moveView(0);
