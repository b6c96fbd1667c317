// A camera's headline figures, each with its date.

import { fill, html } from "./dom.js";
import { DAY, dateText, dayText } from "./time.js";
import { areaText, changeText, daysLeftText, frameText, numberText, rateText, shareText } from "./words.js";

export function figures(selection) {
  const list = html("dl.figures");
  selection.follow(["unit"], () => {
    const shown = figuresOf(selection).filter(Boolean);
    fill(
      list,
      shown.map(([name, value, note]) =>
        html("div", html("dt", name), html("dd", value), html("dd.note", note)),
      ),
    );
  });
  return list;
}

function figuresOf({ record, unit }) {
  const { camera } = record;
  const days = record.days
    .map((day) => ({ ...day.rows.get(null), noon: day.noon }))
    .map((day) => ({ ...day, area: day[`daily_area_${unit}`] }));
  const [day, frame] = [days.at(-1), record.measured.at(-1)];
  const left = camera.frames - camera.measured;
  return [
    day?.area != null
      ? ["Leaf area", areaText(day.area, unit), `median of ${dateText(day.noon)}`]
      : frame && [
          "Leaf area",
          frame[unit] == null ? areaText(frame.px, "px") : areaText(frame[unit], unit),
          frameText(frame),
        ],
    day?.fresh_g != null && [
      "Fresh weight",
      `${numberText(day.fresh_g)} g`,
      `${numberText(day.fresh_g_low)} to ${numberText(day.fresh_g_high)} g on ${dayText(day.noon)}`,
    ],
    growthOverCrop(days, unit),
    day?.growth_rate_per_day != null && [
      "Latest growth",
      rateText(day.growth_rate_per_day),
      `over the days up to ${dayText(day.noon)}`,
    ],
    day?.days_to_target != null && ["Days to target", daysLeftText(day), `from ${dayText(day.noon)}`],
    day?.emerged_count != null && [
      "Pots that came up",
      numberText(day.emerged_count),
      `${shareText(day.emerged_share ?? 0)} of the tray`,
    ],
    [
      "Frames measured",
      numberText(camera.measured),
      `of ${numberText(camera.frames)}${left ? "; the rest are listed below" : ""}`,
    ],
  ];
}

/** Of the latest crop that has two days. The rate is a slope of the logarithm, as the daily one is. */
function growthOverCrop(days, unit) {
  const crops = [
    ...Map.groupBy(
      days.filter((day) => day.area),
      (day) => day.run,
    ).values(),
  ];
  const crop = crops.findLast((each) => each.length > 1);
  if (!crop) return null;
  const [first, last] = [crop[0], crop.at(-1)];
  const times = last.area / first.area;
  const rate = Math.log(times) / Math.round((last.noon - first.noon) / DAY);
  return [
    last.run === days.at(-1).run ? "Over this crop" : "Over the last crop",
    times >= 2 ? `× ${numberText(times)}` : changeText(times - 1),
    `${rateText(rate)} from ${areaText(first.area, unit)} on ${dayText(first.noon)}`,
  ];
}
