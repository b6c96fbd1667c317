// All that is known of one camera: its frames, pots, days and events, in order of time.

import { loadJson, loadRows, nullIfMissing, overview } from "./data.js";
import { isoDate, MINUTE, noonOf, secondsOf } from "./time.js";

const COLOURS = 9;
// Of the frames of one pot that a chart shows, since they come with those of all other pots.
const MOST_POT_PARTS = 12;

export async function loadRecord(camera) {
  const { pots, parts } = await loadJson(`cameras/${camera.key}`);
  const each = (table, load) => Promise.all(parts[table].map((_, number) => load(number)));
  const [points, days, events] = await Promise.all([
    each("frames", (number) => loadJson(`points/${camera.key}/${number}`)),
    each("daily", (number) => loadRows("daily", camera, number)),
    each("events", (number) => loadRows("events", camera, number)),
  ]);
  return new CameraRecord(camera, parts, pots, points.flatMap(framesOf), allOf(days), allOf(events));
}

class CameraRecord {
  constructor(camera, parts, places, frames, dayRows, events) {
    this.camera = camera;
    this.parts = parts;
    const size = camera.samples.at(-1) ?? camera.latest;
    this.aspect = size?.width && size.height ? size.width / size.height : 4 / 3;
    this.#sortFrames(frames);
    this.days = daysOf(dayRows);
    this.events = events
      .map((event) => ({ ...event, time: secondsOf(event.captured_at) }))
      .sort((early, late) => early.time - late.time);
    const open = new Set(camera.open_events.map((event) => event.id));
    for (const event of this.events) event.isOpen = open.has(event.id);
    this.pots = potsOf(camera, places, dayRows);
    this.potNamed = new Map(this.pots.map((pot) => [pot.name, pot]));
  }

  /** `x` is a frame's place along a chart: its time or, if no frame has one, its number. */
  #sortFrames(frames) {
    this.everyFrame = frames.sort((a, b) => (a.time ?? Infinity) - (b.time ?? Infinity) || a.seq - b.seq);
    this.isDated = frames[0]?.time != null || !frames.length;
    frames.forEach((frame, place) => {
      frame.number = place + 1;
      frame.x = this.isDated ? frame.time : frame.number;
      if (place && frame.time != null && frame.time - frames[place - 1].time < MINUTE) {
        frame.sharesMinute = frames[place - 1].sharesMinute = true;
      }
    });
    this.frames = frames.filter((frame) => frame.x != null);
    this.measured = this.frames.filter((frame) => frame.px != null);
  }

  /** The first and last place along a chart. */
  get extent() {
    const ends = [this.frames, this.days, this.events].flatMap((rows) => [rows[0], rows.at(-1)]);
    const places = ends.map((row) => row?.x ?? row?.time).filter((place) => place != null);
    const [first, last] = places.length ? [Math.min(...places), Math.max(...places)] : [0, 0];
    const margin = (last - first) * 0.02 || (this.isDated ? 30 * MINUTE : 1);
    return [first - margin, last + margin];
  }

  /** The frame's own day or, if that has no row, the last one before it. */
  dayOf(frame) {
    const date = frame.time == null ? "" : isoDate(frame.time);
    return this.days.findLast((day) => day.date <= date) ?? null;
  }

  frameOfSample({ seq, captured_at: at }) {
    return at ? this.measuredNear(secondsOf(at)) : this.frames.find((frame) => frame.seq === seq);
  }

  measuredNear(x) {
    const place = this.measuredFrom(x);
    const [before, after] = [this.measured[place - 1], this.measured[place]];
    return (before && (!after || x - before.x < after.x - x) ? before : after) ?? null;
  }

  /** The place among the measured frames of the first that is not before `x`. */
  measuredFrom(x) {
    let [low, high] = [0, this.measured.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.measured[middle].x < x) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** The frame's row of frames.csv, or null if its file is away. */
  async reading(frame) {
    const rows = await loadRows("frames", this.camera, frame.part).catch(nullIfMissing);
    return rows?.at(frame.row) ?? null;
  }

  /** The frame's rows of pots.csv by pot, or null if their file is away. */
  async potReadings(frame) {
    const [spans, at] = frame.time == null ? ["seqs", frame.seq] : ["times", frame.time];
    const [reading, rows] = await Promise.all([
      this.reading(frame),
      this.#potRows(this.#potParts(spans, at, at)),
    ]);
    return (
      reading && rows && new Map(rows.flatMap((part) => part.withId(reading.id)).map((row) => [row.pot, row]))
    );
  }

  /** Whether a span of a chart is short enough for `potFrames`. */
  hasFewPotParts([first, last]) {
    return this.#potPartsAlong(first, last).length <= MOST_POT_PARTS;
  }

  /** One pot's rows of pots.csv in a span of a chart, each with its frame. Null if their file is away. */
  async potFrames(pot, [first, last]) {
    const rows = await this.#potRows(this.#potPartsAlong(first, last));
    const own = rows && allOf(rows).filter((row) => row.pot === pot);
    const frames = this.measured.slice(this.measuredFrom(first), this.measuredFrom(last));
    const readings = rows && (await Promise.all(frames.map((frame) => this.reading(frame))));
    const frameWith = new Map(readings?.map((reading, place) => [reading?.id, frames[place]]));
    return (
      own?.filter((row) => frameWith.has(row.id)).map((row) => ({ row, frame: frameWith.get(row.id) })) ??
      null
    );
  }

  #potPartsAlong(first, last) {
    if (this.isDated) return this.#potParts("times", first, last);
    const seqAt = (x) => this.frames[Math.max(0, Math.min(this.frames.length, Math.round(x)) - 1)].seq;
    return this.#potParts("seqs", seqAt(first), seqAt(last));
  }

  #potParts(spans, first, last) {
    const overlaps = (part) => part[spans][0] <= last && part[spans][1] >= first;
    return this.parts.pots.flatMap((part, number) => (overlaps(part) ? [number] : []));
  }

  #potRows(numbers) {
    const loads = numbers.map((number) => loadRows("pots", this.camera, number));
    return Promise.all(loads).catch(nullIfMissing);
  }
}

export function isDoubtful(frame) {
  return frame.px != null && frame.confidence != null && frame.confidence < overview.doubtful_below;
}

function allOf(parts) {
  return parts.flatMap((part) => part.all());
}

function framesOf(columns, part) {
  return columns.time.map((time, row) => {
    const [status, reason] = columns.verdicts[columns.verdict[row]];
    const { seq, px, cm2, confidence } = columns;
    return {
      part,
      row,
      time,
      status,
      reason,
      seq: seq[row],
      px: px[row],
      cm2: cm2[row],
      confidence: confidence[row],
    };
  });
}

/** Each day has its `rows` by pot, with the view's under null, and the `noon` that spells its date. */
function daysOf(rows) {
  const days = Array.from(
    Map.groupBy(rows, (row) => row.date),
    ([date, own]) => ({
      date,
      noon: noonOf(date),
      time: secondsOf(own.at(-1).captured_at),
      rows: new Map(own.map((row) => [row.pot ?? null, row])),
    }),
  );
  return days.filter((day) => day.noon && day.time).sort((early, late) => early.time - late.time);
}

/** Those of the latest frame, and then any that only earlier days have, which have no place. */
function potsOf(camera, places, dayRows) {
  const drawn = new Map(overview.subject.pots?.[camera.name]?.map((pot) => [pot.shape.name, pot]));
  const pots = new Map(places.map((pot) => [pot.name, pot]));
  for (const { pot: name } of dayRows) if (name != null && !pots.has(name)) pots.set(name, { name });
  return Array.from(pots.values(), (pot, place) => ({
    colour: place % COLOURS,
    ...pot,
    ...drawn.get(pot.name),
    groups: new Map(Object.entries(drawn.get(pot.name)?.groups ?? {})),
  }));
}
