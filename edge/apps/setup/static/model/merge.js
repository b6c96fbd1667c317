// Joins the page's changes with those that were saved elsewhere in the meantime.

import { same, spelt } from "./draft.js";

const NAMES = {
  method: "the method",
  colourCard: "the colour card",
  grid: "the grid",
  pots: "the same pots",
  area: "the area",
  ignore: "the same ignored places",
  scale: "the scale",
  lens: "the lens",
  network: "the network",
  earlierTable: "the colour table",
  strokes: "the same strokes",
};

/** Both drafts came from `base`. Where both changed one thing, `winner` is "mine" or "theirs". */
export function merge(base, mine, theirs, winner) {
  const draft = { ...mine };
  const conflicts = [];
  for (const [part, name] of Object.entries(NAMES)) {
    const [before, own, other] = [base[part], mine[part], theirs[part]];
    if (same(other, before) || same(other, own)) continue;
    const merged = (Array.isArray(before) ? mergeLists : mergeValues)(before, own, other, winner);
    draft[part] = merged.value;
    if (merged.isConflict) conflicts.push(name);
  }
  return { draft, conflicts };
}

function mergeValues(base, mine, theirs, winner) {
  const isConflict = !same(mine, base);
  return { value: isConflict && winner === "mine" ? mine : theirs, isConflict };
}

/** Item by item, so that two people can each add or move pots of their own. */
function mergeLists(base, mine, theirs, winner) {
  const [before, own, other] = [base, mine, theirs].map((list) => byOrigin(list, base));
  const merged = [...new Set([...other.keys(), ...own.keys()])].map((key) => {
    const versions = [before.get(key), own.get(key), other.get(key)];
    const isSettled = same(versions[2], versions[0]) || same(versions[2], versions[1]);
    return isSettled ? { value: versions[1] } : mergeValues(...versions, winner);
  });
  return {
    value: merged.map(({ value }) => value).filter(Boolean),
    isConflict: merged.some(({ isConflict }) => isConflict),
  };
}

/** A pot is known by its name or, if it was renamed, by its shape. Anything else is known by its content. */
function byOrigin(list, base) {
  const shapeOf = ({ name, ...shape }) => spelt(shape);
  const names = new Set(list.map(({ name }) => name));
  const gone = new Map(base.filter(({ name }) => !names.has(name)).map((pot) => [shapeOf(pot), pot.name]));
  const items = new Map();
  for (const item of list) {
    let key = item.name === undefined ? shapeOf(item) : (gone.get(shapeOf(item)) ?? item.name);
    while (items.has(key)) key += "\n"; // twins both stay
    items.set(key, item);
  }
  return items;
}
