// The Review screen: finds the game that the address or a dropped replay file holds.

import { playedIn, reviewAddress } from "./address.js";
import { call, callUntilAnswered, newestOnly, Refusal, showingIn } from "./api.js";
import { alertLine, button, el, link } from "./dom.js";
import { encoded, fileInput, onPasteOrDrop } from "./files.js";
import { playback } from "./playback.js";

/** @import { Moves, Played } from "./types.js" */

/** @type {import("./types.js").Screen} */
export function reviewScreen(query, leaving) {
  const [problem, newest] = [alertLine(), newestOnly(leaving)];
  const chooser = Object.assign(fileInput("", openReplay), { hidden: true, ariaLabel: "Replay file" });
  const opener = button("Open a replay…", () => chooser.click());
  const invitation = [
    el(
      "p",
      {},
      link("Play a game", "#play"),
      " to its end, or choose ",
      link("a stored one", "#runs"),
      ", and review it here.",
    ),
    el("p", {}, "Or drop a replay file on this page: .avf, .rmv, .evf or .mvf. ", opener),
  ];
  const content = el("div");

  /** @param {File} file */
  async function openReplay(file) {
    try {
      const { title, played } = await call(
        "review/file",
        { name: file.name, data: await encoded(file) },
        newest(),
      );
      location.hash = `${reviewAddress(played)}&${new URLSearchParams({ title, move: "0" })}`;
    } catch (error) {
      showingIn(problem)(error);
    }
  }

  async function showGame() {
    content.append(problem, el("p", "quiet", "Reading the game…"));
    const game = await load(query, (route, body) => callUntilAnswered(route, body, leaving, problem));
    content.replaceChildren(playback(game, query, { problem, opener, leaving }));
    /** @type {HTMLElement} */ (content.querySelector("[role=grid]")).focus({ preventScroll: true });
  }

  onPasteOrDrop(leaving, ({ files }, event) => {
    event.preventDefault();
    if (files.length) openReplay(files[0]);
  });
  if (!query.has("layout") && !query.has("point")) content.append(...invitation, problem);
  else {
    showGame().catch((error) => {
      content.replaceChildren(...invitation, problem);
      showingIn(problem)(error);
    });
  }
  return el("div", {}, content, chooser);
}

/**
 * @param {URLSearchParams} query
 * @param {(route: string, body: object) => Promise<any>} ask
 * @returns {Promise<import("./playback.js").Reviewed>}
 */
async function load(query, ask) {
  const [run, point, trial] = [query.get("run") ?? "", query.get("point"), Number(query.get("trial")) || 0];
  /** @type {{title: string, played: Played | null}} */
  const { title, played } = point
    ? await ask("source/game", { run, point, trial })
    : { title: query.get("title") ?? "Your game", played: playedIn(query) };
  if (!played) throw new Refusal("This address holds no whole game. Perhaps it was cut short in copying.");
  const against = query.get("against") ?? "fast";
  /** @type {Moves} */
  const moves = await ask("review/moves", { ...played, against });
  return {
    title,
    played,
    against,
    moves,
    isNoGuessBoard: query.has("no-guess"),
    start: null,
    isPriced: false,
  };
}
