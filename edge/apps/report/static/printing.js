// On paper every list is whole, and charts are drawn for the paper's width.

const listeners = [];
const paper = matchMedia("print");
let [isOnPaper, isPreparing] = [paper.matches, false];

export function isPrinting() {
  return isOnPaper || isPreparing;
}

/** The listener is called when printing begins and when it ends. */
export function followPrinting(listener) {
  listeners.push(listener);
}

/** A browser's own command does not wait for files, so this loads them first. */
export async function printWhole(loadAll, isLoading) {
  isPreparing = true;
  await loadAll();
  tell();
  while (isLoading()) await new Promise((resolve) => setTimeout(resolve, 100));
  print();
  isPreparing = false;
  tell();
}

function tell() {
  for (const listener of listeners) listener();
}

function note(printing) {
  const before = isPrinting();
  isOnPaper = printing;
  if (isPrinting() !== before) tell();
}

addEventListener("beforeprint", () => note(true));
addEventListener("afterprint", () => note(false));
paper.addEventListener("change", () => note(paper.matches));
