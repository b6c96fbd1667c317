// The step for the settings that are seldom changed.

import { asSentence } from "../actions/api.js";
import { editParts } from "../actions/history.js";
import { figuresOf, isFresh } from "../actions/measuring.js";
import { state } from "../actions/state.js";
import { Hint, Problem, Section } from "../views/controls.js";
import { areaText } from "../views/format.js";
import { classes, html } from "../views/html.js";

const METHODS = { "qga-fcm": "QGA-FCM", kaco: "KACO" };

export function OptionsPanel() {
  const { work } = state;
  const compared = figuresOf(work)?.methods ?? {};
  const methods = Object.entries(METHODS).map(
    ([method, name]) => html`<li><label class="item">
      <input type="radio" name="method" checked=${method === work.draft.method} onChange=${() => editParts({ method })} />
      <span class="name">${name}</span>
      <span class="figure">${areaText(compared[method] ?? {}) ?? "–"}</span>
    </label></li>`,
  );
  return html`
    <${Section} title="Method">
      <ul class=${classes("list", !isFresh(work) && "stale")}>${methods}</ul>
      <${Hint}>The method finds where to cut between leaf and the rest. The two seldom differ by much.<//>
    <//>
    <${ColourCard} />`;
}

function ColourCard() {
  const { work } = state;
  const card = isFresh(work) && figuresOf(work)?.card;
  const outcome = card?.reason
    ? html`<${Problem}>This picture gives no colours. ${asSentence(card.reason)}<//>`
    : html`<p class="outcome">The card was found.</p>`;
  return html`<${Section} title="Colour card">
    <label class="item">
      <input type="checkbox" checked=${work.draft.colourCard} disabled=${work.opened.channel === "noir"}
        onChange=${(event) => editParts({ colourCard: event.target.checked })} />
      A colour card is in view
    </label>
    ${card && outcome}
    <${Hint}>A 24-patch ColorChecker corrects each plant's colours for the light, and is not counted as leaf.<//>
  <//>`;
}
