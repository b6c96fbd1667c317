// Markup as tagged templates. Whatever is put into one is text or an attribute, and never markup.

import htm from "../vendor/htm.js";
import { h } from "../vendor/preact.js";

export function html(strings, ...values) {
  return htm.call(make, strings, ...values);
}

/** htm would reuse an element that has no values, and Preact would then not draw it from the new state. */
function make(type, props, ...children) {
  this[0] = 3;
  return h(type, props, ...children);
}

export const classes = (...names) => names.filter(Boolean).join(" ");
