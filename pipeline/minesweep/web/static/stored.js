// The stored games of one point: those that were lost, and the mistakes that a review found in them.

import { addressOf } from "./address.js";
import { el, link, table } from "./dom.js";
import { cellName, percent, plural, points } from "./words.js";

/** @import { Visit } from "./runs.js" */
/** @import { Cell, Guess } from "./types.js" */

/** @typedef {Guess & {trial: number, stage: string, reference_risk: number}} StoredGuess */
/** @typedef {{regret: number?, regret_low: number?, regret_high: number?}} Regret */
/** @typedef {Regret & {mistake: string, title: string, advice: string, guesses: number, example: StoredGuess?}} Mistake */
/** @typedef {Regret & {against: string, games: number, mistakes: Mistake[], guesses: StoredGuess[]}} Review */

/** @param {Visit} visit */
export async function showLostGames({ query, run, ask, fill }) {
  const point = query.get("point");
  const page = await ask("lost", { point, trial: Number(query.get("from")) || 0 });
  /** @type {{trial: number, guesses: number?, opened: number?, last_risk: number?, error: string?}[]} */
  const games = page.games;
  const rows = games.map(({ trial, guesses, opened, last_risk, error }) => [
    link(`trial ${trial}`, addressOf("review", { run, point, trial })),
    `${guesses ?? ""}`,
    `${opened ?? ""}`,
    percent(last_risk),
    error ?? "",
  ]);
  const headings = [
    "Game",
    "Guesses",
    "Cells open",
    "Last risk",
    games.some(({ error }) => error) ? "Error" : "",
  ];
  fill(
    link("‹ All tables", addressOf("runs", { run })),
    el("h1", {}, plural(page.lost, "lost game")),
    el("p", "quiet", page.title),
    table(headings, rows, (column) => column > 0 && column < 4),
    el(
      "p",
      {},
      page.next === null ? "" : link("Later games", addressOf("runs", { run, point, from: page.next })),
    ),
  );
}

/** @param {Visit} visit */
export async function showMistakes({ query, run, ask, fill }) {
  const point = query.get("point");
  /** @type {{title: string, reviews: Review[], command: string}} */
  const { title, reviews, command } = await ask("reviews", { point });
  const none = `These games have not been reviewed. Do that with: ${command}`;
  const sections = reviews.map((review) => {
    const { against } = review;
    return reviewSection(review, ({ trial, move }) =>
      link(`trial ${trial}, move ${move}`, addressOf("review", { run, point, trial, move, against })),
    );
  });
  fill(
    link("‹ All tables", addressOf("runs", { run })),
    el("h1", {}, "Mistakes, and what they cost"),
    el("p", "quiet", title),
    ...(sections.length ? sections : [el("p", {}, none)]),
  );
}

/**
 * @param {Review} review
 * @param {(guess: StoredGuess) => HTMLElement} linkTo
 */
function reviewSection(review, linkTo) {
  const { against, games, mistakes, guesses } = review;
  const titles = Object.fromEntries(mistakes.map(({ mistake, title }) => [mistake, title]));
  const at = (/** @type {Cell?} */ cell, /** @type {number?} */ risk) =>
    cell ? `${cellName(cell)} at ${percent(risk)}` : "";
  const kinds = mistakes.map((kind) =>
    el(
      "li",
      {},
      el("strong", {}, `${kind.title}: ${regretText(kind)}`),
      `, in ${plural(kind.guesses, "guess", "guesses")}. ${kind.advice} `,
      ...(kind.example ? ["For example: ", linkTo(kind.example), "."] : []),
    ),
  );
  const costliest = guesses.map((guess) => [
    linkTo(guess),
    titles[guess.mistake ?? ""] ?? "",
    at(guess.cell, guess.risk) || "an error",
    at(guess.reference_cell, guess.reference_risk),
    points(guess.cost ?? 0, guess.cost_se),
  ]);
  const headings = ["Guess", "Mistake", "Played", `${against} plays`, "Cost, points"];
  return el(
    "section",
    {},
    el("h2", {}, `Regret beside the solver ${against}: ${regretText(review)}`),
    el(
      "p",
      "quiet",
      `Regret is the win rate given up, from ${plural(games, "game")}. Brackets give 95% intervals.`,
    ),
    el("ol", "mistakes", ...kinds),
    el("h2", {}, "Costliest guesses"),
    costliest.length
      ? table(headings, costliest, (column) => column === 4)
      : el("p", {}, "No guess was clearly costly."),
  );
}

/** @param {Regret} row */
function regretText({ regret, regret_low: low, regret_high: high }) {
  if (regret === null) return "unknown";
  const interval = low === null || high === null ? "" : ` [${points(low, 0)}, ${points(high, 0)}]`;
  return `${points(regret, 0)} points${interval}`;
}
