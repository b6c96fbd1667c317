// A card for each camera, where there are several.

import { gravestOf } from "./attention.js";
import { overview } from "./data.js";
import { button, html } from "./dom.js";
import { longList } from "./lists.js";
import { pictureOf } from "./pictures.js";
import { dayText, noonOf, secondsOf } from "./time.js";
import { areaText, cameraText, countText, rateText } from "./words.js";

const FIRST_SHOWN = 24;

export function cameraCards(go) {
  const draw = (camera) => {
    const [sample, notice] = [camera.samples.at(-1), gravestOf(camera)];
    const contents = [
      sample && pictureOf(sample, 4 / 3),
      html("b", cameraText(camera)),
      html("span.note", headlineOf(camera)),
      notice && html(`span.tag.${notice.level}`, notice.title),
    ];
    const attributes = { "data-key": camera.key, "aria-pressed": location.hash === `#${camera.key}` };
    return button(contents, () => go(camera), attributes);
  };
  const { cameras } = overview;
  return html(
    "nav.cameras",
    html("h2", countText(cameras.length, "camera")),
    longList("camera-list", cameras, draw, FIRST_SHOWN),
  );
}

function headlineOf({ latest_day: day, samples }) {
  const area = (cm2, px) => (cm2 == null ? areaText(px, "px") : areaText(cm2, "cm2"));
  if (day && noonOf(day.date)) {
    const rate = day.growth_rate_per_day == null ? "" : `, ${rateText(day.growth_rate_per_day)}`;
    return `${area(day.daily_area_cm2, day.daily_area_px)} on ${dayText(noonOf(day.date))}${rate}`;
  }
  const frame = samples.at(-1);
  const when = frame?.captured_at ? ` on ${dayText(secondsOf(frame.captured_at))}` : "";
  return frame ? area(frame.leaf_area_cm2, frame.leaf_area_px) + when : "Nothing measured";
}
