// The chosen frame with its overlay and values, and the slider that runs through the crop's life.

import { overview } from "./data.js";
import { button, fill, html, latestOnly } from "./dom.js";
import { beforeAndAfter, eventHeading } from "./events.js";
import { loadImage, pictureOf } from "./pictures.js";
import { allValues, dayValues, frameValues, linksOf, linkTo } from "./values.js";
import { frameText } from "./words.js";

const [PLAY_STEPS, PLAY_STEP_MS] = [120, 120];
const BROWSERS_OPEN = /\.(jpe?g|jfif|png|webp|avif|bmp)$/i;

export class Viewer {
  #heading = html("h3");
  #picture = html("div");
  #values = html("div.values");
  #all = html("div");
  #source = html("p.note.source");
  #event = html("div.event");
  #dialog = html("dialog", { "aria-label": "The frame", closedby: "any" });
  #isPlaying = false;

  constructor(selection) {
    this.selection = selection;
    const { record } = selection;
    this.frames = record.measured.length ? record.measured : record.frames;
    const overlay = button("Overlay", () => selection.set({ showsOverlay: !selection.showsOverlay }));
    this.card = html(
      "section.card.viewer",
      html(
        "header",
        this.#heading,
        html(
          "div.tools",
          overview.subject.type === "replay" && overlay,
          button("Enlarge", () => this.open(), { class: "enlarge" }),
          button("Close", () => this.#dialog.close(), { class: "close" }),
        ),
      ),
      html("div.frame", this.#picture, this.#slider()),
      html(
        "div.about",
        this.#event,
        this.#values,
        html("details", html("summary", "All values"), this.#all),
        this.#source,
      ),
    );
    this.element = html("aside", this.card, this.#dialog);
    this.#dialog.addEventListener("close", () => {
      this.element.prepend(this.card);
      this.element.style.minHeight = "";
      this.opener?.focus({ preventScroll: true });
    });
    selection.follow(["showsOverlay"], () => {
      overlay.ariaPressed = selection.showsOverlay;
      this.card.classList.toggle("bare", !selection.showsOverlay);
    });
    const update = latestOnly(
      () => this.#load(),
      (loaded) => this.#show(loaded),
    );
    selection.follow(["frame", "day", "pot", "unit"], () => {
      this.shown = update();
    });
    selection.follow(["event"], () => {
      const { event } = selection;
      fill(
        this.#event,
        event && [
          eventHeading(event),
          beforeAndAfter(event, record, (frame) => selection.chooseEvent(event, frame)),
        ],
      );
    });
  }

  open() {
    if (this.#dialog.open) return;
    this.opener = document.activeElement;
    this.element.style.minHeight = `${this.card.offsetHeight}px`;
    this.#dialog.append(this.card);
    this.#dialog.showModal();
    this.#offerOriginal();
  }

  /** Opens the frame, unless it is beside the page already. */
  reveal() {
    if (getComputedStyle(this.element).position !== "sticky") this.open();
  }

  async #load() {
    const { record, frame, pot } = this.selection;
    const [reading, potRows] = await Promise.all([
      record.reading(frame),
      pot != null && record.potReadings(frame),
    ]);
    const choose = (name) => this.selection.togglePot(name);
    const picture = pictureOf(reading ?? sampleFor(frame, record), record.aspect, {
      pots: record.pots,
      chosen: pot,
      choose,
    });
    await picture.ready;
    return { reading, picture, potRow: potRows ? potRows.get(pot) : null };
  }

  #show({ reading, picture, potRow }) {
    const { selection } = this;
    this.reading = reading;
    fill(this.#heading, frameText(selection.frame));
    fill(this.#picture, picture);
    fill(this.#values, frameValues(selection, reading, potRow), dayValues(selection));
    fill(this.#all, selection.pot == null ? allValues("frames", reading) : allValues("pots", potRow));
    const inVideo = reading?.video_frame == null ? "" : `, frame ${reading.video_frame}`;
    fill(this.#source, reading && [reading.file && html("span", reading.file + inVideo), linksOf(reading)]);
    this.#offerOriginal();
  }

  /** Only if it is still where it was, which takes loading it to tell. */
  async #offerOriginal() {
    const { reading } = this;
    if (!this.#dialog.open || !overview.subject.originals || !BROWSERS_OPEN.test(reading?.file)) return;
    const path = `${overview.subject.originals}/${reading.file}`;
    if (!(await loadImage(path)) || reading !== this.reading) return;
    this.#source.querySelector(".original")?.remove();
    this.#source.appendChild(linkTo("Original", path)).className = "original";
  }

  #slider() {
    const { selection, frames } = this;
    const go = (place) => selection.chooseFrame(frames[Math.max(0, Math.min(frames.length - 1, place))]);
    const slider = html("input", {
      type: "range",
      max: frames.length - 1,
      "aria-label": "Slide through the frames",
    });
    slider.addEventListener("input", () => go(slider.valueAsNumber));
    // A frame that was not measured lies between two places.
    const placeFrom = (number) => frames.findLastIndex((frame) => frame.number < number) + 1;
    selection.follow(["frame"], () => {
      slider.value = placeFrom(selection.frame.number);
      slider.ariaValueText = frameText(selection.frame);
    });
    const play = button("Play", async () => {
      this.#isPlaying = !this.#isPlaying;
      fill(play, this.#isPlaying ? "Stop" : "Play");
      const run = Symbol();
      this.run = run;
      const stride = Math.ceil(frames.length / PLAY_STEPS);
      let place = slider.valueAsNumber < frames.length - 1 ? slider.valueAsNumber : -stride;
      while (this.#isPlaying && this.run === run) {
        place += stride;
        go(place);
        await Promise.all([this.shown, new Promise((resolve) => setTimeout(resolve, PLAY_STEP_MS))]);
        if (place >= frames.length - 1 && this.run === run) play.click();
      }
    });
    return html(
      "div.slider",
      play,
      slider,
      html(
        "div.joined",
        button("‹", () => go(placeFrom(selection.frame.number) - 1), { "aria-label": "The frame before" }),
        button("›", () => go(placeFrom(selection.frame.number + 1)), { "aria-label": "The frame after" }),
      ),
    );
  }
}

/** A large report that is sent on alone lacks most frames' rows, but has its samples. */
function sampleFor(frame, record) {
  return record.camera.samples.find((sample) => frame === record.frameOfSample(sample));
}
