// Every change to a draft goes through here, so that each can be undone.

import { same } from "../model/draft.js";
import { state, update } from "./state.js";

const MOST_UNDONE = 300;

/** Edits in a row that name the same `run`, as typing in one field does, are undone together. */
export function edit(draft, { run, work = state.work } = {}) {
  if (same(draft, work.draft)) return update();
  const continues = run && work.past.at(-1)?.run === run && work.draft !== work.saved && !work.future.length;
  if (!continues)
    work.past = [...work.past.slice(-MOST_UNDONE), { draft: work.draft, step: state.step, run }];
  Object.assign(work, { draft, future: [] });
  update({ notice: null });
}

export function editParts(parts, options) {
  edit({ ...(options?.work ?? state.work).draft, ...parts }, options);
}

/** A drag shows drafts as it goes. It ends as one edit, or as none. */
export function beginDrag() {
  const { work, selection } = state;
  const before = work.draft;
  function end(changes) {
    work.draft = before;
    update({ isDragging: false, magnified: null, ...changes });
  }
  return {
    before,
    show(draft, changes) {
      work.draft = draft;
      update({ isDragging: true, ...changes });
    },
    keep() {
      const { draft } = work;
      end();
      edit(draft, { work });
    },
    cancel: () => end({ selection }),
  };
}

export const undo = () => travel(state.work.past, state.work.future);
export const redo = () => travel(state.work.future, state.work.past);

/** It goes to the step where the change was made, so that nothing is undone unseen. */
function travel(from, to) {
  if (!from.length) return;
  const { draft, step } = from.pop();
  to.push({ draft: state.work.draft, step });
  state.work.draft = draft;
  update({ step, tool: step === state.step ? state.tool : null, selection: null, notice: null });
}
