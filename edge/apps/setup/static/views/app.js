// The whole page: the header, the picture with its bars, and the steps beside or below it.

import { chooseStep } from "../actions/editing.js";
import { redo, undo } from "../actions/history.js";
import { openCamera } from "../actions/pictures.js";
import { save } from "../actions/saving.js";
import { isUnsaved, state } from "../actions/state.js";
import { problemsOf } from "../model/problems.js";
import { AreaPanel } from "../panels/area.js";
import { LensPanel } from "../panels/lens.js";
import { OptionsPanel } from "../panels/options.js";
import { PotsPanel } from "../panels/pots.js";
import { ScalePanel } from "../panels/scale.js";
import { TeachPanel } from "../panels/teach.js";
import { Stage } from "../stage/stage.js";
import { EditBar, PictureBar } from "./bars.js";
import { Button } from "./controls.js";
import { classes, html } from "./html.js";
import { Icon } from "./icons.js";
import { ConflictDialog, Notice } from "./messages.js";
import { Verdict } from "./verdict.js";

const STEPS = {
  pots: ["Pots", PotsPanel],
  area: ["Area", AreaPanel],
  scale: ["Scale", ScalePanel],
  lens: ["Lens", LensPanel],
  teach: ["Teach", TeachPanel],
  options: ["Options", OptionsPanel],
};

export function App() {
  if (!state.work) return html`<${Notice} />`;
  const [, Panel] = STEPS[state.step];
  return html`
    <${Header} />
    <main class="bench">
      <${Stage}><${Notice} /><//>
      <${EditBar} />
      <${PictureBar} />
    </main>
    <aside class="side">
      <${Verdict} />
      <${Steps} />
      <div class="panel" key=${state.step}><${Panel} /></div>
    </aside>
    ${state.conflict && html`<${ConflictDialog} />`}`;
}

function Header() {
  const { work } = state;
  const hasChanges = isUnsaved(work);
  return html`<header class="header">
    <h1><${Icon} name="leaf" /><span class="brand">leafedge set-up</span></h1>
    <${Cameras} />
    <span class=${classes("save-state", hasChanges && "unsaved")} role="status">
      ${hasChanges ? "Unsaved changes" : "No unsaved changes"}
    </span>
    <${Button} icon="undo" label="Undo" disabled=${!work.past.length} onClick=${undo} />
    <${Button} icon="redo" label="Redo" disabled=${!work.future.length} onClick=${redo} />
    <${Button} className=${hasChanges && "primary"} task="save" onClick=${save}>Save<//>
  </header>`;
}

function Cameras() {
  const { camera, opened } = state.work;
  if (opened.cameras.length === 1) return html`<span class="camera">${camera}</span>`;
  const mark = (name) => (state.works.has(name) && isUnsaved(state.works.get(name)) ? " •" : "");
  return html`<select class="camera" aria-label="Camera" value=${camera}
    onChange=${(event) => openCamera(event.target.value)}>
    ${opened.cameras.map((name) => html`<option value=${name}>${name}${mark(name)}</option>`)}
  </select>`;
}

function Steps() {
  const troubled = new Set(problemsOf(state.work.draft).map(({ step }) => step));
  return html`<nav class="steps" aria-label="Steps">
    ${Object.entries(STEPS).map(
      ([
        step,
        [name],
      ]) => html`<button type="button" class=${classes("step", troubled.has(step) && "troubled")}
        aria-current=${step === state.step ? "step" : null} onClick=${() => chooseStep(step)}>
        <${Icon} name=${step} />${name}
      </button>`,
    )}
  </nav>`;
}
