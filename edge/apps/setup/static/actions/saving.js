// Save writes what is shown, or says why it has not. It never loses a change that was made elsewhere.

import { draftFrom, forServer } from "../model/draft.js";
import { merge } from "../model/merge.js";
import { problemsOf } from "../model/problems.js";
import { call, Refusal } from "./api.js";
import { measureAgain } from "./measuring.js";
import { attempt, isUnsaved, state, tell, update } from "./state.js";

export function save() {
  const { work } = state;
  return attempt("save", "Not saved", async () => {
    let hasMerged = false;
    for (;;) {
      const { camera, draft, opened } = work;
      refuseProblems(draft);
      const reply = await call("save", { camera, draft: forServer(draft), version: opened.version });
      if (reply.is_saved) return finish(work, draft, reply, hasMerged);
      await takeIn(work, reply);
      hasMerged = true;
    }
  });
}

function refuseProblems(draft) {
  const [problem] = problemsOf(draft);
  if (!problem) return;
  if (problem.step !== state.step) update({ step: problem.step, tool: null, selection: null });
  throw new Refusal(problem.text);
}

/** Joins what is now on disk to the draft, and to those behind it, so that undo does not take it out again. */
async function takeIn(work, opened) {
  const theirs = draftFrom(opened.draft);
  const { conflicts } = merge(work.saved, work.draft, theirs, "mine");
  const winner = conflicts.length ? await askWhoWins(conflicts) : "mine";
  if (!winner) throw new Refusal("Your changes are still on this page, and the file is as it was.");
  const joined = (draft, preferred = "mine") => merge(work.saved, draft, theirs, preferred).draft;
  const past = winner === "mine" ? work.past : [...work.past, { draft: work.draft, step: state.step }];
  Object.assign(work, {
    past: past.map((entry) => ({ ...entry, draft: joined(entry.draft) })),
    draft: joined(work.draft, winner),
    future: [],
    saved: theirs,
    opened,
  });
  update({ selection: null });
}

async function askWhoWins(names) {
  const winner = await new Promise((choose) => update({ conflict: { names, choose } }));
  update({ conflict: null });
  return winner;
}

/** The page then shows what was read back from the file, unless the user has gone on editing. */
function finish(work, sent, opened, hasMerged) {
  Object.assign(work, { opened, saved: draftFrom(opened.draft) });
  if (work.draft === sent && !state.isDragging) work.draft = work.saved;
  if (work.measurement?.problem || hasMerged) measureAgain(work);
  const unsaved = [...state.works.values().filter(isUnsaved)].map(({ camera }) => camera);
  const lines = [
    hasMerged && "The changes that were made elsewhere are now shown too.",
    unsaved.length && `Still unsaved: ${unsaved.join(", ")}.`,
    "To apply it to the service, run: sudo systemctl reload leafedge",
  ];
  tell("done", `Saved to ${opened.config}`, lines.filter(Boolean).join(" "));
}
