// Edits that the stage, the keyboard and the panels share.

import { gridCounts } from "../model/draft.js";
import { shapeOf, withHandleAt, withNew, without, withShape } from "../model/items.js";
import { cellBox, handlesOf, moved } from "../model/shapes.js";
import { edit, editParts } from "./history.js";
import { state, update } from "./state.js";

/** The selection, if the draft still has its item. */
export function selected() {
  const { selection, work } = state;
  return selection && work.picture && shapeOf(work.draft, selection) ? selection : null;
}

export function chooseStep(step) {
  finishSketch();
  update({ step, tool: step === "teach" ? { brush: "leaf" } : null, selection: null });
}

export function chooseTool(tool) {
  finishSketch();
  update({ tool, selection: null });
}

export function addShape(kind, shape, draft = state.work.draft) {
  const [added, selection] = withNew(draft, kind, shape);
  edit(added);
  update({ selection, tool: toolAfterDrawing(kind) });
}

/** There is only one area, but pots come in numbers. */
export const toolAfterDrawing = (kind) => (kind === "area" ? null : state.tool);

/** An outline with under three corners is dropped. */
export function finishSketch() {
  const { sketch, ...rest } = state.work.draft;
  if (sketch?.corners.length >= 3)
    addShape(sketch.kind, { polygon: sketch.corners }, { ...rest, sketch: null });
  else if (sketch) cancelSketch();
}

export const cancelSketch = () => editParts({ sketch: null });

/** Moves the chosen handle, or else the whole item, by so many of the picture's pixels. */
export function nudge(rightPx, downPx) {
  const { draft, picture } = state.work;
  const selection = selected();
  const shape = shapeOf(draft, selection);
  const [dx, dy] = [rightPx / picture.size[0], downPx / picture.size[1]];
  const run = `nudge ${JSON.stringify(selection)}`;
  if (selection.handle === undefined) {
    edit(withShape(draft, selection, moved(shape, [dx, dy]), picture.size), { run });
  } else {
    const [x, y] = handlesOf(shape)[selection.handle];
    edit(withHandleAt(draft, selection, [x + dx, y + dy], picture.size), { run });
  }
}

export function removeSelected() {
  edit(without(state.work.draft, selected(), state.work.picture.size));
  update({ selection: null });
}

/** A grid's cell is named by laying a pot over it, which then takes its place. */
export function renameSelected(typed) {
  const name = typed.replace(/\p{Cc}/gu, " ").toWellFormed();
  let { draft } = state.work;
  let selection = selected();
  if (selection.kind === "grid") {
    const box = cellBox(draft.grid.box, gridCounts(draft.grid), selection.cell);
    [draft, selection] = withNew(draft, "pot", { box });
  }
  edit(withShape(draft, selection, { name }), { run: `name ${selection.index}` });
  update({ selection });
}

export function editScale(changes, run) {
  editParts({ scale: { ...state.work.draft.scale, ...changes } }, { run });
}
