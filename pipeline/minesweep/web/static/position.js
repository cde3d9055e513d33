// Positions, which are never changed in place.

/** @import { Cell, Position } from "./types.js" */

export const LONGEST_SIDE = 255;

/** @type {Record<string, [number, number, number]>} Width, height and mines. */
export const STANDARD = { beginner: [9, 9, 10], intermediate: [16, 16, 40], expert: [30, 16, 99] };

/**
 * Returns the number of mines that a board of this size usually has, if there is one.
 * @param {string[]} rows
 */
export function usualMines(rows) {
  const sides = [rows[0].length, rows.length].sort((a, b) => b - a); // a phone turns expert on its side
  const sizes = [...Object.values(STANDARD), [8, 8, 10]]; // Windows 3.1 had the smaller beginner board
  return sizes.find(([width, height]) => width === sides[0] && height === sides[1])?.[2];
}

/**
 * Changes a position's size. The cells that it cuts off are kept aside, and come back if it grows again.
 * @param {Position} position
 * @param {number} width
 * @param {number} height
 * @returns {Position}
 */
export function withSize(position, width, height) {
  const { rows, mines, uncropped = rows, doubtful } = position;
  if (width === rows[0].length && height === rows.length) return position;
  const room = resized(uncropped, Math.max(width, uncropped[0].length), Math.max(height, uncropped.length));
  const whole = mapped(room, (symbol, [row, col]) => rows[row]?.[col] ?? symbol);
  return {
    rows: resized(whole, width, height),
    mines,
    uncropped: whole,
    doubtful: doubtful?.filter(([row, col]) => row < height && col < width),
  };
}

/**
 * Returns a text that two positions share if they differ only in their flags.
 * @param {Position} position
 */
export function withoutFlags({ rows, mines }) {
  return `${mines} ${rows.join().replaceAll("F", "H")}`;
}

/**
 * Gives a position in the form that the server takes.
 * @param {Position} position
 */
export function asRequest({ rows, mines, relocatedFrom }) {
  return { rows, mines, relocated_from: relocatedFrom };
}

/**
 * Keeps the cells that still fit, and hides the new ones.
 * @param {string[]} rows
 * @param {number} width
 * @param {number} height
 */
export function resized(rows, width, height) {
  return Array.from({ length: height }, (_, row) => (rows[row] ?? "").slice(0, width).padEnd(width, "H"));
}

/**
 * @param {string[]} rows
 * @param {(symbol: string, cell: Cell) => string} change
 */
export function mapped(rows, change) {
  return rows.map((line, row) => Array.from(line, (symbol, col) => change(symbol, [row, col])).join(""));
}

/**
 * Lists the cells of the rectangle with these corners, as far as it lies on the board.
 * @param {string[]} rows
 * @param {Cell} one
 * @param {Cell} other
 */
export function between(rows, one, other) {
  /** @type {Cell[]} */
  const cells = [];
  for (let row = Math.min(one[0], other[0]); row <= Math.max(one[0], other[0]); row++) {
    for (let col = Math.min(one[1], other[1]); col <= Math.max(one[1], other[1]); col++) {
      if (rows[row]?.[col]) cells.push([row, col]);
    }
  }
  return cells;
}

/**
 * @param {string[]} rows
 * @param {Cell[]} cells
 * @param {string} symbol
 */
export function filled(rows, cells, symbol) {
  const grid = rows.map((line) => [...line]);
  for (const [row, col] of cells) grid[row][col] = symbol;
  return grid.map((line) => line.join(""));
}

/**
 * Writes a position as a .mine file. Without a mine count, the first line is left out.
 * @param {Position} position
 */
export function asText({ rows, mines }) {
  return [...(mines === null ? [] : [`${rows[0].length}x${rows.length}x${mines}`]), ...rows, ""].join("\n");
}
