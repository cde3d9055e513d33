// The board of every screen: what its cells show, marks on them, and a cursor for the keyboard.

import { el } from "./dom.js";
import { cellName, percent } from "./words.js";

/** @import { Cell, Odds } from "./types.js" */

/** @type {Record<string, Cell>} */
const STEPS = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  Home: [0, -Infinity],
  End: [0, Infinity],
};
/** @type {Record<string, string>} */
const NAMES = { H: "hidden", F: "flagged", "*": "a mine", X: "the mine that was hit" };

/**
 * Returns a cell's look, its text, and its heat from 0 to 1.
 * @param {string} symbol
 * @param {number | null} risk
 * @param {boolean} exact
 * @param {boolean} proven
 * @returns {[string, string, number?]}
 */
function face(symbol, risk, exact, proven) {
  if (symbol === "*" || symbol === "X") return [symbol === "X" ? "hit" : "shown", "✹"];
  if (!(symbol in NAMES)) return [symbol, symbol === "0" ? "" : symbol];
  const flag = symbol === "F" ? "⚑" : "";
  if (risk === null) return [flag ? "flag" : "hidden", flag];
  if (proven && risk === 1) return ["mine", flag || "✹"];
  if (proven) return flag ? ["wrong", "⚑✗"] : ["safe", "✓"];
  const shown = risk < 0.005 ? "<1" : `${Math.min(Math.round(100 * risk), 99)}`;
  return [exact ? "odds" : "estimate", flag ? "⚑?" : exact ? shown : `~${shown}`, Math.round(50 * risk) / 50];
}

/**
 * Returns how far to scroll along one axis: not at all while a cell's middle is in sight, since the player may
 * be about to tap the next one, and otherwise far enough to show its neighbour too.
 * @param {number} middle
 * @param {number} start Of what is in sight.
 * @param {number} end
 * @param {number} side Of a cell.
 */
function scrollNeeded(middle, start, end, side) {
  return middle < start ? middle - start - 1.5 * side : middle > end ? middle - end + 1.5 * side : 0;
}

export class Board {
  grid = el("div", { className: "board", role: "grid", tabIndex: 0, ariaLabel: "Board" });
  #pointed = el("p", { className: "pointed", role: "status" });
  #frame = el("div", "frame", this.grid);
  element = el("div", "board-area", el("div", "room", this.#frame), this.#pointed);
  /** @type {Cell} */
  cursor = [0, 0];
  /** Called when the cursor has moved to another cell. */
  onMove = () => {};
  /** @type {HTMLElement[][]} */
  #cells = [];
  /** @type {WeakMap<object, string>} What each cell shows, so that only changes are drawn. */
  #faces = new WeakMap();
  /** @type {Map<string, HTMLElement[]>} */
  #marked = new Map();
  /** @type {string[]} */
  #rows = [];
  /** @type {Odds | null} */
  #answer = null;
  /** @type {Map<string, import("./types.js").Proof>} */
  #proofs = new Map();

  constructor() {
    this.grid.addEventListener("pointerover", (event) => this.#point(this.cellOf(event) ?? this.cursor));
    this.grid.addEventListener("pointerleave", () => this.#point(this.cursor));
    this.grid.addEventListener("mousedown", (event) => {
      event.preventDefault(); // the browser's own way of focusing would scroll the board under the pointer
      this.focus();
    });
  }

  focus() {
    this.grid.focus({ preventScroll: true });
  }

  /**
   * Moves the cursor if the key is an arrow, Home or End. Returns whether it was.
   * @param {KeyboardEvent} event
   */
  step({ key, metaKey }) {
    const step = STEPS[key];
    if (!step || metaKey) return false;
    this.moveTo([this.cursor[0] + step[0], this.cursor[1] + step[1]]);
    return true;
  }

  /**
   * @param {string[]} rows As in a position, and with * for a mine and X for the one that was hit.
   * @param {Odds | null} [answer]
   */
  draw(rows, answer = null) {
    if (rows.length !== this.#rows.length || rows[0].length !== this.#rows[0].length) this.#build(rows);
    [this.#rows, this.#answer] = [rows, answer];
    this.#proofs.clear();
    for (const proof of answer?.proofs ?? []) {
      for (const cell of [...proof.safe, ...proof.certain_mines]) this.#proofs.set(`${cell}`, proof);
    }
    this.#cells.forEach((line, row) => {
      line.forEach((cell, col) => {
        const risk = answer?.probability[row][col] ?? null;
        const isProven = answer?.proofs ? this.#proofs.has(`${row},${col}`) : risk === 0 || risk === 1;
        const look = face(rows[row][col], risk, !!answer?.exact, isProven);
        if (this.#faces.get(cell) === `${look}`) return;
        this.#faces.set(cell, `${look}`);
        [cell.dataset.look, cell.textContent] = [look[0], look[1]];
        if (look[2] !== undefined) cell.style.setProperty("--heat", `${look[2]}`);
      });
    });
    this.placeCursor(this.cursor);
  }

  /**
   * Puts a mark on these cells, and takes it off all others.
   * @param {string} name A class in board.css.
   * @param {(Cell | null)[]} cells
   */
  mark(name, cells) {
    const marked = cells.flatMap((cell) => (cell && this.#cells[cell[0]]?.[cell[1]]) ?? []);
    for (const cell of this.#marked.get(name) ?? []) cell.classList.remove(name);
    for (const cell of marked) cell.classList.add(name);
    this.#marked.set(name, marked);
  }

  /**
   * Puts the cursor on a cell, and brings it into sight.
   * @param {Cell} cell
   */
  moveTo(cell) {
    this.placeCursor(cell);
    this.reveal([this.cursor]);
  }

  /**
   * Brings cells into sight by scrolling the board's own frame, and never the page.
   * @param {Cell[]} cells If they do not all fit, the first ones are shown.
   */
  reveal(cells) {
    const frame = this.#frame;
    for (const [row, col] of cells.toReversed()) {
      const { x, y, width: side } = this.#cells[row][col].getBoundingClientRect();
      const corner = /** @type {Element} */ (this.grid.querySelector(".ruler")).getBoundingClientRect();
      const { left, top } = frame.getBoundingClientRect();
      frame.scrollBy(
        scrollNeeded(x + side / 2, corner.right, left + frame.clientWidth, side),
        scrollNeeded(y + side / 2, corner.bottom, top + frame.clientHeight, side),
      );
    }
  }

  /**
   * @param {Event} event
   * @returns {Cell | null}
   */
  cellOf({ target }) {
    const match = target instanceof HTMLElement && /^r(\d+)c(\d+)$/.exec(target.id);
    return match ? [Number(match[1]), Number(match[2])] : null;
  }

  /**
   * Puts the cursor on a cell, and scrolls nothing.
   * @param {Cell} cell One beyond the edge stands for the nearest.
   */
  placeCursor([row, col]) {
    const before = `${this.cursor}`;
    const within = (/** @type {number} */ at, /** @type {number} */ size) =>
      Math.max(0, Math.min(at, size - 1));
    this.cursor = [within(row, this.#rows.length), within(col, this.#rows[0].length)];
    this.mark("cursor", [this.cursor]);
    this.grid.setAttribute("aria-activedescendant", cellName(this.cursor));
    this.#point(this.cursor);
    if (before !== `${this.cursor}`) this.onMove();
  }

  /** @param {Cell} cell */
  proofOf(cell) {
    return this.#proofs.get(`${cell}`);
  }

  /**
   * Describes a cell in words, and lights the clues that prove it.
   * @param {Cell} cell
   */
  #point(cell) {
    const [symbol, proof] = [this.#rows[cell[0]][cell[1]], this.#proofs.get(`${cell}`)];
    const risk = this.#answer?.probability[cell[0]][cell[1]] ?? null;
    const odds = risk === null ? "" : `, with a ${percent(risk, this.#answer?.exact)} chance of a mine`;
    const steps = proof?.steps.filter((step) => step.kind !== "given") ?? [];
    const why = steps.length > 1 ? `Select it and press “Why?” for the argument.` : steps[0]?.text;
    const state = proof ? `${risk ? "a mine" : "safe"}. ${why}` : `${NAMES[symbol] ?? `a ${symbol}`}${odds}.`;
    this.#pointed.textContent = `${cellName(cell)} is ${state}`;
    this.mark(
      "lit",
      steps.flatMap((step) => step.clues),
    );
  }

  /** @param {string[]} rows */
  #build(rows) {
    const ruler = (/** @type {number | string} */ at) =>
      el("div", { className: "ruler", ariaHidden: "true" }, `${at}`);
    this.#cells = rows.map((line, row) =>
      Array.from(line, (_, col) => el("div", { role: "gridcell", id: cellName([row, col]) })),
    );
    this.element.style.setProperty("--cols", `${rows[0].length}`);
    this.element.style.setProperty("--rows", `${rows.length}`);
    this.grid.replaceChildren(
      el("div", {}, ruler(""), ...Array.from(rows[0], (_, col) => ruler(col))),
      ...this.#cells.map((line, row) => el("div", { role: "row" }, ruler(row), ...line)),
    );
  }
}
