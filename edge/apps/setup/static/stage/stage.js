// The picture that the user works on, with its handles and the magnifier.

import { selected } from "../actions/editing.js";
import { figuresOf, isFresh } from "../actions/measuring.js";
import { showPicture } from "../actions/pictures.js";
import { state, update } from "../actions/state.js";
import { isSameItem } from "../model/items.js";
import { Button } from "../views/controls.js";
import { classes, html } from "../views/html.js";
import { shownHandles } from "./hits.js";
import { Magnifier } from "./magnifier.js";
import { pointerHandlers } from "./pointers.js";
import { Drawing, Picture } from "./scene.js";
import { fitView, pictureRect, stageMiddle } from "./viewport.js";

const sizes = new ResizeObserver(([{ contentRect }]) =>
  update({ stageSize: [contentRect.width, contentRect.height] }),
);

function watchSize(element) {
  if (element) sizes.observe(element);
}

export function Stage({ children }) {
  const { picture, pictureProblem } = state.work;
  const retry = html`<${Button} onClick=${() => showPicture({})}>Try again<//>`;
  return html`<div class="stage" ref=${watchSize} aria-busy=${state.busy.has("picture")}>
    ${picture && html`<p class="caption">${picture.name}</p><${Surface} />`}
    ${picture && state.view.zoom > 1 && html`<${Button} className="fit" icon="fit" label="Show the whole picture" onClick=${fitView} />`}
    ${pictureProblem && html`<div class="placard" role="alert"><p>${pictureProblem}</p>${retry}</div>`}
    ${!picture && !pictureProblem && html`<div class="placard"><p>Getting a picture…</p></div>`}
    ${children}
  </div>`;
}

function Surface() {
  const { work, step, tool } = state;
  const rect = pictureRect();
  // The mask dims whatever is not leaf, and a scale or a board is found among just those things.
  const overlay = state.showsMask && !["scale", "lens"].includes(step) && figuresOf(work)?.overlay;
  const [x, y] = stageMiddle();
  return html`<div class=${classes("surface", (tool || step === "scale") && "placing", !isFresh(work) && "stale")}
    tabindex="0" role="application" aria-label="The picture" ...${pointerHandlers}>
    <svg>
      <${Picture} className="plain" rect=${rect} url=${work.picture.url} />
      ${overlay && html`<${Picture} className=${classes("mask", step === "teach" && "faint")} rect=${rect} url=${overlay} />`}
      <${Drawing} rect=${rect} />
      ${shownHandles(rect).map((handle) => html`<${Handle} ...${handle} rect=${rect} />`)}
      <path class="sight" d=${`M${x - 12} ${y}h24M${x} ${y - 12}v24`} />
    </svg>
    <${Magnifier} rect=${rect} />
  </div>`;
}

/** The Tab key goes from one to the next, and the arrows then move it. */
function Handle({ kind, index, handle, place, isNew, rect }) {
  const [x, y] = rect.pointOf(place);
  if (isNew) return html`<circle class="handle new" cx=${x} cy=${y} r="4" />`;
  const selection = { kind, index, handle };
  const isChosen = isSameItem(selection, selected()) && selected().handle === handle;
  return html`<g class=${classes("handle", kind === "scale" && "open", isChosen && "chosen")}
    transform=${`translate(${x} ${y})`} tabindex="0" role="button" aria-label=${`Handle ${handle + 1}`}
    onFocus=${() => update({ selection })}>
    <circle r=${kind === "scale" ? 10 : 7} />
    ${kind === "scale" && html`<circle class="pip" r="1.5" />`}
  </g>`;
}
