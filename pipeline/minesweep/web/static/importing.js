// Pasting, dropping or opening anything that `minesweep analyze` reads: text, a file or a screenshot.

import { call, newestOnly, Refusal, showingIn } from "./api.js";
import { alertLine, button, el, label, select } from "./dom.js";
import { encoded, fileInput, onPasteOrDrop } from "./files.js";
import { isTextField } from "./screen.js";
import { cutOut } from "./screenshot.js";

/**
 * @typedef {object} Imported
 * @property {string[]} rows
 * @property {number | null} mines
 * @property {import("./types.js").Cell[]} doubtful
 * @property {string[]} notes How it was read.
 * @property {import("./screenshot.js").Screenshot | null} screenshot
 */

/**
 * Makes the dialog. It also opens by itself when a pasted board cannot be read, to ask what would settle it.
 * @param {(imported: Imported) => void} onRead
 * @param {(isReading: boolean) => void} onBusy
 * @param {AbortSignal} leaving
 */
export function importDialog(onRead, onBusy, leaving) {
  const text = el("textarea", { rows: 8, ariaLabel: "The board, as text", spellcheck: false });
  const click = el("input", { type: "text", size: 6, placeholder: "r3c3" });
  const [hidden, mines] = [el("input", { type: "text", size: 2 }), el("input", { type: "number", min: "0" })];
  const labels = select({ "": "as it seems", yes: "yes", no: "no" });
  const [problem, newest] = [alertLine(), newestOnly(leaving)];
  /** @type {File | null} What the empty text box names, and stands for. */
  let file = null;
  /** @type {HTMLDialogElement} */
  const dialog = el(
    "dialog",
    { ariaLabel: "Import a board" },
    el("h2", {}, "Import a board"),
    problem,
    text,
    el(
      "div",
      "bar",
      label("Or a screenshot", fileInput("image/*", take)),
      label("Or a file", fileInput("", take)),
    ),
    el("p", "quiet", "These are needed only if a message asks for them."),
    el(
      "div",
      "bar",
      label("First click", click),
      label("Hidden symbol", hidden),
      label("Labels", labels),
      label("Mine total", mines),
    ),
    el(
      "div",
      "bar",
      button("Read", read),
      button("Cancel", () => dialog.close()),
    ),
  );

  /** @param {File | string} source */
  function show(source) {
    [file, text.value] = typeof source === "string" ? [null, source] : [source, ""];
    text.placeholder = file ? `The file ${file.name}` : "";
  }

  /** @param {File | string} source */
  function take(source) {
    show(source);
    read();
  }

  async function read() {
    const [content, signal] = [file ?? new Blob([text.value]), newest()];
    onBusy(true);
    try {
      const options = {
        click: click.value || null,
        hidden: hidden.value || null,
        labels: labels.value ? labels.value === "yes" : null,
        mines: /^\d+$/.test(mines.value) ? mines.valueAsNumber : null,
      };
      const { box, ...imported } = await call(
        "read",
        { content: await encoded(content), ...options },
        signal,
      );
      const screenshot = box ? await cutOut(content, box, imported.rows) : null;
      signal.throwIfAborted();
      dialog.close();
      show("");
      onBusy(false);
      onRead({ ...imported, screenshot });
      forgetOptions();
    } catch (error) {
      showingIn(problem)(error);
      if (!(error instanceof Refusal)) return;
      onBusy(false);
      if (!dialog.open) dialog.showModal();
    }
  }

  function forgetOptions() {
    problem.textContent = click.value = hidden.value = labels.value = mines.value = "";
  }

  text.oninput = () => {
    if (file) show(text.value);
  };
  onPasteOrDrop(leaving, (data, event) => {
    const source = data.files.item(0) ?? data.getData("text/plain");
    // A field takes one line of text, and the dialog's box any text. Everything else is meant as a board.
    const isForField = typeof source === "string" && (event.target === text || !source.trim().includes("\n"));
    if (!source || (isForField && isTextField(event.target))) return;
    event.preventDefault();
    if (!dialog.open) forgetOptions(); // they were meant for another board
    take(source);
  });
  return dialog;
}
