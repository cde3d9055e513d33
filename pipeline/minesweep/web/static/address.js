// The address holds what a screen shows, so that reloading, going back and bookmarks work.

import { recall, remember } from "./memory.js";
import { LONGEST_SIDE } from "./position.js";

/** @import { Action, Cell, Played, Position } from "./types.js" */

const PAUSE = 1000; // ms between two edits that makes them two steps for the Back button
const SPACING = 110; // ms: browsers drop or refuse more frequent changes of the address

/**
 * @param {string} screen
 * @param {Record<string, unknown>} values Null, undefined and false are left out.
 */
export function addressOf(screen, values) {
  const given = Object.entries(values).filter(([, value]) => value != null && value !== false);
  const query = new URLSearchParams(given.map(([key, value]) => [key, String(value)]));
  return given.length ? `#${screen}?${query}` : `#${screen}`;
}

/** @param {Position} position */
export function analyserAddress({ rows, mines, relocatedFrom, doubtful }, spoilerFree = false) {
  return addressOf("analyse", {
    board: rows.join("-"),
    mines,
    relocated: relocatedFrom?.join("-"),
    doubtful: doubtful?.flat().join("-") || null,
    "spoiler-free": spoilerFree,
  });
}

/**
 * Reads what `analyserAddress` wrote. Returns null unless the address holds a whole position.
 * @param {URLSearchParams} query
 * @returns {Position | null}
 */
export function positionIn(query) {
  const [rows, mines] = [(query.get("board") ?? "").split("-"), query.get("mines")];
  const isBoard = rows.every((row) => /^[0-8HF]+$/.test(row) && row.length === rows[0].length);
  const fits = Math.max(rows.length, rows[0].length) <= LONGEST_SIDE && /^\d{1,5}$/.test(mines ?? "0");
  if (!isBoard || !fits) return null;
  const cellsIn = (/** @type {string} */ key) =>
    [...(query.get(key) ?? "").matchAll(/(\d+)-(\d+)/g)]
      .map(([, row, col]) => /** @type {Cell} */ ([Number(row), Number(col)]))
      .filter(([row, col]) => rows[row]?.[col]);
  return {
    rows,
    mines: mines === null ? null : Number(mines),
    relocatedFrom: cellsIn("relocated")[0],
    doubtful: cellsIn("doubtful"),
  };
}

/**
 * Writes each click as ROW-COL. An f before it marks a flag, and an a adds the cell to the chord before it.
 * @param {Played} played
 */
export function reviewAddress({ layout, actions, relocated }, noGuess = false) {
  const clicks = actions.flatMap(({ cells, flag }) =>
    cells.map((cell, at) => (at ? "a" : flag ? "f" : "") + cell.join("-")),
  );
  const isTimed = actions.every(({ seconds }) => seconds != null);
  return addressOf("review", {
    layout: layout.join("-"),
    clicks: clicks.join("-"),
    times: isTimed && actions.map(({ seconds }) => Number(seconds?.toFixed(3))).join("_"),
    relocated,
    "no-guess": noGuess,
  });
}

/**
 * Reads what `reviewAddress` wrote. Returns null unless the address holds a whole game.
 * @param {URLSearchParams} query
 * @returns {Played | null}
 */
export function playedIn(query) {
  const [layout, clicks] = [(query.get("layout") ?? "").split("-"), query.get("clicks") ?? ""];
  const isLayout = layout.every((row) => /^[.*]+$/.test(row) && row.length === layout[0].length);
  if (!isLayout || !/^f?\d+-\d+(-[af]?\d+-\d+)*$/.test(clicks)) return null;
  const times = query.get("times")?.split("_").map(Number);
  /** @type {Action[]} */
  const actions = [];
  for (const [, mark, row, col] of clicks.matchAll(/([af]?)(\d+)-(\d+)/g)) {
    if (mark !== "a") actions.push({ cells: [], flag: mark === "f", seconds: times?.[actions.length] });
    actions[actions.length - 1].cells.push([Number(row), Number(col)]);
  }
  if (times && (times.length !== actions.length || !times.every(Number.isFinite))) return null;
  return { layout, actions, relocated: query.has("relocated") };
}

/**
 * Makes a screen's tab lead to this address, so that the screen is found as it was left.
 * @param {string} address
 */
export function pointTabAt(address) {
  const screen = address.slice(1).split("?")[0];
  document.getElementById(`tab-${screen}`)?.setAttribute("href", address);
  remember(`tab-${screen}`, address);
}

/** @param {string[]} screens */
export function restoreTabs(screens) {
  for (const screen of screens) pointTabAt(recall(`tab-${screen}`) ?? `#${screen}`);
}

const [visit] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
let hasMoved = false;
addEventListener("hashchange", () => {
  hasMoved = true;
});

/** Tells whether the screen on show is the one that a reload brought back. */
export function isReloaded() {
  return visit?.type === "reload" && !hasMoved;
}

/** Tells whether the user came to this address by Back, Forward or a reload, and not by a link. */
export function isRevisit() {
  return history.state === "written";
}

/**
 * Returns a function that changes the address without showing the screen anew.
 * @param {AbortSignal} leaving
 */
export function addressWriter(leaving) {
  let [written, edited, timer, isStepDue] = [-Infinity, -Infinity, 0, false];
  leaving.addEventListener("abort", () => clearTimeout(timer));

  /** @param {string} address */
  function flush(address) {
    history[isStepDue && address !== location.hash ? "pushState" : "replaceState"]("written", "", address);
    [written, isStepDue] = [performance.now(), false];
  }

  /**
   * @param {string} address
   * @param {boolean} isEdit Whether Back should return to the address before.
   */
  return (address, isEdit = false) => {
    const now = performance.now();
    if (isEdit) [isStepDue, edited] = [isStepDue || now - edited > PAUSE, now];
    pointTabAt(address);
    clearTimeout(timer);
    if (now - written >= SPACING) flush(address);
    else timer = setTimeout(flush, written + SPACING - now, address);
  };
}
