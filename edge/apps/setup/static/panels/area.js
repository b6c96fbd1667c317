// The step for the part of the picture that counts.

import { selected } from "../actions/editing.js";
import { state, update } from "../actions/state.js";
import { isSameItem, itemsOf } from "../model/items.js";
import { Hint, Section, ShapeTools, StepProblem } from "../views/controls.js";
import { html } from "../views/html.js";

export function AreaPanel() {
  const { draft } = state.work;
  const list = (kind) =>
    html`<ul class="list">
      ${itemsOf(draft, "area")
        .filter((item) => item.kind === kind)
        .map((item) => html`<${Row} item=${item} />`)}
    </ul>`;
  return html`
    <${StepProblem} />
    <${Section} title="Measure only within">
      <${ShapeTools} kind="area" label="Draw the area" />
      <${Hint}>${draft.area ? "Drawing again replaces it." : "The whole picture counts until you draw an area."}<//>
      ${list("area")}
    <//>
    <${Section} title="Ignore">
      <${ShapeTools} kind="ignore" label="Draw a place to ignore" />
      <${Hint}>Cover whatever is wrongly taken for leaf, such as a green label or a neighbour's tray.<//>
      ${list("ignore")}
    <//>`;
}

function Row({ item }) {
  return html`<li>
    <button type="button" class="item" aria-pressed=${isSameItem(item, selected())}
      onClick=${() => update({ selection: item, tool: null })}>
      ${item.kind === "area" ? "The area" : `Ignored place ${item.index + 1}`}
    </button>
  </li>`;
}
