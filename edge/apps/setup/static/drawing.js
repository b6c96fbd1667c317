// Draws the pots, the scale and the strokes over the picture. All places are fractions of the frame.

const COLOURS = {
  pot: "#fff",
  area: "#ffd500",
  ignore: "#ff6b6b",
  scale: "#ffd500",
  leaf: "#0f0",
  background: "#f00",
};
const SMALLEST_LABELLED_PX = 26;

export function draw(canvas, { settings, strokes }, corners) {
  const { width, height } = canvas.getBoundingClientRect();
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, {
    lineCap: "round",
    lineJoin: "round",
    font: "bold 13px system-ui",
    textBaseline: "top",
  });
  const at = ([x, y]) => [x * width, y * height];

  function line(points, colour, lineWidth = 2) {
    Object.assign(pen, { strokeStyle: colour, lineWidth });
    pen.beginPath();
    for (const point of [points[0], ...points]) pen.lineTo(...at(point));
    pen.stroke();
  }

  function label(text, point, colour) {
    const [x, y] = at(point);
    Object.assign(pen, { strokeStyle: "#000", lineWidth: 3, fillStyle: colour });
    pen.strokeText(text, x + 4, y + 4);
    pen.fillText(text, x + 4, y + 4);
  }

  function outline(shape, colour, name) {
    const points = cornersOf(shape, width / height);
    line([...points, points[0]], colour, 1.5);
    if (name) label(name, shape.circle ?? points[0], colour);
  }

  function ends(points, colour) {
    if (points.length) line(points, colour);
    for (const point of points) line([point], colour, 9);
  }

  for (const cell of cellsOf(settings.grid)) {
    outline(cell, COLOURS.pot, (cell.box[2] - cell.box[0]) * width > SMALLEST_LABELLED_PX && cell.name);
  }
  for (const pot of settings.pot) outline(pot, COLOURS.pot, pot.name);
  for (const shape of settings.ignore) outline(shape, COLOURS.ignore, "ignored");
  if (settings.area) outline(settings.area, COLOURS.area, "area");
  if (settings.scale?.points) {
    ends(settings.scale.points, COLOURS.scale);
    label(`${settings.scale.distance_mm} mm`, settings.scale.points[0], COLOURS.scale);
  }
  ends(corners, COLOURS.scale);
  pen.globalAlpha = 0.7;
  for (const stroke of strokes) {
    line(stroke.points, stroke.leaf ? COLOURS.leaf : COLOURS.background, stroke.width * width);
  }
}

function* cellsOf(grid) {
  if (!grid || !(grid.rows <= 200 && grid.columns <= 200)) return;
  const [left, top, right, bottom] = grid.box ?? [0, 0, 1, 1];
  const wide = (right - left) / grid.columns,
    tall = (bottom - top) / grid.rows;
  for (let cell = 0; cell < grid.rows * grid.columns; cell++) {
    const x = left + (cell % grid.columns) * wide,
      y = top + Math.floor(cell / grid.columns) * tall;
    yield { name: String(cell + 1), box: [x, y, x + wide, y + tall] };
  }
}

function cornersOf({ box, circle, polygon }, aspect) {
  if (box)
    return [
      [box[0], box[1]],
      [box[2], box[1]],
      [box[2], box[3]],
      [box[0], box[3]],
    ];
  if (polygon) return polygon;
  const [x, y, radius] = circle,
    steps = 48;
  return Array.from({ length: steps }, (_, step) => {
    const angle = (2 * Math.PI * step) / steps;
    return [x + radius * Math.cos(angle), y + radius * aspect * Math.sin(angle)];
  });
}
