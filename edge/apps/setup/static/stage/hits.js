// What lies under a point of the stage.

import { selected } from "../actions/editing.js";
import { state } from "../actions/state.js";
import { gridCounts } from "../model/draft.js";
import { isSameItem, itemsOf, shapeOf } from "../model/items.js";
import {
  cellAt,
  centreOf,
  contains,
  distance,
  distanceToLine,
  handlesOf,
  MOST_CORNERS,
  midpoint,
  sidesOf,
} from "../model/shapes.js";

const LEAST_SIDE_TO_SPLIT_PX = 64;

/** The handles that are shown, each as a selection with its `place`. One that `isNew` adds a corner. */
export function shownHandles(rect) {
  const { draft } = state.work;
  const isShown = (item) => isSameItem(item, selected()) || (!state.tool && item.index === undefined);
  return itemsOf(draft, state.step)
    .filter(isShown)
    .flatMap((item) => {
      const shape = shapeOf(draft, item);
      const corners = handlesOf(shape).map((place, handle) => ({ ...item, handle, place }));
      const sides = shape.polygon?.length < MOST_CORNERS ? sidesOf(shape.polygon) : [];
      const middles = sides.flatMap((side, at) =>
        distance(...side.map(rect.pointOf)) < LEAST_SIDE_TO_SPLIT_PX
          ? []
          : [{ ...item, handle: at + 1, place: midpoint(...side), isNew: true }],
      );
      return [...corners, ...middles];
    });
}

/** The nearest within reach. The middle of a small shape is left free, to move it by. */
export function handleAt(point, rect, reachPx) {
  const gap = ({ place }) => distance(rect.pointOf(place), point);
  const [nearest] = shownHandles(rect).sort((first, second) => gap(first) - gap(second));
  if (!nearest || gap(nearest) > reachPx) return null;
  const shape = shapeOf(state.work.draft, nearest);
  return shape.points || gap(nearest) < gap({ place: centreOf(shape) }) ? nearest : null;
}

/** Of pots or ignored places that overlap, the one whose middle is nearest. The grid and area lie below. */
export function itemAt(point, rect) {
  const { draft } = state.work;
  const [place, aspect] = [rect.placeOf(point), rect.height / rect.width];
  const gap = (item) =>
    item.index === undefined ? 9 : distance(centreOf(shapeOf(draft, item)), place, aspect);
  const [item] = itemsOf(draft, state.step)
    .filter((each) => each.kind !== "scale" && contains(shapeOf(draft, each), place, aspect))
    .sort((first, second) => gap(first) - gap(second));
  const counts = item?.kind === "grid" && gridCounts(draft.grid);
  return counts ? { ...item, cell: cellAt(draft.grid.box, counts, place) } : (item ?? null);
}

export function strokeAt(point, rect, reachPx) {
  const { draft, picture } = state.work;
  const [place, aspect] = [rect.placeOf(point), rect.height / rect.width];
  return draft.strokes.findLast(
    (stroke) =>
      stroke.picture === picture.key &&
      distanceToLine(stroke.points, place, aspect) < stroke.width / 2 + reachPx / rect.width,
  );
}
