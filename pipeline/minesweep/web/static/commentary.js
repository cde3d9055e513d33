// What the review says about a game, in a player's words.

import { button, el, table } from "./dom.js";
import { cellName, cellNames, percent, plural, points } from "./words.js";

/** @import { Reviewed } from "./playback.js" */
/** @import { Guess, Moves } from "./types.js" */

/** @param {Moves} moves */
export function statistics({ won, seconds, three_bv }) {
  const time = seconds === null ? "" : ` ${won ? "in" : "after"} ${seconds.toFixed(2)} s`;
  const speed = won && seconds ? `, at ${(three_bv / seconds).toFixed(2)} 3BV/s` : "";
  return `${won ? "Won" : "Lost"}${time}. 3BV ${three_bv}${speed}.`;
}

/**
 * Describes the action at a place in the game, or the game's end.
 * @param {Reviewed} game
 * @param {number} place
 * @param {Guess | undefined} guess
 */
export function actionInWords(game, place, guess) {
  const { actions } = game.played;
  const lead = (/** @type {string} */ text) => el("strong", {}, text);
  if (guess) {
    const [first, ...rest] = guessInWords(guess, game);
    return [lead(`Move ${guess.move}: ${first}`), ` ${rest.join(" ")}`];
  }
  if (place === actions.length)
    return [lead(game.moves.won ? "The game was won." : "The game was lost on a mine.")];
  const [{ cells, flag }, before] = [actions[place], actions.slice(0, place)];
  if (flag) {
    const changes = before.filter((action) => action.flag && `${action.cells}` === `${cells}`).length;
    return [lead(`A flag ${changes % 2 ? "comes off" : "goes on"} ${cellNames(cells)}.`)];
  }
  const move = before.filter((action) => !action.flag).length;
  if (!move) return [lead(`The first click is on ${cellNames(cells)}.`)];
  return [lead(`Move ${move}: ${cellNames(cells)} ${cells.length > 1 ? "were" : "was"} proven safe.`)];
}

/**
 * @param {Guess} guess
 * @param {Reviewed} game
 */
function guessInWords(guess, { played, against }) {
  const { cell, cells, hit, needed, seconds, reference_cell: theirs, cost, cost_se } = guess;
  const price =
    cost === null ? "" : `${cost < 0 ? "gained" : "cost"} ${points(Math.abs(cost), cost_se)} points.`;
  if (!cell || !theirs) return [`an error ended the game: ${played.error}.`, price && `The error ${price}`];
  const [risk, lowest] = [guess.risk, guess.lowest_risk].map((chance) => percent(chance, !played.relocated));
  const move = cells.length > 1 ? `the chord of ${cellNames(cells)}` : cellName(cell);
  const thought = seconds == null ? "" : `It came after ${seconds.toFixed(1)} s. `;
  return [
    `${move} had a risk of ${risk}, and ${hit ? "hit a mine" : "was lucky"}.`,
    thought + (needed ? `A guess was needed, and the lowest risk was ${lowest}.` : "No guess was needed."),
    guess.mistake === null
      ? `The solver ${against} makes the same move.`
      : `The solver ${against} opens ${cellName(theirs)}. ${price && `Playing ${move} instead ${price}`}`,
  ];
}

/**
 * Adds up what the guesses of each kind of mistake cost, and lists the costliest kind first.
 * @param {Reviewed} game
 */
export function mistakeList({ moves: { guesses, lessons }, isPriced }) {
  const kinds = Object.entries(lessons)
    .map(([mistake, lesson]) => ({ ...lesson, made: guesses.filter((guess) => guess.mistake === mistake) }))
    .filter(({ made }) => made.length)
    .map((kind) => ({ ...kind, ...totalCost(kind.made) }))
    .sort((a, b) => (isPriced ? b.cost - a.cost : 0));
  const items = kinds.map(({ title, advice, made, cost, error, isKnown }) => {
    const price = isKnown ? `${points(cost, error)} points` : isPriced ? "cost unknown" : "…";
    return el(
      "li",
      {},
      el("strong", {}, `${title}: ${price}`),
      `, in ${plural(made.length, "guess", "guesses")}. ${advice}`,
    );
  });
  return items.length ? [el("h2", {}, "What the mistakes cost"), el("ol", "mistakes", ...items)] : [];
}

/**
 * @param {Reviewed} game
 * @param {(place: number) => void} goTo
 */
export function guessTable({ moves, played, isPriced }, goTo) {
  const rows = moves.guesses.map((guess) => [
    button(`${guess.move}`, () => goTo(guess.action)),
    guess.cell ? (guess.needed ? "yes" : "no") : "error",
    percent(guess.risk, !played.relocated),
    percent(guess.lowest_risk, !played.relocated),
    guess.cost === null ? (isPriced ? "unknown" : "…") : points(guess.cost, guess.cost_se),
  ]);
  return rows.length ? table(["Move", "Needed", "Risk", "Lowest", "Cost"], rows) : "";
}

/**
 * Splits the result into the chance at the start, less what the guesses gave up, plus luck.
 * @param {Reviewed} game
 */
export function skillAndLuck({ moves: { guesses, won }, start, against, isPriced, isNoGuessBoard }) {
  if (!guesses.length) return won ? "No guess was made: logic alone won this game." : "No guess was made.";
  if (!isPriced) return "Pricing the guesses…";
  if (isNoGuessBoard) {
    return "This board was dealt so that logic alone wins it. Risks and costs are those of an ordinary board.";
  }
  const { cost, error, isKnown } = totalCost(guesses);
  if (start === null || !isKnown)
    return "Not every position could be priced, so skill and luck cannot be told apart.";
  const luck = Number(won) - start + cost;
  return (
    `After this first click, the solver ${against} wins about ${Math.round(100 * start)}% of games. ` +
    `Skill: beside its moves, these ${cost < 0 ? "gained" : "gave up"} ${points(Math.abs(cost), error)} points. ` +
    `Luck: the board ${luck < 0 ? "took" : "gave"} ${Math.round(100 * Math.abs(luck))} points.`
  );
}

/** @param {Guess[]} guesses */
function totalCost(guesses) {
  return {
    cost: guesses.reduce((sum, guess) => sum + (guess.cost ?? 0), 0),
    error: Math.hypot(...guesses.map((guess) => guess.cost_se ?? 0)),
    isKnown: guesses.every(({ cost }) => cost !== null),
  };
}
