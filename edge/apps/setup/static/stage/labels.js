// The names and areas that are written on the picture.

import { boundsOf, clamp } from "../model/shapes.js";
import { areaText } from "../views/format.js";
import { html } from "../views/html.js";

const LINE_PX = 13;
const PADDING_PX = 8;
const OVERHANG_PX = 24;
const SEPARATOR = " · ";
const LEAST_POT_PX = 20;
const LEAST_POT_FOR_TWO_LINES_PX = 64;
const ruler = Object.assign(document.createElement("canvas").getContext("2d"), {
  font: "600 11px system-ui, sans-serif",
});

const widthOf = (text) => ruler.measureText(text).width + PADDING_PX;
const widthOfLines = (lines) => Math.max(...lines.map(widthOf));

/** Its foot is centred on a point. The figure stands beside the name or, if `isStacked`, below it. */
export function Chip({ x, y, name, figure, isStacked, colour = "white" }) {
  const lines = !figure ? [name] : isStacked ? [name, figure] : [name + SEPARATOR + figure];
  const [width, height] = [widthOfLines(lines), lines.length * LINE_PX + PADDING_PX / 2];
  const position = isStacked ? { x: 0, dy: LINE_PX } : {};
  return html`<g class="chip" transform=${`translate(${x} ${y - height})`}>
    <rect x=${-width / 2} width=${width} height=${height} rx="5" />
    <text y=${LINE_PX - 1}>
      <tspan fill=${colour}>${name}</tspan>
      ${figure && html`<tspan class="figure" ...${position}>${isStacked ? figure : SEPARATOR + figure}</tspan>`}
    </text>
  </g>`;
}

/** At the foot of its pot, with as much as there is room for. The list beside the picture has it all. */
export function PotLabel({ pot, figures, rect }) {
  const bounds = boundsOf(pot, rect.height / rect.width).map((share) => clamp(share));
  const [[left, top], [right, bottom]] = [bounds.slice(0, 2), bounds.slice(2)].map(rect.pointOf);
  if (Math.min(right - left, bottom - top) < LEAST_POT_PX) return null;
  // A circle's label hangs below it, clear of the plant, and may be wider.
  const hangs = pot.circle && bounds[3] < 1;
  const room = right - left + (hangs ? OVERHANG_PX : -2);
  const name = shortened(pot.name, room);
  const area = figures && areaText(figures);
  const isStacked = area && widthOf(name + SEPARATOR + area) > room;
  const stackFits = widthOf(area) <= room && (hangs || bottom - top >= LEAST_POT_FOR_TWO_LINES_PX);
  const figure = (!isStacked || stackFits) && area;
  const y = Math.min(
    bottom + (hangs ? (figure && isStacked ? 2 : 1) * LINE_PX : -4),
    rect.top + rect.height - 2,
  );
  return html`<${Chip} x=${(left + right) / 2} y=${y} name=${name} figure=${figure} isStacked=${isStacked}
    colour=${figures?.colour} />`;
}

function shortened(text, roomPx) {
  const letters = [...text];
  let short = text;
  while (letters.length > 2 && widthOf(short) > roomPx) {
    letters.pop();
    short = `${letters.join("")}…`;
  }
  return short;
}
