// The two bars below the picture. On a phone the edit bar lies over the other while it has something to edit.

import {
  cancelSketch,
  finishSketch,
  nudge,
  removeSelected,
  renameSelected,
  selected,
} from "../actions/editing.js";
import { showPicture, toggleAiming } from "../actions/pictures.js";
import { state, update } from "../actions/state.js";
import { gridCounts } from "../model/draft.js";
import { ARROWS, ZOOM_STEP } from "../stage/keyboard.js";
import { moveView } from "../stage/viewport.js";
import { Button } from "./controls.js";
import { counted } from "./format.js";
import { html } from "./html.js";

const ITEM_NAMES = { grid: "Grid", area: "Area", ignore: "Ignored" };

export function PictureBar() {
  const { picture, opened, series } = state.work;
  const zoom = (icon, label, factor) =>
    html`<${Button} icon=${icon} label=${label} disabled=${!picture} onClick=${() => moveView(factor)} />`;
  const newest = opened.is_live ? ["camera", "Take a new picture"] : ["newest", "Newest picture"];
  return html`<div class="bar picture-bar">
    ${series.count > (opened.is_live ? 0 : 1) && html`<${Series} />`}
    <${Button} icon=${newest[0]} label=${newest[1]} task="picture" onClick=${() => showPicture({})} />
    ${opened.is_live && html`<${Button} icon="aim" label="Keep taking pictures, to aim" pressed=${Boolean(state.isAiming)} onClick=${toggleAiming} />`}
    <span class="gap" />
    <${Button} icon="mask" label="Show the mask" pressed=${state.showsMask}
      onClick=${() => update({ showsMask: !state.showsMask })} />
    ${zoom("minus", "Zoom out", 1 / ZOOM_STEP)}${zoom("plus", "Zoom in", ZOOM_STEP)}
  </div>`;
}

/** A picture that is not of the series, as a new one is, counts as after its last. */
function Series() {
  const { count } = state.work.series;
  const index = state.work.series.index ?? count;
  const show = (at) => showPicture({ index: at });
  return html`
    <${Button} icon="previous" label="Earlier picture" disabled=${index === 0} onClick=${() => show(index - 1)} />
    <input type="range" aria-label="Picture" min="0" max=${count - 1} value=${index}
      onInput=${(event) => show(event.target.valueAsNumber)} />
    <${Button} icon="next" label="Later picture" disabled=${index >= count - 1} onClick=${() => show(index + 1)} />
    <span class="count">${index < count ? `${index + 1} of ${count}` : ""}</span>`;
}

export function EditBar() {
  const { sketch } = state.work.draft;
  if (sketch) {
    return html`<div class="bar edit-bar">
      <span class="gap">${counted(sketch.corners.length, "corner")}</span>
      <${Button} onClick=${cancelSketch}>Cancel<//>
      <${Button} className="primary" disabled=${sketch.corners.length < 3} onClick=${finishSketch}>Finish<//>
    </div>`;
  }
  if (!selected()) {
    return html`<p class="bar edit-bar idle">
      Scroll to zoom. Drag to pan, with Shift if a tool is in hand. Arrow keys nudge what is selected.
    </p>`;
  }
  const nudges = Object.entries(ARROWS).map(([key, step]) => {
    const label = `Nudge ${key.replace("Arrow", "").toLowerCase()}`;
    return html`<${Button} icon=${key} label=${label} onClick=${() => nudge(...step)} />`;
  });
  return html`<div class="bar edit-bar">
    <${SelectionName} />
    ${nudges}
    <${Button} icon="remove" label=${selected().kind === "grid" ? "Remove the whole grid" : "Remove"} onClick=${removeSelected} />
    <${Button} icon="done" label="Deselect" onClick=${() => update({ selection: null })} />
  </div>`;
}

function SelectionName() {
  const { kind, index, cell, handle } = selected();
  const { pots, grid } = state.work.draft;
  const counts = cell !== undefined && gridCounts(grid);
  if (kind !== "pot" && !(counts && cell < counts[0] * counts[1])) {
    return html`<span class="gap">${ITEM_NAMES[kind] ?? `Point ${handle + 1}`}</span>`;
  }
  const leave = ({ key }) => ["Enter", "Escape"].includes(key) && document.querySelector(".surface").focus();
  return html`<label class="name-label" for="pot-name">Name</label>
    <input id="pot-name" aria-label="Name" maxlength="64" autocomplete="off" autocapitalize="off"
    value=${kind === "pot" ? pots[index].name : String(cell + 1)} onKeyDown=${leave}
    onInput=${(event) => renameSelected(event.target.value)} />`;
}
