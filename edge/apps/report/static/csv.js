// Reads the tables as edge/store/tables.py writes them.

const CELL = /(?:"([^"]*(?:""[^"]*)*)"|([^,\r\n]*))(,|\r\n|$)/y;
const GUARDED_FORMULA = /^'(?= *[=+\-@\t\r\n])/;
const READERS = {
  text: (cell) => cell.replace(GUARDED_FORMULA, ""),
  choice: String,
  flag: (cell) => cell === "TRUE",
  integer: Number,
  number: Number,
};

/** An object for each row, without its empty cells. `fields` says what kind each column is. */
export function rowsOf(text, fields) {
  const [names, ...lines] = cellsOf(text);
  const readers = names.map((name) => READERS[fields.find((field) => field.name === name)?.kind ?? "text"]);
  return lines.map((cells) => {
    const row = {};
    for (let place = 0; place < cells.length; place++) {
      if (cells[place]) row[names[place]] = readers[place](cells[place]);
    }
    return row;
  });
}

function cellsOf(text) {
  if (!text.includes('"'))
    return text
      .split("\r\n")
      .slice(0, -1)
      .map((line) => line.split(","));
  const lines = [[]];
  CELL.lastIndex = 0;
  while (CELL.lastIndex < text.length) {
    const [, quoted, plain, ending] = CELL.exec(text);
    lines.at(-1).push(plain ?? quoted.replaceAll('""', '"'));
    if (ending !== ",") lines.push([]);
  }
  return lines.slice(0, -1);
}
