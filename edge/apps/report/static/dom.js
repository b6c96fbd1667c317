// Builds elements. Text only ever becomes a text node, so nothing that a user typed is taken for markup.

/** `name` is a tag with its classes, as "p.note". A function among the attributes listens for that event. */
export function html(name, ...contents) {
  const [tag, ...classes] = name.split(".");
  return filled(document.createElement(tag), classes, contents);
}

export function svg(name, ...contents) {
  const [tag, ...classes] = name.split(".");
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, contents);
}

/** Replaces the children. Those that are false, null or empty are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...present(children));
  return element;
}

export function button(label, click, attributes = {}) {
  return html("button", { type: "button", click, ...attributes }, label);
}

export function card(name, title, ...contents) {
  return html(`section.card.${name}`, html("h3", title), ...contents);
}

/** Only the last call gives its result to `show`, however the calls overtake each other. */
export function latestOnly(load, show) {
  let calls = 0;
  return async (...given) => {
    const call = ++calls;
    const result = await load(...given);
    if (call === calls) show(result);
  };
}

function filled(element, classes, contents) {
  const attributes = contents[0]?.constructor === Object ? contents.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (name === "style") for (const pair of Object.entries(value)) element.style.setProperty(...pair);
    else if (value != null) element.setAttribute(name, value);
  }
  if (classes.length) element.classList.add(...classes);
  element.append(...present(contents));
  return element;
}

function present(children) {
  return children.flat(Infinity).filter(Boolean);
}
