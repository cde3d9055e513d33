// Cells and numbers, as the pages write them.

/** @param {import("./types.js").Cell} cell */
export function cellName([row, col]) {
  return `r${row}c${col}`;
}

/**
 * Writes a chance in percent. Only a certainty is written as 0% or 100%.
 * @param {number | null} chance
 */
export function percent(chance, exact = true) {
  if (chance === null) return "";
  const shown = (100 * chance).toFixed(1);
  if (chance === 0 || chance === 1) return `${exact ? "" : "~"}${100 * chance}%`;
  return shown === "0.0" ? "<0.1%" : shown === "100.0" ? ">99.9%" : `${exact ? "" : "~"}${shown}%`;
}

/**
 * Writes a cost in percentage points, with its 95% interval.
 * @param {number} cost
 * @param {number | null} error
 */
export function points(cost, error) {
  return (100 * cost).toFixed(1).replace("-0.0", "0.0") + (error ? ` ± ${(196 * error).toFixed(1)}` : "");
}

/** @param {import("./types.js").Cell[]} cells */
export function cellNames(cells) {
  return (
    cells.slice(0, 8).map(cellName).join(", ") + (cells.length > 8 ? ` and ${cells.length - 8} more` : "")
  );
}

/**
 * @param {number} count
 * @param {string} one
 */
export function plural(count, one, many = `${one}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}
