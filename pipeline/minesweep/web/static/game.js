// A game in play, as the page holds it. The server keeps nothing: it deals the mines again from the seed.

import { between, mapped, resized } from "./position.js";

/** @import { Action, Cell, Played } from "./types.js" */

/**
 * @typedef {object} Settings
 * @property {number} width
 * @property {number} height
 * @property {number} mines
 * @property {string} convention The rule for the first click.
 * @property {boolean} noGuess
 */

/**
 * @typedef {object} Progress
 * @property {string[]} rows
 * @property {Action[]} actions
 * @property {{seed: string, click: Cell, began: number}} [deal] From the first click on.
 * @property {{won: boolean, three_bv: number, layout: string[]} | null} [ending]
 */

/** @typedef {Settings & Progress} Game */

/**
 * @param {Settings} settings
 * @returns {Game}
 */
export function newGame({ width, height, mines, convention, noGuess }) {
  return { width, height, mines, convention, noGuess, rows: resized([], width, height), actions: [] };
}

/**
 * Lists what a click opens: a hidden cell itself, or the hidden neighbours of a number that has all its flags.
 * @param {string[]} rows
 * @param {Cell} cell
 */
export function cellsOpenedAt(rows, cell) {
  const [row, col] = cell;
  const around = between(rows, [row - 1, col - 1], [row + 1, col + 1]);
  const showing = (/** @type {string} */ symbol) => around.filter(([r, c]) => rows[r][c] === symbol);
  return rows[row][col] === "H" ? [cell] : rows[row][col] === `${showing("F").length}` ? showing("H") : [];
}

/**
 * Reads the game's clock, which starts when the board is dealt.
 * @param {Game} game
 */
export function secondsOf({ deal, ending, actions }) {
  const last = actions.at(-1)?.seconds ?? 0;
  return deal && !ending ? Math.max(last, (Date.now() - deal.began) / 1000) : last;
}

/**
 * @param {Game} game
 * @returns {import("./types.js").Position}
 */
export function positionOf({ rows, mines, convention, noGuess, deal }) {
  return { rows, mines, relocatedFrom: convention === "relocate" && !noGuess ? deal?.click : undefined };
}

/**
 * Shows the mines of a game that is over: as flags if it was won, and with X for any that was hit.
 * @param {string[]} rows
 * @param {Pick<Played, "layout" | "actions">} played
 * @param {boolean} won
 */
export function withMines(rows, { layout, actions }, won) {
  const last = new Set(actions.findLast(({ flag }) => !flag)?.cells.map(String));
  return mapped(rows, (symbol, [row, col]) => {
    if (layout[row][col] !== "*") return symbol;
    return last.has(`${row},${col}`) ? "X" : won || symbol === "F" ? "F" : "*";
  });
}

/**
 * @param {string[]} rows
 * @param {string[]} layout
 */
export function wrongFlags(rows, layout) {
  return flagsIn(rows).filter(([row, col]) => layout[row][col] !== "*");
}

/**
 * @param {string[]} rows
 * @param {string[]} view The board after a click.
 */
export function flagsUncovered(rows, view) {
  return flagsIn(rows).filter(([row, col]) => view[row][col] !== "H");
}

/** @param {string[]} rows */
function flagsIn(rows) {
  return rows.flatMap((line, row) =>
    Array.from(line.matchAll(/F/g), ({ index }) => /** @type {Cell} */ ([row, index])),
  );
}
