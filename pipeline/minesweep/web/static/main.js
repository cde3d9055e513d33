// Shows the screen that the address names, and says while the engine is starting.

import { pointTabAt, restoreTabs } from "./address.js";
import { analyseScreen } from "./analyse.js";
import { call, pause } from "./api.js";
import { el } from "./dom.js";
import { playScreen } from "./play.js";
import { reviewScreen } from "./review.js";
import { runsScreen } from "./runs.js";

/** @type {Record<string, import("./types.js").Screen>} */
const SCREENS = { analyse: analyseScreen, play: playScreen, review: reviewScreen, runs: runsScreen };
const STARTING = "The engine is starting. The first time, it compiles, which takes about half a minute.";
const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const tabs = [...document.querySelectorAll("nav a")];
const engine = el("p", { id: "engine", className: "quiet", role: "status", hidden: true }, STARTING);
let leaving = new AbortController();

function show() {
  const [asked, query] = location.hash.slice(1).split("?");
  const name = Object.hasOwn(SCREENS, asked) ? asked : "analyse";
  leaving.abort();
  leaving = new AbortController();
  for (const tab of tabs) tab.ariaCurrent = tab.id === `tab-${name}` ? "page" : null;
  if (name === asked) pointTabAt(location.hash);
  main.replaceChildren(SCREENS[name](new URLSearchParams(query), leaving.signal));
  (main.querySelector(".message") ?? main).append(engine);
  scrollTo(0, 0);
  const board = main.querySelector("[role=grid]");
  if (board instanceof HTMLElement) board.focus({ preventScroll: true });
}

async function start() {
  const askStatus = () => call("status", {}).catch(() => ({ ready: true }));
  let status = await askStatus();
  if (!location.hash && status.has_source) history.replaceState(null, "", "#runs");
  history.scrollRestoration = "manual"; // a screen fills itself later than the browser would scroll
  restoreTabs(Object.keys(SCREENS));
  addEventListener("hashchange", show);
  show();
  while (!status.ready) {
    engine.hidden = false;
    await pause(300);
    status = await askStatus();
  }
  engine.hidden = true;
}

start();
