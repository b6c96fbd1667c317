// A frame as a picture: replay's copy of it under its overlay, or else its bare mask.

import { AWAY, embedded, FOLDER, overview } from "./data.js";
import { html, svg } from "./dom.js";

const MOST_NAMED_POTS = 30;
const MOST_ZOOM = 3;
let loading = 0;

export function isLoadingPictures() {
  return loading > 0;
}

export function addressOf(path) {
  return path.split("/").map(encodeURIComponent).join("/");
}

/** Null if there is no such file. */
export async function loadImage(path) {
  const copy = embedded(path);
  const type = path.endsWith(".png") ? "png" : "jpeg";
  const image = html("img", { src: copy ? `data:image/${type};base64,${copy}` : addressOf(path), alt: "" });
  return new Promise((resolve) => {
    image.onload = () => resolve(image);
    image.onerror = () => resolve(null);
  });
}

/**
 * A box that fills with the picture of a reading, or of the promise of one. Its `ready` resolves then.
 * `pots` are drawn over it, and the pot `chosen` stands out; with `isClose` the picture closes in on that pot.
 */
export function pictureOf(reading, aspect, { pots = [], chosen = null, isClose = false, choose } = {}) {
  const box = html("div.picture", { style: { "--aspect": aspect } });
  loading++;
  box.ready = (async () => {
    const row = await reading;
    const images = row ? await imagesOf(row) : [];
    if (!images.length) return box.append(html("p", row ? whyNone(row) : AWAY));
    const ownAspect = images[0].naturalWidth / images[0].naturalHeight;
    box.style.setProperty("--aspect", ownAspect);
    const placed = pots.filter((pot) => pot.x != null && (!isClose || pot.name === chosen));
    const scene = html("div.scene", images, potsOver(placed, chosen, ownAspect, choose));
    if (isClose && placed.length) closeIn(scene, placed[0], pots.length);
    box.append(scene);
  })().finally(() => loading--);
  return box;
}

async function imagesOf(reading) {
  const isMeasured = reading.leaf_area_px != null;
  if (overview.subject.type === "replay" && reading.width) {
    // previews.py spells these names too.
    const stem = `${FOLDER}/pictures/${reading.id.slice(0, 2)}/${reading.id}`;
    const [frame, overlay] = await Promise.all([
      loadImage(`${stem}.jpg`),
      isMeasured && loadImage(`${stem}.png`),
    ]);
    if (frame)
      return [named(frame, "frame", "The frame"), overlay && named(overlay, "overlay", "Its overlay")].filter(
        Boolean,
      );
  }
  const mask = reading.mask_file && (await loadImage(reading.mask_file));
  return mask ? [named(mask, "mask", "The leaf that was found")] : [];
}

function named(image, className, alt) {
  return Object.assign(image, { className, alt });
}

function whyNone(reading) {
  if (overview.subject.type === "replay")
    return reading.width ? AWAY : "There is no picture: it could not be read.";
  if (!reading.mask_file) return "A recording has masks and no photographs, and this frame has no mask.";
  return "No mask is here. The device sent none, or this page has been parted from its folder.";
}

function potsOver(pots, chosen, aspect, choose) {
  const attributesOf = (pot) => ({
    style: { "--colour": `var(--over-${pot.colour})` },
    class: pot.name === chosen ? "chosen" : null,
    click: choose && (() => choose(pot.name)),
  });
  const outlines = pots
    .filter((pot) => pot.shape)
    .map((pot) => outlineOf(pot.shape, aspect, attributesOf(pot)));
  const names = pots
    .filter((pot) => pots.length <= MOST_NAMED_POTS || pot.name === chosen)
    .map((pot) => {
      const [left, top] = pot.shape ? boundsOf(pot.shape, aspect) : [pot.x, pot.y];
      const attributes = attributesOf(pot);
      Object.assign(attributes.style, {
        left: `${100 * Math.max(0, left)}%`,
        top: `${100 * Math.max(0, top)}%`,
      });
      return html(pot.shape ? "span" : "span.centred", attributes, pot.name);
    });
  return html(
    "div.outlines",
    svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" }, outlines),
    names,
  );
}

function outlineOf(shape, aspect, attributes) {
  const [left, top, right, bottom] = boundsOf(shape, aspect);
  if (shape.polygon) return svg("polygon", { points: shape.polygon.join(" "), ...attributes });
  const rounding = shape.circle ? { rx: (right - left) / 2, ry: (bottom - top) / 2 } : {};
  return svg("rect", {
    x: left,
    y: top,
    width: right - left,
    height: bottom - top,
    ...rounding,
    ...attributes,
  });
}

/** Left, top, right and bottom, as shares of the frame. */
function boundsOf({ box, circle, polygon }, aspect) {
  if (box) return box;
  if (circle) {
    const [x, y, radius] = circle;
    return [x - radius, y - radius * aspect, x + radius, y + radius * aspect];
  }
  const [xs, ys] = [polygon.map(([x]) => x), polygon.map(([, y]) => y)];
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
}

/** A plant outgrows its pot's outline, so the view is as wide as two of that many pots' shares. */
function closeIn(scene, pot, count) {
  const zoom = Math.max(1, Math.min(MOST_ZOOM, Math.sqrt(count) / 2));
  const shift = (centre) => `${-100 * Math.max(0, Math.min(zoom - 1, centre * zoom - 0.5))}%`;
  const size = `${100 * zoom}%`;
  Object.assign(scene.style, { width: size, height: size, left: shift(pot.x), top: shift(pot.y) });
}
