// A draft is all that the page shows of one camera. It is never changed in place, so undo keeps old ones.
// A field for a number holds the typed text until that is plainly a number, so nothing shown is left out.

const NO_SCALE = {
  way: "none",
  points: [],
  distance_mm: "",
  corners: [],
  width_mm: "",
  height_mm: "",
  marker_mm: "",
  marker_id: "",
  marker_family: "4x4",
  mm_per_px: "",
  size: null,
  /** A `scale_size` beside a scale that needs none. Dropping it would change the settings' hash. */
  unusedSize: null,
};

/** How many points each way of giving a scale has on the picture, under the key of its own name. */
export const SCALE_POINTS = { points: 2, corners: 4 };

export function draftFrom({ settings, lens, network, earlier_table, strokes }) {
  const { scale, mm_per_px, scale_size } = settings;
  const way = scale ? (["points", "corners"].find((key) => scale[key]) ?? "marker") : "none";
  return {
    method: settings.method,
    colourCard: settings.colour_card,
    grid: settings.grid && { box: [0, 0, 1, 1], ...settings.grid },
    pots: settings.pot,
    area: settings.area,
    ignore: settings.ignore,
    scale: {
      ...NO_SCALE,
      ...(mm_per_px ? { way: "known", mm_per_px } : { way, ...scale }),
      size: scale_size,
      unusedSize: mm_per_px || way in SCALE_POINTS ? null : scale_size,
    },
    lens,
    network,
    earlierTable: earlier_table,
    strokes,
    sketch: null,
  };
}

/** As the server takes it. `withScale` is false while the scale is unfinished. */
export function forServer(draft, withScale = true) {
  const { method, grid, pots, area, ignore } = draft;
  return {
    settings: {
      method,
      colour_card: draft.colourCard,
      grid: grid && { ...grid, rows: numberIn(grid.rows), columns: numberIn(grid.columns) },
      pot: pots,
      area,
      ignore,
      ...(withScale && scaleKeys(draft.scale)),
    },
    lens: draft.lens,
    network: draft.network,
    earlier_table: draft.earlierTable,
    strokes: draft.strokes,
  };
}

function scaleKeys(scale) {
  const numbers = (...keys) => Object.fromEntries(keys.map((key) => [key, numberIn(scale[key])]));
  const scale_size = scale.size;
  switch (scale.way) {
    case "points":
      return { scale: { points: scale.points, ...numbers("distance_mm") }, scale_size };
    case "corners":
      return { scale: { corners: scale.corners, ...numbers("width_mm", "height_mm") }, scale_size };
    case "marker": {
      const id = scale.marker_id === "" ? {} : numbers("marker_id");
      return {
        scale: { ...numbers("marker_mm"), ...id, marker_family: scale.marker_family },
        scale_size: scale.unusedSize,
      };
    }
    case "known":
      return { ...numbers("mm_per_px"), scale_size };
    default:
      return { scale_size: scale.unusedSize };
  }
}

/** NaN unless it is one plain number. A decimal comma will do, but 1,200 could mean two things. */
export function numberIn(typed) {
  if (typeof typed === "number") return typed;
  const text = typed.trim();
  const isPlain = /^(\d+[.,]?\d*|[.,]\d+)$/.test(text) && !/^[1-9]\d{0,2},\d{3}$/.test(text);
  return isPlain ? Number(text.replace(",", ".")) : Number.NaN;
}

/** What a draft keeps of a field's text. */
export function keptOf(text) {
  const number = numberIn(text);
  return !Number.isNaN(number) && String(number) === text ? number : text;
}

/** The grid's rows and columns, or null while either is not a count that can be drawn. */
export function gridCounts(grid) {
  const counts = [numberIn(grid.rows), numberIn(grid.columns)];
  return counts.every((count) => Number.isInteger(count) && count >= 1 && count <= 200) ? counts : null;
}

/** Equal values give equal text, whatever the order of their keys. */
export function spelt(value) {
  return JSON.stringify(value, (_, part) =>
    part?.constructor === Object ? Object.fromEntries(Object.entries(part).sort(byKey)) : part,
  );
}

const byKey = ([first], [second]) => (first < second ? -1 : 1);

export const same = (first, second) => first === second || spelt(first) === spelt(second);

/** Remembers a function's result for each draft. */
export function perDraft(compute) {
  const results = new WeakMap();
  return (draft) => {
    if (!results.has(draft)) results.set(draft, compute(draft));
    return results.get(draft);
  };
}
