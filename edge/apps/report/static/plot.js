// Draws a chart as SVG, and finds the point under a finger.
//
// A chart has `dots`, `lines` and `marks`. Each point has an `x` and a `y`; a dot with no `y` is a tick under
// the axis. A line has `points`, a `label`, a `colour` and a `look`, and is broken before a point that `breaks`.

import { svg } from "./dom.js";
import { countTicks, linearScale, logarithmicScale, withZeroBelow } from "./scales.js";
import { timeTicks } from "./time.js";

const [LEFT, TOP, BOTTOM, TICKS_BELOW] = [44, 14, 46, 7];
const [LABEL_HEIGHT, LETTER_WIDTH] = [13, 6.6];
const MOST_RINGED_POINTS = 400;
const MOST_THICK_LINES = 30;
const MARK_REACH = 12;
// The interval of a group of two can be so wide that it would flatten every curve.
const TALLEST_BAND = 4;

export class Plot {
  /** All charts of one width have the same margins, so their axes line up. */
  constructor(chart, { span, isZoomed, isLogarithmic, record }, width, height) {
    Object.assign(this, { chart, span, width, height });
    [this.left, this.right, this.bottom] = [LEFT, width - (width < 500 ? 46 : 60), height - BOTTOM];
    const isShown = (point) => point.x >= span[0] && point.x <= span[1];
    this.dots = chart.dots.filter(isShown);
    this.marks = chart.marks.filter(isShown);
    this.lines = chart.lines.map((line) => ({ ...line, points: within(line.points, span) }));
    this.scale = this.#scaleFor(isLogarithmic, !isZoomed);
    const ticks = (record.isDated ? timeTicks : countTicks)(...span, (this.right - this.left) / 56);
    this.cursor = svg("g.cursor");
    const box = `${this.left} 0 ${this.right - this.left} ${height}`;
    this.element = svg(
      this.lines.length > MOST_THICK_LINES ? "svg.plot.dense" : "svg.plot",
      { viewBox: `0 0 ${width} ${height}` },
      this.#axes(ticks),
      // An inner picture clips what it holds.
      svg(
        "svg",
        { x: this.left, width: this.right - this.left, height, viewBox: box },
        this.#drawDots(),
        this.lines
          .toSorted((a, b) => (a.look === "chosen") - (b.look === "chosen"))
          .map((line) => this.#drawLine(line)),
      ),
      this.#labels(),
      this.marks.map((mark) => this.#drawMark(mark)),
      this.cursor,
    );
  }

  across(x) {
    return this.left + ((x - this.span[0]) / (this.span[1] - this.span[0])) * (this.right - this.left);
  }

  down(y) {
    return y == null ? this.bottom + TICKS_BELOW : this.bottom - this.scale.share(y) * (this.bottom - TOP);
  }

  placeAt(across) {
    return this.span[0] + ((across - this.left) / (this.right - this.left)) * (this.span[1] - this.span[0]);
  }

  /** A rule at `x` and a ring round `point`; either may be absent. */
  showCursor(x, point) {
    const isShown = (place) => place != null && place >= this.span[0] && place <= this.span[1];
    const rule = isShown(x) && svg("path", { d: `M${this.across(x)} ${TOP}V${this.bottom}` });
    const ring =
      isShown(point?.x) && svg("circle", { cx: this.across(point.x), cy: this.down(point.y), r: 6 });
    this.cursor.replaceChildren(...[rule, ring].filter(Boolean));
  }

  /** A mark that is within reach wins. Anywhere along a line counts as its nearer end. */
  pointNear(across, down) {
    let [nearest, least] = [null, Infinity];
    const offer = (point, distance) => {
      if (distance < least) [nearest, least] = [point, distance];
    };
    const distanceTo = (point) => Math.hypot(this.across(point.x) - across, this.down(point.y) - down);
    for (const mark of this.marks) offer(mark, distanceTo(mark));
    if (least <= MARK_REACH) return nearest;
    for (const dot of this.dots) offer(dot, distanceTo(dot));
    const x = this.placeAt(across);
    for (const { points } of this.lines) {
      for (const point of points) offer(point, distanceTo(point) - 2);
      const next = points.findIndex((point) => point.x > x);
      if (next < 1 || points[next].breaks) continue;
      const [start, end] = [points[next - 1], points[next]];
      const along = (x - start.x) / (end.x - start.x);
      const onLine = this.down(start.y) * (1 - along) + this.down(end.y) * along;
      offer(along < 0.5 ? start : end, Math.abs(onLine - down) + 4);
    }
    return nearest;
  }

  #scaleFor(isLogarithmic, startsAtZero) {
    let [lowest, highest, hasZero] = [Infinity, 0, false];
    for (const points of [this.dots, ...this.lines.map((line) => line.points)]) {
      for (const { y, low, high } of points) {
        hasZero ||= y === 0;
        if (y == null || (isLogarithmic && !y)) continue;
        [lowest, highest] = [
          Math.min(lowest, low || y),
          Math.max(highest, Math.min(high ?? y, TALLEST_BAND * y)),
        ];
      }
    }
    const most = Math.round((this.bottom - TOP) / 30);
    if (isLogarithmic && highest) {
      const scale = logarithmicScale(lowest, highest, most);
      return hasZero ? withZeroBelow(scale) : scale;
    }
    return linearScale(startsAtZero || !highest ? 0 : lowest, highest, most);
  }

  #axes(ticks) {
    const levels = this.scale.ticks.map(({ at, text }) => [
      svg("path.grid", { d: `M${this.left} ${this.down(at).toFixed(1)}H${this.right}` }),
      svg("text", { x: this.left - 6, y: this.down(at) + 4, "text-anchor": "end" }, text),
    ]);
    const label = (at, text, down) =>
      text && svg("text", { x: this.across(at), y: this.bottom + down, "text-anchor": "middle" }, text);
    return [
      svg("g.y-axis", levels),
      svg(
        "g.x-axis",
        ticks.map(({ at, text, below }) => [label(at, text, 26), label(at, below, 40)]),
      ),
    ];
  }

  /** Dots that fall on one pixel are drawn once, so none is lost however many there are. */
  #drawDots() {
    const size = this.dots.length > 2000 ? 2.5 : 4.5;
    return Array.from(
      Map.groupBy(this.dots, (dot) => (dot.y == null ? "unknown" : dot.look)),
      ([look, dots]) => {
        const pixels = new Set(
          dots.map((dot) => Math.round(this.across(dot.x)) * 4096 + Math.round(this.down(dot.y))),
        );
        const stroke = look === "unknown" ? "m0 -3v6" : "h0";
        const d = Array.from(pixels, (pixel) => `M${Math.floor(pixel / 4096)} ${pixel % 4096}${stroke}`).join(
          "",
        );
        const style = dots[0].colour ? { "--colour": dots[0].colour } : {};
        return svg(`path.dots.${look}`, { d, style, "stroke-width": look === "unknown" ? 1 : size });
      },
    );
  }

  #drawLine({ points, colour, look, label }) {
    const at = (point, y = point.y) => `${this.across(point.x).toFixed(1)} ${this.down(y).toFixed(1)}`;
    const d = points.map((point, place) => `${place && !point.breaks ? "L" : "M"}${at(point)}`).join("");
    const hasRings = points.length * this.lines.length <= MOST_RINGED_POINTS || look === "chosen";
    const isRoomy = points.length * 9 < this.right - this.left;
    const isAlone = (point, place) => (!place || point.breaks) && (points[place + 1]?.breaks ?? true);
    const ringed = hasRings && isRoomy ? points : points.filter(isAlone);
    const banded = points.filter((point) => point.low != null);
    const band = [
      ...banded.map((point) => at(point, point.high)),
      ...banded.reverse().map((point) => at(point, point.low)),
    ];
    return svg(
      `g.line.${look}`,
      { style: { "--colour": colour }, "data-name": label },
      band.length > 0 && svg("path.band", { d: `M${band.join("L")}Z` }),
      svg("path.curve", { d }),
      svg("path.days", { d: ringed.map((point) => `M${at(point)}h0`).join("") }),
    );
  }

  /** At the lines' ends, moved apart. Names that do not fit there are in the legend and the read-out. */
  #labels() {
    const fits = (line) =>
      line.label && line.points.length && line.label.length * LETTER_WIDTH < this.width - this.right - 4;
    const hasRoom = this.lines.length * LABEL_HEIGHT <= this.bottom - TOP;
    const labels = this.lines
      .filter((line) => fits(line) && (hasRoom || line.look === "chosen"))
      .map((line) => ({ line, y: this.down(line.points.at(-1).y) }))
      .sort((upper, lower) => upper.y - lower.y);
    labels.reduce((above, label) => (label.y = Math.max(label.y, above + LABEL_HEIGHT)), -Infinity);
    labels.reduceRight(
      (below, label) => (label.y = Math.min(label.y, below - LABEL_HEIGHT)),
      this.bottom + LABEL_HEIGHT,
    );
    return labels.map(({ line, y }) =>
      svg(
        `text.name.${line.look}`,
        { x: this.right + 4, y: y + 4, style: { "--colour": line.colour } },
        line.label,
      ),
    );
  }

  #drawMark(mark) {
    const d = `M${this.across(mark.x).toFixed(1)} ${this.down(mark.y).toFixed(1)}m0 -6l6 6l-6 6l-6 -6Z`;
    return svg(`path.mark.${mark.look}`, { d }, svg("title", mark.label));
  }
}

/** With the neighbour on each side, so that the line runs to the edge. */
function within(points, [first, last]) {
  const start = points.findIndex((point) => point.x >= first);
  const end = points.findLastIndex((point) => point.x <= last);
  if (start < 0 || end < 0) return [];
  return points.slice(
    points[start].breaks ? start : Math.max(0, start - 1),
    points[end + 1]?.breaks ? end + 1 : end + 2,
  );
}
