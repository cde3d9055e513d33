// One run or dataset: its state, the report's figures and its tables. They follow the run, and later runs too.

import { addressOf, addressWriter } from "./address.js";
import { pause, showingIn } from "./api.js";
import { button, el, link, table } from "./dom.js";
import { keepAsking } from "./polling.js";

/** @import { Visit } from "./runs.js" */

/**
 * @typedef {object} Sheet One page of a table.
 * @property {string} name
 * @property {string} title
 * @property {string} note
 * @property {{heading: string, is_number: boolean}[]} columns
 * @property {string[][]} rows
 * @property {(string | null)[]} points For each row, its point if that has games.
 * @property {number} first
 * @property {number} total
 * @property {number} page_rows
 */

const REST = 5; // after drawing the figures, wait this many times as long, so as to leave a run its processors

/** @param {Visit} visit */
export function showOverview(visit) {
  const { query, run, ask, problem, leaving } = visit;
  const [heading, state, tables] = [
    el("h1"),
    el("div", { className: "run-state", role: "status" }),
    el("div"),
  ];
  const figures = el("div", { className: "figures", tabIndex: 0 }, el("p", "quiet", "Drawing the figures…"));
  const writeAddress = addressWriter(leaving);
  const paged = [...query].filter(([key, value]) => key.startsWith("from-") && /^\d{1,9}$/.test(value));
  const firstRows = Object.fromEntries(
    paged.map(([key, value]) => [key.slice("from-".length), Number(value)]),
  );
  /** @type {string | null} Of the tables on show. */
  let version = null;
  let [newest, drawn, isDrawing] = ["", "", false];

  async function refresh() {
    const asked = JSON.stringify(firstRows);
    const overview = await ask("overview", { version, first_rows: firstRows });
    if (asked !== JSON.stringify(firstRows)) return; // the user has turned a page since
    version = newest = overview.version;
    showState(state, overview);
    if (overview.tables) replaceInPlace(tables, overview.tables.map(section));
    if (!tables.isConnected) {
      heading.textContent = overview.name;
      visit.fill(run === undefined ? "" : link("‹ All runs", "#runs"), heading, state, figures, tables);
    }
    if (!isDrawing && drawn !== newest) drawFigures(overview.running).catch(showingIn(problem));
  }

  /** @param {boolean} isRunning */
  async function drawFigures(isRunning) {
    const began = performance.now();
    [isDrawing, drawn] = [true, newest];
    try {
      showFigures(figures, await ask("figures"));
      problem.textContent = "";
      if (isRunning) await pause(REST * (performance.now() - began), leaving);
    } finally {
      isDrawing = false;
    }
  }

  /** @param {Sheet} sheet */
  function section(sheet) {
    return sheetSection(sheet, run, (first) => {
      [firstRows[sheet.name], version] = [first, null];
      const pages = Object.entries(firstRows).map(([name, row]) => [`from-${name}`, row || null]);
      writeAddress(addressOf("runs", { run, ...Object.fromEntries(pages) }));
      refresh().catch(showingIn(problem));
    });
  }

  return keepAsking(visit, refresh);
}

/**
 * @param {HTMLElement} state
 * @param {{running: boolean, progress: string[], warnings: string[]}} overview
 */
function showState(state, { running, progress, warnings }) {
  const lines = [
    ...(running ? ["Running."] : warnings.length ? [] : ["Finished."]),
    ...progress,
    ...warnings,
  ];
  if (state.textContent === lines.join("")) return; // so that a message can be selected and copied
  state.replaceChildren(...lines.map((line) => el("p", warnings.includes(line) ? "alert" : "verdict", line)));
}

/**
 * @param {HTMLElement} strip
 * @param {{title: string, caption: string, png: string}[]} figures
 */
function showFigures(strip, figures) {
  const { scrollLeft } = strip;
  for (const { src } of strip.querySelectorAll("img")) URL.revokeObjectURL(src);
  const drawn = figures.map(({ title, caption, png }) => {
    const bytes = Uint8Array.from(atob(png), (byte) => byte.charCodeAt(0));
    const src = URL.createObjectURL(new Blob([bytes], { type: "image/png" }));
    const picture = el(
      "a",
      { href: src, target: "_blank", title: "Open at full size" },
      el("img", { src, alt: title }),
    );
    return el("figure", {}, picture, el("figcaption", "quiet", el("strong", {}, `${title}. `), caption));
  });
  strip.replaceChildren(
    ...(drawn.length ? drawn : [el("p", "quiet", "There is no figure of these results yet.")]),
  );
  strip.scrollLeft = scrollLeft;
}

/**
 * Replaces the tables, and keeps the focus, and how far each one is scrolled sideways.
 * @param {HTMLElement} tables
 * @param {HTMLElement[]} sections
 */
function replaceInPlace(tables, sections) {
  const controls = () => [...tables.querySelectorAll("a, button")];
  const focused = controls().indexOf(/** @type {Element} */ (document.activeElement));
  const [top, lefts] = [
    scrollY,
    [...tables.querySelectorAll(".scrolls")].map(({ scrollLeft }) => scrollLeft),
  ];
  tables.replaceChildren(...sections);
  for (const [at, box] of tables.querySelectorAll(".scrolls").entries()) box.scrollLeft = lefts[at] ?? 0;
  /** @type {HTMLElement | undefined} */ (controls()[focused])?.focus({ preventScroll: true });
  if (tables.isConnected) scrollTo(0, top);
}

/**
 * @param {Sheet} sheet
 * @param {string | undefined} run
 * @param {(first: number) => void} turnTo
 */
function sheetSection({ title, note, columns, rows, points, first, total, page_rows }, run, turnTo) {
  const linked = rows.map((cells, at) => {
    const point = points[at];
    const [lost, mistakes] = [
      addressOf("runs", { run, point }),
      addressOf("runs", { run, point, mistakes: 1 }),
    ];
    return point ? [...cells, link("lost games", lost), link("mistakes", mistakes)] : cells;
  });
  const headings = [...columns.map(({ heading }) => heading), ...(points.some(Boolean) ? ["see", ""] : [])];
  const earlier = button("Earlier rows", () => turnTo(Math.max(0, first - page_rows)));
  const later = button("Later rows", () => turnTo(first + page_rows));
  [earlier.disabled, later.disabled] = [first === 0, first + rows.length >= total];
  const range = `Rows ${first + 1} to ${first + rows.length} of ${total.toLocaleString("en")}`;
  return el(
    "section",
    {},
    el("h2", {}, title),
    rows.length < total ? el("p", "bar", earlier, later, range) : "",
    table(headings, linked, (at) => columns[at]?.is_number),
    el("p", "quiet", note),
  );
}
