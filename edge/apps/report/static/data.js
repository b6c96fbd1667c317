// The report's data, from the page itself or else from the files beside it. data_files.py writes both.

import { Rows } from "./csv.js";

export const FOLDER = "report-files";
export const AWAY = `Keep the folder ${FOLDER} beside this page: some of its files cannot be read.`;
const TABLES_KEPT = 48;

export class MissingFileError extends Error {
  message = AWAY;
}

/** The base64 of a file, if the page holds a copy. */
export function embedded(name) {
  return document.getElementById(name)?.textContent;
}

export async function loadJson(name) {
  return JSON.parse(await loadText(name));
}

export const overview = await loadJson("overview");

const tables = new Map();

/** The rows of one part of a table. The parts that were used last are kept. */
export function loadRows(table, camera, number) {
  const name = `${table}/${camera.key}/${number}`;
  const rows = tables.get(name) ?? loadText(name).then((text) => new Rows(text, overview.fields[table]));
  tables.delete(name);
  tables.set(name, rows);
  if (tables.size > TABLES_KEPT) tables.delete(tables.keys().next().value);
  return rows;
}

/** For `catch`, where the page can do without the file. */
export function nullIfMissing(error) {
  if (error instanceof MissingFileError) return null;
  throw error;
}

async function loadText(name) {
  const packed = embedded(name) ?? (await runFile(name));
  try {
    const deflated = new Response(bytesOf(packed)).body;
    return await new Response(deflated.pipeThrough(new DecompressionStream("deflate"))).text();
  } catch (cause) {
    throw new MissingFileError(name, { cause });
  }
}

function runFile(name) {
  const script = document.createElement("script");
  // `watch` renews files under the same names.
  script.src = `${FOLDER}/data/${name}.js?${Date.now()}`;
  return new Promise((resolve, reject) => {
    script.onload = () => resolve(script.packed);
    script.onerror = () => reject(new MissingFileError(name));
    document.head.append(script);
  }).finally(() => script.remove());
}

function bytesOf(base64) {
  const characters = atob(base64);
  return new Uint8Array(characters.length).map((_, place) => characters.charCodeAt(place));
}
