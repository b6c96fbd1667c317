// One camera's part of the page.

import { potsChart, viewChart } from "./curves.js";
import { button, html } from "./dom.js";
import { eventsCard } from "./events.js";
import { figures } from "./figures.js";
import { declinedCard, doubtfulCard, samplesCard, undatedCard } from "./frames.js";
import { groupsCard } from "./groups.js";
import { Selection } from "./selection.js";
import { trayCard } from "./tray.js";
import { Viewer } from "./viewer.js";
import { cameraText, UNITS } from "./words.js";

export function sectionOf(record) {
  const selection = new Selection(record);
  const viewer = selection.frame && new Viewer(selection);
  const [openFrame, reveal] = [() => viewer?.open(), () => viewer?.reveal()];
  const show = (frame) => {
    selection.chooseFrame(frame, null);
    reveal();
  };
  const hasPots = record.pots.length > 0;
  const element = html(
    "section.camera",
    html("header", html("h2", `Camera ${cameraText(record.camera)}`), axisTools(selection)),
    figures(selection),
    html(
      "div.columns",
      html("div.stack", viewChart(selection, openFrame), hasPots && potsChart(selection, openFrame)),
      viewer?.element,
      html(
        "div.stack",
        hasPots && trayCard(selection),
        groupsCard(selection, openFrame),
        record.isDated && eventsCard(selection, reveal),
        [samplesCard, doubtfulCard, declinedCard, undatedCard].map((cardOf) => cardOf(selection, show)),
      ),
    ),
  );
  return { element, selection, reveal };
}

function axisTools(selection) {
  const switchTo = (label, name, value) => {
    const element = button(label, () => selection.set({ [name]: value }));
    selection.follow([name], () => {
      element.ariaPressed = selection[name] === value;
    });
    return element;
  };
  return html(
    "div.tools",
    selection.hasScale &&
      html(
        "div.joined",
        Object.entries(UNITS).map(([unit, label]) => switchTo(label, "unit", unit)),
      ),
    html("div.joined", switchTo("Linear", "isLogarithmic", false), switchTo("Log", "isLogarithmic", true)),
  );
}
