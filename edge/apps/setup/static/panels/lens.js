// The step that corrects a wide lens: by a file from `leafedge calibrate`, or from boards shown here.

import { editParts } from "../actions/history.js";
import { state, update } from "../actions/state.js";
import { addBoard, calibrateLens } from "../actions/tasks.js";
import { Button, FileChoice, Hint, Section } from "../views/controls.js";
import { counted, percent } from "../views/format.js";
import { html } from "../views/html.js";

const FEWEST_BOARDS = 3;
const MOST_BOARDS = 40;

export function LensPanel() {
  const { work } = state;
  const { boards, calibration, draft, picture } = work;
  function forget() {
    work.boards = [];
    update();
  }
  return html`
    <div class="section">
      <${FileChoice} label="Lens file" kind="lens" none="None" others=${[calibration?.lens]}
        onValue=${(lens) => editParts({ lens })} />
      ${calibration && calibration.lens === draft.lens && html`<${Outcome} ...${calibration} />`}
      <${Hint}>A wide lens shrinks plants near the picture's edge. A lens file corrects their cm².<//>
    </div>
    <${Section} title=${boards.length ? `Measure the lens: ${counted(boards.length, "board")}` : "Measure the lens"}>
      <div class="row">
        <${Button} task="board" disabled=${!picture || boards.length >= MOST_BOARDS} onClick=${addBoard}>Add this board<//>
        <${Button} task="lens" disabled=${boards.length < FEWEST_BOARDS} onClick=${calibrateLens}>Calibrate<//>
        ${boards.length > 0 && html`<${Button} icon="remove" label="Forget the boards" onClick=${forget} />`}
      </div>
      <${Hint}>Hold a flat, printed checkerboard in view, take a picture, and add it. Do that about ten times:
        ${" "}at several slants, and in each corner of the picture.<//>
    <//>`;
}

function Outcome({ boards_used, error_px, frame_share }) {
  const beyond =
    frame_share < 1 &&
    `The outer ${percent(1 - frame_share, 1)} of the picture gets no cm², as no board came near.`;
  return html`<p class="outcome">
    Calibrated on ${counted(boards_used, "board")}, with an error of ${error_px.toFixed(2)} px. ${beyond}
  </p>`;
}
