// Entering cells by keys, mouse or touch. A key fills the selected cells, and moves on as in a line of text.

import { button, el } from "./dom.js";
import { between } from "./position.js";
import { onKey } from "./screen.js";

/** @import { Cell } from "./types.js" */

/** @type {Record<string, string>} */
const SYMBOLS = { ".": "0", " ": "H", h: "H", "#": "H", "-": "H", "?": "H", f: "F", "*": "F" };

/**
 * Makes the board editable. Returns the keypad, for those who have no keys.
 * @param {import("./board.js").Board} board
 * @param {() => string[]} rows
 * @param {(cells: Cell[], symbol: string, before: Cell) => void} fill Gets the cursor's place before the edit too.
 * @param {AbortSignal} leaving
 */
export function enterCells(board, rows, fill, leaving) {
  /** @type {Cell | null} The selection's other corner. */
  let anchor = null;
  /** @type {{cell: Cell, cursor: Cell, rows: string[]} | null} The last cell typed, and what that left behind. */
  let typed = null;
  let isDragging = false;

  /** @param {Cell | null} corner */
  function selectFrom(corner) {
    [anchor, typed] = [corner, null];
    board.mark("selected", corner ? selection() : []);
  }

  function selection() {
    return between(rows(), anchor ?? board.cursor, board.cursor);
  }

  /** Returns the cell that was just typed, or null if the cursor or the board has changed since. */
  function justTyped() {
    return typed && typed.rows === rows() && `${typed.cursor}` === `${board.cursor}` ? typed.cell : null;
  }

  /** @param {number} step Cells in reading order. */
  function advance(step) {
    const [width, height] = [rows()[0].length, rows().length];
    const at = Math.max(0, Math.min(board.cursor[0] * width + board.cursor[1] + step, height * width - 1));
    board.moveTo([Math.floor(at / width), at % width]);
    selectFrom(null);
  }

  /** @param {string} symbol */
  function type(symbol) {
    const [cells, cell] = [selection(), board.cursor];
    advance(1);
    fill(cells, symbol, cell);
    typed = { cell, cursor: board.cursor, rows: rows() };
  }

  /** @param {boolean} goesBack */
  function erase(goesBack) {
    const [before, last] = [board.cursor, justTyped()];
    if (goesBack && last) board.moveTo(last);
    else if (goesBack && !anchor) advance(-1);
    typed = null;
    fill(selection(), "H", before);
  }

  function nextRow() {
    const [row, col] = board.cursor;
    const hasWrapped = justTyped() && col === 0; // a full row was typed, so the cursor is there already
    advance(hasWrapped || row + 1 === rows().length ? 0 : rows()[0].length - col);
  }

  onKey(leaving, (event) => {
    const { key, shiftKey, ctrlKey, metaKey } = event;
    const [symbol, corner] = [/^[0-8]$/.test(key) ? key : SYMBOLS[key.toLowerCase()], anchor ?? board.cursor];
    if (board.step(event)) selectFrom(shiftKey ? corner : null);
    else if (ctrlKey || metaKey) return false;
    else if (symbol) type(symbol);
    else if (key === "Enter") nextRow();
    else if (key === "Backspace" || key === "Delete") erase(key === "Backspace");
    else return false;
    board.focus();
    return true;
  });
  board.grid.addEventListener("pointerdown", (event) => {
    const [cell, corner] = [board.cellOf(event), anchor ?? board.cursor];
    if (!cell) return;
    isDragging = event.button === 0 && event.pointerType === "mouse";
    board.placeCursor(cell);
    selectFrom(event.shiftKey ? corner : null);
  });
  board.grid.addEventListener("pointerover", (event) => {
    const [cell, corner] = [board.cellOf(event), anchor ?? board.cursor];
    isDragging &&= event.buttons === 1;
    if (!cell || !isDragging) return;
    board.placeCursor(cell);
    selectFrom(corner);
  });
  board.grid.addEventListener("contextmenu", (event) => {
    const cell = board.cellOf(event);
    if (!cell) return;
    event.preventDefault();
    const other = { H: "F", F: "H" }[rows()[cell[0]][cell[1]]];
    if (other) fill([cell], other, cell);
  });

  const keys = [..."012345678HF"].map((symbol) =>
    button({ H: "Hidden", F: "Flag" }[symbol] ?? symbol, () => type(symbol)),
  );
  return el("div", { className: "bar keypad", role: "group", ariaLabel: "Enter a cell" }, ...keys);
}
