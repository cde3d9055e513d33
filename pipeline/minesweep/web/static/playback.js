// Playing a finished game back, at its own pace or step by step. No step asks the server anything.

import { addressOf, addressWriter, analyserAddress } from "./address.js";
import { callUntilAnswered, showingIn } from "./api.js";
import { Board } from "./board.js";
import { actionInWords, guessTable, mistakeList, skillAndLuck, statistics } from "./commentary.js";
import { curve } from "./curve.js";
import { button, el } from "./dom.js";
import { withMines, wrongFlags } from "./game.js";
import { mapped } from "./position.js";
import { boardScreen, onKey } from "./screen.js";
import { Steps } from "./steps.js";

/** @import { Moves, Played } from "./types.js" */

/**
 * @typedef {object} Reviewed
 * @property {string} title
 * @property {Played} played
 * @property {string} against The solver whose moves the guesses are compared with.
 * @property {Moves} moves
 * @property {boolean} isNoGuessBoard Whether the board was dealt so as to need no guess.
 * @property {number | null} start The chance of winning after the first click, once it is measured.
 * @property {boolean} isPriced Whether every guess has been priced.
 */

const UNTIMED_PACE = 0.2; // seconds an action, in a game that has no times

/**
 * Builds the screen. The board shows the position before an action, and one past the last is the end.
 * @param {Reviewed} game
 * @param {URLSearchParams} query
 * @param {{problem: HTMLElement, opener: HTMLElement, leaving: AbortSignal}} parts
 */
export function playback(game, query, { problem, opener, leaving }) {
  const { played, against, moves } = game;
  const [{ actions }, { guesses, won }] = [played, moves];
  const end = actions.length;
  const openings = actions.flatMap(({ flag }, place) => (flag ? [] : [place]));
  const firstClick = actions[openings[0]].cells[0];
  let [at, timer] = [0, 0];
  const [board, writeAddress] = [new Board(), addressWriter(leaving)];
  const [caption, clock, toAnalyser] = [el("p", { ariaLive: "polite" }), el("span", "clock"), el("a")];
  const [mistakes, chart, list, summary] = [el("div"), el("div"), el("div"), el("p")];
  const slider = el("input", { type: "range", min: "0", max: `${end}`, ariaLabel: "Move" });
  const guessAt = (/** @type {number} */ place) => guesses.find(({ action }) => action === place);
  const timeOf = (/** @type {number} */ place) =>
    actions[Math.min(place, end - 1)].seconds ?? place * UNTIMED_PACE;
  const proof = new Steps(board, async () => guessAt(at)?.proof);
  const playing = button("Play", () => (timer ? goTo(at) : play()), "Space");

  /** @param {number} place */
  function show(place) {
    at = Math.max(0, Math.min(place, end));
    const [rows, guess] = [viewBefore(at, played, moves), guessAt(at)];
    const isOver = at === end && !guess;
    board.draw(isOver ? withMines(rows, played, won) : rows, guess && { ...guess, exact: !played.relocated });
    board.mark("clash", isOver ? wrongFlags(rows, played.layout) : []);
    board.mark("best", actions[at]?.cells ?? []);
    board.mark("rival", [guess?.reference_cell ?? null]);
    board.moveTo(guess?.cell ?? actions[Math.min(at, end - 1)].cells[0]);
    proof.reset("why");
    proof.button.disabled = !guess?.proof?.length;
    slider.value = `${at}`;
    clock.textContent = moves.seconds === null ? "" : `${timeOf(at).toFixed(1)} s`;
    const relocatedFrom = played.relocated && at > openings[0] ? firstClick : undefined;
    toAnalyser.href = analyserAddress({ rows, mines: moves.mines, relocatedFrom });
    const move = openings.filter((place) => place < at).length;
    writeAddress(addressOf("review", { ...Object.fromEntries(query), move }));
    describe();
  }

  /** @param {number} place */
  function goTo(place) {
    clearTimeout(timer);
    [timer, playing.textContent] = [0, "Play"];
    show(place);
  }

  /** Plays on from the action in hand until the next guess. Times are taken from the start, so they do not drift. */
  function play() {
    if (at === end) show(0);
    const zero = performance.now() - 1000 * timeOf(at);
    const advance = () => {
      if (at + 1 === end || guessAt(at + 1)) return goTo(at + 1);
      show(at + 1);
      timer = setTimeout(advance, zero + 1000 * timeOf(at) - performance.now());
    };
    playing.textContent = "Pause";
    advance();
  }

  function describe() {
    caption.replaceChildren(...actionInWords(game, at, guessAt(at)));
    if (guesses.length && !game.isNoGuessBoard) {
      chart.replaceChildren(
        el("h2", {}, "Chance of winning"),
        curve({ ...moves, start: game.start, end }, at, goTo),
      );
    }
  }

  function tabulate() {
    mistakes.replaceChildren(...mistakeList(game));
    list.replaceChildren(guessTable(game, visit));
    summary.textContent = skillAndLuck(game);
    describe();
  }

  /** @param {number} place */
  function visit(place) {
    goTo(place);
    board.element.closest(".stage")?.scrollIntoView({ block: "nearest" }); // on a phone, the table is below the board
  }

  async function priceAll() {
    /** @type {(route: string, more?: object) => Promise<any>} */
    const ask = (route, more) => callUntilAnswered(route, { ...played, against, ...more }, leaving, problem);
    try {
      for (const guess of guesses) {
        Object.assign(guess, await ask("review/price", { move: guess.move }));
        tabulate();
      }
      if (guesses.length && !game.isNoGuessBoard) game.start = await ask("review/start");
    } catch (error) {
      showingIn(problem)(error);
    }
    game.isPriced = true;
    tabulate();
  }

  const guessBefore = () => guesses.findLast(({ action }) => action < at)?.action ?? 0;
  const guessAfter = () => guesses.find(({ action }) => action > at)?.action ?? end;
  /** @type {Record<string, () => void>} */
  const keys = {
    " ": () => playing.click(),
    "?": () => proof.button.click(),
    ArrowLeft: () => goTo(at - 1),
    ArrowRight: () => goTo(at + 1),
    ArrowUp: () => goTo(guessBefore()),
    ArrowDown: () => goTo(guessAfter()),
    Home: () => goTo(0),
    End: () => goTo(end),
  };
  onKey(leaving, ({ key, ctrlKey, metaKey }) => {
    const act = ctrlKey || metaKey ? undefined : keys[key];
    act?.();
    return act !== undefined;
  });
  leaving.addEventListener("abort", () => clearTimeout(timer));
  slider.oninput = () => goTo(slider.valueAsNumber);
  [playing.className, toAnalyser.textContent] = ["playing", "Open in the analyser"];
  const fatal = won ? undefined : guesses.at(-1)?.action;
  show(query.has("move") ? (openings[Number(query.get("move"))] ?? end) : (fatal ?? end));
  tabulate();
  requestAnimationFrame(() => board.moveTo(board.cursor)); // the board can scroll only once it is on the page
  priceAll();
  const stepping = [
    button("« Guess", keys.ArrowUp, "The guess before (↑)"),
    button("‹ Back", keys.ArrowLeft, "The action before (←)"),
    playing,
    button("Next ›", keys.ArrowRight, "The next action (→)"),
    button("Guess »", keys.ArrowDown, "The next guess (↓)"),
  ];
  const legend =
    `A solid ring is the move played. A dashed one is the move of ${against}, one of minesweep's solvers. ` +
    "Costs are in percentage points of the chance of winning, with 95% intervals.";
  return boardScreen({
    board,
    settings: [el("h1", {}, game.title), opener],
    message: [problem, caption, proof.list],
    controls: [el("div", "bar", ...stepping), el("div", "bar", slider, clock, proof.button)],
    details: [
      el("p", {}, statistics(moves), " ", toAnalyser),
      mistakes,
      chart,
      list,
      summary,
      el("p", "quiet", legend),
    ],
  });
}

/**
 * Works out what the player saw before an action, with the flags of that moment.
 * @param {number} place
 * @param {Played} played
 * @param {Moves} moves
 */
function viewBefore(place, { actions }, { last_view, opened_by }) {
  const flagged = new Set();
  for (const { cells, flag } of actions.slice(0, place)) {
    for (const cell of flag ? cells.map(String) : []) if (!flagged.delete(cell)) flagged.add(cell);
  }
  return mapped(last_view, (symbol, [row, col]) => {
    if (opened_by[row][col] < place) return symbol;
    return flagged.has(`${row},${col}`) ? "F" : "H";
  });
}
