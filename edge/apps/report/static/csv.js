// Reads the tables as edge/store/tables.py writes them.

const ROW = /(?:"[^"]*"|[^"\r\n]+)+/g;
const CELL = /(?:^|,)(?:"([^"]*(?:""[^"]*)*)"|([^,]*))/g;
const GUARDED_FORMULA = /^'(?='* *[=+\-@\t\r\n])/;
const READERS = {
  text: (cell) => cell.replace(GUARDED_FORMULA, ""),
  choice: String,
  flag: (cell) => cell === "TRUE",
  integer: Number,
  number: Number,
};

/** A row is an object without its empty cells. Rows are parsed only when asked for, since most never are. */
export class Rows {
  #lines;
  #names;
  #readers;
  #all;

  /** `fields` says what kind each column is. */
  constructor(text, fields) {
    this.#lines = text.match(ROW);
    this.#names = cellsOf(this.#lines.shift());
    this.#readers = this.#names.map(
      (name) => READERS[fields.find((field) => field.name === name)?.kind ?? "text"],
    );
  }

  at(place) {
    return place < this.#lines.length ? this.#parse(this.#lines[place]) : null;
  }

  all() {
    this.#all ??= this.#lines.map((line) => this.#parse(line));
    return this.#all;
  }

  withId(id) {
    const rows = this.#lines.filter((line) => line.includes(id)).map((line) => this.#parse(line));
    return rows.filter((row) => row.id === id);
  }

  #parse(line) {
    const [cells, row] = [cellsOf(line), {}];
    for (let place = 0; place < cells.length; place++) {
      if (cells[place]) row[this.#names[place]] = this.#readers[place](cells[place]);
    }
    return row;
  }
}

function cellsOf(line) {
  if (!line.includes('"')) return line.split(",");
  return Array.from(line.matchAll(CELL), ([, quoted, plain]) => plain ?? quoted.replaceAll('""', '"'));
}
