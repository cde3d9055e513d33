// The Runs screen: the runs of a folder, one run, or the games of one of its points.

import { addressOf } from "./address.js";
import { callUntilAnswered, showingIn } from "./api.js";
import { alertLine, el, link, table } from "./dom.js";
import { beforeLeaving, recall, remember } from "./memory.js";
import { showOverview } from "./overview.js";
import { keepAsking } from "./polling.js";
import { showLostGames, showMistakes } from "./stored.js";

/**
 * @typedef {object} Visit What each view of this screen is given.
 * @property {URLSearchParams} query
 * @property {string | undefined} run Its path within a folder of runs.
 * @property {(route: string, body?: object) => Promise<any>} ask Asks about the run, until the server answers.
 * @property {(...content: (Node | string)[]) => void} fill Puts the view on the page.
 * @property {HTMLElement} problem
 * @property {AbortSignal} leaving
 */

/** @type {import("./types.js").Screen} */
export function runsScreen(query, leaving) {
  const [problem, content] = [alertLine(), el("div", {}, el("p", "quiet", "Reading…"))];
  const run = query.get("run") ?? undefined;
  const place = `scroll-${["run", "point", "mistakes", "from"].map((key) => query.get(key))}`;
  let isFilled = false;
  /** @type {Visit} */
  const visit = {
    query,
    run,
    problem,
    leaving,
    ask: (route, body) => callUntilAnswered(`source/${route}`, { run, ...body }, leaving, problem),
    fill(...nodes) {
      content.replaceChildren(...nodes);
      if (!isFilled) scrollTo(0, recall(place) ?? 0);
      isFilled = true;
    },
  };
  beforeLeaving(leaving, () => isFilled && remember(place, scrollY));
  show(visit).catch((error) => {
    content.replaceChildren(query.size ? link("Back to the start", "#runs") : "");
    showingIn(problem)(error);
  });
  return el("div", "runs", content, problem);
}

/** @param {Visit} visit */
async function show(visit) {
  const { query, run, ask } = visit;
  if (query.has("point")) return query.has("mistakes") ? showMistakes(visit) : showLostGames(visit);
  if (run !== undefined || !(await ask("runs")).runs) return showOverview(visit);
  let shown = "";
  return keepAsking(visit, async () => {
    const folder = await ask("runs");
    if (shown !== JSON.stringify(folder))
      visit.fill(el("h1", {}, `Runs in ${folder.name}`), runTable(folder.runs));
    shown = JSON.stringify(folder);
  });
}

/** @param {{run: string, state: string, changed: number}[]} runs */
function runTable(runs) {
  const rows = runs.map(({ run, state, changed }) => [
    link(run, addressOf("runs", { run })),
    state,
    state === "running"
      ? "now"
      : new Date(1000 * changed).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }),
  ]);
  return table(["Run", "State", "Last changed"], rows, () => false);
}
