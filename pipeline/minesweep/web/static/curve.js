// The chance of winning through a game. A guess that cost something is a drop straight down.

import { svg } from "./dom.js";

/** @import { Guess } from "./types.js" */

const [WIDTH, HEIGHT, LEFT, MARGIN] = [360, 130, 36, 10];

/**
 * Draws the curve. Guesses are spaced evenly, since they come in bunches and nothing is decided between them.
 * @param {{start: number | null, guesses: Guess[], won: boolean, end: number}} game
 * @param {number} shown
 * @param {(action: number) => void} goTo
 */
export function curve({ start, guesses, won, end }, shown, goTo) {
  const stops = [
    { action: 0, chances: [start] },
    ...guesses.map(({ action, reference_win_chance, win_chance }) => ({
      action,
      chances: [reference_win_chance, win_chance],
    })),
    { action: end, chances: [Number(won)] },
  ];
  const step = (WIDTH - LEFT - MARGIN) / (stops.length - 1);
  const x = (/** @type {number} */ stop) => LEFT + stop * step;
  const y = (/** @type {number} */ chance) => MARGIN + (1 - chance) * (HEIGHT - 2 * MARGIN);
  const known = stops.map(({ chances }, stop) =>
    chances.flatMap((at) => (at === null ? [] : [[x(stop), y(at)]])),
  );
  const current = x(stops.findLastIndex(({ action }) => action <= shown));
  const figure = svg(
    "svg",
    {
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      class: "curve",
      role: "img",
      "aria-label": "Chance of winning, by guess",
    },
    ...[0, 0.5, 1].flatMap((level) => [
      svg("path", { d: `M${LEFT},${y(level)}H${WIDTH - MARGIN}`, class: "level" }),
      svg("text", { x: LEFT - 6, y: y(level) + 3 }, `${100 * level}%`),
    ]),
    svg("path", { d: `M${current},0V${HEIGHT}`, class: "now" }),
    svg("polyline", { points: known.flat().join(" ") }),
    ...known.flatMap(([before, after]) =>
      after
        ? [
            svg("path", { d: `M${before}L${after}`, class: "cost" }),
            svg("circle", { cx: after[0], cy: after[1], r: 3 }),
          ]
        : [],
    ),
  );
  figure.onclick = ({ offsetX }) => {
    const stop = Math.round(((offsetX * WIDTH) / figure.clientWidth - LEFT) / step);
    goTo(stops[Math.max(0, Math.min(stop, stops.length - 1))].action);
  };
  return figure;
}
