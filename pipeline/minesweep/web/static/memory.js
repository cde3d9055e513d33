// What a tab keeps through a reload. Where storage is full or forbidden, the pages go on without it.

/**
 * Stores a value for this tab.
 * @param {string} key
 * @param {unknown} value
 * @param {boolean} forNewTabs Whether a tab that has no value of its own gets this one.
 */
export function remember(key, value, forNewTabs = false) {
  const text = JSON.stringify(value);
  try {
    sessionStorage.setItem(`minesweep:${key}`, text);
    if (forNewTabs) localStorage.setItem(`minesweep:${key}`, text);
  } catch {}
}

/**
 * Returns the value that `remember` stored, or null.
 * @param {string} key
 * @returns {any}
 */
export function recall(key) {
  try {
    const text = sessionStorage.getItem(`minesweep:${key}`) ?? localStorage.getItem(`minesweep:${key}`);
    return JSON.parse(text ?? "null");
  } catch {
    return null;
  }
}

/**
 * Calls `save` whenever the screen may be about to go: on leaving it, on a reload, and when the tab is hidden.
 * @param {AbortSignal} leaving
 * @param {() => void} save
 */
export function beforeLeaving(leaving, save) {
  leaving.addEventListener("abort", save);
  addEventListener("pagehide", save, { signal: leaving });
  document.addEventListener("visibilitychange", save, { signal: leaving });
}
