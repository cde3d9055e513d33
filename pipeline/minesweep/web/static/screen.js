// The frame that Analyse, Play and Review share, and the rules for keys and focus within it.
//
// The size of each part is set by the window and never by its text, so nothing moves while it is used.

import { el } from "./dom.js";

/**
 * @typedef {object} Parts
 * @property {import("./board.js").Board} board
 * @property {Node[]} settings Above the board.
 * @property {Node[]} message Always in sight: errors, the verdict and hints.
 * @property {Node[]} controls Below the board.
 * @property {Node[]} details Beside the board, or below everything on a phone.
 * @property {Node} [picture] A screenshot to compare the board with.
 */

/** @param {Parts} parts */
export function boardScreen({ board, settings, message, controls, details, picture }) {
  const stage = el(
    "div",
    "stage",
    el("div", "settings bar", ...settings),
    el("div", { className: "message", tabIndex: -1 }, ...message),
    picture ?? "",
    el("div", "workspace", board.element, el("div", "controls", ...controls)),
  );
  const screen = el("div", "screen", stage, el("aside", "details", ...details));

  // A control that is used with the pointer hands the keys back. One that is reached with Tab keeps them.
  let byPointer = false;
  screen.addEventListener("pointerdown", () => {
    byPointer = true;
  });
  screen.addEventListener("keydown", ({ key, target }) => {
    byPointer = false;
    if (key === "Enter" && isTextField(target) && !isInDialog(target)) setTimeout(() => board.focus());
  });
  for (const [type, control] of [
    ["click", "button"],
    ["change", "select, [type=checkbox], [type=range]"],
  ]) {
    screen.addEventListener(type, ({ target }) => {
      const isControl = target instanceof Element && target.matches(control) && !isInDialog(target);
      if (byPointer && isControl) board.focus();
    });
  }
  return screen;
}

/**
 * Sends keys to `handle` wherever the focus is, unless the focused control has a use for them.
 * @param {AbortSignal} leaving
 * @param {(event: KeyboardEvent) => boolean} handle Returns whether it took the key.
 */
export function onKey(leaving, handle) {
  const listen = (/** @type {KeyboardEvent} */ event) => {
    if (!event.defaultPrevented && !event.altKey && !isForControl(event) && handle(event))
      event.preventDefault();
  };
  addEventListener("keydown", listen, { signal: leaving });
}

/** @param {EventTarget | null} target */
export function isTextField(target) {
  return target instanceof Element && target.matches("textarea, [type=text], [type=number]");
}

/** @param {EventTarget | null} target */
function isInDialog(target) {
  return target instanceof Element && target.closest("dialog") !== null;
}

/** @param {KeyboardEvent} event */
function isForControl({ key, target }) {
  if (!(target instanceof Element)) return false;
  if (isTextField(target) || isInDialog(target)) return true;
  if (key === " " || key === "Enter") return target.matches("button, a, input, select");
  return /^(Arrow|Home|End)/.test(key) && target.matches("select, [type=range]");
}
