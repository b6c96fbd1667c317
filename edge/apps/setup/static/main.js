// Starts the page. Actions change the state, and each change draws the page from it again.
// model/ is pure, actions/ change the state, and stage/, views/ and panels/ draw it.

import { keepMeasured } from "./actions/measuring.js";
import { openCamera } from "./actions/pictures.js";
import { isUnsaved, onChange, state } from "./actions/state.js";
import { onKey } from "./stage/keyboard.js";
import { render } from "./vendor/preact.js";
import { App } from "./views/app.js";
import { html } from "./views/html.js";

onChange(() => {
  keepMeasured();
  render(html`<${App} />`, document.getElementById("app"));
});

addEventListener("keydown", onKey);
addEventListener("beforeunload", (event) => {
  if (state.works.values().some(isUnsaved)) event.preventDefault();
});

openCamera(null);
