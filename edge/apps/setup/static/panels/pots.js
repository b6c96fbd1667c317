// The step for the grid and the named pots.

import { selected } from "../actions/editing.js";
import { editParts } from "../actions/history.js";
import { figuresOf, isFresh } from "../actions/measuring.js";
import { state, update } from "../actions/state.js";
import { proposeGrid } from "../actions/tasks.js";
import { Component } from "../vendor/preact.js";
import { Button, Hint, NumberField, Section, ShapeTools, StepProblem } from "../views/controls.js";
import { areaText, counted } from "../views/format.js";
import { classes, html } from "../views/html.js";

const FIRST_GRID = { rows: 2, columns: 3, box: [0.1, 0.1, 0.9, 0.9] };
const HINTS = {
  circle: "Drag from a pot's middle to its rim. A tap adds another of the same size.",
  box: "Drag from corner to corner. A tap adds another of the same size.",
  polygon: "Tap each corner in turn, then press Finish.",
};

export function PotsPanel() {
  const { work, tool } = state;
  const { grid, pots } = work.draft;
  return html`
    <${StepProblem} />
    <${Section} title="Grid">${grid ? html`<${GridFields} />` : html`<${NoGrid} />`}<//>
    <${Section} title="Single pots">
      <${ShapeTools} kind="pot" label="Draw a pot" />
      <${Hint}>${HINTS[tool?.form] ?? "Choose a shape to draw a pot. Select any pot to move, resize or rename it."}<//>
    <//>
    <div class=${classes(!isFresh(work) && "stale")}>
      <${PotList} pots=${pots} measured=${figuresOf(work)?.pots} hasGrid=${Boolean(grid)} selection=${selected()} />
    </div>`;
}

function FindGrid({ children }) {
  return html`<${Button} task="grid" disabled=${!state.work.picture} onClick=${proposeGrid}>${children}<//>`;
}

function NoGrid() {
  function add() {
    editParts({ grid: FIRST_GRID });
    update({ tool: null });
  }
  return html`<div class="row">
    <${FindGrid}>Find the grid<//>
    <${Button} onClick=${add}>Add a grid<//>
  </div>`;
}

function GridFields() {
  const { grid } = state.work.draft;
  const count = (key, label) =>
    html`<${NumberField} label=${label} isWhole value=${grid[key]}
      onValue=${(value) => editParts({ grid: { ...grid, [key]: value } }, { run: key })} />`;
  return html`<div class="row">
      ${count("rows", "Rows")}${count("columns", "Columns")}
      <${FindGrid}>Find again<//>
      <${Button} icon="remove" label="Remove the grid" onClick=${() => editParts({ grid: null })} />
    </div>
    <${Hint}>Drag its corners to the corners of the tray.<//>`;
}

/** It may have thousands of rows, so it is not drawn again for each step of a pan. */
class PotList extends Component {
  shouldComponentUpdate(next) {
    return Object.keys(next).some((key) => next[key] !== this.props[key]);
  }

  render({ pots, measured, hasGrid, selection }) {
    const named = new Set(pots.map(({ name }) => name));
    const cells =
      hasGrid && measured
        ? [...measured.keys()].filter((name) => !named.has(name) && /^\d+$/.test(name))
        : [];
    const rows = [
      ...cells.map((name) => [name, { kind: "grid", cell: Number(name) - 1 }]),
      ...pots.map(({ name }, index) => [name, { kind: "pot", index }]),
    ];
    const isChosen = ({ kind, cell, index }) =>
      kind === selection?.kind && cell === selection.cell && index === selection.index;
    return (
      rows.length > 0 &&
      html`<${Section} title=${counted(rows.length, "pot")}>
        <ul class="list pot-list">
          ${rows.map(([name, item]) => html`<${PotRow} name=${name} item=${item} figures=${measured?.get(name) ?? {}} pressed=${isChosen(item)} />`)}
        </ul>
      <//>`
    );
  }
}

function PotRow({ name, item, figures, pressed }) {
  const note = figures.reason ?? (figures.neighbour && `touches ${figures.neighbour}`);
  return html`<li>
    <button type="button" class="item" aria-pressed=${pressed} onClick=${() => update({ selection: item, tool: null })}>
      <span class="swatch" style=${{ background: figures.colour }} />
      <span class="name">${name}${note && html`<small>${note}</small>`}</span>
      <span class="figure">${areaText(figures) ?? "–"}</span>
    </button>
  </li>`;
}
