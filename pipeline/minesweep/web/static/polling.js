// Following something that changes on the server.

import { pause, Refusal, showingIn } from "./api.js";

const REFRESH = 2000; // ms

/**
 * Calls `refresh` every few seconds until the user leaves. A refusal is shown, and does not end it.
 * @param {{problem: HTMLElement, leaving: AbortSignal}} visit
 * @param {() => Promise<void>} refresh
 */
export async function keepAsking({ problem, leaving }, refresh) {
  for (let hasFailed = false; ; await pause(REFRESH, leaving)) {
    try {
      await refresh();
      if (hasFailed) problem.textContent = "";
      hasFailed = false;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      showingIn(problem)(error);
      hasFailed = true;
    }
  }
}
