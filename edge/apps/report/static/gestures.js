// Turns a mouse, fingers and keys on a chart into calls. Places are in pixels from the chart's top left.

const SLIP_PX = 6;
const WHEEL_PX_TO_DOUBLE = 200;

/**
 * `actions` has hover(x, y), leave(), tap(x, y), sweep(from, to), swept(from, to), pan(by), zoom(factor, about)
 * and reset(). A finger pans and two pinch. A mouse sweeps out a span, or pans with Shift.
 */
export function listenForGestures(element, actions) {
  const pressed = new Map();
  let [start, hasMoved] = [0, false];
  const placeOf = (event) => {
    const box = element.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  };
  const sweeps = (event) => event.pointerType === "mouse" && !event.shiftKey;

  element.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    element.setPointerCapture(event.pointerId);
    [start, hasMoved] = [placeOf(event)[0], pressed.size > 0];
    pressed.set(event.pointerId, start);
    actions.leave();
  });

  element.addEventListener("pointermove", (event) => {
    const [x, y] = placeOf(event);
    if (!pressed.has(event.pointerId)) {
      if (event.pointerType === "mouse") actions.hover(x, y);
      return;
    }
    hasMoved ||= Math.abs(x - start) > SLIP_PX;
    if (!hasMoved) return;
    const before = pressed.get(event.pointerId);
    const other = [...pressed].find(([id]) => id !== event.pointerId)?.[1];
    pressed.set(event.pointerId, x);
    const apart = (place) => Math.max(Math.abs(place - other), 4 * SLIP_PX);
    if (other != null) actions.zoom(apart(x) / apart(before), other);
    else if (sweeps(event)) actions.sweep(start, x);
    else actions.pan(x - before);
  });

  element.addEventListener("pointerup", (event) => {
    if (!pressed.delete(event.pointerId)) return;
    const [x, y] = placeOf(event);
    actions.leave();
    if (!hasMoved) actions.tap(x, y);
    else if (sweeps(event) && Math.abs(x - start) > SLIP_PX) actions.swept(start, x);
  });

  element.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));
  element.addEventListener("pointerleave", actions.leave);
  element.addEventListener("dblclick", actions.reset);

  // A plain wheel scrolls the page. A pinch on a trackpad comes as a wheel with Ctrl.
  const wheel = (event) => {
    if (event.ctrlKey) actions.zoom(2 ** (-event.deltaY / WHEEL_PX_TO_DOUBLE), placeOf(event)[0]);
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) actions.pan(-event.deltaX);
    else return;
    event.preventDefault();
  };
  element.addEventListener("wheel", wheel, { passive: false });
}

/** `keys` has an action by each key's name. */
export function listenForKeys(element, keys) {
  element.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(keys, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  });
}
