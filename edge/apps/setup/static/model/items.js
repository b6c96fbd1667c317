// The things in a draft that can be selected. An item is { kind, index }, and a selection may add the
// `handle` that is chosen or, for the grid, the `cell`. The kinds are grid, pot, area, ignore and scale.

import { SCALE_POINTS } from "./draft.js";
import { resized } from "./shapes.js";

const LISTS = { pot: "pots", ignore: "ignore" };
const LEAST_GRID_SIDE = 0.1;

export const isSameItem = (first, second) => first?.kind === second?.kind && first?.index === second?.index;

/** Those that a step edits, from the lowest to the topmost. */
export function itemsOf(draft, step) {
  const single = (kind) => (shapeOf(draft, { kind }) ? [{ kind }] : []);
  const listed = (kind) => draft[LISTS[kind]].map((_, index) => ({ kind, index }));
  if (step === "pots") return [...single("grid"), ...listed("pot")];
  if (step === "area") return [...single("area"), ...listed("ignore")];
  return step === "scale" ? single("scale") : [];
}

/** Null or undefined if the draft has no such item. */
export function shapeOf(draft, { kind, index }) {
  if (kind in LISTS) return draft[LISTS[kind]][index];
  if (kind !== "scale") return draft[kind];
  const { scale } = draft;
  return scale.way in SCALE_POINTS && scale[scale.way].length ? { points: scale[scale.way] } : null;
}

/** `size` is the picture's. A scale holds for the size of the picture that it was last set on. */
export function withShape(draft, item, shape, size) {
  const { kind, index } = item;
  if (kind === "scale") return { ...draft, scale: { ...draft.scale, [draft.scale.way]: shape.points, size } };
  const changed = { ...shapeOf(draft, item), ...shape };
  return kind in LISTS
    ? { ...draft, [LISTS[kind]]: draft[LISTS[kind]].with(index, changed) }
    : { ...draft, [kind]: changed };
}

export function withHandleAt(draft, selection, place, size) {
  const least = selection.kind === "grid" ? LEAST_GRID_SIDE : undefined;
  const shape = resized(shapeOf(draft, selection), selection.handle, place, size[1] / size[0], least);
  return withShape(draft, selection, shape, size);
}

/** The new draft, and the item that was added to it. */
export function withNew(draft, kind, shape) {
  if (!(kind in LISTS)) return [{ ...draft, [kind]: shape }, { kind }];
  const list = draft[LISTS[kind]];
  const added = kind === "pot" ? { name: freeName(list), ...shape } : shape;
  return [
    { ...draft, [LISTS[kind]]: [...list, added] },
    { kind, index: list.length },
  ];
}

/** A chosen point goes alone, unless its polygon cannot spare it. */
export function without(draft, selection, size) {
  const { kind, index, handle } = selection;
  const { polygon, points } = shapeOf(draft, selection);
  if (points)
    return withShape(draft, selection, { points: points.filter((_, at) => at !== (handle ?? at)) }, size);
  if (handle !== undefined && polygon?.length > 3) {
    return withShape(draft, selection, { polygon: polygon.toSpliced(handle, 1) });
  }
  return kind in LISTS
    ? { ...draft, [LISTS[kind]]: draft[LISTS[kind]].toSpliced(index, 1) }
    : { ...draft, [kind]: null };
}

function freeName(pots) {
  const taken = new Set(pots.map(({ name }) => name));
  let number = 1;
  while (taken.has(`P${number}`)) number += 1;
  return `P${number}`;
}
