// The frames by what became of them: samples of those measured, and lists of the doubtful and the declined.

import { overview } from "./data.js";
import { button, card, fill, html } from "./dom.js";
import { LongList, longList } from "./lists.js";
import { pictureOf } from "./pictures.js";
import { isDoubtful } from "./record.js";
import { spanText } from "./time.js";
import { areaText, confidenceText, countText, frameText, titleOf } from "./words.js";

const FIRST_SHOWN = 12;
const DOUBTFUL_WITH_PICTURES = 6;

/** `show` brings a frame into view. */
export function samplesCard(selection, show) {
  const { record } = selection;
  const thumbnails = record.camera.samples.map((sample) => {
    const frame = record.frameOfSample(sample);
    return frame && thumbnailOf(frame, pictureOf(sample, record.aspect, { pots: record.pots }), "", show);
  });
  return thumbnails.length > 0 && card("samples", "From first to last", html("div.thumbnails", thumbnails));
}

export function doubtfulCard({ record }, show) {
  const frames = record.everyFrame.filter(isDoubtful).sort((a, b) => a.confidence - b.confidence);
  if (!frames.length) return null;
  const detailOf = (frame) => `confidence ${confidenceText(frame.confidence)}`;
  const thumbnails = frames
    .slice(0, DOUBTFUL_WITH_PICTURES)
    .map((frame) =>
      thumbnailOf(frame, pictureOf(record.reading(frame), record.aspect), detailOf(frame), show),
    );
  const rest = frames.slice(DOUBTFUL_WITH_PICTURES);
  return card(
    "doubtful",
    countText(frames.length, "doubtful frame"),
    html(
      "p.note",
      `Their confidence is under ${overview.doubtful_below}. They count like any other; the worst come first.`,
    ),
    html("div.thumbnails", thumbnails),
    rest.length > 0 && frameList(rest, detailOf, show),
  );
}

/** Each status and reason has a line, which opens to list its frames. */
export function declinedCard({ record }, show) {
  const frames = record.everyFrame.filter((frame) => frame.px == null);
  if (!frames.length) return null;
  const alike = [...Map.groupBy(frames, (frame) => `${frame.status} ${frame.reason}`).values()];
  const draw = (own) => {
    const [{ status, reason, time }, last] = [own[0], own.findLast((frame) => frame.time != null)];
    const when = last ? `, ${spanText(time, last.time)}` : "";
    const summary = html(
      "summary",
      html("b", titleOf(status)),
      ` ${countText(own.length, "frame")}${when}`,
      html("span.note", reason),
    );
    const details = html("details", summary);
    details.addEventListener(
      "toggle",
      () =>
        fill(
          details,
          summary,
          frameList(own, () => "", show),
        ),
      { once: true },
    );
    return details;
  };
  const list = new LongList(html("div.reasons"), draw, FIRST_SHOWN);
  list.show(alike.sort((a, b) => b.length - a.length));
  return card("declined", `${countText(frames.length, "frame")} not measured`, list.element);
}

/** Those that have no place on the charts, because other frames have times. */
export function undatedCard({ record }, show) {
  const frames = record.everyFrame.filter((frame) => frame.x == null);
  const detailOf = (frame) => (frame.px == null ? titleOf(frame.status) : areaText(frame.px, "px"));
  return (
    frames.length > 0 &&
    card("undated", `${countText(frames.length, "frame")} with no time`, frameList(frames, detailOf, show))
  );
}

function frameList(frames, detailOf, show) {
  const draw = (frame) => button([frameText(frame), html("span.note", detailOf(frame))], () => show(frame));
  return longList("frame-list", frames, draw, FIRST_SHOWN);
}

function thumbnailOf(frame, picture, detail, show) {
  const caption = html("span.note", [frameText(frame), detail].filter(Boolean).join(" · "));
  return button([picture, caption], () => show(frame), { class: "thumbnail" });
}
