// The values of the chosen frame and day, and the links to the frame's files.

import { overview } from "./data.js";
import { html } from "./dom.js";
import { addressOf } from "./pictures.js";
import { isDoubtful } from "./record.js";
import { dateText } from "./time.js";
import { areaText, daysLeftText, fieldTitle, potText, rateText, titleOf, valueIn } from "./words.js";

// What says which row this is, the ends of intervals, and what a day's row says better.
const OF_THE_ROW =
  /^(schema|id|device|camera|seq|captured_at|file|status|pot|pot_[xy]|leaf_area_.*|run|daily_.*|growth_.*|days_to_.*|planted|.*_low|.*_high)$/;
// These are under "All values". Any other trait, a new one too, is shown at once.
const FINE_TRAITS =
  /^(area|convex_hull.*|solidity|perimeter.*|width.*|height.*|center_of.*|ellipse.*|hue_.*|green_chromatic.*|in_bounds|touching|neighbour)$/;

export const TRAITS = overview.fields.pots.filter(
  ({ name, kind }) => kind !== "text" && !OF_THE_ROW.test(name) && !FINE_TRAITS.test(name),
);

/** What is worth saying of a pot in a frame. */
export function remarksOn(row) {
  const touches = row?.touching && (row.neighbour ? `touches ${row.neighbour}` : "touches a neighbour");
  return [
    touches,
    row?.in_bounds === false && "runs out of the frame",
    row?.status === "ok" && row.reason,
  ].filter(Boolean);
}

export function frameValues({ frame, pot, unit }, reading, potRow) {
  if (frame.px == null)
    return pairs(
      [
        ["Not measured", titleOf(frame.status)],
        ["Why", frame.reason],
      ],
      "long",
    );
  const [table, row] =
    pot == null ? ["frames", reading ?? { confidence: frame.confidence }] : ["pots", potRow ?? {}];
  const areas = pot == null ? frame : { cm2: row.leaf_area_cm2, px: row.leaf_area_px };
  const ownUnit = areas[unit] == null ? "px" : unit;
  const isMain = ({ name }) => name === "cover" || TRAITS.some((trait) => trait.name === name);
  const fields = pot == null ? overview.fields[table].filter(isMain) : TRAITS;
  const remarks = [
    ...(pot == null ? [row.scale_reason] : remarksOn(row)),
    isDoubtful(frame) && "this frame's mask is doubtful",
  ];
  return [
    html("h4", `${potText(pot)} in this frame`),
    pairs([["Leaf area", areaText(areas[ownUnit], ownUnit)], ...pairsOf(fields, row)]),
    remarks.some(Boolean) && html("p.note", `${sentence(remarks.filter(Boolean).join("; "))}.`),
  ];
}

export function dayValues({ day, pot, unit }) {
  const row = day?.rows.get(pot);
  return (
    row && [
      html("h4", `Over the day of ${dateText(day.noon)}`),
      pairs([
        ["Median area", areaText(row[`daily_area_${unit}`], unit)],
        ["Growth", rateText(row.growth_rate_per_day)],
        ["Days to target", row.days_to_target != null && daysLeftText(row)],
      ]),
    ]
  );
}

/** Under the names that the tables give them. */
export function allValues(table, row) {
  const listed = overview.fields[table].filter(({ name }) => row?.[name] != null);
  return pairs(
    listed.map((field) => [field.name, `${row[field.name]}`]),
    "long",
  );
}

export function linksOf(reading) {
  const { has_overlays: hasOverlays } = overview.subject;
  const overlay = hasOverlays && reading.mask_file?.replace(/^masks(.*)png$/s, "overlays$1jpg");
  return [reading.mask_file && linkTo("Mask", reading.mask_file), overlay && linkTo("Overlay", overlay)];
}

export function linkTo(label, path) {
  return html("a", { href: addressOf(path), target: "_blank" }, label);
}

function pairsOf(fields, row) {
  return fields.map((field) => [fieldTitle(field), valueIn(row, field)]);
}

function pairs(list, look = "short") {
  const given = list.filter(([, value]) => value);
  return html(
    `dl.${look}`,
    given.map(([name, value]) => html("div", html("dt", name), html("dd", value))),
  );
}

function sentence(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
