// What needs attention, over all devices and cameras, with the gravest first.

import { overview } from "./data.js";
import { button, html } from "./dom.js";
import { longList } from "./lists.js";
import { DAY, dayText, MINUTE, momentText, secondsOf } from "./time.js";
import { cameraText, countText, potText, titleOf } from "./words.js";

const FIRST_SHOWN = 6;
const MOST_POTS_NAMED = 12;
// As in growth, five usual gaps make a camera's figures stale. A quick camera gets time to restart.
const [SILENT_GAPS, SILENT_AT_LEAST] = [5, 30 * MINUTE];
// Longer than any night.
const UNMEASURED_FOR = 1.5 * DAY;
const LEVELS = ["fault", "plant", "doubt"];
const offline = new Set(overview.subject.offline);

/** `go(camera, target)` leads to a camera, and there to an event or to a card by its name. */
export function attentionCard(go) {
  const notices = [...ofTheRecording(), ...overview.cameras.flatMap(noticesOf)];
  notices.sort((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level));
  const draw = ({ level, title, detail, camera, links = [] }) =>
    html(
      `div.notice.${level}`,
      html(
        "p",
        html("b", title),
        camera && overview.cameras.length > 1 && ` · ${cameraText(camera)}`,
        html("span.note", detail),
      ),
      html(
        "div.links",
        links.map(([label, target]) => button(label, () => go(camera, target))),
      ),
    );
  if (notices.length)
    return html(
      "section.card.attention",
      html("h2", "Needs attention"),
      longList("notices", notices, draw, FIRST_SHOWN),
    );
  return html(
    "section.card.attention.calm",
    html("h2", overview.cameras.length ? "Nothing needs attention" : "There are no readings yet"),
  );
}

/** A word or two for a camera's gravest notice, if it has any. */
export function gravestOf(camera) {
  return offline.has(camera.device) ? { level: "fault", title: "Offline" } : noticesOf(camera)[0];
}

function* ofTheRecording() {
  const { has_broker: hasBroker, is_running: isRunning } = overview.subject;
  if (isRunning && !hasBroker) {
    yield {
      level: "fault",
      title: "The broker cannot be reached",
      detail: "Nothing is being recorded, and devices are as last heard.",
    };
  }
  const camerasOf = Map.groupBy(overview.cameras, (camera) => camera.device);
  for (const device of offline) {
    const times = (camerasOf.get(device) ?? []).flatMap((camera) => camera.times ?? []);
    const detail = times.length
      ? `Its last frame is of ${momentText(Math.max(...times))}.`
      : "No frame of it has been recorded.";
    yield { level: "fault", title: `Device ${device} is offline`, detail };
  }
}

function noticesOf(camera) {
  return [...faultsOf(camera), ...eventsOf(camera), ...doubtsOf(camera)].map((notice) => ({
    ...notice,
    camera,
  }));
}

function* faultsOf({ device, times, latest, samples, failed, usual_gap_s: usualGap }) {
  const links = [["See why", "declined"]];
  const measuredAt = secondsOf(samples.at(-1)?.captured_at);
  const isFailing = overview.failures.includes(latest?.status);
  const quietFor = overview.made - times?.[1];
  if (
    overview.subject.is_running &&
    !offline.has(device) &&
    usualGap &&
    quietFor > Math.max(SILENT_GAPS * usualGap, SILENT_AT_LEAST)
  ) {
    yield { level: "fault", title: "No new frames", detail: `The last is of ${momentText(times[1])}.` };
  }
  if (isFailing) {
    yield {
      level: "fault",
      title: `The latest frame: ${titleOf(latest.status).toLowerCase()}`,
      detail: latest.reason,
      links,
    };
  } else if (latest && !samples.length) {
    yield { level: "fault", title: "No frame has been measured", detail: latest.reason, links };
  } else if (times?.[1] - measuredAt > UNMEASURED_FOR) {
    yield {
      level: "fault",
      title: `Nothing measured since ${dayText(measuredAt)}`,
      detail: latest.reason,
      links,
    };
  } else if (failed && overview.subject.type === "replay") {
    yield { level: "doubt", title: `${countText(failed, "frame")} could not be read or analysed`, links };
  }
}

function* eventsOf(camera) {
  for (const [kind, events] of Map.groupBy(camera.open_events, (event) => event.event)) {
    const [first] = events;
    const since = dayText(Math.min(...events.map((event) => secondsOf(event.captured_at))));
    if (events.length === 1) {
      const title = first.pot == null ? titleOf(kind) : `${titleOf(kind)}: ${potText(first.pot)}`;
      yield { level: "plant", title, detail: `${since} · ${first.detail}`, links: [["Show", first]] };
    } else {
      const links = events.slice(0, MOST_POTS_NAMED).map((event) => [potText(event.pot), event]);
      if (events.length > links.length) links.push([`${events.length - links.length} more`, "tray"]);
      const pots = events.filter((event) => event.pot != null).length;
      const title = `${titleOf(kind)}: ${pots < events.length ? "the whole view and " : ""}${countText(pots, "pot")}`;
      yield { level: "plant", title, detail: `The first on ${since}`, links };
    }
  }
}

function* doubtsOf({ doubtful, measured, undated, times }) {
  if (doubtful) {
    const detail = `Of ${countText(measured, "measured frame")}. Look at their overlays.`;
    yield {
      level: "doubt",
      title: countText(doubtful, "doubtful frame"),
      detail,
      links: [["List them", "doubtful"]],
    };
  }
  if (undated) {
    const detail = "They play no part in growth. If their names hold a time, give --time-format.";
    yield {
      level: "doubt",
      title: `${countText(undated, "frame")} with no time`,
      detail,
      links: times ? [["List them", "undated"]] : [],
    };
  }
}
