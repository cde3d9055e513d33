// Files that go to the server, and files that the user saves.

import { Refusal } from "./api.js";
import { el } from "./dom.js";

const MOST_MEGABYTES = 25; // the server's limit too

/**
 * Reads a file as base64, which is how a request carries it.
 * @param {Blob} file
 * @returns {Promise<string>}
 */
export async function encoded(file) {
  if (file.size > MOST_MEGABYTES * 1e6) {
    throw new Refusal(`That file is past the limit of ${MOST_MEGABYTES} MB. Choose a smaller one.`);
  }
  const reader = new FileReader();
  await new Promise((done) => {
    reader.onloadend = done;
    reader.readAsDataURL(file);
  });
  if (reader.error) throw new Refusal("That file cannot be opened. Choose it again.");
  return `${reader.result}`.split(";base64,")[1] ?? "";
}

/**
 * Makes a file input that also reports a file which is chosen twice in a row.
 * @param {string} accept
 * @param {(file: File) => unknown} onFile
 */
export function fileInput(accept, onFile) {
  const input = el("input", { type: "file", accept });
  input.onchange = () => {
    const file = input.files?.[0];
    input.value = "";
    if (file) onFile(file);
  };
  return input;
}

/**
 * Calls `receive` for whatever is pasted or dropped anywhere on the page.
 * @param {AbortSignal} leaving
 * @param {(data: DataTransfer, event: Event) => void} receive It prevents the default for what it takes.
 */
export function onPasteOrDrop(leaving, receive) {
  const options = { signal: leaving };
  addEventListener("paste", (event) => event.clipboardData && receive(event.clipboardData, event), options);
  addEventListener("drop", (event) => event.dataTransfer && receive(event.dataTransfer, event), options);
  addEventListener("dragover", (event) => event.preventDefault(), options);
}

/**
 * @param {string} name
 * @param {Blob} content
 */
export function download(name, content) {
  const href = URL.createObjectURL(content);
  el("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/**
 * Copies text. `navigator.clipboard` would not do: a page served over plain HTTP from another host lacks it.
 * @param {string} text
 */
export function copyText(text) {
  const [field, focused] = [el("textarea", { value: text, className: "unseen" }), document.activeElement];
  document.body.append(field);
  field.select();
  document.execCommand("copy");
  field.remove();
  if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
}
