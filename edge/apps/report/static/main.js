// Puts the page together. One camera is shown at a time, and all are printed.

import { attentionCard } from "./attention.js";
import { cameraCards } from "./cameras.js";
import { AWAY, nullIfMissing, overview } from "./data.js";
import { button, fill, html } from "./dom.js";
import { madeLine } from "./freshness.js";
import { isLoadingPictures } from "./pictures.js";
import { printWhole } from "./printing.js";
import { loadRecord } from "./record.js";
import { sectionOf } from "./section.js";
import { spanText } from "./time.js";
import { cameraText, countText } from "./words.js";

// Up to these, all cameras are loaded at once, so that the browser's own command prints them too.
const [FEW_CAMERAS, FEW_FRAMES] = [16, 20_000];

const { cameras } = overview;
const places = new Map(cameras.map((camera) => [camera, html("div.place")]));
const sections = new Map();
const unprinted = html("p.note.on-paper");

function load(camera) {
  if (!sections.has(camera)) sections.set(camera, build(camera));
  return sections.get(camera);
}

async function build(camera) {
  const record = await loadRecord(camera).catch(nullIfMissing);
  const section = record && sectionOf(record);
  fill(
    places.get(camera),
    section?.element ?? html("section.card", html("h2", `Camera ${cameraText(camera)}`), html("p", AWAY)),
  );
  const left = cameras.length - sections.size;
  fill(
    unprinted,
    left > 0 &&
      `This leaves out the curves of ${countText(left, "camera")}. The page's Print button prints all.`,
  );
  return section;
}

function show(camera) {
  if (cameras.length > 1) history.replaceState(null, "", `#${camera.key}`);
  for (const [each, place] of places) place.classList.toggle("shown", each === camera);
  for (const card of document.querySelectorAll("[data-key]"))
    card.ariaPressed = card.dataset.key === camera.key;
  return load(camera);
}

/** The target is an event, or the name of a card. */
async function go(camera, target) {
  const section = await show(camera);
  const event = section?.selection.record.events.find(({ id }) => id === target?.id);
  if (event) section.selection.chooseEvent(event);
  const name = event ? (event.pot == null ? "view" : "pots") : target;
  const goal =
    (typeof name === "string" && places.get(camera).querySelector(`.card.${name}`)) || places.get(camera);
  goal.tabIndex = -1;
  goal.focus({ preventScroll: true });
  goal.scrollIntoView();
  if (event) section.reveal();
}

async function loadAll() {
  for (const camera of cameras) await load(camera);
}

function heading() {
  const spans = cameras.map((camera) => camera.times).filter(Boolean);
  const ends = [Math.min(...spans.map(([first]) => first)), Math.max(...spans.map(([, last]) => last))];
  return spans.length ? `Leaf growth, ${spanText(...ends)}` : "Leaf area";
}

const printAll = () => printWhole(loadAll, isLoadingPictures);
addEventListener("keydown", (event) => {
  if (event.key !== "p" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  printAll();
});

document.title = `${overview.subject.name}: ${heading()}`;
document.body.append(
  html("header.top", html("div", html("h1", heading()), madeLine()), button("Print", printAll)),
  html("main", attentionCard(go), cameras.length > 1 && cameraCards(go), [...places.values()], unprinted),
  html(
    "footer.note",
    `Made by leafedge ${overview.version}. Areas are as the camera sees them. Times are in ${overview.zone.name}. `,
    "The CSV tables beside this page have every value.",
  ),
);
if (cameras.length) await show(cameras.find((camera) => `#${camera.key}` === location.hash) ?? cameras[0]);
if (cameras.length <= FEW_CAMERAS && cameras.reduce((sum, camera) => sum + camera.frames, 0) <= FEW_FRAMES)
  await loadAll();
// Charts are drawn once they have been laid out.
await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
document.body.dataset.ready = "";
