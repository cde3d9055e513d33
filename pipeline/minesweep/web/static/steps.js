// An argument that is read one step at a time. The board lights the cells of the step in hand.

import { button, el } from "./dom.js";

/** @import { Cell, Step } from "./types.js" */

export class Steps {
  list = el("ol", { className: "hints", ariaLive: "polite" });
  button = button("", () => this.next());
  /** @type {Step[] | null} Null until the first one is asked for. */
  #steps = null;
  #words = ["", "", ""];
  /** Stands for one argument, so that steps which arrive after a reset are dropped. */
  #turn = {};
  #board;
  #find;

  /**
   * @param {import("./board.js").Board} board
   * @param {() => Promise<Step[] | null | undefined>} find Gives the steps for what is now on the board.
   */
  constructor(board, find) {
    this.#board = board;
    this.#find = find;
    this.button.className = "next-step";
  }

  /** @param {"hint" | "why"} purpose Decides the words on the button. */
  reset(purpose) {
    this.#words =
      purpose === "hint" ? ["Hint", "Next hint", "No more hints"] : ["Why?", "Next step", "That is all"];
    [this.#steps, this.#turn, this.button.textContent] = [null, {}, this.#words[0]];
    this.list.replaceChildren();
    this.list.parentElement?.scrollTo(0, 0);
    this.#light([]);
  }

  async next() {
    const turn = this.#turn;
    const steps = this.#steps ?? (await this.#find());
    if (!steps?.length || turn !== this.#turn) return;
    this.#steps = steps;
    const at = this.list.children.length;
    if (at < steps.length) {
      const item = el("li", { onclick: () => this.#read(steps, at) }, steps[at].text);
      item.style.setProperty("--depth", `${Math.min(steps[at].depth, 4)}`);
      this.list.append(item);
    }
    this.button.textContent = this.#words[at + 1 < steps.length ? 1 : 2];
    this.#read(steps, this.list.children.length - 1);
    this.list.parentElement?.scrollTo(0, /** @type {HTMLElement} */ (this.list.lastChild).offsetTop - 4);
  }

  /**
   * @param {Step[]} steps
   * @param {number} at
   */
  #read(steps, at) {
    for (const [place, item] of [...this.list.children].entries())
      item.ariaCurrent = place === at ? "step" : null;
    this.#light(steps.slice(0, at + 1));
    const { clues, cells, safe, mines } = steps[at];
    this.#board.reveal([...safe, ...mines, ...clues, ...cells].slice(0, 16));
  }

  /**
   * Marks the cells of the last step, and what the steps before it have concluded.
   * @param {Step[]} read
   */
  #light(read) {
    /** @type {Step[]} */
    let standing = [];
    // What followed from a supposition is forgotten once the argument has left that supposition.
    for (const step of read) {
      const deepest = step.kind === "suppose" ? step.depth - 1 : step.depth;
      standing = [...standing.filter(({ depth }) => depth <= deepest), step];
    }
    /** @type {(name: string, isSupposed: boolean, key: "safe" | "mines") => void} */
    const conclude = (name, isSupposed, key) =>
      this.#board.mark(
        name,
        standing.flatMap((step) => (step.depth > 0 === isSupposed ? step[key] : [])),
      );
    conclude("told-safe", false, "safe");
    conclude("told-mine", false, "mines");
    conclude("supposed-safe", true, "safe");
    conclude("supposed-mine", true, "mines");
    this.#board.mark("hinted", read.at(-1)?.clues ?? []);
    this.#board.mark("spoken", read.at(-1)?.cells ?? []);
  }
}

/**
 * Makes a step that only says something, and perhaps points at cells.
 * @param {string} text
 * @param {{clues?: Cell[], cells?: Cell[]}} [lit]
 * @returns {Step}
 */
export function remark(text, lit) {
  return { kind: "remark", text, clues: [], cells: [], safe: [], mines: [], depth: 0, ...lit };
}
