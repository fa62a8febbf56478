// @ts-check
// Builds elements. Whatever comes from a scenario goes in as text, never as markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * @param {string} id
 * @returns {any}
 */
export const byId = (id) => document.getElementById(id);

/**
 * A message, with what stands in backticks set as code.
 * @param {string} message
 * @returns {(Node | string)[]}
 */
export const words = (message) => message.split("`").map((part, at) => (at % 2 ? element("code", {}, part) : part));

/**
 * A number to about four digits, or whole.
 * @param {number | null} number
 * @returns {string}
 */
export function brief(number) {
  if (number === null) return "–";
  const size = Math.abs(number);
  if (size >= 1000 && size < 1e12) return Math.round(number).toLocaleString("en");
  return size !== 0 && (size < 1e-4 || size >= 1e12) ? number.toExponential(2) : String(+number.toPrecision(4));
}

/**
 * Moves a slider, and colours its track up to there.
 * @param {HTMLInputElement} slider
 * @param {number} value
 */
export function slide(slider, value) {
  slider.value = String(value);
  slider.style.setProperty("--fill", `${(100 * (+slider.value - +slider.min)) / (+slider.max - +slider.min || 1)}%`);
}
