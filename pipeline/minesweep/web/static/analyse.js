// The analyser: enter a position, and see what is safe, what is a mine, the odds and the best move.

import { addressWriter, analyserAddress, isReloaded, isRevisit, positionIn } from "./address.js";
import { call, callUntilAnswered, newestOnly, pause, Refusal, showingIn } from "./api.js";
import { Board } from "./board.js";
import { alertLine, button, el, label } from "./dom.js";
import { Edits } from "./edits.js";
import { enterCells } from "./entry.js";
import { copyText, download } from "./files.js";
import { adviceLines, details, guessesOf } from "./findings.js";
import { hintsFor, needsRollouts } from "./hints.js";
import { importDialog } from "./importing.js";
import { beforeLeaving, recall, remember } from "./memory.js";
import { asRequest, asText, filled, resized, usualMines, withoutFlags, withSize } from "./position.js";
import { boardScreen, onKey } from "./screen.js";
import { ScreenshotPane } from "./screenshot.js";
import { SizeFields } from "./size.js";
import { Steps } from "./steps.js";
import { cellNames, plural } from "./words.js";

/** @import { Answer, Cell, Position } from "./types.js" */

const GRACE = 60; // ms for which an edit waits to be drawn with its answer, so that the odds do not flicker
const TYPING = 250; // ms without an edit before moves are played out, which takes the server about a second
const KEYS =
  "Type a row as you read it: 0 to 8, space for a hidden cell, F for a flag, Enter for the next row. " +
  "Drag, or hold Shift, to fill many cells at once. You can also paste or drop a board or a screenshot.";
const RELOCATED =
  "In this game the first click moved its mine to the top left, so some layouts are likelier than others.";

/** @type {import("./types.js").Screen} */
export function analyseScreen(query, leaving) {
  const { edits, isSpoilerFree, ...kept } = resume(query);
  let { screenshot } = kept;
  /** @type {Answer | null} For this very position, or null. */
  let answer = null;
  /** @type {Cell[]} */
  let clash = [];
  /** Settles when `answer` is final, or will not come. */
  let analysed = Promise.resolve();
  let [drawDue, isMeasuring, stepsAreFor] = [0, false, ""];
  const [board, pane] = [new Board(), new ScreenshotPane()];
  const [newest, writeAddress] = [newestOnly(leaving), addressWriter(leaving)];
  const [problem, notes, findings] = [alertLine(), el("p", "quiet"), el("div")];
  const [busy, report] = [el("p", "verdict"), el("div", { ariaLive: "polite" })];
  const spoilerFree = el("input", { type: "checkbox", checked: isSpoilerFree, onchange: redraw });
  const steps = new Steps(board, findSteps);
  const size = new SizeFields(false, (width, height, mines) =>
    edit({ ...withSize(edits.position, width, height), mines }),
  );
  const importing = importDialog(
    takeImport,
    (isReading) => busy.replaceChildren(isReading ? "Reading the board…" : ""),
    leaving,
  );
  const undo = button("Undo", () => travel(edits.undo()), "Ctrl+Z");
  const redo = button("Redo", () => travel(edits.redo()), "Ctrl+Y");
  const hideScreenshot = button("Hide the screenshot", () =>
    edit({ ...edits.position, screenshot: undefined }),
  );

  /** @param {Position} position */
  function edit(position, before = board.cursor) {
    const isSame = analyserAddress(position) === analyserAddress(edits.position);
    if (isSame && position.screenshot === edits.position.screenshot) return;
    edits.add({ position, before, after: board.cursor });
    travel();
  }

  /**
   * Shows the position that the undo history is at.
   * @param {Cell} [cursor]
   */
  function travel(cursor) {
    notes.textContent = "";
    writeAddress(analyserAddress(edits.position, spoilerFree.checked), true);
    analysed = analyse();
    if (!cursor) return;
    draw();
    board.moveTo(cursor);
  }

  /** @type {Parameters<typeof enterCells>[2]} */
  function fill(cells, symbol, before) {
    const { position } = edits;
    const settled = new Set(cells.map(String));
    const doubtful = position.doubtful?.filter((cell) => !settled.has(`${cell}`));
    if (doubtful?.length && doubtful.length !== position.doubtful?.length) board.moveTo(doubtful[0]);
    edit({ ...position, rows: filled(position.rows, cells, symbol), doubtful }, before);
  }

  /** @param {import("./importing.js").Imported} imported */
  function takeImport(imported) {
    const { rows, doubtful } = imported;
    const mines = imported.mines ?? minesMeantFor(rows, edits);
    screenshot = imported.screenshot ?? screenshot;
    edit({ rows, mines, doubtful, screenshot: imported.screenshot?.id });
    const isKept = imported.mines === null && mines !== null;
    notes.textContent = [
      ...(isKept ? [`Kept the count of ${plural(mines, "mine")}.`] : []),
      ...imported.notes,
    ].join(" ");
    draw();
    board.moveTo(doubtful[0] ?? [0, 0]);
    board.focus();
  }

  async function analyse() {
    const [position, signal] = [edits.position, newest()];
    [answer, clash, isMeasuring, problem.textContent] = [null, [], false, ""];
    [undo.disabled, redo.disabled, board.grid.ariaBusy] = [!edits.previous, !edits.canRedo, "true"];
    size.show(position);
    drawDue ||= setTimeout(draw, GRACE);
    try {
      if (!position.doubtful?.length) await ask(asRequest(position), signal);
    } catch (error) {
      showingIn(problem)(error);
      if (!(error instanceof Refusal)) return; // a newer edit has taken over
      clash = error.cells;
    }
    [isMeasuring, board.grid.ariaBusy] = [false, "false"];
    draw();
  }

  /**
   * Gets the safe cells and the odds, and then, if a guess is forced, the measured chances of winning.
   * @param {object} request
   * @param {AbortSignal} signal
   */
  async function ask(request, signal) {
    const quick = await callUntilAnswered("explain", { ...request, rollouts: 0 }, signal, problem);
    [answer, isMeasuring, board.grid.ariaBusy] = [quick, needsRollouts(quick), "false"];
    if (!isMeasuring) return;
    draw();
    await pause(TYPING, signal);
    answer = await callUntilAnswered("explain", request, signal, problem);
  }

  function draw() {
    clearTimeout(drawDue);
    drawDue = 0;
    const { rows, doubtful = [], relocatedFrom } = edits.position;
    const shown = spoilerFree.checked ? null : answer;
    const [best, ...rivals] = shown ? guessesOf(shown).map((move) => move.cell) : [];
    board.draw(rows, shown);
    board.mark("clash", clash);
    board.mark("doubtful", doubtful);
    board.mark("best", isMeasuring ? [] : [shown?.best ?? null]);
    board.mark("rival", isMeasuring && best ? [best, ...rivals] : rivals);
    followCursor();
    report.replaceChildren(...questions(), ...(answer ? [el("p", "verdict", answer.verdict)] : []));
    if (shown) report.append(...adviceLines(shown, isMeasuring));
    if (board.grid.ariaBusy === "true") report.append(el("p", "verdict", "Analysing…"));
    findings.replaceChildren(...(shown ? details(shown, isMeasuring, board) : []));
    if (relocatedFrom) findings.append(el("p", "quiet", RELOCATED));
  }

  /** Asks for what the position still lacks, with the likeliest answer one click away. */
  function questions() {
    const { position } = edits;
    const [doubtful, usual] = [position.doubtful ?? [], usualMines(position.rows)];
    if (doubtful.length) {
      const confirm = button("They are right", () => edit({ ...position, doubtful: [] }));
      const text = `Not sure of ${cellNames(doubtful)}. Enter what the screenshot shows there. `;
      return [el("p", "verdict", text, confirm)];
    }
    if (position.mines !== null) return [];
    const offer = usual ? button(`Use the usual ${usual}`, () => edit({ ...position, mines: usual })) : "";
    return [el("p", {}, "Give the mine count to see the odds. ", offer)];
  }

  function followCursor() {
    const { position } = edits;
    const isOwn = screenshot !== null && screenshot.id === position.screenshot;
    pane.show(isOwn ? screenshot : null, position.doubtful ?? [], board.cursor);
    hideScreenshot.hidden = !isOwn;
    // Hints are about the numbers, so they outlast a flag. “Why?” is about the cell under the cursor.
    const subject = `${withoutFlags(position)} ${spoilerFree.checked || board.cursor}`;
    if (subject !== stepsAreFor) steps.reset(spoilerFree.checked ? "hint" : "why");
    stepsAreFor = subject;
  }

  async function findSteps() {
    await analysed;
    if (!answer) return null;
    const hints = hintsFor(answer, edits.position.rows);
    if (spoilerFree.checked) return hints.length > 1 ? hints.slice(1) : hints; // the verdict is on show already
    return board.proofOf(board.cursor)?.steps ?? (answer.hint.length ? answer.hint : hints.slice(-1));
  }

  function redraw() {
    writeAddress(analyserAddress(edits.position, spoilerFree.checked));
    draw();
  }

  function clear() {
    const { rows, mines } = edits.position;
    const before = board.cursor;
    board.moveTo([0, 0]);
    edit({ rows: resized([], rows[0].length, rows.length), mines }, before);
    board.focus();
  }

  function copy() {
    copyText(asText(edits.position));
    notes.textContent = "Copied.";
  }

  function savePicture() {
    const request = { ...asRequest(edits.position), spoiler_free: spoilerFree.checked };
    call("picture", request).then((png) => download("position.png", png), showingIn(problem));
  }

  onKey(leaving, ({ key, ctrlKey, metaKey, shiftKey }) => {
    const shortcut = (ctrlKey || metaKey) && key.toLowerCase();
    if (shortcut === "y" || (shortcut === "z" && shiftKey)) redo.click();
    else if (shortcut === "z") undo.click();
    else if (shortcut === "c" && getSelection()?.isCollapsed) copy();
    else return false;
    return true;
  });
  beforeLeaving(leaving, () => {
    const address = leaving.aborted ? null : location.hash;
    remember("analyse", { edits, screenshot, address, isSpoilerFree: spoilerFree.checked });
  });
  const keypad = enterCells(board, () => edits.position.rows, fill, leaving);
  board.onMove = followCursor;
  analysed = analyse();
  redraw();
  if (query.has("board") && !positionIn(query)) notes.textContent = "The address holds no whole position.";
  const saving = [
    button("Copy as text", copy, "Ctrl+C"),
    button("Save .mine", () => download("position.mine", new Blob([asText(edits.position)]))),
    button("Save picture", savePicture),
    hideScreenshot,
  ];
  const tools = [
    undo,
    redo,
    button("Clear", clear),
    button("Import…", () => importing.showModal()),
    steps.button,
  ];
  return boardScreen({
    board,
    picture: pane.element,
    settings: [...size.labels, label("Spoiler-free", spoilerFree)],
    message: [problem, busy, report, notes, steps.list],
    controls: [keypad, el("div", "bar", ...tools)],
    details: [el("div", "bar", ...saving), findings, el("p", "quiet", KEYS), importing],
  });
}

/**
 * Takes up the tab's undo history again, at the position that the address names.
 * @param {URLSearchParams} query
 * @returns {{edits: Edits, isSpoilerFree: boolean, screenshot: import("./screenshot.js").Screenshot | null}}
 */
function resume(query) {
  const [kept, position] = [recall("analyse"), positionIn(query)];
  const first = { position: position ?? { rows: resized([], 30, 16), mines: 99 } };
  const edits = kept ? new Edits(kept.edits.list, kept.edits.at) : new Edits([first]);
  // The address lags a moment behind fast typing, so after a reload the history knows better.
  const isAsLeft = kept && (isReloaded() || (isRevisit() && kept.address === location.hash));
  if (position && !isAsLeft) edits.goTo(position);
  // A link can turn Spoiler-free on. Only the player turns it off.
  const isSpoilerFree = kept?.isSpoilerFree || (query.has("spoiler-free") && !(kept && isRevisit()));
  return { edits, isSpoilerFree, screenshot: kept?.screenshot ?? null };
}

/**
 * Returns the count in the Mines field if it suits an imported board: the size is the same, or it was just typed.
 * @param {string[]} rows
 * @param {Edits} edits
 */
function minesMeantFor(rows, { position, previous }) {
  const isSameSize = rows.length === position.rows.length && rows[0].length === position.rows[0].length;
  const wasJustTyped = previous?.mines !== position.mines && `${previous?.rows}` === `${position.rows}`;
  return isSameSize || wasJustTyped ? position.mines : null;
}
