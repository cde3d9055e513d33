// What the analyser says about a position, in words and in a table of moves.

import { button, el, table } from "./dom.js";
import { cellName, cellNames, percent } from "./words.js";

/** @import { Answer } from "./types.js" */

const LEGEND =
  "✓ is safe, and ✹ is a mine. A small number is the chance of a mine in %, and ~ marks an estimate. " +
  "A solid ring is the best move, and dashed rings are its rivals.";
const MEASURED = " The moves were played out on the same layouts, and ± is one standard error.";

/**
 * Lists the moves that are worth comparing: none while a cell is safe.
 * @param {Answer} answer
 */
export function guessesOf(answer) {
  return answer.moves.filter((move) => move.risk);
}

/**
 * @param {Answer} answer
 * @param {boolean} isMeasuring Whether the moves are still being played out.
 */
export function adviceLines(answer, isMeasuring) {
  const wrong = cellNames(answer.wrong_flags);
  return [
    ...(wrong ? [`Wrong flags, on safe cells: ${wrong}.`] : []),
    ...(isMeasuring ? ["Playing the leading moves out, to find the best…"] : answer.advice),
  ].map((line) => el("p", {}, line));
}

/**
 * @param {Answer} answer
 * @param {boolean} isMeasuring
 * @param {import("./board.js").Board} board
 */
export function details(answer, isMeasuring, board) {
  const rows = guessesOf(answer).map(({ cell, risk, win_chance_text, cost_text }) => [
    button(cellName(cell), () => {
      board.moveTo(cell);
      board.element.scrollIntoView({ block: "nearest" }); // on a phone, the table is far below the board
    }),
    percent(risk, answer.exact),
    isMeasuring ? "…" : win_chance_text,
    isMeasuring ? "…" : cost_text,
  ]);
  return [
    ...(rows.length ? [table(["Move", "Mine", "Wins the game", "Cost, points"], rows)] : []),
    el("p", "quiet", `${answer.title}.`, answer.moves.some((move) => move.win_chance_se) ? MEASURED : ""),
    el("p", "quiet", LEGEND),
  ];
}
