// Says when the page was made, and follows a recording as `watch` renews it.

import { loadJson, nullIfMissing, overview } from "./data.js";
import { button, fill, html } from "./dom.js";
import { isPrinting } from "./printing.js";
import { HOUR, MINUTE, momentText } from "./time.js";

const LOOK_EVERY = 10;
// A page that is being read is not taken from under its reader.
const IDLE_AFTER = 2 * MINUTE;
// `watch` renews the page four times an hour even if nothing comes, unless the recording is very large.
const STALE_AFTER = 2 * HOUR;

export function madeLine() {
  const { type, name, is_running: isRunning } = overview.subject;
  const source =
    type === "replay" ? `From ${name}` : `${isRunning ? "Recording" : "A stopped recording,"} in ${name}`;
  const news = html("span.news", { role: "status" });
  if (type === "watch") followRecording(news);
  return html("p.made", `${source} · made ${momentText(overview.made)} `, news);
}

function followRecording(news) {
  let usedAt = performance.now();
  for (const type of ["pointerdown", "keydown", "wheel"]) {
    addEventListener(type, () => {
      usedAt = performance.now();
    });
  }
  async function look() {
    const made = await loadJson("made").catch(nullIfMissing);
    if (made > overview.made) {
      if (performance.now() - usedAt > 1000 * IDLE_AFTER && !isPrinting()) location.reload();
      else if (!news.querySelector("button"))
        fill(
          news,
          button("Show newer readings", () => location.reload()),
        );
    } else if (overview.subject.is_running && Date.now() / 1000 - overview.made > STALE_AFTER) {
      fill(news, html("span.tag.fault", "Not renewed since: is watch running?"));
    }
  }
  look();
  setInterval(look, 1000 * LOOK_EVERY);
}
