// The fields that choose a board's size and its mines.

import { el, label, select } from "./dom.js";
import { LONGEST_SIDE, STANDARD } from "./position.js";

export class SizeFields {
  #standard = select({ beginner: "Beginner", intermediate: "Intermediate", expert: "Expert", "": "Custom" });
  #width = el("input", { type: "number", min: "1", max: `${LONGEST_SIDE}`, required: true });
  #height = el("input", { type: "number", min: "1", max: `${LONGEST_SIDE}`, required: true });
  #mines = el("input", { type: "number", min: "0", max: `${LONGEST_SIDE ** 2}` });
  labels = [
    label("Board", this.#standard),
    label("Width", this.#width),
    label("Height", this.#height),
    label("Mines", this.#mines),
  ];

  /**
   * @param {boolean} needsMines
   * @param {(width: number, height: number, mines: number | null) => void} onChange
   */
  constructor(needsMines, onChange) {
    const fields = [this.#width, this.#height, this.#mines];
    Object.assign(this.#mines, needsMines ? { required: true } : { placeholder: "?" });
    for (const field of fields) {
      field.onchange = () => {
        if (!fields.every((each) => each.reportValidity())) return;
        const mines = this.#mines.value ? this.#mines.valueAsNumber : null;
        onChange(this.#width.valueAsNumber, this.#height.valueAsNumber, mines);
      };
    }
    this.#standard.onchange = () => this.#standard.value && onChange(...STANDARD[this.#standard.value]);
  }

  /** @param {import("./types.js").Position} position */
  show({ rows, mines }) {
    const size = [rows[0].length, rows.length, mines ?? ""];
    [this.#width.value, this.#height.value, this.#mines.value] = size.map(String);
    this.#standard.value = Object.keys(STANDARD).find((name) => `${STANDARD[name]}` === `${size}`) ?? "";
  }
}
