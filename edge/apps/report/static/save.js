// Saves a chart as a file that stands alone: on white, with its title and legend, whatever the screen is like.

import { html, svg } from "./dom.js";
import { Plot } from "./plot.js";

const [WIDTH, PLOT_HEIGHT, HEADING_HEIGHT, LINE_HEIGHT, MARGIN] = [900, 420, 56, 20, 16];
const PNG_SCALE = 2;
const STYLES = [
  ...[
    "fill",
    "fill-opacity",
    "stroke",
    "stroke-width",
    "stroke-opacity",
    "stroke-linecap",
    "stroke-linejoin",
  ],
  ...["opacity", "font-size", "font-weight", "font-family"],
];

/** `caption` has a `title`, a `subtitle` and a `legend`, which is a list of labels with their colours. */
export async function saveChart(chart, selection, caption, format) {
  const picture = standalone(chart, selection, caption);
  const text = new XMLSerializer().serializeToString(picture);
  const blob = format === "svg" ? new Blob([text], { type: "image/svg+xml" }) : await rastered(text);
  const name = `${selection.record.camera.name} ${caption.title}`.replace(/[^\p{L}\p{N}]+/gu, "-");
  const address = URL.createObjectURL(blob);
  html("a", { href: address, download: `${name.toLowerCase()}.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

function standalone(chart, selection, { title, subtitle, legend }) {
  const plot = new Plot(chart, selection, WIDTH - MARGIN, PLOT_HEIGHT).element;
  const place = { x: MARGIN / 2, y: HEADING_HEIGHT, width: WIDTH - MARGIN, height: PLOT_HEIGHT };
  for (const pair of Object.entries(place)) plot.setAttribute(...pair);
  plot.removeAttribute("class");
  const keys = legend.map(({ label, colour }) =>
    svg("text.name", { style: { "--colour": colour } }, `● ${label}`),
  );
  const paper = svg("rect", { width: "100%", height: "100%", fill: "white" });
  const picture = svg(
    "svg.plot",
    paper,
    svg("text.title", { x: MARGIN, y: 26 }, title),
    svg("text", { x: MARGIN, y: 44 }, subtitle),
    plot,
    keys,
  );
  // Styles and the widths of words are known only in a page.
  const stage = document.body.appendChild(html("div.off-stage", picture));
  let [x, y] = [MARGIN, HEADING_HEIGHT + PLOT_HEIGHT + LINE_HEIGHT];
  for (const key of keys) {
    const width = key.getComputedTextLength() + MARGIN;
    if (x + width > WIDTH) [x, y] = [MARGIN, y + LINE_HEIGHT];
    key.setAttribute("x", x);
    key.setAttribute("y", y);
    x += width;
  }
  const parts = [...picture.querySelectorAll("path, text")];
  const styles = parts.map((part) =>
    STYLES.map((name) => [name, getComputedStyle(part).getPropertyValue(name)]),
  );
  stage.remove();
  parts.forEach((part, number) => {
    for (const pair of styles[number]) part.setAttribute(...pair);
  });
  for (const part of picture.querySelectorAll("[style]")) part.removeAttribute("style");
  const size = { width: WIDTH, height: y + MARGIN, viewBox: `0 0 ${WIDTH} ${y + MARGIN}` };
  for (const pair of Object.entries(size)) picture.setAttribute(...pair);
  return picture;
}

async function rastered(text) {
  const image = html("img", { src: `data:image/svg+xml,${encodeURIComponent(text)}` });
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * PNG_SCALE, image.height * PNG_SCALE);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}
