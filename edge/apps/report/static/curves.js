// The charts of leaf area: one of the whole view, and one of the pots.

import { ChartCard } from "./chart.js";
import { AWAY } from "./data.js";
import { latestOnly } from "./dom.js";
import { isDoubtful } from "./record.js";
import { dateText, momentText } from "./time.js";
import {
  areaText,
  confidenceText,
  countText,
  frameText,
  potText,
  rateText,
  titleOf,
  UNITS,
} from "./words.js";

const MOST_POTS_IN_LEGEND = 24;

export function potColour(pot) {
  return `var(--pot-${pot.colour})`;
}

export function viewChart(selection, openFrame) {
  const { record } = selection;
  const card = new ChartCard(
    "view",
    selection,
    sourceFor(selection, () => null),
    openFrame,
  );
  selection.follow(["unit"], () => {
    const { unit } = selection;
    const dots = record.frames.map((frame) => dotOf(frame, null, frame[unit]));
    const line = { points: dayPoints(record, null, unit), colour: "var(--leaf)", look: "whole" };
    const marks = record.events.map((event) => markOf(event, line.points));
    const unscaled = record.measured.filter((frame) => frame[unit] == null).length;
    const declined = record.frames.length - record.measured.length;
    const undated = record.everyFrame.length - record.frames.length;
    const keys = [
      line.points.length && { label: "Each day's median", colour: line.colour, look: "stroke" },
      { label: "Frame", colour: "var(--dot)" },
      dots.some((dot) => dot.look === "doubtful") && { label: "Doubtful frame", colour: "var(--doubt)" },
      declined + unscaled && { label: "No area", colour: "var(--dot)", look: "tick" },
      marks.length && { label: "Event", colour: "var(--ink)", look: "diamond" },
    ];
    card.show({
      title: `Leaf area, ${UNITS[unit]}`,
      dots,
      lines: [line],
      marks,
      legend: keys.filter(Boolean),
      notes: [
        unscaled &&
          `${countText(unscaled, "measured frame")} had no scale: each is a tick under the axis. Choose px to see them all.`,
        undated && `This chart has no place for ${countText(undated, "frame")} with no time, listed below.`,
      ],
    });
  });
  return card.element;
}

export function potsChart(selection, openFrame) {
  const { record } = selection;
  const card = new ChartCard(
    "pots",
    selection,
    sourceFor(selection, () => selection.pot),
    openFrame,
  );
  const eventsOf = Map.groupBy(record.events, (event) => event.pot);
  let [curves, lines, marks] = [[], [], []];

  function show(dots, note) {
    const hasLegend = record.pots.length <= MOST_POTS_IN_LEGEND;
    const legend = record.pots
      .filter((pot) => hasLegend || pot.name === selection.pot)
      .map((pot) => ({
        label: pot.name,
        colour: potColour(pot),
        isChosen: pot.name === selection.pot,
        choose: () => selection.togglePot(pot.name),
      }));
    const notes = [note, !hasLegend && "Pick a curve, or a pot in the tray, to name it."];
    card.show({ title: `Each pot's leaf area, ${UNITS[selection.unit]}`, dots, lines, marks, legend, notes });
  }

  async function loadDots() {
    const { pot, span, unit } = selection;
    if (pot == null) return null;
    if (!record.hasFewPotParts(span)) return [[], "Zoom in to see this pot in each frame."];
    const found = await record.potFrames(pot, span);
    const colour = potColour(record.potNamed.get(pot) ?? { colour: 0 });
    const dots = found?.map(({ row, frame }) => ({
      ...dotOf(frame, pot, row[`leaf_area_${unit}`]),
      colour,
      look: "own",
    }));
    return found
      ? [dots.sort((early, late) => early.x - late.x), "Dots are this pot in each frame."]
      : [[], AWAY];
  }

  selection.follow(["unit"], () => {
    curves = record.pots.map((pot) => ({ pot, points: dayPoints(record, pot.name, selection.unit) }));
  });
  selection.follow(["unit", "pot"], () => {
    const lookOf = (pot) =>
      selection.pot == null ? "plain" : pot.name === selection.pot ? "chosen" : "muted";
    lines = curves.map(({ pot, points }) => ({
      points,
      label: pot.name,
      colour: potColour(pot),
      look: lookOf(pot),
    }));
    marks = curves
      .filter(({ pot }) => lookOf(pot) !== "muted")
      .flatMap(({ pot, points }) => (eventsOf.get(pot.name) ?? []).map((event) => markOf(event, points)));
    const hint = record.days.length ? "Each line joins a pot's daily medians." : "Choose a pot.";
    show([], selection.pot == null && hint);
  });
  selection.follow(
    ["unit", "pot", "span"],
    latestOnly(loadDots, (loaded) => loaded && show(...loaded)),
  );
  return card.element;
}

/** `ownPot` gives the pot whose points are this chart's chosen ones. */
function sourceFor(selection, ownPot) {
  return {
    describe: (point) => describe(point, selection.unit),
    choose({ frame, day, event, pot }) {
      if (event) selection.chooseEvent(event);
      else if (day) selection.chooseDay(day, pot);
      else selection.chooseFrame(frame, pot);
    },
    chosenAmong({ dots, lines, marks }) {
      const [pot, { chosen, frame, day, event }] = [ownPot(), selection];
      const line = lines.find((each) => (each.label ?? null) === pot);
      const ofEvent = chosen === "event" && marks.find((mark) => mark.event === event);
      const ofFrame = chosen !== "day" && dots.find((dot) => dot.frame === frame);
      return ofEvent || ofFrame || line?.points.find((point) => point.day === day);
    },
  };
}

function describe({ frame, day, event, pot, y }, unit) {
  if (event) {
    return [`${titleOf(event.event)}: ${potText(event.pot)}, ${momentText(event.time)}`, event.detail];
  }
  const of = pot == null ? "" : `${potText(pot)}, `;
  if (day) {
    const row = day.rows.get(pot);
    const rate = row.growth_rate_per_day == null ? "" : `, ${rateText(row.growth_rate_per_day)}`;
    return [of + dateText(day.noon), `${areaText(y, unit)}${rate}, from ${countText(row.frames, "frame")}`];
  }
  if (frame.px == null)
    return [frameText(frame), `${titleOf(frame.status)}: ${frame.reason ?? "no reason is given"}`];
  if (pot != null) return [of + frameText(frame), y == null ? "no area" : areaText(y, unit)];
  const area = y == null ? `${areaText(frame.px, "px")}, with no scale` : areaText(y, unit);
  return [
    frameText(frame),
    frame.confidence == null ? area : `${area}, confidence ${confidenceText(frame.confidence)}`,
  ];
}

function dotOf(frame, pot, y) {
  return { x: frame.x, y, frame, pot, look: isDoubtful(frame) ? "doubtful" : "plain" };
}

/** A line breaks where a new crop begins, and at a day with no area. */
function dayPoints(record, pot, unit) {
  const points = [];
  let before = null;
  for (const day of record.days) {
    const row = day.rows.get(pot);
    const y = row?.[`daily_area_${unit}`];
    if (y != null) points.push({ x: day.time, y, day, pot, breaks: before?.run !== row.run || !before });
    before = y == null ? null : row;
  }
  return points;
}

/** It sits on the curve, or under the axis where there is none. */
function markOf(event, points) {
  const next = points.findIndex((point) => point.x >= event.time);
  const [start, end] = next < 0 ? [points.at(-1)] : [points[next - 1], points[next]];
  const isBetween = start && end && !end.breaks;
  const y = isBetween
    ? start.y + ((end.y - start.y) * (event.time - start.x)) / (end.x - start.x)
    : (end ?? start)?.y;
  const label = `${titleOf(event.event)}: ${potText(event.pot)}`;
  return { x: event.time, y, event, label, look: event.isOpen ? "open" : "past" };
}
