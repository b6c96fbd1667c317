// Line icons, each a path on a square of 24.

import { html } from "./html.js";

const ring = (x, y, radius) =>
  `M${x - radius} ${y}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0`;

const PATHS = {
  aim: `${ring(12, 12, 7)}M12 2v5M12 17v5M2 12h5M17 12h5`,
  area: "M7 3v14h14M3 7h14v14",
  ArrowDown: "M12 5v14M6 13l6 6 6-6",
  ArrowLeft: "M19 12H5M11 6l-6 6 6 6",
  ArrowRight: "M5 12h14M13 6l6 6-6 6",
  ArrowUp: "M12 19V5M6 11l6-6 6 6",
  box: "M4 5h16v14H4z",
  camera: `M3 8h4l2-3h6l2 3h4v11H3z${ring(12, 13, 3)}`,
  circle: ring(12, 12, 8),
  close: "M6 6l12 12M18 6L6 18",
  done: "M5 13l4 4L19 7",
  eraser: "M9 20l-5-5L14 5l7 7-8 8zM9 10l7 7M13 20h8",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  leaf: "M5 19C4 10 9 5 20 4c0 10-4 16-13 14M4 21l10-11",
  lens: `${ring(12, 12, 9)}${ring(12, 12, 4)}`,
  mask: `M2 12c5-9 15-9 20 0-5 9-15 9-20 0z${ring(12, 12, 2.5)}`,
  minus: "M6 12h12",
  newest: "M7 6l6 6-6 6M18 6v12",
  next: "M9 6l6 6-6 6",
  options: `M4 7h8M18 7h2M4 17h2M12 17h8${ring(15, 7, 2.5)}${ring(9, 17, 2.5)}`,
  plus: "M6 12h12M12 6v12",
  polygon: "M11 3l10 6-3 11H7L3 10z",
  pots: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h6v6h-6z",
  previous: "M15 6l-6 6 6 6",
  redo: "M15 5l5 5-5 5M20 10H9a5 5 0 0 0 0 10h3",
  remove: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  scale: "M2 8h20v8H2zM7 8v4M12 8v4M17 8v4",
  select: "M6 3l13 9-6 2-3 6z",
  teach: "M20 4l-9 10M10 13c-4 0-3 5-7 6 5 3 10 0 9-4z",
  undo: "M9 5l-5 5 5 5M4 10h11a5 5 0 0 1 0 10h-3",
};

export function Icon({ name }) {
  return html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${PATHS[name]} /></svg>`;
}
