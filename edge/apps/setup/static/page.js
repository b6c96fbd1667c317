// The set-up page's state and tools. The server measures and checks; nothing is kept until Save.
import { draw } from "./drawing.js";

const $ = (id) => document.getElementById(id);
const chosen = (name) => document.querySelector(`[name=${name}]:checked`).value;
const token = new URLSearchParams(location.search).get("token");
const canvas = $("drawing");
const DRAG_PX = 10;

const draft = { settings: { pot: [], ignore: [] }, taught: false, strokes: [] };
const view = {};
let corners = []; // of a polygon or scale that is not finished
let unsaved = false;
let requests = Promise.resolve();
let waiting = 0;

// Requests go one at a time, so that an old answer never replaces a new one.
function call(action, then) {
  document.body.ariaBusy = ++waiting > 0;
  requests = requests.then(async () => {
    try {
      const body = JSON.stringify(draft);
      const response = await fetch(`/api/${action}`, { method: "POST", headers: { "X-Token": token }, body });
      const answer = await response.json();
      if (answer.error) throw new Error(answer.error);
      say("");
      then(answer);
    } catch (error) {
      say(error instanceof TypeError ? "leafedge setup is no longer running." : error.message, true);
    }
    document.body.ariaBusy = --waiting > 0;
  });
}

function say(text, isError = false) {
  $("message").textContent = text;
  $("message").className = isError ? "error" : "";
}

function change(settings = {}) {
  Object.assign(draft.settings, settings);
  unsaved = true;
  corners = [];
  redraw();
  listShapes();
  call("measure", show);
}

function areaText(found) {
  if (found.status !== "ok") return found.status;
  return found.leaf_area_cm2 === null
    ? `${found.leaf_area_px.toLocaleString()} px`
    : `${found.leaf_area_cm2.toFixed(1)} cm²`;
}

function show(answer = {}) {
  Object.assign(view, answer);
  $("picture").src = $("show-mask").checked ? view.overlay : view.plain;
  const found = view.methods[draft.settings.method];
  $("verdict").textContent =
    found.status === "ok"
      ? `Measured: ${areaText(found)}, ${(100 * found.cover).toFixed(1)}% cover, confidence ` +
        `${found.confidence.toFixed(2)}${draft.taught ? ", taught colours" : ""}`
      : `Declined (${found.status}): ${found.reason}`;
  $("scale").textContent = found.mm_per_px
    ? `One pixel is ${found.mm_per_px.toPrecision(3)} mm.`
    : "There is no scale.";
  if (found.scale_reason) $("scale").textContent = `There is no area in cm²: ${found.scale_reason}.`;
  for (const [method, each] of Object.entries(view.methods)) {
    $(method).cells[1].textContent = areaText(each);
    $(method).cells[2].textContent = each.threshold?.toFixed(1) ?? "";
  }
}

function redraw(unfinished = {}) {
  draw(canvas, { ...draft, settings: { ...draft.settings, ...unfinished } }, corners);
}

function listShapes() {
  const { pot, ignore, area } = draft.settings;
  const entries = [
    ...pot.map((shape) => [`Pot ${shape.name}`, { pot: pot.filter((other) => other !== shape) }]),
    ...ignore.map((shape, i) => [
      `Ignored area ${i + 1}`,
      { ignore: ignore.filter((other) => other !== shape) },
    ]),
    ...(area ? [["Area of interest", { area: null }]] : []),
  ];
  $("shapes").replaceChildren(
    ...entries.map(([name, without]) => {
      const item = document.createElement("li"),
        remove = document.createElement("button");
      remove.textContent = "Remove";
      remove.onclick = () => change(without);
      item.append(name, remove);
      return item;
    }),
  );
}

function withShape(shape) {
  const { pot, ignore } = draft.settings,
    role = $("role").value;
  if (role !== "pot") return role === "area" ? { area: shape } : { ignore: [...ignore, shape] };
  let number = 1;
  while (pot.some(({ name }) => name === `P${number}`)) number++;
  return { pot: [...pot, { name: $("pot-name").value.trim() || `P${number}`, ...shape }] };
}

const gridIn = (box) => ({
  grid: { rows: $("rows").valueAsNumber, columns: $("columns").valueAsNumber, box },
});
const rounded = (fraction) => Math.round(Math.min(1, Math.max(0, fraction)) * 1e4) / 1e4;
const apartPx = (a, b) => Math.hypot((a[0] - b[0]) * canvas.clientWidth, (a[1] - b[1]) * canvas.clientHeight);

function setScale(points) {
  const distance_mm = $("distance").valueAsNumber;
  if (distance_mm > 0) change({ scale: { points, distance_mm }, scale_size: view.size, mm_per_px: null });
  else say("Now give the distance between the two points.");
}

// A drag gives the settings that it would make; a tap adds a corner.
const drags = {
  grid: (a, b) =>
    gridIn([Math.min(a[0], b[0]), Math.min(a[1], b[1]), Math.max(a[0], b[0]), Math.max(a[1], b[1])]),
  shapes: (a, b) => withShape({ circle: [...a, rounded(apartPx(a, b) / canvas.clientWidth)] }),
};
const taps = {
  shapes(point) {
    if (corners.length > 2 && apartPx(point, corners[0]) < 2 * DRAG_PX)
      finishShape(withShape({ polygon: corners }));
    else corners.push(point);
  },
  scale(point) {
    corners = corners.length === 1 ? [...corners, point] : [point];
    if (corners.length === 2) setScale(corners);
  },
};

function finishShape(settings) {
  $("pot-name").value = "";
  change(settings);
}

function placeOf(event) {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  return [rounded((event.clientX - left) / width), rounded((event.clientY - top) / height)];
}

canvas.onpointerdown = (down) => {
  const tool = chosen("tool"),
    start = placeOf(down);
  if (!view.size || tool === "look") return;
  const dragged = (event) => apartPx(start, placeOf(event)) > DRAG_PX && drags[tool]?.(start, placeOf(event));
  const stroke = { leaf: chosen("brush") === "leaf", width: $("brush-width").valueAsNumber, points: [start] };
  if (tool === "teach") draft.strokes.push(stroke);
  canvas.setPointerCapture(down.pointerId);
  canvas.onpointermove = (move) => {
    stroke.points.push(placeOf(move));
    redraw(dragged(move) || {});
  };
  canvas.onpointerup = canvas.onpointercancel = (up) => {
    canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = null;
    if (up.type === "pointerup" && dragged(up)) finishShape(dragged(up));
    else if (up.type === "pointerup") taps[tool]?.(start);
    redraw();
  };
};

for (const radio of document.getElementsByName("tool")) {
  radio.onchange = () => {
    for (const panel of document.querySelectorAll("[data-tool]"))
      panel.hidden = panel.dataset.tool !== radio.value;
    canvas.classList.toggle("active", radio.value !== "look");
    corners = [];
    redraw();
  };
}
for (const radio of document.getElementsByName("method"))
  radio.onchange = () => change({ method: radio.value });

function showGrid(grid) {
  if (grid) [$("rows").value, $("columns").value] = [grid.rows, grid.columns];
}

function capture() {
  call("capture", (answer) => {
    draft.strokes = [];
    show(answer);
  });
}

$("rows").onchange = $("columns").onchange = () => change(gridIn(draft.settings.grid?.box ?? [0, 0, 1, 1]));
$("propose").onclick = () =>
  call("propose", ({ grid }) => {
    showGrid(grid);
    change({ grid });
  });
$("clear-grid").onclick = () => change({ grid: null });
$("distance").onchange = () => {
  const points = corners.length === 2 ? corners : draft.settings.scale?.points;
  if (points && corners.length !== 1) setScale(points);
};
$("clear-scale").onclick = () => change({ scale: null, scale_size: null, mm_per_px: null });
$("teach").onclick = () =>
  call("teach", (answer) => {
    unsaved = draft.taught = true;
    show(answer);
    say(answer.check);
  });
$("undo").onclick = () => {
  draft.strokes.pop();
  redraw();
};
$("forget").onclick = () => {
  Object.assign(draft, { taught: false, strokes: [] });
  change();
};
$("show-mask").onchange = () => view.size && show();
$("capture").onclick = capture;
$("save").onclick = () =>
  call("save", ({ saved }) => {
    unsaved = false;
    say(`Saved ${saved}. If the service uses this file, run: sudo systemctl reload leafedge`);
  });
$("picture").onload = window.onresize = () => redraw();
window.onbeforeunload = (event) => {
  if (unsaved) event.preventDefault();
};

call("start", ({ camera, live, settings, taught }) => {
  Object.assign(draft, { settings, taught });
  $("camera").textContent = camera;
  $("capture").hidden = !live;
  $("distance").value = settings.scale?.distance_mm ?? "";
  document.querySelector(`[name=method][value=${settings.method}]`).checked = true;
  showGrid(settings.grid);
  listShapes();
  say("Taking a picture. The first one takes longest.");
  capture();
});
