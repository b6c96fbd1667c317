// The step that corrects the mask: by a colour table from strokes, or by a network that was taught elsewhere.

import { asSentence } from "../actions/api.js";
import { editParts } from "../actions/history.js";
import { figuresOf, isFresh } from "../actions/measuring.js";
import { showPicture } from "../actions/pictures.js";
import { state, update } from "../actions/state.js";
import { exportStrokes } from "../actions/tasks.js";
import { same } from "../model/draft.js";
import { Button, FileChoice, Hint, Problem, Section, Tool } from "../views/controls.js";
import { counted, percent } from "../views/format.js";
import { html } from "../views/html.js";

export function TeachPanel() {
  const { draft, opened } = state.work;
  const isTaught = draft.strokes.length > 0 || draft.earlierTable || draft.network;
  const forget = () => editParts({ strokes: [], earlierTable: null, network: null });
  if (opened.channel !== "auto") {
    return html`<${Hint}>Teaching corrects the channel "auto", and this camera's config sets "${opened.channel}".<//>`;
  }
  return html`
    <div class="section">
      <div class="segments" role="group" aria-label="Brush">
        <${Tool} tool=${{ brush: "leaf" }}><span class="swatch leaf" />Leaf<//>
        <${Tool} tool=${{ brush: "background" }}><span class="swatch background" />Not leaf<//>
        <${Tool} tool=${{ brush: "eraser" }} icon="eraser">Erase<//>
      </div>
      <label class="row slider">Brush size
        <input type="range" min="4" max="40" value=${state.brushPx}
          onInput=${(event) => update({ brushPx: event.target.valueAsNumber })} />
      </label>
      <${Outcome} />
      <${PaintedPictures} />
      ${isTaught && html`<${Button} onClick=${forget}>Remove all teaching<//>`}
    </div>
    <${Section} title="A taught network">
      <${FileChoice} label="Network" kind="network" none="The default" onValue=${(network) => editParts({ network })} />
      <${Hint}>Where colour alone cannot tell leaf from the rest, export the strokes, unzip them on a computer
        ${" "}with the extra <code>teach</code>, and run this. Copy the file beside the config, and choose it above.<//>
      <code class="command">leafedge teach pictures --strokes painted --out ${state.work.camera}.network</code>
      <${Button} task="export" disabled=${!draft.strokes.length} onClick=${exportStrokes}>Export the strokes<//>
    <//>`;
}

function Outcome() {
  const { work } = state;
  const { strokes, network, earlierTable } = work.draft;
  const earlier = earlierTable ? "This camera has a colour table already, and strokes add to it. " : "";
  if (network) return html`<${Hint}>The network makes the mask. Strokes are kept for teaching it again.<//>`;
  if (!strokes.length) {
    return html`<${Hint}>${earlier}If the mask is wrong, paint some leaf and some that is not, most of all where it errs.<//>`;
  }
  if (!isFresh(work))
    return html`<p class="outcome waiting">Learning from ${counted(strokes.length, "stroke")}…</p>`;
  const figures = figuresOf(work);
  if (figures?.teaching_problem) {
    const kept = strokes.filter((stroke) => work.saved.strokes.some((saved) => same(saved, stroke)));
    return html`<${Problem}>${asSentence(figures.teaching_problem)}<//>
      ${kept.length < strokes.length && html`<${Button} onClick=${() => editParts({ strokes: kept })}>Remove the new strokes<//>`}`;
  }
  const { check, cover, cover_before: before } = figures ?? {};
  const effect =
    typeof cover === "number" &&
    typeof before === "number" &&
    `They take this picture from ${percent(before, 1)} to ${percent(cover, 1)} cover. `;
  const score =
    check &&
    `Agreement (Dice) ${check.where}: ${check.before.toFixed(2)} before, ${check.after.toFixed(2)} after.`;
  return (
    figures &&
    html`<p class="outcome">Learnt from ${counted(strokes.length, "stroke")}. ${effect}${score}</p>`
  );
}

function PaintedPictures() {
  const { draft, picture, pictureNames, opened } = state.work;
  const rows = [...Map.groupBy(draft.strokes, (stroke) => stroke.picture)].map(([key, strokes]) => {
    const name = pictureNames.get(key) ?? opened.painted_names[key] ?? "A painted picture";
    const clear = () => editParts({ strokes: draft.strokes.filter((stroke) => stroke.picture !== key) });
    return html`<li>
      <button type="button" class="item" aria-pressed=${key === picture?.key} onClick=${() => showPicture({ picture: key })}>
        <span class="name">${name}</span><span class="figure">${counted(strokes.length, "stroke")}</span>
      </button>
      <${Button} icon="remove" label=${`Remove the strokes on ${name}`} onClick=${clear} />
    </li>`;
  });
  return html`<ul class="list painted-list">${rows}</ul>`;
}
