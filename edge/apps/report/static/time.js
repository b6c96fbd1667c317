// Times are Unix seconds, and are spelt in the report's zone wherever the page is opened.

import { overview } from "./data.js";

export const MINUTE = 60;
export const HOUR = 3600;
export const DAY = 86400;
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const STEPS = [
  ...[1, 5, 15, 30],
  ...[1, 5, 15, 30].map((minutes) => minutes * MINUTE),
  ...[1, 2, 3, 6, 12].map((hours) => hours * HOUR),
  ...[1, 2, 4, 7, 14].map((days) => days * DAY),
];

export function secondsOf(stamp) {
  return Date.parse(stamp) / 1000;
}

/** As the tables spell a date. */
export function isoDate(time) {
  return onTheWall(time).toISOString().slice(0, 10);
}

export function noonOf(date) {
  return fromTheWall(secondsOf(`${date}T12:00Z`));
}

export function dayText(time) {
  const wall = onTheWall(time);
  return `${wall.getUTCDate()} ${MONTHS[wall.getUTCMonth()]}`;
}

export function dateText(time) {
  return `${dayText(time)} ${onTheWall(time).getUTCFullYear()}`;
}

export function clockText(time, withSeconds = false) {
  return onTheWall(time)
    .toISOString()
    .slice(11, withSeconds ? 19 : 16);
}

export function momentText(time) {
  return `${dateText(time)}, ${clockText(time)}`;
}

export function spanText(first, last) {
  if (isoDate(first) === isoDate(last)) return dateText(last);
  const isOneYear = isoDate(first).slice(0, 4) === isoDate(last).slice(0, 4);
  return `${isOneYear ? dayText(first) : dateText(first)} to ${dateText(last)}`;
}

/** About `most` round times. Where they are times of day, the first of each day has its date `below`. */
export function timeTicks(first, last, most) {
  const step = STEPS.find((each) => each * most >= last - first);
  const times = step ? evenTimes(first, last, step) : monthStarts(first, last, most);
  return times
    .filter((time) => time >= first && time <= last)
    .map((time, place, shown) => {
      const [date, before] = [isoDate(time), place ? isoDate(shown[place - 1]) : ""];
      if (step < DAY) {
        return { at: time, text: clockText(time, step < MINUTE), below: date !== before && dayText(time) };
      }
      const year = date.slice(0, 4);
      return { at: time, text: dayText(time), below: !before.startsWith(year) && year };
    });
}

function evenTimes(first, last, step) {
  const start = Math.floor((first + offsetAt(first)) / step) * step;
  const count = Math.ceil((last - first) / step) + 2;
  return [...new Set(Array.from({ length: count }, (_, place) => fromTheWall(start + place * step)))];
}

function monthStarts(first, last, most) {
  const months = (last - first) / (30 * DAY);
  const step = [1, 2, 3, 6].find((each) => each * most >= months) ?? 12 * Math.ceil(months / 12 / most);
  const year = onTheWall(first).getUTCFullYear();
  const count = Math.ceil((months + 12) / step) + 1;
  return Array.from({ length: count }, (_, place) => fromTheWall(Date.UTC(year, place * step) / 1000));
}

function offsetAt(time) {
  const { offsets } = overview.zone;
  return (offsets.findLast(([from]) => from <= time) ?? offsets[0])[1];
}

/** A date whose UTC fields are what a clock in the report's zone shows. */
function onTheWall(time) {
  // A device may send a spelling of time that a browser cannot read, which must not stop the page.
  return new Date((time + offsetAt(time)) * 1000 || 0);
}

function fromTheWall(wall) {
  return wall - offsetAt(wall - offsetAt(wall));
}
