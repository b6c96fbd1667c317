// Calls to `leafedge setup`, which all take the camera that is being worked on.

const TOKEN = new URLSearchParams(location.search).get("token");

/** A failure that is the user's to know of, as against a fault in the page. */
export class Refusal extends Error {}

export async function call(action, request) {
  const response = await fetch(`/api/${action}`, {
    method: "POST",
    headers: { "X-Token": TOKEN },
    body: JSON.stringify(request),
  }).catch(() => {
    throw new Refusal("There is no answer from leafedge setup. Check that it runs, and your connection.");
  });
  const reply = await response.json().catch(() => ({ error: `leafedge setup answered ${response.status}` }));
  if ("error" in reply) throw new Refusal(asSentence(reply.error));
  return reply;
}

/** The server's messages are written to follow "leafedge: ". A file's name keeps its case. */
export function asSentence(text) {
  return `${text.replace(/^[a-z](?=[a-z']* )/, (letter) => letter.toUpperCase()).replace(/\.$/, "")}.`;
}

export function download(name, base64) {
  const url = URL.createObjectURL(new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]));
  Object.assign(document.createElement("a"), { href: url, download: name }).click();
  URL.revokeObjectURL(url);
}
