// A chart on the page, with its tools, legend and read-out. plot.js says what a chart holds.

import { button, fill, html } from "./dom.js";
import { listenForGestures, listenForKeys } from "./gestures.js";
import { Plot } from "./plot.js";
import { followPrinting, isPrinting } from "./printing.js";
import { saveChart } from "./save.js";
import { spanText } from "./time.js";
import { cameraText } from "./words.js";

const [LEAST_WIDTH, PAPER_WIDTH, HEIGHT] = [240, 680, 280];

/**
 * `source` says what its points mean, by describe(point), which gives a heading and a line, choose(point) and
 * chosenAmong(chart). `openFrame` shows the chosen frame.
 */
export class ChartCard {
  #heading = html("h3");
  #stage = html("div.stage", { tabindex: 0, role: "application" });
  #tip = html("div.tip", { hidden: "" });
  #sweep = html("div.sweep", { hidden: "" });
  #legend = html("div.legend");
  #notes = html("p.note");
  #readout = html("p", { "aria-live": "polite" });
  #holder = html("div", { style: { "min-height": `${HEIGHT}px` } });
  #width = 0;

  constructor(name, selection, source, openFrame) {
    Object.assign(this, { selection, source, openFrame });
    this.element = html(
      `section.card.chart.${name}`,
      html("header", this.#heading, this.#tools()),
      fill(this.#stage, this.#holder, this.#sweep, this.#tip),
      html("div.readout", this.#readout, button("Open frame", openFrame)),
      this.#legend,
      this.#notes,
    );
    this.#listen();
    selection.follow(["frame", "day", "event", "chosen"], () => this.#showChoice());
    selection.follow(["span", "isLogarithmic"], () => this.#draw());
    followPrinting(() => this.#draw());
    new ResizeObserver(([{ contentRect }]) => {
      if (contentRect.width === this.#width) return;
      this.#width = contentRect.width;
      this.#draw();
    }).observe(this.#stage);
  }

  /** Besides what is plotted, a chart has a `title`, a `legend` and `notes`. */
  show(chart) {
    this.chart = chart;
    fill(this.#heading, chart.title);
    this.#stage.ariaLabel = `${chart.title}. Arrow keys choose a point, + and - zoom, and Enter opens its frame.`;
    const focused = [...this.#legend.children].indexOf(document.activeElement);
    fill(this.#legend, chart.legend.map(legendKey));
    this.#legend.children[focused]?.focus();
    fill(this.#notes, chart.notes.filter(Boolean).join(" "));
    this.#draw();
  }

  /** A chart that is not on the page has no width, and is drawn once it has. */
  #draw() {
    if (!this.chart || !(this.#width || isPrinting())) return;
    const width = isPrinting() ? PAPER_WIDTH : Math.max(LEAST_WIDTH, this.#width);
    this.plot = new Plot(this.chart, this.selection, width, HEIGHT);
    fill(this.#holder, this.plot.element);
    this.#showChoice();
  }

  #showChoice() {
    if (!this.plot) return;
    this.point = this.source.chosenAmong(this.chart);
    this.plot.showCursor(this.point?.x ?? this.selection.frame?.x, this.point);
    fill(
      this.#readout,
      this.point ? this.#described(this.point) : html("span.note", "Pick a point to read it."),
    );
  }

  #described(point) {
    const [heading, line] = this.source.describe(point);
    return [html("b", heading), " ", html("span", line)];
  }

  #tools() {
    const { selection } = this;
    const save = (format) => () => {
      const camera = cameraText(selection.record.camera);
      const dates = selection.record.isDated ? `, ${spanText(...selection.span)}` : "";
      const caption = { ...this.chart, subtitle: `Camera ${camera}${dates}` };
      return saveChart(this.chart, selection, caption, format);
    };
    const out = button("−", () => this.#zoomAboutChoice(0.5), { "aria-label": "Zoom out" });
    const all = button("All", () => selection.show(selection.extent), {
      "aria-label": "Show the whole span",
    });
    selection.follow(["span"], () => {
      out.ariaDisabled = all.ariaDisabled = !selection.isZoomed;
    });
    return html(
      "div.tools",
      html(
        "div.joined",
        button("+", () => this.#zoomAboutChoice(2), { "aria-label": "Zoom in" }),
        out,
        all,
      ),
      html(
        "div.joined",
        button("SVG", save("svg"), { "aria-label": "Save as SVG" }),
        button("PNG", save("png"), { "aria-label": "Save as PNG" }),
      ),
    );
  }

  #zoomAboutChoice(factor) {
    const [first, last] = this.selection.span;
    const x = this.point?.x ?? this.selection.frame?.x;
    this.selection.zoom(factor, x > first && x < last ? x : (first + last) / 2);
  }

  #listen() {
    const { selection } = this;
    const reset = () => selection.show(selection.extent);
    listenForGestures(this.#stage, {
      hover: (x, y) => this.#hover(this.plot.pointNear(x, y)),
      leave: () => {
        this.#tip.hidden = this.#sweep.hidden = true;
      },
      tap: (x, y) => this.#choose(this.plot.pointNear(x, y)),
      sweep: (from, to) => {
        this.#sweep.hidden = false;
        Object.assign(this.#sweep.style, {
          left: `${Math.min(from, to)}px`,
          width: `${Math.abs(to - from)}px`,
        });
      },
      swept: (from, to) =>
        selection.show([Math.min(from, to), Math.max(from, to)].map((x) => this.plot.placeAt(x))),
      pan: (by) => selection.show([this.plot.left, this.plot.right].map((x) => this.plot.placeAt(x - by))),
      zoom: (factor, about) => selection.zoom(factor, this.plot.placeAt(about)),
      reset,
    });
    listenForKeys(this.#stage, {
      ArrowLeft: () => this.#step(-1, 0),
      ArrowRight: () => this.#step(1, 0),
      ArrowUp: () => this.#step(0, -1),
      ArrowDown: () => this.#step(0, 1),
      Home: () => this.#step(-Infinity, 0),
      End: () => this.#step(Infinity, 0),
      "+": () => this.#zoomAboutChoice(2),
      "=": () => this.#zoomAboutChoice(2),
      "-": () => this.#zoomAboutChoice(0.5),
      0: reset,
      Enter: this.openFrame,
    });
  }

  #choose(point) {
    if (!point) return;
    this.source.choose(point);
    this.#showChoice();
  }

  #hover(point) {
    this.#tip.hidden = !point;
    if (!point) return;
    const [x, y] = [this.plot.across(point.x), this.plot.down(point.y)];
    fill(this.#tip, this.#described(point));
    const left = Math.max(
      0,
      Math.min(x - this.#tip.offsetWidth / 2, this.plot.width - this.#tip.offsetWidth),
    );
    Object.assign(this.#tip.style, { left: `${left}px`, top: `${y}px` });
  }

  /** Along the chosen point's series, or over to the next series. */
  #step(along, over) {
    const { dots, lines } = this.chart;
    const series = [...lines.map((line) => line.points), dots].filter((points) => points.length);
    const own = series.findIndex((points) => points.includes(this.point));
    const points = own < 0 ? series[0] : series.at((own + over) % series.length);
    if (!points) return;
    const x = this.point?.x ?? this.selection.frame?.x ?? Infinity;
    const closer = (best, point) => (Math.abs(point.x - x) < Math.abs(best.x - x) ? point : best);
    const place = points.indexOf(own < 0 || over ? points.reduce(closer) : this.point);
    this.#choose(points[Math.max(0, Math.min(points.length - 1, place + along))]);
  }
}

function legendKey({ label, colour, look = "plain", isChosen, choose }) {
  const swatch = html(`i.swatch.${look}`, { style: { "--colour": colour } });
  return choose ? button([swatch, label], choose, { "aria-pressed": isChosen }) : html("span", swatch, label);
}
