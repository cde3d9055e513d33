// A real game, which outlasts a reload and a restart of the server. The page gets the mines only at the end.

import { analyserAddress, pointTabAt, reviewAddress } from "./address.js";
import { call, newestOnly, showingIn } from "./api.js";
import { Board } from "./board.js";
import { alertLine, button, el, label, link, select } from "./dom.js";
import {
  cellsOpenedAt,
  flagsUncovered,
  newGame,
  positionOf,
  secondsOf,
  withMines,
  wrongFlags,
} from "./game.js";
import { hintsFor } from "./hints.js";
import { recall, remember } from "./memory.js";
import { asRequest, filled, mapped, withoutFlags } from "./position.js";
import { boardScreen, onKey } from "./screen.js";
import { SizeFields } from "./size.js";
import { Steps } from "./steps.js";

/** @import { Action, Cell } from "./types.js" */
/** @import { Game, Settings } from "./game.js" */

const BEGINNER = { width: 9, height: 9, mines: 10, convention: "opening", noGuess: false };
const RULES = {
  opening: "opens an area",
  safe: "is safe",
  relocate: "moves its mine away",
  unprotected: "may be a mine",
};
const KEYS =
  "Click or Space opens a cell. On a number that has all its flags, it opens the neighbours. " +
  "Right-click or F flags. Arrows move, ? gives a hint, and N starts a new game.";

/** @type {import("./types.js").Screen} */
export function playScreen(_, leaving) {
  /** @type {Game} */
  let game = recall("game") ?? newGame(BEGINNER);
  let turn = Promise.resolve(); // actions take effect one by one, in order
  let [isDealing, hintsAreFor] = [false, ""];
  const [board, problem] = [new Board(), alertLine()];
  const [newestHint, newestGame] = [newestOnly(leaving), newestOnly(leaving)];
  let thisGame = newestGame();
  const [counters, outcome] = [el("span", "counters"), el("div", { ariaLive: "polite" })];
  const [rule, noGuess] = [select(RULES), el("input", { type: "checkbox" })];
  const flagging = el("input", { type: "checkbox" });
  const size = new SizeFields(true, (width, height, mines) => begin({ width, height, mines: mines ?? 0 }));
  const hints = new Steps(board, () =>
    call("explain", asRequest(positionOf(game)), newestHint()).then(
      (answer) => hintsFor(answer, game.rows),
      (error) => void showingIn(problem)(error),
    ),
  );

  /** @param {Partial<Settings>} changes */
  function begin(changes = {}) {
    if (!game.deal || game.ending || confirm("Give up this game and start a new one?")) {
      [game, thisGame, isDealing] = [newGame({ ...game, ...changes }), newestGame(), false];
    }
    showSettings();
    draw();
  }

  function showSettings() {
    size.show(game);
    [rule.value, noGuess.checked] = [game.convention, game.noGuess];
  }

  /**
   * Queues what a click means on the board as the player sees it now.
   * @param {Cell} cell
   * @param {boolean} prefersFlag
   */
  function act(cell, prefersFlag) {
    const flag = prefersFlag && /[HF]/.test(game.rows[cell[0]][cell[1]]);
    const action = { cells: flag ? [cell] : cellsOpenedAt(game.rows, cell), flag, seconds: secondsOf(game) };
    if (isDealing || game.ending || !action.cells.length) return; // until the deal, a click would be blind
    const signal = thisGame;
    isDealing = !flag && !game.deal;
    if (isDealing) draw();
    turn = turn
      .then(() => apply(action, signal))
      .catch((error) => {
        if (signal.aborted) return;
        isDealing = false;
        draw();
        showingIn(problem)(error);
      });
  }

  /**
   * @param {Action} action
   * @param {AbortSignal} signal
   */
  async function apply(action, signal) {
    const symbolAt = (/** @type {Cell} */ [row, col]) => game.rows[row][col];
    signal.throwIfAborted();
    const cells = action.cells.filter((cell) => (action.flag ? "HF" : "H").includes(symbolAt(cell)));
    if (game.ending || !cells.length) return; // an action before this one got there first
    if (action.flag) {
      game.rows = filled(game.rows, cells, symbolAt(cells[0]) === "F" ? "H" : "F");
    } else {
      const { rows, mines, convention, deal } = game;
      const click = deal?.click ?? cells[0];
      const dealt = { mines, click, convention, no_guess: game.noGuess };
      const state = await call("game/open", { deal: { ...dealt, seed: deal?.seed }, rows, cells }, signal);
      // An opening sweeps flags away here, but stops at them in a review. So record that they came off.
      for (const cell of flagsUncovered(game.rows, state.view)) {
        game.actions.push({ ...action, cells: [cell], flag: true });
      }
      game.rows = mapped(state.view, (symbol, cell) => (symbol === "H" ? symbolAt(cell) : symbol));
      game.deal ??= { seed: state.seed, click, began: Date.now() };
      [game.ending, isDealing] = [state.ending, false];
    }
    game.actions.push({ ...action, cells });
    if (game.ending) pointTabAt(addressOfReview(game, game.ending.layout));
    draw();
  }

  function draw() {
    const { rows, actions, ending, deal } = game;
    remember("game", game, true);
    problem.textContent = "";
    board.draw(ending ? withMines(rows, { layout: ending.layout, actions }, ending.won) : rows);
    board.mark("clash", ending ? wrongFlags(rows, ending.layout) : []);
    board.grid.ariaBusy = `${isDealing}`;
    const subject = `${withoutFlags(game)} ${!ending}`; // a hint outlasts the flag that it leads to
    if (subject !== hintsAreFor) hints.reset("hint");
    [hintsAreFor, hints.button.disabled] = [subject, !deal || !!ending];
    outcome.replaceChildren(...standing(game, isDealing));
    tick();
  }

  function tick() {
    const left = game.ending?.won ? 0 : game.mines - game.rows.join("").replace(/[^F]/g, "").length;
    counters.textContent = `Mines left: ${left} · ${Math.floor(secondsOf(game))} s`;
  }

  /**
   * @param {MouseEvent} event
   * @param {boolean} prefersFlag
   */
  function press(event, prefersFlag) {
    const cell = board.cellOf(event);
    if (!cell) return;
    event.preventDefault();
    board.placeCursor(cell);
    act(cell, prefersFlag);
  }

  board.grid.onclick = (event) => press(event, flagging.checked);
  board.grid.oncontextmenu = (event) => press(event, true);
  onKey(leaving, (event) => {
    const key = event.ctrlKey || event.metaKey ? "" : event.key.toLowerCase();
    if (key === " " || key === "enter") act(board.cursor, false);
    else if (key === "f") act(board.cursor, true);
    else if (key === "n") begin();
    else if (key === "?") hints.button.click();
    else if (!board.step(event)) return false;
    board.focus();
    return true;
  });
  rule.onchange = noGuess.onchange = () => begin({ convention: rule.value, noGuess: noGuess.checked });
  const clock = setInterval(tick, 200);
  leaving.addEventListener("abort", () => clearInterval(clock));
  showSettings();
  draw();
  const again = button("New game", () => {
    begin();
    board.focus();
  });
  return boardScreen({
    board,
    settings: [...size.labels, label("The first click", rule), label("Needs no guess", noGuess), counters],
    message: [problem, outcome, hints.list],
    controls: [el("div", "bar", again, label(flagging, "A tap flags"), hints.button)],
    details: [el("p", "quiet", KEYS)],
  });
}

/**
 * Says how the game stands, and where the player can take it from here.
 * @param {Game} game
 * @param {boolean} isDealing
 */
function standing(game, isDealing) {
  const { ending, deal } = game;
  if (!deal) return [el("p", "verdict", isDealing ? "Dealing…" : "Open any cell to begin.")];
  if (!ending) return [el("p", {}, link("Analyse this position", analyserAddress(positionOf(game))))];
  const won = `You won in ${secondsOf(game).toFixed(1)} s. The board's 3BV is ${ending.three_bv}.`;
  return [
    el("p", "verdict", ending.won ? won : "You hit a mine."),
    el("p", {}, link("Review this game", addressOfReview(game, ending.layout))),
  ];
}

/**
 * @param {Game} game
 * @param {string[]} layout
 */
function addressOfReview({ actions, convention, noGuess }, layout) {
  return reviewAddress({ layout, actions, relocated: convention === "relocate" && !noGuess }, noGuess);
}
