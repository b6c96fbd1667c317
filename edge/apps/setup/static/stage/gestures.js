// What a press on the stage begins. A gesture has `drag(point)`, and may have `tap`, `drop` and `cancel`.

import { addShape, selected, toolAfterDrawing } from "../actions/editing.js";
import { beginDrag } from "../actions/history.js";
import { state, tell, update } from "../actions/state.js";
import { SCALE_POINTS } from "../model/draft.js";
import { isSameItem, shapeOf, withHandleAt, withNew, withShape } from "../model/items.js";
import {
  centreOf,
  clamp,
  distance,
  dragged,
  handlesOf,
  inPicture,
  MOST_CORNERS,
  moved,
  rounded,
} from "../model/shapes.js";
import { handleAt, itemAt, strokeAt } from "./hits.js";
import { moveView, pictureRect } from "./viewport.js";

const REACH_PX = { touch: 24, other: 12 };
const TAPPED_SHAPE_SIDE = 0.14; // of the picture's width, until there is a shape to copy
const STROKE_STEP_PX = 2;
const MOST_STROKE_POINTS = 5000;

export function gestureAt(start, isTouch) {
  const { tool, step, work } = state;
  const { scale, sketch } = work.draft;
  const rect = pictureRect();
  const reachPx = isTouch ? REACH_PX.touch : REACH_PX.other;
  const isOnPicture = rect.placeOf(start).every((share) => share === clamp(share));
  if (state.isAiming) update({ isAiming: false });

  if (sketch) return placingCorner(start, sketch.kind);
  if (tool?.brush === "eraser") return erasing(start, reachPx / 3);
  if (tool?.brush) return isOnPicture ? painting(start, tool.brush === "leaf") : panning(start);
  const handle = handleAt(start, rect, reachPx);
  if (handle) return resizing(start, handle);
  if (step === "scale" && scale[scale.way]?.length < SCALE_POINTS[scale.way] && isOnPicture) {
    return placingScalePoint(start);
  }
  const item = itemAt(start, rect);
  // The grid and the area fill the picture, so a drag on them pans until they have been selected.
  const isGripped = item?.index !== undefined || (item && !tool && isSameItem(item, selected()));
  if (isGripped) return moving(start, item);
  if (tool?.form === "polygon") return placingCorner(start, tool.kind);
  if (tool && isOnPicture) return drawing(start, tool);
  return { ...panning(start), tap: () => update({ selection: item }) };
}

export function panning(start) {
  let last = start;
  return {
    drag(point) {
      moveView(1, last, point);
      last = point;
    },
  };
}

const placeOf = (point) => pictureRect().placeOf(point);

/** A gesture that changes the draft. `change(draft, point)` gives the new draft, and changes to the state. */
function changing(change) {
  const { before, show, keep, cancel } = beginDrag();
  return { drag: (point) => show(...change(before, point)), drop: keep, cancel };
}

/** One that shows from the moment of the press, so that a tap leaves a mark as a drag does. */
function marking(start, change) {
  const gesture = changing(change);
  gesture.drag(start);
  return { ...gesture, tap: gesture.drop };
}

function travel(start, point) {
  const [from, to] = [placeOf(start), placeOf(point)];
  return [to[0] - from[0], to[1] - from[1]];
}

function moving(start, selection) {
  const gesture = changing((draft, point) => [
    withShape(draft, selection, moved(shapeOf(draft, selection), travel(start, point))),
    { selection },
  ]);
  return { ...gesture, tap: () => update({ selection }) };
}

/** The handle keeps its offset from the finger, so it does not jump when gripped. */
function resizing(start, { place, isNew, ...selection }) {
  const gesture = changing((before, point) => {
    const [dx, dy] = travel(start, point);
    const polygon = isNew && shapeOf(before, selection).polygon.toSpliced(selection.handle, 0, place);
    const gripped = isNew ? withShape(before, selection, { polygon }) : before;
    const draft = withHandleAt(gripped, selection, [place[0] + dx, place[1] + dy], state.work.picture.size);
    return [draft, { selection, magnified: handlesOf(shapeOf(draft, selection))[selection.handle] }];
  });
  return { ...gesture, tap: () => isNew || update({ selection }) };
}

function drawing(start, { kind, form }) {
  const { width, height } = pictureRect();
  const [x, y] = placeOf(start);
  const gesture = changing((before, point) => {
    const [draft, selection] = withNew(before, kind, dragged(form, [x, y], placeOf(point), height / width));
    return [draft, { selection }];
  });
  return {
    ...gesture,
    drop() {
      gesture.drop();
      update({ tool: toolAfterDrawing(kind) });
    },
    /** A tap gives a shape as large as the last one, so a row of like pots is a row of taps. */
    tap() {
      const last = kind === "pot" && state.work.draft.pots.findLast((pot) => pot[form]);
      const side = form === "circle" ? TAPPED_SHAPE_SIDE / 2 : TAPPED_SHAPE_SIDE;
      const model = last || dragged(form, [0, 0], [side, form === "box" ? (side * width) / height : 0], 1);
      const centre = centreOf(model);
      addShape(kind, moved(model, [x - centre[0], y - centre[1]]));
    },
  };
}

/** An outline is finished only when the user says so, however near its corners lie. */
function placingCorner(start, kind) {
  return marking(start, (draft, point) => {
    const place = inPicture(placeOf(point));
    const corners = [...(draft.sketch?.corners ?? []), place].slice(0, MOST_CORNERS);
    return [
      { ...draft, sketch: { kind, corners } },
      { selection: null, magnified: place },
    ];
  });
}

function placingScalePoint(start) {
  return marking(start, (draft, point) => {
    const place = inPicture(placeOf(point));
    const points = [...draft.scale[draft.scale.way], place];
    const selection = { kind: "scale", handle: points.length - 1 };
    return [
      withShape(draft, selection, { points }, state.work.picture.size),
      { selection, magnified: place },
    ];
  });
}

function painting(start, leaf) {
  const { draft, picture, opened } = state.work;
  if (new Set([...draft.strokes.map((stroke) => stroke.picture), picture.key]).size > opened.most_painted) {
    const advice = `Up to ${opened.most_painted} pictures can be painted. Remove the strokes from one.`;
    const refuse = () => tell("error", "This picture cannot be painted", advice);
    return { ...panning(start), tap: refuse, drop: refuse };
  }
  const width = clamp(rounded(state.brushPx / pictureRect().width), 0.0005, 0.25);
  let [points, last] = [[], null];
  return marking(start, (before, point) => {
    if (!last || (distance(last, point) >= STROKE_STEP_PX && points.length < MOST_STROKE_POINTS)) {
      [points, last] = [[...points, inPicture(placeOf(point))], point];
    }
    const strokes = [...before.strokes, { picture: picture.key, leaf, width, points }];
    return [{ ...before, strokes }, { magnified: points.at(-1) }];
  });
}

function erasing(start, reachPx) {
  return marking(start, (before, point) => {
    const hit = strokeAt(point, pictureRect(), reachPx);
    return [{ ...before, strokes: state.work.draft.strokes.filter((stroke) => stroke !== hit) }];
  });
}
