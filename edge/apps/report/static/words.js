// How numbers, names and the fields of the tables are spelt.

import { overview } from "./data.js";
import { clockText, dateText, momentText } from "./time.js";

export const NONE = "–";
export const UNITS = { cm2: "cm²", px: "px" };
const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0, signDisplay: "negative" });
const SMALL = new Intl.NumberFormat("en", { minimumSignificantDigits: 3, maximumSignificantDigits: 3 });
const CHANGE = new Intl.NumberFormat("en", {
  style: "percent",
  minimumFractionDigits: 1,
  signDisplay: "exceptZero",
});
const SHARE = new Intl.NumberFormat("en", { style: "percent", maximumFractionDigits: 1 });
const TITLES = { fresh_g: "Fresh weight" };
const UNIT_IN_NAME = /_(mm|cm2|px|g|s|ms|us|k|per_day)$/;

export function numberText(value) {
  return value == null
    ? NONE
    : (Math.abs(value) >= 100 || Number.isInteger(value) ? WHOLE : SMALL).format(value);
}

export function areaText(value, unit) {
  return value == null ? NONE : `${numberText(value)} ${UNITS[unit]}`;
}

export function changeText(share) {
  return share == null ? NONE : CHANGE.format(share);
}

export function shareText(share) {
  return SHARE.format(share);
}

export function rateText(rate) {
  return rate == null ? NONE : `${changeText(rate)} a day`;
}

export function daysLeftText({ days_to_target: days, days_to_target_low: low, days_to_target_high: high }) {
  if (!days || low == null) return days ? days.toFixed(1) : "reached";
  return `${days.toFixed(1)} (${low.toFixed(1)} ${high == null ? "or more" : `to ${high.toFixed(1)}`})`;
}

export function countText(count, noun) {
  return `${numberText(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** "no_colour" becomes "No colour". */
export function titleOf(name) {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}

export function potText(pot) {
  return pot == null ? "Whole view" : `Pot ${pot}`;
}

export function frameText(frame) {
  if (frame.time == null) return `Frame ${frame.number}`;
  return frame.sharesMinute
    ? `${dateText(frame.time)}, ${clockText(frame.time, true)}`
    : momentText(frame.time);
}

/** The device is named only where there are several. */
export function cameraText(camera) {
  const isFleet = overview.cameras[0].device !== overview.cameras.at(-1).device;
  return isFleet ? `${camera.device} / ${camera.name}` : camera.name;
}

export function fieldTitle(field) {
  return TITLES[field.name] ?? titleOf(field.unit ? field.name.replace(UNIT_IN_NAME, "") : field.name);
}

/** The field's value in a row, with its interval if it has one. Null if it has no value. */
export function valueIn(row, field) {
  const [value, low, high] = ["", "_low", "_high"].map((ending) => row?.[field.name + ending]);
  const interval = low == null || high == null ? "" : ` (${numberText(low)} to ${numberText(high)})`;
  return value == null ? null : fieldText(field, value) + interval;
}

/** By the unit that the field declares, so a new field needs no change here. */
function fieldText(field, value) {
  if (field.kind === "flag") return value ? "yes" : "no";
  if (typeof value === "string") return value;
  if (field.name === "confidence") return confidenceText(value);
  if (field.unit === "share") return shareText(value);
  if (field.unit === "1/d") return rateText(value);
  return `${numberText(value)}${field.unit === "°" ? "" : " "}${field.unit}`.trim();
}

/** Rounded down, so that a doubtful frame never reads as on the limit. */
export function confidenceText(confidence) {
  return (Math.floor(confidence * 100 + 1e-9) / 100).toFixed(2);
}
