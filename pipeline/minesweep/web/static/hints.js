// Hints give away as little as they can: whether to guess, where to look, the argument, and only then the move.

import { remark } from "./steps.js";
import { cellNames, percent } from "./words.js";

/** @import { Answer, Step } from "./types.js" */

/**
 * @param {Answer} answer
 * @param {string[]} rows The board, with the player's flags.
 * @returns {Step[]}
 */
export function hintsFor({ hint, verdict, advice, best, probability, exact }, rows) {
  if (!hint.length) {
    if (!best) return [remark(verdict)];
    const risk = percent(probability[best[0]][best[1]], exact);
    return [
      remark(verdict),
      remark(`The best guess has a risk of ${risk}.`),
      remark(advice.join(" "), { cells: [best] }),
    ];
  }
  const steps = hint.filter((step) => !isKnownToPlayer(step, rows));
  const { clues } = steps.find((step) => step.clues.length) ?? steps[0];
  return [remark(verdict), remark(`Look at ${cellNames(clues) || "the mine count"}.`, { clues }), ...steps];
}

/**
 * Tells whether a step only finds mines that the player has flagged already.
 * @param {Step} step
 * @param {string[]} rows
 */
function isKnownToPlayer({ kind, depth, safe, mines }, rows) {
  const isFlagged = mines.length > 0 && mines.every(([row, col]) => rows[row][col] === "F");
  return kind === "clue" && !depth && !safe.length && isFlagged;
}

/**
 * Tells whether the chances of winning are still quick estimates, which playing the moves out would improve.
 * @param {Answer} answer
 */
export function needsRollouts({ guess_forced, moves }) {
  return (
    guess_forced !== false && moves.some((move) => move.win_chance !== null && move.win_chance_se === null)
  );
}
