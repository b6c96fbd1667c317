// Numbers and lists as the page writes them.

export const whole = (number) => Math.round(number).toLocaleString("en");
export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
export const listed = (names) => new Intl.ListFormat("en-GB").format(names);

/** In cm² if there is a scale, and else in pixels. Null if it was not measured. */
export function areaText({ leaf_area_cm2: cm2, leaf_area_px: px }) {
  if (typeof cm2 === "number")
    return `${cm2 >= 1000 ? whole(cm2) : cm2.toFixed(cm2 > 0 && cm2 < 1 ? 2 : 1)} cm²`;
  return typeof px === "number" ? `${whole(px)} px` : null;
}
