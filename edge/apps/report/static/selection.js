// What is chosen of one camera. The charts, the tray, the table and the frame all follow it.

const MOST_ZOOM = 1e5;

export class Selection {
  #listeners = [];

  constructor(record) {
    this.record = record;
    this.extent = record.extent;
    this.span = this.extent;
    this.frame = record.measured.at(-1) ?? record.frames.at(-1) ?? null;
    this.day = record.days.at(-1) ?? null;
    this.pot = null;
    this.event = null;
    /** Which of `frame`, `day` and `event` was chosen last. */
    this.chosen = "frame";
    const withScale = record.measured.filter((frame) => frame.cm2 != null).length;
    this.hasScale = withScale > 0;
    this.unit = this.hasScale && 2 * withScale >= record.measured.length ? "cm2" : "px";
    this.isLogarithmic = false;
    this.showsOverlay = true;
  }

  /** Calls the listener now, and whenever one of the named properties changes. */
  follow(names, listener) {
    this.#listeners.push({ names, listener });
    listener();
  }

  set(changes) {
    const changed = Object.keys(changes).filter((name) => this[name] !== changes[name]);
    Object.assign(this, changes);
    for (const { names, listener } of this.#listeners) {
      if (names.some((name) => changed.includes(name))) listener();
    }
  }

  chooseFrame(frame, pot = this.pot) {
    this.#choose({ chosen: "frame", frame, day: this.record.dayOf(frame), pot, event: null }, frame.x);
  }

  chooseDay(day, pot = this.pot) {
    const frame = this.record.measuredNear(day.time) ?? this.frame;
    this.#choose({ chosen: "day", frame, day, pot, event: null }, day.time);
  }

  chooseEvent(event, frame = this.record.measuredNear(event.time) ?? this.frame) {
    const day = frame && this.record.dayOf(frame);
    this.#choose({ chosen: "event", frame, day, pot: event.pot ?? null, event }, event.time);
  }

  /** Choosing the chosen pot again lets it go. */
  togglePot(pot) {
    const chosen = this.chosen === "event" ? "frame" : this.chosen;
    this.set({ pot: pot === this.pot ? null : pot, event: null, chosen });
  }

  get isZoomed() {
    return this.span !== this.extent;
  }

  /** The span is kept within the extent. */
  show([first, last]) {
    this.set({ span: this.#fitted(first, last) });
  }

  /** A factor over 1 zooms in. The place `about` stays where it is. */
  zoom(factor, about) {
    this.show(this.span.map((end) => about + (end - about) / factor));
  }

  #fitted(first, last) {
    const [start, end] = this.extent;
    const width = Math.max(last - first, (end - start) / MOST_ZOOM, 2);
    if (width >= (end - start) * 0.9999) return this.extent;
    const from = Math.min(Math.max(first, start), end - width);
    return [from, from + width];
  }

  /** A zoomed chart moves to keep the choice in view. */
  #choose(changes, x) {
    const [first, last] = this.span;
    const half = (last - first) / 2;
    const isInView = x == null || (x >= first && x <= last);
    this.set({ ...changes, span: isInView ? this.span : this.#fitted(x - half, x + half) });
  }
}
