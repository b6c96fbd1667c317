// The tray on the chosen day, as a map and as a table.

import { potColour } from "./curves.js";
import { AWAY } from "./data.js";
import { button, card, fill, html, latestOnly } from "./dom.js";
import { Table } from "./lists.js";
import { dateText, dayText, isoDate } from "./time.js";
import { remarksOn, TRAITS } from "./values.js";
import {
  changeText,
  daysLeftText,
  fieldTitle,
  frameText,
  numberText,
  titleOf,
  UNITS,
  valueIn,
} from "./words.js";

const FIRST_SHOWN = 24;
const [WIDEST_CELL_PX, NARROWEST_CELL_PX] = [112, 20];

export function trayCard(selection) {
  const { record } = selection;
  const [map, legend] = [new TrayMap(selection), html("p.note")];
  const table = new Table(FIRST_SHOWN, ({ pot }) => ({
    class: pot.name === selection.pot ? "chosen" : null,
    click: () => selection.togglePot(pot.name),
  }));
  const eventsOf = Map.groupBy(record.events, (event) => event.pot);

  function show(readings) {
    const { day, frame, unit } = selection;
    const rows = record.pots.map((pot) => {
      const [daily, reading] = [day?.rows.get(pot.name), readings?.get(pot.name)];
      const area = day ? daily?.[`daily_area_${unit}`] : reading?.[`leaf_area_${unit}`];
      return {
        pot,
        daily,
        reading,
        area,
        events: (eventsOf.get(pot.name) ?? []).filter((each) => bearsOn(each, day, record)),
      };
    });
    map.show(rows);
    const when = day ? `on ${dateText(day.noon)}` : `in ${frameText(frame).toLowerCase()}`;
    fill(
      legend,
      `Each disc follows its plant's area ${when}, in ${UNITS[unit]}. A dashed pot has none${rows.some(needsAttention) ? ", and an orange one needs attention" : ""}.`,
    );
    const ofFrame = readings ? `Traits and touching are of the frame of ${frameText(frame)}.` : AWAY;
    const caption = day
      ? `Area and growth are over the day of ${dateText(day.noon)}. ${ofFrame}`
      : `All values are ${when}.`;
    table.show(
      caption,
      columnsFor(rows, selection),
      rows,
      rows.find((row) => row.pot.name === selection.pot),
    );
  }

  const load = () => selection.frame && record.potReadings(selection.frame);
  selection.follow(["frame", "day", "pot", "unit"], latestOnly(load, show));
  return card("tray", "Tray", legend, map.element, table.element);
}

/** One that still needs attention does from its day on. Any other is of its own day alone. */
function bearsOn(event, day, record) {
  const date = isoDate(event.time);
  return day && (event.isOpen ? date <= day.date || day === record.days.at(-1) : date === day.date);
}

function needsAttention({ events }) {
  return events.some((event) => event.isOpen);
}

function columnsFor(rows, selection) {
  const { day, unit } = selection;
  const has = (value) => rows.some((row) => value(row) != null);
  const rate = (row) => row.daily?.growth_rate_per_day;
  const daysLeft = (row) => row.daily?.days_to_target;
  const name = ({ pot }) =>
    html(
      "button",
      { type: "button", "aria-pressed": pot.name === selection.pot },
      html("i.swatch", { style: { "--colour": potColour(pot) } }),
      pot.name,
    );
  const traits = TRAITS.map((field) => {
    const order = (row) => row.reading?.[field.name];
    return (
      has(order) && {
        title: fieldTitle(field),
        order,
        cell: (row) => valueIn(row.reading, field),
      }
    );
  });
  const titles = [...new Set(rows.flatMap((row) => [...row.pot.groups.keys()]))];
  // Crossed groupings repeat what their columns say.
  const groupings = titles.filter((each) => !titles.some((column) => each.startsWith(`${column} / `)));
  return [
    { title: "Pot", isText: true, cell: name },
    { title: `Area, ${UNITS[unit]}`, order: (row) => row.area, cell: (row) => numberText(row.area) },
    day && { title: "Growth a day", order: rate, cell: (row) => changeText(rate(row)) },
    has(daysLeft) && {
      title: "Days to target",
      order: daysLeft,
      cell: (row) => daysLeft(row) != null && daysLeftText(row.daily),
    },
    ...traits,
    ...groupings.map((title) => ({ title, isText: true, cell: (row) => row.pot.groups.get(title) })),
    { title: "Notes", isText: true, cell: notesOn },
  ].filter(Boolean);
}

function notesOn({ events, daily, reading }) {
  const remarks = [daily?.planted === false && "no plant", ...remarksOn(reading)].filter(Boolean);
  const tags = events.map((event) =>
    html(`span.tag.${event.isOpen ? "open" : "past"}`, `${titleOf(event.event)} ${dayText(event.time)}`),
  );
  return [tags, remarks.length > 0 && html("span.note", remarks.join("; "))];
}

class TrayMap {
  #cells = new Map();

  constructor(selection) {
    this.selection = selection;
    const { pots, aspect } = selection.record;
    const placed = pots.filter((pot) => pot.x != null).map((pot) => ({ pot, x: pot.x * aspect, y: pot.y }));
    const side = cellSide(placed);
    const [[left, width], [top, height]] = ["x", "y"].map((axis) => {
      const places = placed.map((each) => each[axis]);
      return [Math.min(...places), Math.max(...places) - Math.min(...places) + side];
    });
    const percent = (share) => `${100 * share}%`;
    for (const { pot, x, y } of placed) {
      const style = {
        left: percent((x - left) / width),
        top: percent((y - top) / height),
        width: percent(side / width),
      };
      // A keyboard reaches the same pots through the table.
      this.#cells.set(
        pot,
        button("", () => selection.togglePot(pot.name), { style, tabindex: -1, title: pot.name }),
      );
    }
    const style = {
      "--aspect": width / height,
      "--widest": `${(WIDEST_CELL_PX * width) / side}px`,
      "--narrowest": `${(NARROWEST_CELL_PX * width) / side}px`,
    };
    this.element =
      placed.length > 0 && html("div.map-holder", html("div.map", { style }, [...this.#cells.values()]));
  }

  show(rows) {
    const largest = Math.max(this.#largestEver(), ...rows.map((row) => row.area ?? 0)) || 1;
    for (const { pot, area, events } of rows) {
      const cell = this.#cells.get(pot);
      if (!cell) continue;
      const disc = html("i", {
        style: { scale: Math.sqrt((area ?? 0) / largest), "--colour": potColour(pot) },
      });
      fill(cell, disc, html("b", pot.name), html("span", numberText(area)));
      cell.ariaPressed = pot.name === this.selection.pot;
      cell.classList.toggle("empty", !area);
      cell.classList.toggle("open", needsAttention({ events }));
    }
  }

  /** One scale for all days, so that discs grow as the slider moves. */
  #largestEver() {
    const { unit, record } = this.selection;
    const ofDay = (day) =>
      Math.max(0, ...record.pots.map((pot) => day.rows.get(pot.name)?.[`daily_area_${unit}`] ?? 0));
    this.largest ??= {};
    this.largest[unit] ??= record.days.reduce((most, day) => Math.max(most, ofDay(day)), 0);
    return this.largest[unit];
  }
}

/** The distance from the usual pot to its nearest neighbour, as a share of the frame's height. */
function cellSide(placed) {
  const gaps = placed.map((own) =>
    placed.reduce(
      (least, other) => Math.min(least, Math.max(Math.abs(own.x - other.x), Math.abs(own.y - other.y)) || 1),
      1,
    ),
  );
  return gaps.sort((a, b) => a - b)[Math.floor((gaps.length - 1) / 2)];
}
