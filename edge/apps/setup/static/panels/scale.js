// The step that turns pixels into cm².

import { asSentence } from "../actions/api.js";
import { editScale } from "../actions/editing.js";
import { figuresOf, isFresh } from "../actions/measuring.js";
import { state, update } from "../actions/state.js";
import { downloadMarker } from "../actions/tasks.js";
import { problemsOf } from "../model/problems.js";
import { distance } from "../model/shapes.js";
import { Button, Choice, Hint, NumberField, Problem, StepProblem } from "../views/controls.js";
import { counted, percent, whole } from "../views/format.js";
import { html } from "../views/html.js";

const FAMILIES = ["4x4", "5x5", "6x6", "7x7", "original"].map((name) => [name, name]);
const WAYS = {
  none: ["No scale: areas in pixels", NoScale],
  points: ["Two points, a known distance apart", TwoPoints],
  corners: ["Four corners of a rectangle", FourCorners],
  marker: ["A printed marker", Marker],
  known: ["A known size of pixel", KnownSize],
};

export function ScalePanel() {
  const { way } = state.work.draft.scale;
  const [, Fields] = WAYS[way];
  function choose(chosen) {
    editScale({ way: chosen });
    update({ selection: null });
  }
  const choices = Object.entries(WAYS).map(([key, [name]]) => [key, name]);
  return html`<div class="section">
    <${Choice} label="Scale from" value=${way} choices=${choices} onValue=${choose} />
    <${Fields} />
  </div>`;
}

/** A pixel's size holds for the picture that is shown. Points take their size when they are placed. */
function Length({ name, label, unit = "mm", ...rest }) {
  const { draft, picture } = state.work;
  const size = name === "mm_per_px" && picture ? { size: picture.size } : {};
  return html`<${NumberField} label=${label} unit=${unit} value=${draft.scale[name]}
    onValue=${(value) => editScale({ [name]: value, ...size }, name)} ...${rest} />`;
}

function Outcome() {
  const { work } = state;
  if (problemsOf(work.draft).some(({ step }) => step === "scale")) return html`<${StepProblem} />`;
  const figures = isFresh(work) && figuresOf(work);
  if (!figures) return null;
  if (figures.scale_reason) {
    return html`<${Problem}>The scale is set, but gives no cm² on this picture. ${asSentence(figures.scale_reason)}<//>`;
  }
  if (figures.status !== "ok")
    return html`<${Hint}>The scale is set. Choose a picture that is not declined to try it.<//>`;
  const found = figures.markers.length ? `${counted(figures.markers.length, "marker")} found. ` : "";
  const across = whole(figures.mm_per_px * work.picture.size[0]);
  return html`<p class="outcome">
    ${found}One pixel is ${figures.mm_per_px.toPrecision(3)} mm, so the picture is about ${across} mm wide.
  </p>`;
}

function NoScale() {
  return html`<${Hint}>Choose a way to get cm². Two points are the quickest. Four corners or a marker also
    ${" "}correct for a tilted camera. Measure at the height of the leaves.<//>`;
}

function PlaceAgain() {
  const { scale } = state.work.draft;
  return html`<${Button} disabled=${!scale[scale.way].length} onClick=${() => editScale({ [scale.way]: [] })}>
    Place again
  <//>`;
}

function TwoPoints() {
  const { draft, picture } = state.work;
  const { points } = draft.scale;
  const [width, height] = picture?.size ?? [];
  const spanPx = points.length === 2 && width * distance(...points, height / width);
  const precision =
    spanPx > 1 &&
    `They are ${whole(spanPx)} pixels apart, so each pixel off changes areas by ${percent(2 / spanPx, 1)}.`;
  return html`
    <div class="row"><${Length} name="distance_mm" label="Distance" /><${PlaceAgain} /></div>
    <${Outcome} />
    <${Hint}>${precision || "Tap two points far apart, at the height of the leaves."}
      ${" "}Drag or nudge a point to set it exactly.<//>`;
}

function FourCorners() {
  return html`
    <div class="row">
      <${Length} name="width_mm" label="Width" /><${Length} name="height_mm" label="Height" /><${PlaceAgain} />
    </div>
    <${Outcome} />
    <${Hint}>Tap the corners of the tray in order round it, starting along its width. Drag or nudge a corner
      ${" "}to set it exactly.<//>`;
}

function Marker() {
  const { marker_family: family, marker_id: id } = state.work.draft.scale;
  const isPrintable =
    family === "4x4" && !id && !problemsOf(state.work.draft).some(({ step }) => step === "scale");
  return html`
    <div class="row">
      <${Length} name="marker_mm" label="Black square" />
      <${Button} task="marker" disabled=${!isPrintable} onClick=${downloadMarker}>Get one to print<//>
    </div>
    <${Outcome} />
    <${Hint}>Give the side of its black square. Print it at 100%, and lay it flat and level with the leaves. It is found anew in each picture.<//>
    <div class="row">
      <${Choice} label="ArUco family" value=${family} choices=${FAMILIES}
        onValue=${(chosen) => editScale({ marker_family: chosen })} />
      <${Length} name="marker_id" label="Marker number" unit="" isWhole placeholder="any" />
    </div>`;
}

function KnownSize() {
  const { work } = state;
  const size = work.draft.scale.size ?? figuresOf(work)?.scale_size;
  return html`
    <${Length} name="mm_per_px" label="Size of a pixel" />
    <${Outcome} />
    ${size && html`<${Hint}>That holds for pictures of ${size.join(" × ")}, and follows the resolution from there.<//>`}`;
}
