// The screenshot that a board was read from, cut to the board and shown beside it.

import { svg } from "./dom.js";

/** @import { Cell } from "./types.js" */

/** @typedef {{id: number, url: string, width: number, height: number}} Screenshot Its size is in cells. */

const [CELL_PIXELS, MOST_PIXELS] = [32, 1600]; // of the copy that is kept, which must fit in the tab's storage
const PHONE = matchMedia("(width < 60rem)"); // as in screen.css
const CLOSE_UP = { cols: 13, rows: 5 }; // on a phone, the whole picture is too small to settle a doubt by

/**
 * Cuts the board out of a picture. Returns null if this browser cannot decode the picture.
 * @param {Blob} file
 * @param {[number, number, number, number]} box The board's left, top, right and bottom, in pixels.
 * @param {string[]} rows
 * @returns {Promise<Screenshot | null>}
 */
export async function cutOut(file, [left, top, right, bottom], rows) {
  const picture = await createImageBitmap(file).catch(() => null);
  if (!picture) return null;
  const [width, height, canvas] = [rows[0].length, rows.length, document.createElement("canvas")];
  const side = Math.min(CELL_PIXELS, MOST_PIXELS / Math.max(width, height));
  [canvas.width, canvas.height] = [side * width, side * height];
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.imageSmoothingQuality = "high";
  pen.drawImage(picture, left, top, right - left, bottom - top, 0, 0, canvas.width, canvas.height);
  picture.close();
  return { id: Date.now(), url: canvas.toDataURL("image/jpeg", 0.9), width, height };
}

export class ScreenshotPane {
  #image = svg("image", { preserveAspectRatio: "none" });
  #marks = svg("g", {});
  element = svg(
    "svg",
    { class: "screenshot", role: "img", "aria-label": "Your screenshot" },
    this.#image,
    this.#marks,
  );

  /**
   * @param {Screenshot | null} screenshot
   * @param {Cell[]} doubtful
   * @param {Cell} cursor
   */
  show(screenshot, doubtful, cursor) {
    this.element.classList.toggle("shown", screenshot !== null);
    if (!screenshot) return;
    if (this.#image.getAttribute("href") !== screenshot.url) this.#image.setAttribute("href", screenshot.url);
    const { width, height } = screenshot;
    this.#image.setAttribute("width", `${width}`);
    this.#image.setAttribute("height", `${height}`);
    const isCloseUp = doubtful.length > 0 && PHONE.matches;
    const [left, cols] = around(cursor[1], isCloseUp ? CLOSE_UP.cols : width, width);
    const [top, rows] = around(cursor[0], isCloseUp ? CLOSE_UP.rows : height, height);
    this.element.setAttribute("viewBox", `${left} ${top} ${cols} ${rows}`);
    /** @type {(cell: Cell, name: string) => Element} */
    const square = ([y, x], name) => svg("rect", { x, y, width: 1, height: 1, class: name });
    this.#marks.replaceChildren(...doubtful.map((cell) => square(cell, "doubt")), square(cursor, "here"));
  }
}

/**
 * Returns the start and length of a stretch of cells that is centred on `at`, as far as the board allows.
 * @param {number} at
 * @param {number} length
 * @param {number} size
 */
function around(at, length, size) {
  return [Math.max(0, Math.min(at - Math.floor(length / 2), size - length)), Math.min(length, size)];
}
