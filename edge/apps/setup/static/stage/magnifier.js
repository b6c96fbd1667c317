// An enlarged view of the place that a finger hides.

import { selected } from "../actions/editing.js";
import { state } from "../actions/state.js";
import { SCALE_POINTS } from "../model/draft.js";
import { distance } from "../model/shapes.js";
import { html } from "../views/html.js";
import { shownHandles } from "./hits.js";
import { Drawing, Picture } from "./scene.js";
import { rectAround } from "./viewport.js";

const SIDE_PX = 112;
const HALF_PX = SIDE_PX / 2;
const INSET_PX = 10;
const MAGNIFICATION = 4;
const HAIRS = `M0 ${HALF_PX}H${HALF_PX - 5}m10 0H${SIDE_PX}M${HALF_PX} 0V${HALF_PX - 5}m0 10V${SIDE_PX}`;

export function Magnifier({ rect }) {
  const place = state.magnified ?? chosenScalePoint();
  if (!place) return null;
  const size = [rect.width * MAGNIFICATION, rect.height * MAGNIFICATION];
  const enlarged = rectAround(place, size, [SIDE_PX, SIDE_PX]);
  return html`<svg class="magnifier" width=${SIDE_PX} height=${SIDE_PX} aria-hidden="true"
    style=${{ left: `${freeLeft(place, rect)}px` }}>
    <${Picture} rect=${enlarged} url=${state.work.picture.url} />
    <${Drawing} rect=${enlarged} isMagnified />
    <path class="hair" d=${HAIRS} />
  </svg>`;
}

/** Once all points are placed, the magnifier stays on the chosen one, so that each nudge can be seen. */
function chosenScalePoint() {
  const { scale } = state.work.draft;
  const isComplete = selected()?.kind === "scale" && scale[scale.way].length === SCALE_POINTS[scale.way];
  return isComplete && scale[scale.way][selected().handle];
}

/** Along the top of the stage: always clear of the place itself and, if it can be, of every handle. */
function freeLeft(place, rect) {
  const spare = state.stageSize[0] - SIDE_PX;
  const gap = (left, other) => distance([left + HALF_PX, INSET_PX + HALF_PX], rect.pointOf(other));
  const lefts = [INSET_PX, spare - INSET_PX, spare / 2].filter((left) => gap(left, place) > SIDE_PX);
  const hidesNone = (left) =>
    shownHandles(rect).every((handle) => gap(left, handle.place) > HALF_PX + INSET_PX);
  return lefts.find(hidesNone) ?? lefts[0] ?? INSET_PX;
}
