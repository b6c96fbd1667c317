// Compares the groups of a layout, as groups.csv has them. They span all cameras that share the layout.

import { ChartCard } from "./chart.js";
import { overview } from "./data.js";
import { html } from "./dom.js";
import { Table } from "./lists.js";
import { dateText, noonOf } from "./time.js";
import { areaText, changeText, countText, NONE, numberText, UNITS } from "./words.js";

const FIRST_SHOWN = 24;
// The colours of pots, in an order that sets neighbours far apart. The reference is in the text's own.
const COLOURS = [1, 3, 2, 7, 5, 0, 8, 4].map((number) => `var(--pot-${number})`);

/** Null if the camera has no pot in any group. */
export function groupsCard(selection, openFrame) {
  const { record } = selection;
  const own = new Set(record.pots.flatMap((pot) => [...pot.groups.keys()]));
  const rows = (overview.subject.groups ?? []).filter((row) => own.has(row.grouping));
  if (!rows.length) return null;
  const groupings = [...new Set(rows.map((row) => row.grouping))];
  const days = new Map(record.days.map((day) => [day.date, day]));
  const chooser = html(
    "select",
    groupings.map((name) => html("option", { value: name }, name)),
  );
  const table = new Table(FIRST_SHOWN);
  let [shown, chosenGroup] = [[], null];

  const source = {
    describe: ({ row }) => [
      `${row.group}, ${dateText(noonOf(row.date))}`,
      `mean ${areaText(row.mean_area, row.unit)}${interval(row, "mean_area", numberText)}, from ${countText(row.plants, "plant")}`,
    ],
    choose({ row }) {
      chosenGroup = row.group;
      if (days.has(row.date)) selection.chooseDay(days.get(row.date));
    },
    chosenAmong: ({ lines }) =>
      lines
        .find((line) => line.label === chosenGroup)
        ?.points.find(({ row }) => row.date === selection.day?.date),
  };
  const card = new ChartCard("groups", selection, source, openFrame);

  function showChart() {
    const inGrouping = rows.filter((row) => row.grouping === chooser.value);
    const units = new Set(inGrouping.map((row) => row.unit));
    const unit = units.has(selection.unit) ? selection.unit : inGrouping[0].unit;
    shown = inGrouping.filter((row) => row.unit === unit);
    const others = [...new Set(shown.map((row) => row.group))].filter(
      (group) => group !== shown[0].reference,
    );
    const lines = Array.from(
      Map.groupBy(shown, (row) => row.group),
      ([label, ofGroup]) => ({
        label,
        look: "whole",
        colour: COLOURS[others.indexOf(label) % COLOURS.length] ?? "var(--ink)",
        points: ofGroup
          .filter((row) => row.mean_area != null)
          .map((row) => {
            const x = days.get(row.date)?.time ?? noonOf(row.date);
            return { x, y: row.mean_area, low: row.mean_area_low, high: row.mean_area_high, row };
          }),
      }),
    );
    const notes = [
      "Bands are 95% intervals of the mean.",
      overview.cameras.length > 1 &&
        "Groups take in the pots of every camera with this layout; the chart spans this camera's days.",
      units.size > 1 && "Cameras with a scale and those without are compared apart, and groups.csv has both.",
    ];
    card.show({
      title: `Groups by ${chooser.value}, ${UNITS[unit]}`,
      dots: [],
      marks: [],
      lines,
      legend: lines.map(keyOf),
      notes,
    });
    showTable();
  }

  function showTable() {
    const date = shown.findLast((row) => row.date <= (selection.day?.date ?? ""))?.date ?? shown[0].date;
    const caption = `On ${dateText(noonOf(date))}, with 95% intervals. They make no allowance for looking at many days or groups.`;
    table.show(
      caption,
      columnsFor(shown[0]),
      shown.filter((row) => row.date === date),
    );
  }

  chooser.addEventListener("change", showChart);
  selection.follow(["unit"], showChart);
  selection.follow(["day"], showTable);
  if (groupings.length > 1)
    card.element.querySelector("header").after(html("label.chooser", "Compare by ", chooser));
  card.element.append(table.element);
  return card.element;
}

function keyOf({ label, colour }) {
  return { label, colour, look: "stroke" };
}

function columnsFor({ reference, unit }) {
  const withInterval = (name, spell) => (row) =>
    row[name] != null && [spell(row[name]), html("span.note.interval", interval(row, name, spell))];
  return [
    { title: "Group", isText: true, cell: (row) => row.group },
    {
      title: "Plants",
      cell: (row) =>
        `${row.plants}${row.pots_without_area ? ` of ${row.plants + row.pots_without_area} pots` : ""}`,
    },
    { title: `Mean, ${UNITS[unit]}`, cell: (row) => withInterval("mean_area", numberText)(row) || NONE },
    { title: `Against ${reference}`, cell: withInterval("ratio", (ratio) => changeText(ratio - 1)) },
    { title: `Difference, ${UNITS[unit]}`, cell: withInterval("difference", numberText) },
    { title: "Notes", isText: true, cell: verdictOn },
  ];
}

function interval(row, name, spell) {
  return row[`${name}_low`] == null ? "" : ` (${spell(row[`${name}_low`])} to ${spell(row[`${name}_high`])})`;
}

function verdictOn({ group, reference, difference_low: low, difference_high: high }) {
  if (group === reference) return "the reference";
  if (low == null) return "too few plants to tell";
  if (low > 0) return "larger";
  return high < 0 ? "smaller" : "no clear difference";
}
