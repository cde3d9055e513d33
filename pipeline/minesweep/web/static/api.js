// Requests to the server.

const NO_ANSWER = "The server does not answer. Nothing is lost: start minesweep serve again, and carry on.";
const [FIRST_WAIT, LONGEST_WAIT] = [250, 4000]; // ms between two tries of a request
const MOST_FAULTS = 3; // a request on which the server itself fails this often is given up

/** A message for the user, with the cells at fault. */
export class Refusal extends Error {
  /** @type {import("./types.js").Cell[]} */
  cells = [];
  /** The HTTP status, or 0 if the server did not answer. */
  status = 0;
}

/**
 * Sends one request. Returns the answer's JSON, or a Blob for a picture.
 * @param {string} route
 * @param {object} body
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function call(route, body, signal) {
  const headers = { "Content-Type": "application/json" };
  let response;
  let answer;
  try {
    response = await fetch(`api/${route}`, { method: "POST", headers, body: JSON.stringify(body), signal });
    answer = await (response.headers.get("Content-Type") === "image/png" ? response.blob() : response.json());
  } catch {
    signal?.throwIfAborted();
    throw new Refusal(NO_ANSWER);
  }
  signal?.throwIfAborted();
  if (response.ok) return answer;
  if (typeof answer?.error !== "string") throw new Refusal(NO_ANSWER); // a proxy answered in the server's place
  throw Object.assign(new Refusal(answer.error), { cells: answer.cells ?? [], status: response.status });
}

/**
 * Sends a request again and again until the server is back, and says so in `problem` meanwhile.
 * @param {string} route
 * @param {object} body
 * @param {AbortSignal} signal
 * @param {HTMLElement} problem
 */
export async function callUntilAnswered(route, body, signal, problem) {
  for (let [wait, faults] = [FIRST_WAIT, 0]; ; wait = Math.min(2 * wait, LONGEST_WAIT)) {
    try {
      const answer = await call(route, body, signal);
      if (wait > FIRST_WAIT) problem.textContent = "";
      return answer;
    } catch (error) {
      const status = error instanceof Refusal ? error.status : null;
      if (status !== 0 && !(status && status >= 500 && ++faults < MOST_FAULTS)) throw error;
      showingIn(problem)(error);
      await pause(wait, signal);
    }
  }
}

/**
 * Waits, and then throws if the signal was aborted meanwhile.
 * @param {number} milliseconds
 * @param {AbortSignal} [signal]
 */
export async function pause(milliseconds, signal) {
  await new Promise((wake) => setTimeout(wake, milliseconds));
  signal?.throwIfAborted();
}

/**
 * Returns a function that gives a new signal and aborts the one before, so that only the newest request is answered.
 * @param {AbortSignal} leaving
 */
export function newestOnly(leaving) {
  let last = new AbortController();
  return () => {
    last.abort();
    last = new AbortController();
    return AbortSignal.any([last.signal, leaving]);
  };
}

/**
 * Returns a handler for a failed request, which puts a refusal's message in `place`.
 * @param {HTMLElement} place
 */
export function showingIn(place) {
  return (/** @type {unknown} */ error) => {
    if (error instanceof Refusal) {
      place.textContent = error.message.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
      place.closest(".message")?.scrollTo(0, 0);
    } else if (!(error instanceof DOMException && error.name === "AbortError")) throw error;
  };
}
