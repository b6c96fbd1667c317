// What keeps a draft from being saved, in the page's own words. The server checks everything again.

import { gridCounts, numberIn, perDraft, SCALE_POINTS } from "./draft.js";
import { isConvex, isFlat } from "./shapes.js";

const MOST_POTS = 2500;
const MOST_IGNORED = 100;
const LEAST_SCALE_SPAN = 0.01;

/** Each has a `step` and a `text`. One that is only `unfinished` leaves the rest fit to be measured. */
export const problemsOf = perDraft((draft) => [
  ...potProblems(draft).map((text) => ({ step: "pots", text })),
  ...areaProblems(draft).map((text) => ({ step: "area", text })),
  ...scaleProblems(draft.scale).map((text) => ({ step: "scale", text, unfinished: true })),
  ...sketchProblems(draft),
]);

function* potProblems({ grid, pots }) {
  const counts = grid && gridCounts(grid);
  if (grid && !counts) yield "Give the grid's rows and columns as whole numbers from 1 to 200.";
  if (counts && counts[0] * counts[1] > MOST_POTS) yield `A grid may have up to ${MOST_POTS} pots.`;
  const names = new Set();
  for (const { name, polygon } of pots) {
    const seen = name.trim(); // a phone's keyboard adds a space, which nothing shows
    if (!seen) yield "A pot has no name.";
    else if (names.has(seen)) yield `Two pots are named "${seen}". Rename one.`;
    if (polygon && isFlat(polygon)) yield `The corners of "${name}" lie on one line. Move one aside.`;
    names.add(seen);
  }
}

function* areaProblems({ area, ignore }) {
  if ([area, ...ignore].some((shape) => shape?.polygon && isFlat(shape.polygon))) {
    yield "The corners of an outline lie on one line. Move one aside.";
  }
  if (ignore.length > MOST_IGNORED) yield `Up to ${MOST_IGNORED} places can be ignored.`;
}

function* scaleProblems(scale) {
  const { way, points, corners } = scale;
  function* length(key, named, least = 0.001, most = 100_000) {
    const number = numberIn(scale[key]);
    if (scale[key] === "") yield `Type ${named}.`;
    else if (!(number >= least && number <= most)) {
      yield `"${scale[key]}" will not do for ${named}. Type a plain number above 0 and up to ${most}.`;
    }
  }
  const missing = way in SCALE_POINTS ? SCALE_POINTS[way] - scale[way].length : 0;
  if (missing) yield `Place ${missing} more ${missing > 1 ? way : way.slice(0, -1)} on the picture.`;
  if (way === "points") {
    const span = missing ? 1 : Math.hypot(points[0][0] - points[1][0], points[0][1] - points[1][1]);
    if (span < LEAST_SCALE_SPAN) yield "The two points are too close together. Move them apart.";
    yield* length("distance_mm", "the distance between the points");
  } else if (way === "corners") {
    if (!missing && !isConvex(corners)) yield "The corners must go round the rectangle in order.";
    yield* length("width_mm", "the rectangle's width");
    yield* length("height_mm", "the rectangle's height");
  } else if (way === "marker") {
    yield* length("marker_mm", "the side of the marker");
    const id = numberIn(scale.marker_id);
    if (scale.marker_id !== "" && !(Number.isInteger(id) && id <= 249)) {
      yield "A marker's number is from 0 to 249. Leave it empty for any marker.";
    }
  } else if (way === "known") {
    yield* length("mm_per_px", "the size of a pixel", 1e-6, 1000);
  }
}

function* sketchProblems({ sketch }) {
  if (sketch) {
    const step = sketch.kind === "pot" ? "pots" : "area";
    yield { step, text: "Finish or cancel the outline that you are drawing.", unfinished: true };
  }
}
