// What the page has to tell or ask. Both lie over the picture, so they are on the screen whatever is scrolled.

import { state, update } from "../actions/state.js";
import { Button } from "./controls.js";
import { listed } from "./format.js";
import { html } from "./html.js";

export function Notice() {
  if (!state.notice) return null;
  const { kind, title, text } = state.notice;
  return html`<div class=${`notice ${kind}`} role="alert">
    <p><strong>${title}</strong> ${text}</p>
    <${Button} icon="close" label="Dismiss" onClick=${() => update({ notice: null })} />
  </div>`;
}

function showModal(dialog) {
  dialog?.showModal();
}

export function ConflictDialog() {
  const { names, choose } = state.conflict;
  return html`<dialog class="dialog" ref=${showModal} aria-labelledby="conflict" onClose=${() => choose(null)}>
    <h2 id="conflict">This was also changed elsewhere</h2>
    <p>Since this page read the file, both you and another tab or editor have changed ${listed(names)}.
      ${" "}Whichever you keep, all other changes from both sides are saved.</p>
    <div class="row">
      <${Button} onClick=${() => choose("mine")}>Keep mine<//>
      <${Button} onClick=${() => choose("theirs")}>Keep the file's<//>
      <${Button} autofocus onClick=${() => choose(null)}>Cancel<//>
    </div>
  </dialog>`;
}
