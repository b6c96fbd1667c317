// Lists and tables that may be long. They say how much is not shown, and print whole.

import { button, fill, html } from "./dom.js";
import { followPrinting, isPrinting } from "./printing.js";
import { numberText } from "./words.js";

const MOST_AT_ONCE = 200;
// About a hundred sheets of paper.
const MOST_PRINTED = 3000;

export class LongList {
  #items = [];
  #footer = html("p.more");

  /** `draw` makes an item's element, which goes in `holder`. `frame` is what surrounds that, if anything. */
  constructor(holder, draw, firstShown, frame = holder) {
    Object.assign(this, { holder, draw, shown: firstShown });
    this.element = html("div", frame, this.#footer);
    followPrinting(() => this.#extend());
  }

  /** The item `kept` is shown wherever it comes. */
  show(items, kept) {
    [this.#items, this.kept] = [items, kept];
    this.holder.replaceChildren();
    this.#extend();
  }

  /** What is drawn stays, so that its pictures are not loaded again. */
  #extend() {
    const count = Math.min(this.#items.length, Math.max(this.shown, isPrinting() ? MOST_PRINTED : 0));
    this.straggler?.remove();
    while (this.holder.childElementCount > count) this.holder.lastChild.remove();
    const drawn = this.holder.childElementCount;
    this.holder.append(
      ...this.#items.slice(drawn, count).map((item, place) => this.draw(item, drawn + place)),
    );
    this.straggler =
      this.#items.indexOf(this.kept) >= count ? this.holder.appendChild(this.draw(this.kept)) : null;
    const left = this.#items.length - count;
    const more = () => {
      this.shown += MOST_AT_ONCE;
      this.#extend();
    };
    fill(
      this.#footer,
      left > 0 && [
        html(
          "span.note",
          `${numberText(this.holder.childElementCount)} of ${numberText(this.#items.length)} are shown.`,
        ),
        button(left > MOST_AT_ONCE ? `Show ${MOST_AT_ONCE} more` : "Show all", more),
      ],
    );
  }
}

export function longList(name, items, draw, firstShown) {
  const list = new LongList(html(`ul.${name}`), (item, place) => html("li", draw(item, place)), firstShown);
  list.show(items);
  return list.element;
}

/**
 * A column has a `title` and a `cell(row)`. It may have an `order(row)` to sort by, and `isText`. On a phone
 * the columns after the third wrap onto further lines, each with its title.
 */
export class Table {
  #head = html("tr");
  #caption = html("caption");
  #sort = null;

  /** `attributesOf` gives those of a row's element. */
  constructor(firstShown, attributesOf = () => ({})) {
    const body = html("tbody");
    const draw = (row) =>
      html(
        "tr",
        attributesOf(row),
        this.columns.map((column, place) => cellOf(row, column, place)),
      );
    this.list = new LongList(
      body,
      draw,
      firstShown,
      html("table", this.#caption, html("thead", this.#head), body),
    );
    this.element = this.list.element;
  }

  show(caption, columns, rows, kept) {
    this.columns = columns;
    const focused = this.element.contains(document.activeElement) && document.activeElement.textContent;
    const sortBy = (column) => () => {
      this.#sort = { title: column.title, sign: this.#sort?.title === column.title ? -this.#sort.sign : -1 };
      this.show(caption, columns, rows, kept);
    };
    const headOf = (column) => {
      const sign = this.#sort?.title === column.title ? this.#sort.sign : 0;
      const attributes = { scope: "col", "aria-sort": ["descending", null, "ascending"][sign + 1] };
      return html(
        column.isText ? "th.text" : "th",
        attributes,
        column.order ? button(column.title, sortBy(column)) : column.title,
      );
    };
    fill(this.#caption, caption);
    fill(this.#head, columns.map(headOf));
    this.list.show(this.#sorted(rows), kept);
    // The rows are made anew, and a keyboard must keep its place.
    const buttons = focused ? [...this.element.querySelectorAll("button")] : [];
    buttons.find((each) => each.textContent === focused)?.focus({ preventScroll: true });
  }

  /** Rows with no value come last either way. */
  #sorted(rows) {
    const order = this.columns.find((column) => column.title === this.#sort?.title)?.order;
    const isBlank = (row) => order(row) == null;
    return order
      ? rows.toSorted((a, b) => isBlank(a) - isBlank(b) || this.#sort.sign * (order(a) - order(b)))
      : rows;
  }
}

function cellOf(row, { title, cell, isText }, place) {
  const attributes = { "data-title": title, scope: place ? null : "row" };
  return html(`${place ? "td" : "th"}${isText ? ".text" : ""}`, attributes, cell(row));
}
