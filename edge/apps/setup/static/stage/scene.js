// Everything that is drawn on the picture, as SVG. `rect` says where the picture lies.

import { selected } from "../actions/editing.js";
import { figuresOf } from "../actions/measuring.js";
import { state } from "../actions/state.js";
import { gridCounts, numberIn, SCALE_POINTS } from "../model/draft.js";
import { isSameItem } from "../model/items.js";
import { cellBox, handlesOf, midpoint } from "../model/shapes.js";
import { classes, html } from "../views/html.js";
import { Chip, PotLabel } from "./labels.js";

const MOST_CELLS_COLOURED = 400; // with more in view, lines alone keep a drag smooth

export function Picture({ rect, url, className }) {
  const { left, top, width, height } = rect;
  return html`<image class=${className} href=${url} x=${left} y=${top} width=${width} height=${height}
    preserveAspectRatio="none" />`;
}

export function Drawing({ rect, isMagnified }) {
  const { step, work } = state;
  const layer = (name, content) => html`<g class=${step === name ? name : `${name} quiet`}>${content}</g>`;
  const withLabels = !isMagnified && ["pots", "options"].includes(step);
  return html`
    ${layer("area", html`<${Areas} rect=${rect} />`)}
    ${step !== "lens" && layer("pots", html`<${Pots} rect=${rect} withLabels=${withLabels} />`)}
    ${step === "scale" && html`<${Scale} rect=${rect} withLabels=${!isMagnified} />`}
    ${step === "lens" && work.boards.map(({ outline }) => html`<path class="board" d=${outlineOf({ polygon: outline }, rect)} />`)}
    ${step === "teach" && html`<${Strokes} rect=${rect} />`}
    ${work.draft.sketch && html`<${Sketch} rect=${rect} />`}`;
}

const line = (places, rect) => `M${places.map(rect.pointOf).join("L")}`;

function outlineOf(shape, rect) {
  if (!shape.circle) return `${line(handlesOf(shape), rect)}Z`;
  const [[x, y], radius] = [rect.pointOf(shape.circle), shape.circle[2] * rect.width];
  const half = (to) => `A${radius} ${radius} 0 0 0 ${to} ${y}`;
  return `M${x - radius} ${y}${half(x + radius)}${half(x - radius)}Z`;
}

/** A dark casing keeps the line visible on any picture. */
function Line({ path, colour = "white", kind, isSelected }) {
  return html`<g class=${classes("line", kind, isSelected && "selected")} color=${colour}>
    <path class="casing" d=${path} /><path class="core" d=${path} />
  </g>`;
}

function Areas({ rect }) {
  const { area, ignore } = state.work.draft;
  const outside = area && outlineOf({ box: [0, 0, 1, 1] }, rect) + outlineOf(area, rect);
  const shape = (each, item) =>
    html`<${Line} path=${outlineOf(each, rect)} kind=${item.kind} isSelected=${isSameItem(item, selected())} />`;
  return html`
    ${area && html`<path class="outside" d=${outside} />${shape(area, { kind: "area" })}`}
    ${ignore.map((each, index) => shape(each, { kind: "ignore", index }))}`;
}

function Pots({ rect, withLabels }) {
  const { grid, pots } = state.work.draft;
  const measured = figuresOf(state.work)?.pots;
  const selection = selected();
  const counts = grid && gridCounts(grid);
  const inView = counts ? cellsOf(grid, counts, measured).filter(({ pot }) => isInView(pot.box, rect)) : [];
  const cells = inView.length <= MOST_CELLS_COLOURED ? inView : [];
  const drawn = [
    ...cells.map(({ pot, cell }) => ({ pot, kind: "cell", isSelected: selection?.cell === cell })),
    ...pots.map((pot, index) => ({
      pot,
      kind: "pot",
      isSelected: isSameItem({ kind: "pot", index }, selection),
    })),
  ];
  return html`
    ${grid && html`<${Line} kind="grid" path=${gridPath(grid.box, cells.length ? null : counts, rect)} />`}
    ${drawn.map(({ pot, ...rest }) => {
      const path = outlineOf(rest.kind === "cell" ? inset(pot, rect) : pot, rect);
      return html`<${Line} path=${path} colour=${measured?.get(pot.name)?.colour} ...${rest} />`;
    })}
    ${withLabels && drawn.map(({ pot }) => html`<${PotLabel} pot=${pot} figures=${measured?.get(pot.name)} rect=${rect} />`)}`;
}

/** Less those that a named pot has replaced, which the measurement leaves out. */
function cellsOf(grid, counts, measured) {
  const named = new Set(state.work.draft.pots.map(({ name }) => name));
  return Array.from({ length: counts[0] * counts[1] }, (_, cell) => ({
    cell,
    pot: { name: String(cell + 1), box: cellBox(grid.box, counts, cell) },
  })).filter(({ pot }) => !named.has(pot.name) && (!named.size || !measured || measured.has(pot.name)));
}

function isInView([left, top, right, bottom], rect) {
  const [from, to] = [[0, 0], state.stageSize].map(rect.placeOf);
  return right > from[0] && left < to[0] && bottom > from[1] && top < to[1];
}

/** So that the colours of neighbours both show. */
function inset({ box: [left, top, right, bottom] }, rect) {
  const [dx, dy] = [1.5 / rect.width, 1.5 / rect.height];
  return { box: [left + dx, top + dy, right - dx, bottom - dy] };
}

function gridPath(box, counts, rect) {
  const [[left, top], [right, bottom]] = [box.slice(0, 2), box.slice(2)].map(rect.pointOf);
  const [rows, columns] = counts ?? [1, 1];
  const steps = (from, to, count) =>
    Array.from({ length: count + 1 }, (_, at) => from + ((to - from) * at) / count);
  return [
    ...steps(top, bottom, rows).map((y) => `M${left} ${y}H${right}`),
    ...steps(left, right, columns).map((x) => `M${x} ${top}V${bottom}`),
  ].join("");
}

function Scale({ rect, withLabels }) {
  const { scale } = state.work.draft;
  if (scale.way === "marker") {
    const markers = figuresOf(state.work)?.markers ?? [];
    return markers.map((polygon) => html`<${Line} kind="marker" path=${outlineOf({ polygon }, rect)} />`);
  }
  const points = scale.way in SCALE_POINTS ? scale[scale.way] : [];
  if (points.length < 2) return null;
  const sides =
    scale.way === "points" ? { distance_mm: "distance" } : { width_mm: "width", height_mm: "height" };
  const labels = Object.entries(sides)
    .slice(0, points.length - 1)
    .map(([key, name], at) => {
      const [x, y] = rect.pointOf(midpoint(points[at], points[at + 1]));
      const text = numberIn(scale[key]) > 0 ? `${numberIn(scale[key])} mm` : name;
      return html`<${Chip} x=${x} y=${y - 8} name=${text} />`;
    });
  return html`<${Line} kind="ruler" path=${line(points, rect) + (points.length === 4 ? "Z" : "")} />
    ${withLabels && labels}`;
}

function Strokes({ rect }) {
  const { draft, picture } = state.work;
  return draft.strokes
    .filter((stroke) => stroke.picture === picture.key)
    .map(
      ({ leaf, width, points }) =>
        html`<path class=${classes("stroke", leaf ? "leaf" : "background")} d=${line([points[0], ...points], rect)}
          stroke-width=${Math.max(width * rect.width, 3)} />`,
    );
}

function Sketch({ rect }) {
  const { corners } = state.work.draft.sketch;
  return html`<${Line} kind="sketch" path=${line(corners, rect)} />
    ${corners.map(rect.pointOf).map(([x, y]) => html`<circle class="corner" cx=${x} cy=${y} r="4" />`)}`;
}
