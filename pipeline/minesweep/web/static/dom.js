// Building the page. Text only ever becomes a text node, never markup.

/** @typedef {Node | string} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> | string} [properties] Or just a class.
 * @param {Child[]} children
 */
export function el(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  element.append(...children);
  return element;
}

/**
 * @param {string} text
 * @param {() => unknown} onclick
 */
export function button(text, onclick, title = "") {
  return el("button", { type: "button", onclick, title }, text);
}

/** @param {Child[]} children */
export function label(...children) {
  return el("label", {}, ...children);
}

/**
 * @param {string} text
 * @param {string} href
 */
export function link(text, href) {
  return el("a", { href }, text);
}

/** @param {Record<string, string>} options Each one's text, by its value. */
export function select(options) {
  return el("select", {}, ...Object.entries(options).map(([value, text]) => el("option", { value }, text)));
}

export function alertLine() {
  return el("p", { role: "alert", className: "alert" });
}

/**
 * @param {string[]} headings
 * @param {Child[][]} rows
 * @param {(column: number) => boolean} isNumber
 */
export function table(headings, rows, isNumber = (column) => column > 0) {
  /** @type {(tag: "th" | "td", cells: Child[]) => HTMLElement} */
  const row = (tag, cells) =>
    el("tr", {}, ...cells.map((cell, column) => el(tag, isNumber(column) ? "number" : "", cell)));
  const body = el("tbody", {}, ...rows.map((cells) => row("td", cells)));
  return el("div", "scrolls", el("table", {}, el("thead", {}, row("th", headings)), body));
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}
