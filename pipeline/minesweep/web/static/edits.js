// The analyser's undo history. It outlasts a reload, the Back button and a visit to another screen.

import { analyserAddress } from "./address.js";

/** @import { Cell, Position } from "./types.js" */

/**
 * @typedef {object} Edit
 * @property {Position} position What the edit led to.
 * @property {Cell} [before] Where the cursor was when it was made.
 * @property {Cell} [after] Where it left the cursor.
 */

const MOST_CELLS_STORED = 1_000_000; // a browser stores about five million characters for a site

export class Edits {
  /**
   * @param {Edit[]} list
   * @param {number} at The edit whose position is on the board.
   */
  constructor(list, at = 0) {
    this.list = list;
    this.at = at;
  }

  get position() {
    return this.list[this.at].position;
  }

  /** @returns {Position | undefined} */
  get previous() {
    return this.list[this.at - 1]?.position;
  }

  get canRedo() {
    return this.at + 1 < this.list.length;
  }

  /** @param {Edit} edit */
  add(edit) {
    this.list.splice(++this.at, Infinity, edit);
  }

  /** Takes the last edit back. Returns where the cursor was before it. */
  undo() {
    return this.list[this.at--].before;
  }

  /** Makes the next edit again. Returns where it left the cursor. */
  redo() {
    return this.list[++this.at].after;
  }

  /**
   * Moves to the nearest edit that has this position, or else adds it as a new edit.
   * @param {Position} position
   */
  goTo(position) {
    const address = analyserAddress(position);
    const matches = this.list.flatMap((edit, at) => (analyserAddress(edit.position) === address ? [at] : []));
    const [nearest] = matches.sort((a, b) => Math.abs(a - this.at) - Math.abs(b - this.at));
    if (nearest === undefined) this.add({ position });
    else this.at = nearest;
  }

  /** Keeps as many edits around the current one as a browser will store. */
  toJSON() {
    const sizes = this.list.map(
      ({ position: { rows, uncropped = [] } }) => [...rows, ...uncropped].join().length,
    );
    const reach = Math.floor(MOST_CELLS_STORED / (2 * sizes.reduce((a, b) => Math.max(a, b), 200)));
    const first = Math.max(0, this.at - reach);
    return { list: this.list.slice(first, this.at + reach + 1), at: this.at - first };
  }
}
