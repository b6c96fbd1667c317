// The axes of a chart: where a value lies, from 0 to 1, and which values are marked.

const TICK = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 5 });
const SMALLEST = 1e-6;
const HEADROOM = 1.04;
const ROOM_FOR_ZERO = 0.1; // of the axis, which is over one line of text

export function linearScale(lowest, highest, most) {
  const step = roundStep((highest - lowest > SMALLEST ? highest - lowest : Math.abs(highest) || 1) / most);
  const first = Math.floor(lowest / step);
  const steps = Math.max(1, (highest / step - first) * HEADROOM);
  const ticks = Array.from({ length: Math.floor(steps) + 1 }, (_, place) => tickAt((first + place) * step));
  return { ticks, share: (value) => (value / step - first) / steps };
}

export function logarithmicScale(lowest, highest, most) {
  const low = Math.log10(Math.max(lowest, SMALLEST) / 1.1);
  const high = Math.log10(Math.max(highest, SMALLEST) * 1.1);
  const leads = [[1, 1.5, 2, 3, 4, 5, 6, 7, 8, 9], [1, 2, 5], [1]][
    (high - low > 0.8) + (high - low > most / 2.5)
  ];
  const powers = Array.from(
    { length: Math.ceil(high - low) + 1 },
    (_, place) => 10 ** (Math.floor(low) + place),
  );
  const share = (value) => (Math.log10(Math.max(value, SMALLEST)) - low) / (high - low);
  const values = powers.flatMap((power) => leads.map((lead) => lead * power));
  const ticks = values.filter((value) => share(value) >= 0 && share(value) <= 1);
  return {
    ticks: (ticks.length > 1 ? ticks : [lowest, highest]).map(tickAt),
    share: (value) => Math.max(0, share(value)),
  };
}

/** A logarithmic axis has no zero, so this makes a marked place for it below the rest. */
export function withZeroBelow({ ticks, share }) {
  return {
    ticks: [tickAt(0), ...ticks],
    share: (value) => (value > 0 ? ROOM_FOR_ZERO + (1 - ROOM_FOR_ZERO) * share(value) : 0),
  };
}

/** For frames that have numbers and no times. */
export function countTicks(first, last, most) {
  const step = Math.max(1, roundStep((last - first) / most));
  const start = Math.max(1, Math.ceil(first / step));
  const counts = Array.from(
    { length: Math.floor(last / step) - start + 1 },
    (_, place) => (start + place) * step,
  );
  return counts.map((count, place) => ({ at: count, text: `${count}`, below: !place && "frame" }));
}

function tickAt(value) {
  return { at: value, text: TICK.format(value).replace("K", "k") };
}

function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return [1, 2, 5, 10].map((lead) => lead * power).find((step) => step >= least * 0.999);
}
