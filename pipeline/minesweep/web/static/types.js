/** @typedef {[number, number]} Cell A row and a column, from 0. */

/**
 * @typedef {object} Position
 * @property {string[]} rows H is hidden, F flagged, and a digit open.
 * @property {number | null} mines
 * @property {Cell} [relocatedFrom] The first click, if the game was dealt under the rule `relocate`.
 * @property {Cell[]} [doubtful] Cells that may have been misread from a screenshot, until the player settles them.
 * @property {number} [screenshot] The id of the screenshot that it was read from.
 * @property {string[]} [uncropped] The rows with all that a change of size has cut off.
 */

/**
 * @typedef {object} Step One step of an argument.
 * @property {string} kind
 * @property {string} text
 * @property {Cell[]} clues The numbers that it reasons from.
 * @property {Cell[]} cells The hidden cells that it speaks of.
 * @property {Cell[]} safe
 * @property {Cell[]} mines
 * @property {number} depth How many suppositions are open. Above 0, `safe` and `mines` are only supposed.
 */

/** @typedef {{safe: Cell[], certain_mines: Cell[], steps: Step[]}} Proof */

/**
 * @typedef {object} Move
 * @property {Cell} cell
 * @property {number} risk
 * @property {number | null} win_chance
 * @property {number | null} win_chance_se Null for a quick estimate, which has not been played out.
 * @property {string} win_chance_text
 * @property {string} cost_text
 */

/**
 * @typedef {object} Odds What a board draws on its hidden cells.
 * @property {boolean} exact
 * @property {(number | null)[][]} probability
 * @property {Proof[]} [proofs]
 */

/**
 * @typedef {object} Advice With `Odds`, what `minesweep analyze --json` prints, and its sentences.
 * @property {boolean | null} guess_forced
 * @property {Cell | null} best
 * @property {Move[]} moves
 * @property {Step[]} hint The argument for the easiest safe cell.
 * @property {Cell[]} wrong_flags
 * @property {string} title
 * @property {string} verdict
 * @property {string[]} advice
 */

/** @typedef {Odds & Advice} Answer */

/**
 * @typedef {object} Action
 * @property {Cell[]} cells One cell, or those that a chord opens.
 * @property {boolean} [flag] Whether it sets or removes a flag, and opens nothing.
 * @property {number | null} [seconds] Since the game began.
 */

/**
 * @typedef {object} Played A whole game.
 * @property {string[]} layout A * is a mine.
 * @property {Action[]} actions
 * @property {boolean} relocated
 * @property {string | null} [error]
 */

/**
 * @typedef {object} Guess A row of `minesweep.review`. Its cost is null until it has been measured.
 * @property {number} move Counts the actions that open cells.
 * @property {number} action Its place among all actions.
 * @property {Cell | null} cell Null if an error ended the game.
 * @property {Cell[]} cells
 * @property {boolean} needed
 * @property {boolean} hit
 * @property {number | null} seconds Spent before it.
 * @property {string | null} mistake Null if the reference solver makes the same move.
 * @property {(number | null)[][]} probability
 * @property {Step[] | null} proof For the safe cell that was missed.
 * @property {number | null} risk
 * @property {number} lowest_risk
 * @property {Cell | null} reference_cell
 * @property {number | null} cost
 * @property {number | null} cost_se
 * @property {number | null} win_chance
 * @property {number | null} reference_win_chance
 * @property {boolean} exact
 */

/**
 * @typedef {object} Moves What the server works out about a `Played` game.
 * @property {string[]} last_view
 * @property {number[][]} opened_by For each cell, the place of the action that opened it.
 * @property {number} mines
 * @property {boolean} won
 * @property {number} three_bv
 * @property {number | null} seconds
 * @property {Guess[]} guesses
 * @property {Record<string, {title: string, advice: string}>} lessons By kind of mistake.
 */

/** @typedef {(query: URLSearchParams, leaving: AbortSignal) => HTMLElement} Screen */

export {};
