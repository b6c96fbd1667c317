// What the camera would publish for this picture, with the settings as they are shown.

import { asSentence } from "../actions/api.js";
import { figuresOf, isFresh, isMeasuring, measureAgain } from "../actions/measuring.js";
import { state } from "../actions/state.js";
import { problemsOf } from "../model/problems.js";
import { Button } from "./controls.js";
import { areaText, percent } from "./format.js";
import { html } from "./html.js";

export function Verdict() {
  const { work } = state;

  const { kind, headline, detail, canRetry } = verdictOn(work);
  return html`<section class=${`verdict ${kind}`} aria-label="Measurement" aria-live="polite" aria-busy=${isMeasuring(work)}>
    <p class="headline">${headline}</p>
    <p class="detail">${detail}</p>
    ${canRetry && html`<${Button} icon="redo" label="Measure again" onClick=${() => measureAgain(work)} />`}
  </section>`;
}

function verdictOn(work) {
  const problem = problemsOf(work.draft).find(({ unfinished }) => !unfinished);
  if (problem) return { kind: "error", headline: "Not measured", detail: problem.text };
  if (!work.picture) return { kind: "waiting", headline: "No picture" };
  if (isFresh(work) && work.measurement.problem) {
    return { kind: "error", headline: "Not measured", detail: work.measurement.problem, canRetry: true };
  }
  const figures = figuresOf(work);
  if (!figures)
    return {
      kind: "waiting",
      headline: "Measuring…",
      detail: !work.measurement && "The first time can take a minute.",
    };
  if (figures.status !== "ok") {
    const headline = `Declined: ${figures.status.replace("_", " ")}`;
    return { kind: "declined", headline, detail: asSentence(figures.reason) };
  }
  const facts = [`${percent(figures.cover, 1)} cover`, `confidence ${figures.confidence.toFixed(2)}`];
  return {
    kind: "ok",
    headline: html`${areaText(figures)} <small>of leaf</small>`,
    detail: [...facts, scaleNote(work.draft, figures)].filter(Boolean).join(" · "),
  };
}

function scaleNote(draft, figures) {
  if (figures.leaf_area_cm2 !== null) return null;
  if (figures.scale_reason) return "the scale fails on this picture";
  return draft.scale.way === "none" ? "no scale yet" : "scale unfinished";
}
