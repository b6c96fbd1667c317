// Keeps the measurement in step with the draft and the picture, with one request under way at a time.

import { forServer, perDraft } from "../model/draft.js";
import { problemsOf } from "../model/problems.js";
import { call, Refusal } from "./api.js";
import { state, update } from "./state.js";

// A table takes seconds to fit, so there is time for the next stroke first.
const PAUSE_MS = 150;
const PAUSE_WHILE_TEACHING_MS = 600;

let timer;
let isUnderWay = false;

/** The draft less an unfinished scale. Null if it cannot be measured. */
const measurable = perDraft((draft) => {
  const problems = problemsOf(draft);
  if (!problems.every(({ unfinished }) => unfinished)) return null;
  return forServer(draft, !problems.some(({ step }) => step === "scale"));
});

const textOf = perDraft((draft) => JSON.stringify(measurable(draft)));
const comparesMethods = () => state.step === "options";

/** Whether the measurement is of just what is shown. */
export function isFresh({ measurement, draft, picture }) {
  return (
    measurement?.picture === picture?.key &&
    measurement?.text === textOf(draft) &&
    (measurement.isCompared || !comparesMethods())
  );
}

/** Whether a measurement is on its way. */
export const isMeasuring = (work) => Boolean(work.picture && measurable(work.draft) && !isFresh(work));

/** The figures to show, which may be a moment old. None outlasts its picture, or stands beside an error. */
export function figuresOf({ measurement, draft, picture }) {
  return (measurement?.picture === picture?.key && measurable(draft) && measurement?.figures) || null;
}

export function keepMeasured() {
  const { work, step } = state;
  clearTimeout(timer);
  if (isUnderWay || state.isDragging || !work || !isMeasuring(work)) return;
  timer = setTimeout(measure, step === "teach" ? PAUSE_WHILE_TEACHING_MS : PAUSE_MS, work);
}

export function measureAgain(work) {
  work.measurement = null;
  update();
}

async function measure(work) {
  const { camera, draft, picture } = work;
  const subject = { picture: picture.key, text: textOf(draft), isCompared: comparesMethods() };
  const request = { camera, draft: measurable(draft), picture: picture.key };
  isUnderWay = true;
  try {
    const figures = await call("measure", { ...request, compare_methods: subject.isCompared });
    const pots = new Map(figures.pots.map((pot) => [pot.name, pot]));
    work.measurement = { ...subject, figures: { ...figures, pots } };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    work.measurement = { ...subject, problem: error.message };
  } finally {
    isUnderWay = false;
    update();
  }
}
