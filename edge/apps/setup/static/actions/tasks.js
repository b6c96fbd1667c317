// What the panels ask of the server.

import { forServer } from "../model/draft.js";
import { call, download } from "./api.js";
import { editParts } from "./history.js";
import { attempt, state, update } from "./state.js";

/** These tasks need no pots or scale, so a half-typed one does not hold them up. */
function request({ camera, draft, picture, boards }, settings = {}) {
  const { method, area, ignore } = draft;
  return {
    camera,
    draft: { ...forServer(draft), settings: { method, area, ignore, ...settings } },
    picture: picture?.key,
    boards: boards.map(({ key }) => key),
  };
}

export function proposeGrid() {
  const { work } = state;
  return attempt("grid", "No grid was found", async () => {
    const { grid } = await call("propose_grid", request(work));
    editParts({ grid }, { work });
    update({ tool: null });
  });
}

export function downloadMarker() {
  const { work } = state;
  return attempt("marker", "There is no marker to print", async () => {
    const { scale } = forServer(work.draft).settings;
    download("marker.svg", (await call("marker", request(work, { scale }))).file);
  });
}

export function addBoard() {
  const { work } = state;
  return attempt("board", "The board was not added", async () => {
    const asked = request(work);
    const { outline } = await call("add_board", asked);
    work.boards = [...work.boards, { key: asked.picture, outline }];
  });
}

export function calibrateLens() {
  const { work } = state;
  return attempt("lens", "The lens was not measured", async () => {
    work.calibration = await call("calibrate_lens", request(work));
    editParts({ lens: work.calibration.lens }, { work });
  });
}

export function exportStrokes() {
  const { work } = state;
  return attempt("export", "The strokes were not exported", async () => {
    download(`${work.camera}-strokes.zip`, (await call("export_strokes", request(work))).file);
  });
}

export function listFiles() {
  const { work } = state;
  return attempt("files", "The files cannot be listed", async () => {
    work.opened = { ...work.opened, ...(await call("list_files", {})) };
  });
}
