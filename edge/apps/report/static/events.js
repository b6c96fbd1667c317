// The list of events, each with its pictures before and after.

import { button, card, html } from "./dom.js";
import { longList } from "./lists.js";
import { pictureOf } from "./pictures.js";
import { isPrinting } from "./printing.js";
import { clockText, DAY, dayText, MINUTE, momentText } from "./time.js";
import { potText, titleOf } from "./words.js";

const FIRST_SHOWN = 6;
const MOST_PRINTED_WITH_PICTURES = 60;
// How long before and after an event its pictures are. Growth is followed by the half hour and judged by the day.
const SUDDEN = [30 * MINUTE, 0];
const SLOW = [3 * DAY, 0];
const REACH = {
  picked: SUDDEN,
  camera_moved: SUDDEN,
  settings_changed: SUDDEN,
  emerged: [DAY, DAY],
  harvested: [DAY, DAY],
  stalled: SLOW,
  lagging: SLOW,
  yellowing: SLOW,
};

export function eventsCard(selection, reveal) {
  const { record } = selection;
  const draw = (event, place) => {
    const choose = (frame) => {
      selection.chooseEvent(event, frame);
      reveal();
    };
    const hasPictures = !isPrinting() || place < MOST_PRINTED_WITH_PICTURES;
    return [
      button(eventHeading(event), () => choose(), { class: "event-button" }),
      hasPictures && beforeAndAfter(event, record, choose),
    ];
  };
  const isCut = record.events.length > MOST_PRINTED_WITH_PICTURES;
  return card(
    "events",
    "Events",
    record.events.length
      ? longList("event-list", record.events.toReversed(), draw, FIRST_SHOWN)
      : html("p.note", "None."),
    isCut &&
      html("p.note.on-paper", `Only the latest ${MOST_PRINTED_WITH_PICTURES} are printed with pictures.`),
  );
}

export function eventHeading(event) {
  return html(
    "span.event-heading",
    html(
      `b.${event.isOpen ? "open" : "past"}`,
      html("i.swatch.diamond"),
      `${titleOf(event.event)}: ${potText(event.pot)}`,
    ),
    html("span.note", [momentText(event.time), event.detail].filter(Boolean).join(" · ")),
  );
}

export function beforeAndAfter(event, record, choose) {
  const [back, on] = REACH[event.event] ?? [DAY, 0];
  const place = record.measuredFrom(event.time - 1);
  const [lastBefore, firstAfter] = [record.measured[place - 1], record.measured[place]];
  const [early, late] = [record.measuredNear(event.time - back), record.measuredNear(event.time + on)];
  const before = early?.number <= lastBefore?.number ? early : lastBefore;
  const after = late?.number >= firstAfter?.number ? late : firstAfter;
  const side = (label, frame) => {
    if (!frame) return html("p.note", `No frame was measured ${label.toLowerCase()} it.`);
    const options = { pots: event.pot == null ? [] : record.pots, chosen: event.pot, isClose: true };
    const picture = pictureOf(record.reading(frame), record.aspect, options);
    const caption = html("span.note", html("b", label), ` ${dayText(frame.time)}, ${clockText(frame.time)}`);
    return button([picture, caption], () => choose(frame), { class: "thumbnail" });
  };
  return html("div.pair", side("Before", before), side("After", after));
}
