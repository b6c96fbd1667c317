// Choosing the camera, and which of its pictures is shown.

import { asSentence, call, Refusal } from "./api.js";
import { finishSketch } from "./editing.js";
import { isMeasuring } from "./measuring.js";
import { attempt, newWork, state, update } from "./state.js";

const AIMING_PAUSE_MS = 1000;

/** The latest wish, if one came while a picture was on its way. */
let waiting = null;

/** Null opens the first. Each camera keeps its own unsaved work. */
export function openCamera(camera) {
  return attempt("camera", "The camera cannot be opened", async () => {
    const work = state.works.get(camera) ?? newWork(await call("open", { camera }));
    if (state.work) finishSketch();
    state.works.set(work.camera, work);
    update({ work, selection: null, isAiming: false, view: { zoom: 1, centre: [0.5, 0.5] } });
    if (!work.picture) showPicture({});
  });
}

/** `which` gives an `index` in the series or the key of a `picture`. With neither, it is the newest. */
export async function showPicture(which, work = state.work) {
  if (which.index !== undefined) work.series = { ...work.series, index: which.index };
  if (state.busy.has("picture")) {
    waiting = [which, work];
    return update();
  }
  state.busy.add("picture");
  update();
  try {
    // With the strokes, the server keeps the pictures that they are on.
    const request = { camera: work.camera, draft: { strokes: work.draft.strokes }, ...which };
    take(work, await call("picture", request));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    work.pictureProblem = error.message;
    update({ isAiming: false });
  } finally {
    state.busy.delete("picture");
    update();
  }
  const next = waiting;
  waiting = null;
  if (next) await showPicture(...next);
}

function take(work, { index, count, unreadable, ...picture }) {
  if (!waiting) work.series = { index, count };
  work.picture = unreadable ? null : picture;
  work.pictureProblem = unreadable ? asSentence(unreadable) : null;
  if (!unreadable) work.pictureNames.set(picture.key, picture.name);
}

export async function toggleAiming() {
  const turn = state.isAiming ? false : Symbol("aiming");
  update({ isAiming: turn });
  while (turn && state.isAiming === turn) {
    await showPicture({});
    do await new Promise((resolve) => setTimeout(resolve, AIMING_PAUSE_MS));
    while (isMeasuring(state.work));
  }
}
