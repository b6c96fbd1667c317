// All that the page knows. After changing it, call `update`.

import { draftFrom, perDraft, spelt } from "../model/draft.js";
import { Refusal } from "./api.js";

export const state = {
  /** The work on each camera that has been opened, and on the one that is shown. */
  works: new Map(),
  work: null,
  step: "pots",
  /** Null to select, { kind, form } to draw, or { brush } to paint. */
  tool: null,
  selection: null,
  brushPx: 12,
  showsMask: true,
  /** Whether new pictures are taken one after another, for aiming. */
  isAiming: false,
  /** The stage's size on the screen, and the place in the picture that is at its middle. */
  stageSize: [1, 1],
  view: { zoom: 1, centre: [0.5, 0.5] },
  isDragging: false,
  /** The place in the picture that the magnifier shows during a drag. */
  magnified: null,
  /** The names of the tasks that are under way. */
  busy: new Set(),
  /** { kind, title, text }, where the kind is "done" or "error". */
  notice: null,
  /** { names, choose }, while the user is asked whose changes to keep. */
  conflict: null,
};

let listener;
let isDue = false;

export function onChange(callback) {
  listener = callback;
}

export function update(changes = {}) {
  Object.assign(state, changes);
  if (isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    listener();
  });
}

/** `opened` is the server's account of a camera as it is saved. */
export function newWork(opened) {
  const saved = draftFrom(opened.draft);
  return {
    camera: opened.camera,
    opened,
    saved,
    draft: saved,
    past: [],
    future: [],
    picture: null,
    pictureProblem: null,
    pictureNames: new Map(),
    series: { index: null, count: 0 },
    measurement: null,
    /** The checkerboards found so far, and what the last calibration gave. */
    boards: [],
    calibration: null,
  };
}

const speltDraft = perDraft(spelt);

export const isUnsaved = (work) => speltDraft(work.draft) !== speltDraft(work.saved);

export function tell(kind, title, text) {
  update({ notice: { kind, title, text } });
}

/** Runs a task that calls the server, unless it is running already. A refusal is told under this title. */
export async function attempt(name, title, task) {
  if (state.busy.has(name)) return;
  state.busy.add(name);
  update({ notice: null });
  try {
    await task();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    tell("error", title, error.message);
  } finally {
    state.busy.delete(name);
    update();
  }
}
