// Boxes, circles, polygons and loose points, as the config has them: in fractions of the picture.
// A circle's radius is a fraction of the width, so some functions take `aspect`, the height over the width.

export const MOST_CORNERS = 200;
const LEAST_SIDE = 0.01;
const LEAST_TURN = 1e-4;

export const clamp = (value, low = 0, high = 1) => Math.min(Math.max(value, low), high);
export const rounded = (value) => Math.round(value * 1e4) / 1e4;
export const inPicture = (point) => point.map((value) => rounded(clamp(value)));
export const distance = (from, to, aspect = 1) => Math.hypot(to[0] - from[0], (to[1] - from[1]) * aspect);
export const midpoint = (from, to) => [(from[0] + to[0]) / 2, (from[1] + to[1]) / 2];

/** Each corner with the next. */
export const sidesOf = (corners) => corners.map((corner, at) => [corner, corners[(at + 1) % corners.length]]);

/** The places by which a shape is resized. A box's go clockwise from its top left. */
export function handlesOf({ box, circle, polygon, points }) {
  if (circle) return [[circle[0] + (circle[0] + circle[2] > 1 ? -1 : 1) * circle[2], circle[1]]];
  if (!box) return polygon ?? points;
  const [left, top, right, bottom] = box;
  return [
    [left, top],
    [right, top],
    [right, bottom],
    [left, bottom],
  ];
}

export function boundsOf(shape, aspect) {
  if (shape.circle) {
    const [x, y, radius] = shape.circle;
    return [x - radius, y - radius / aspect, x + radius, y + radius / aspect];
  }
  const [xs, ys] = [0, 1].map((axis) => handlesOf(shape).map((point) => point[axis]));
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
}

export function centreOf(shape) {
  const bounds = boundsOf(shape, 1);
  return midpoint(bounds.slice(0, 2), bounds.slice(2));
}

export function contains(shape, [x, y], aspect) {
  if (shape.circle) return distance(shape.circle, [x, y], aspect) <= shape.circle[2];
  const crossings = sidesOf(handlesOf(shape)).filter(
    ([[x0, y0], [x1, y1]]) => y0 > y !== y1 > y && x < x0 + ((y - y0) * (x1 - x0)) / (y1 - y0),
  );
  return crossings.length % 2 === 1;
}

/** It stops at the picture's edge, whole. Of a circle only the centre must stay inside. */
export function moved(shape, [dx, dy]) {
  if (shape.circle) {
    const [x, y, radius] = shape.circle;
    return { circle: [...inPicture([x + dx, y + dy]), radius] };
  }
  const [left, top, right, bottom] = boundsOf(shape);
  const shift = ([x, y]) => inPicture([x + clamp(dx, -left, 1 - right), y + clamp(dy, -top, 1 - bottom)]);
  if (shape.box) return { box: [...shift([left, top]), ...shift([right, bottom])] };
  return { [shape.polygon ? "polygon" : "points"]: handlesOf(shape).map(shift) };
}

/** With one handle at a new place. A box keeps sides of `least`, so it cannot collapse or turn over. */
export function resized(shape, handle, place, aspect, least = LEAST_SIDE) {
  if (shape.circle) {
    const radius = clamp(distance(shape.circle, place, aspect), LEAST_SIDE / 2);
    return { circle: shape.circle.with(2, rounded(radius)) };
  }
  const [x, y] = inPicture(place);
  if (!shape.box) return { [shape.polygon ? "polygon" : "points"]: handlesOf(shape).with(handle, [x, y]) };
  let [left, top, right, bottom] = shape.box;
  if (handle === 0 || handle === 3) left = Math.min(x, right - least);
  else right = Math.max(x, left + least);
  if (handle < 2) top = Math.min(y, bottom - least);
  else bottom = Math.max(y, top + least);
  return { box: inPicture([left, top, right, bottom]) };
}

/** A circle from its centre outward, or a box from corner to corner. */
export function dragged(form, from, to, aspect) {
  if (form === "circle") return resized({ circle: [...inPicture(from), 0] }, 0, to, aspect);
  const [left, top, right, bottom] = boundsOf({ points: [inPicture(from), inPicture(to)] });
  const corner = [Math.min(left, 1 - LEAST_SIDE), Math.min(top, 1 - LEAST_SIDE)];
  return resized({ box: [...corner, right, bottom] }, 2, [right, bottom]);
}

export function cellBox(box, [rows, columns], cell) {
  const [width, height] = [(box[2] - box[0]) / columns, (box[3] - box[1]) / rows];
  const [left, top] = [box[0] + (cell % columns) * width, box[1] + Math.floor(cell / columns) * height];
  return inPicture([left, top, left + width, top + height]);
}

export function cellAt([left, top, right, bottom], [rows, columns], [x, y]) {
  const line = (share, count) => clamp(Math.floor(share * count), 0, count - 1);
  return line((y - top) / (bottom - top), rows) * columns + line((x - left) / (right - left), columns);
}

export function distanceToLine(points, place, aspect) {
  const distances = points.map((from, at) => {
    const to = points[at + 1] ?? from;
    const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
    const reach = (place[0] - from[0]) * dx + (place[1] - from[1]) * dy * aspect ** 2;
    const along = clamp(reach / distance(from, to, aspect) ** 2 || 0);
    return distance([from[0] + along * dx, from[1] + along * dy], place, aspect);
  });
  return Math.min(...distances);
}

const turn = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1]);

export function isFlat(corners) {
  return sidesOf(corners).every(([from, to]) => Math.abs(turn(corners[0], from, to)) <= 1e-9);
}

export function isConvex(corners) {
  const turns = sidesOf(corners).map(([from, to], at) => turn(corners.at(at - 1), from, to));
  return Math.min(...turns) > LEAST_TURN || Math.max(...turns) < -LEAST_TURN;
}
