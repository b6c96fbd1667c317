// The buttons and fields that the panels are made of.

import { chooseTool } from "../actions/editing.js";
import { state } from "../actions/state.js";
import { listFiles } from "../actions/tasks.js";
import { keptOf, same } from "../model/draft.js";
import { problemsOf } from "../model/problems.js";
import { classes, html } from "./html.js";
import { Icon } from "./icons.js";

/** With a `label` it shows its icon alone. It spins while the `task` of that name is under way. */
export function Button({ icon, label, task, pressed, className, children, ...rest }) {
  return html`<button type="button" class=${classes("button", label && "plain", className)} title=${label}
    aria-label=${label} aria-pressed=${pressed} aria-busy=${task && state.busy.has(task)} ...${rest}>
    ${icon && html`<${Icon} name=${icon} />`}${children}
  </button>`;
}

/** Pressing the shape in hand puts it down. A brush stays, as there is nothing to select among strokes. */
export function Tool({ tool, ...rest }) {
  const pressed = same(tool, state.tool);
  return html`<${Button} pressed=${pressed} onClick=${() => chooseTool(pressed && tool.form ? null : tool)} ...${rest} />`;
}

export function ShapeTools({ kind, label }) {
  const forms = { circle: "Circle", box: "Box", polygon: "Outline" };
  return html`<div class="segments" role="group" aria-label=${label}>
    ${Object.entries(forms).map(([form, name]) => html`<${Tool} tool=${{ kind, form }} icon=${form}>${name}<//>`)}
  </div>`;
}

export function Section({ title, children }) {
  return html`<section class="section" aria-label=${title}><h2>${title}</h2>${children}</section>`;
}

export const Hint = ({ children }) => html`<p class="hint">${children}</p>`;

export function Problem({ children }) {
  return html`<p class="problem" role="status">${children}</p>`;
}

/** The first thing to put right in this step. */
export function StepProblem() {
  const problem = problemsOf(state.work.draft).find(({ step }) => step === state.step);
  return problem && !state.work.draft.sketch && html`<${Problem}>${problem.text}<//>`;
}

/** A field of text, since one of type number hides what it cannot read. */
export function NumberField({ label, unit, value, onValue, isWhole, placeholder }) {
  return html`<label class="field">
    <span>${unit ? `${label}, ${unit}` : label}</span>
    <input inputmode=${isWhole ? "numeric" : "decimal"} autocomplete="off" maxlength="12" aria-label=${label}
      placeholder=${placeholder} value=${String(value)} onInput=${(event) => onValue(keptOf(event.target.value))} />
  </label>`;
}

/** `choices` are pairs of a value and its name. */
export function Choice({ label, value, choices, onValue, ...rest }) {
  return html`<label class="field">
    <span>${label}</span>
    <select aria-label=${label} value=${value} onChange=${(event) => onValue(event.target.value)} ...${rest}>
      ${choices.map(([key, name]) => html`<option key=${key} value=${key}>${name}</option>`)}
    </select>
  </label>`;
}

/** Chooses among the files of one `kind` that lie beside the config, which are listed afresh on focus. */
export function FileChoice({ label, kind, none, others = [], onValue }) {
  const { opened, draft, saved } = state.work;
  const names = new Set([...opened.files[kind], ...others, saved[kind], draft[kind]].filter(Boolean));
  const choices = [["", none], ...names.values().map((name) => [name, name])];
  return html`<${Choice} label=${label} value=${draft[kind] ?? ""} choices=${choices} onFocus=${listFiles}
    onValue=${(name) => onValue(name || null)} />`;
}
