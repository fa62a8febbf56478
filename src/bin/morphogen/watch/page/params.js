// @ts-check
// A control for each param.

import { element, slide, words } from "./dom.js";

/**
 * @typedef {{number?: number, angle?: number, bool?: boolean, vector?: number[], color?: number[], list?: Value[],
 *   other?: string}} Value Exactly one of these is present.
 * @typedef {{name: string, value: Value, written: Value, range: Value[] | null, moved: boolean, whole: boolean}} Param
 * @typedef {{lo: number, hi: number, step: number}} Scale
 * @typedef {(value: Value) => void} Take
 * @typedef {{beside: Node[], below: Node[], show: Take}} Control `beside` goes by the name, and `show` sets it.
 */

/** Past these, a list is left to the text editor. */
const MOST_PARTS = 24;
const MOST_CELLS = 1024;
/** The pixels of a drag that take a cell across its range. */
const DRAG = 240;

/**
 * Every number in a value.
 * @param {Value} value
 * @returns {number[]}
 */
const numbersOf = (value) => value.list?.flatMap(numbersOf) ?? value.vector ?? [value.number ?? value.angle ?? 0];

/**
 * The declared range, or else one round the value in the file, which stays put while the slider moves.
 * @param {Param} param
 * @returns {Scale}
 */
function scaleOf({ range, written, whole }) {
  const numbers = (range ?? [written]).flatMap(numbersOf);
  let [lo, hi] = [numbers.reduce((a, b) => Math.min(a, b)), numbers.reduce((a, b) => Math.max(a, b))];
  if (!range) {
    const size = Math.max(-lo, hi) * (written.list?.[0].list ? 1 : 2) || (written.angle === undefined ? 1 : 180);
    hi = written.list?.[0].list ? Math.ceil(size) : size;
    lo = lo < 0 ? -hi : 0;
  }
  const step = 10 ** Math.floor(Math.log10((hi - lo) / 100 || 1));
  return { lo, hi, step: whole ? Math.max(1, step) : step };
}

/**
 * @param {number} number
 * @param {Scale} scale
 * @returns {number}
 */
const snapped = (number, { lo, hi, step }) => Math.min(hi, Math.max(lo, +(Math.round(number / step) * step).toPrecision(7)));

/**
 * A box that takes any number, in range or not.
 * @param {string} label
 * @param {(number: number) => void} change
 * @returns {{box: HTMLInputElement, show: (text: string) => void}}
 */
function numberBox(label, change) {
  const box = element("input", { className: "number", inputMode: "decimal", ariaLabel: label, autocomplete: "off" });
  let [shown, isTyping] = ["", false];
  box.oninput = () => (isTyping = true);
  box.onchange = box.onblur = () => {
    // A comma is left to fail, since it may mark decimals or thousands.
    const text = box.value.replace(/[_\s°]|deg/g, "");
    if (isTyping && text && Number.isFinite(+text)) {
      isTyping = false;
      change(+text);
    }
    [isTyping, box.value] = [false, shown];
  };
  const show = (/** @type {string} */ text) => {
    shown = text;
    if (!isTyping) box.value = text;
  };
  return { box, show };
}

/**
 * @param {string} label
 * @param {"number" | "angle"} key
 * @param {Scale} scale
 * @param {Take} change
 * @returns {Control}
 */
function slider(label, key, scale, change) {
  const { box, show } = numberBox(label, (number) => change({ [key]: number }));
  const track = element("input", { type: "range", ariaLabel: label, min: `${scale.lo}`, max: `${scale.hi}` });
  track.step = String(scale.step);
  track.oninput = () => change({ [key]: +track.value });
  return {
    beside: [box],
    below: [track],
    show(value) {
      slide(track, value[key] ?? 0);
      show(`${value[key]}${key === "angle" ? "°" : ""}`);
    },
  };
}

/**
 * @param {string} label
 * @param {Take} change
 * @returns {Control}
 */
function picker(label, change) {
  const input = element("input", { type: "color", ariaLabel: label });
  let alpha = 1;
  const channel = (/** @type {number} */ at) => parseInt(input.value.slice(at, at + 2), 16) / 255;
  const digits = (/** @type {number} */ share) => Math.round(255 * Math.min(1, Math.max(0, share))).toString(16).padStart(2, "0");
  input.oninput = () => change({ color: [channel(1), channel(3), channel(5), alpha] });
  return {
    beside: [input],
    below: [],
    show: ({ color = [] }) => ([input.value, alpha] = [`#${color.slice(0, 3).map(digits).join("")}`, color[3]]),
  };
}

/**
 * One number of a matrix. Dragging sideways changes it, and a click lets it be typed.
 * @param {string} label
 * @param {Scale} scale
 * @param {Take} change
 * @returns {Control}
 */
function cell(label, scale, change) {
  const { box, show } = numberBox(label, (number) => change({ number }));
  let now = 0;
  box.title = label;
  box.onpointerdown = (down) => {
    if (document.activeElement === box) return;
    const from = now;
    let isDragged = false;
    down.preventDefault();
    box.setPointerCapture(down.pointerId);
    box.onpointermove = ({ clientX }) => {
      isDragged ||= Math.abs(clientX - down.clientX) > 3;
      if (isDragged) change({ number: snapped(from + ((clientX - down.clientX) / DRAG) * (scale.hi - scale.lo), scale) });
    };
    box.onlostpointercapture = () => {
      box.onpointermove = null;
      if (!isDragged) [box.focus(), box.select()];
    };
  };
  return {
    beside: [box],
    below: [],
    show({ number = 0 }) {
      const share = Math.min(1, Math.abs(number) / (Math.max(-scale.lo, scale.hi) || 1));
      box.style.background = `color-mix(in oklab, ${number < 0 ? "#2f7fd0" : "#e8622f"} ${Math.round(85 * share)}%, #1c1927)`;
      show(String(+(now = number).toFixed(Math.max(0, Math.ceil(-Math.log10(scale.step))))));
    },
  };
}

/**
 * Controls for the items of a list, each of which changes the whole.
 * @param {Value[]} items
 * @param {Take} change
 * @param {(item: Value, at: number, change: Take) => Control} make
 * @returns {{parts: Control[], show: Take}}
 */
function each(items, change, make) {
  const parts = items.map((item, at) => make(item, at, (to) => change({ list: items.with(at, to) })));
  return { parts, show: ({ list = [] }) => (items = list).forEach((item, at) => parts[at].show(item)) };
}

/**
 * @param {string} name
 * @param {Control} control
 * @param {string} className
 * @returns {HTMLElement}
 */
function labelled(name, { beside, below }, className) {
  const row = element("div", { className: "row" }, element("span", { title: name }, name), ...beside);
  return element("div", { className }, row, ...below);
}

/**
 * @param {string} label
 * @param {Value[]} list
 * @param {Scale} scale
 * @param {Take} change
 * @returns {Control | undefined}
 */
function listControl(label, list, scale, change) {
  const columns = list[0]?.list?.length ?? 0;
  const isRow = (/** @type {Value} */ row) => row.list?.length === columns && row.list.every((it) => "number" in it);
  if (columns > 0 && list.every(isRow) && columns * list.length <= MOST_CELLS) {
    const { parts, show } = each(list, change, (row, i, change) => {
      const { parts, show } = each(row.list ?? [], change, (_, j, change) => cell(`${label}[${i}, ${j}]`, scale, change));
      return { beside: parts.flatMap((part) => part.beside), below: [], show };
    });
    const grid = element("div", { className: "grid" }, ...parts.flatMap((part) => part.beside));
    grid.style.setProperty("--columns", String(columns));
    return { beside: [], below: [grid], show };
  }
  if (list.length > MOST_PARTS) return undefined;
  const { parts, show } = each(list, change, (item, at, change) => control(`${label}[${at}]`, item, scale, change));
  const below = list.every((item) => item.color)
    ? [element("div", { className: "swatches" }, ...parts.flatMap((part) => part.beside))]
    : parts.map((part, at) => labelled(`[${at}]`, part, "part"));
  return { beside: [], below, show };
}

/**
 * @param {string} label
 * @param {Value} value
 * @param {Scale} scale
 * @param {Take} change
 * @returns {Control}
 */
function control(label, value, scale, change) {
  if ("number" in value || "angle" in value) return slider(label, "angle" in value ? "angle" : "number", scale, change);
  if (value.color) return picker(label, change);
  if ("bool" in value) {
    const box = element("input", { type: "checkbox", ariaLabel: label, onchange: () => change({ bool: box.checked }) });
    return { beside: [box], below: [], show: ({ bool = false }) => (box.checked = bool) };
  }
  if (value.vector) {
    const asList = (/** @type {Value} */ it) => ({ list: numbersOf(it).map((number) => ({ number })) });
    const axis = (/** @type {Value} */ _, /** @type {number} */ at, /** @type {Take} */ change) =>
      slider(`${label}.${"xyz"[at]}`, "number", scale, change);
    const { parts, show } = each(asList(value).list, (list) => change({ vector: numbersOf(list) }), axis);
    return { beside: [], below: parts.map((it, at) => labelled("xyz"[at], it, "part")), show: (it) => show(asList(it)) };
  }
  const text = element("span", { className: "other" }, value.other ?? `a list of ${value.list?.length}`);
  return (value.list && listControl(label, value.list, scale, change)) ?? { beside: [text], below: [], show() {} };
}

export class Params {
  /**
   * @param {HTMLElement} parent
   * @param {(name: string, value: Value | null) => void} send
   */
  constructor(parent, send) {
    this.parent = parent;
    this.send = send;
    /** @type {Map<string, {shape: string, node: HTMLElement, show: Take}>} */
    this.rows = new Map();
  }

  /**
   * A control is kept while its shape and range hold, so that a drag outlives a reload.
   * @param {Param[]} params
   * @param {boolean} isSettled Whether these values take in every change that has been made here.
   */
  show(params, isSettled) {
    const before = this.rows;
    this.rows = new Map();
    for (const param of params) {
      const scale = scaleOf(param);
      const form = JSON.stringify(param.value, (_, it) => (["number", "boolean"].includes(typeof it) ? 0 : it));
      const shape = form + JSON.stringify(scale);
      const kept = before.get(param.name);
      const row = kept?.shape === shape ? kept : { shape, ...this.make(param, scale) };
      if (isSettled || row !== kept) row.show(param.value);
      row.node.classList.toggle("moved", param.moved);
      this.rows.set(param.name, row);
    }
    const hint = "Declare one, as in `param reach = 9 in 1..40`, and it gets a slider here.";
    const nodes = [...this.rows.values()].map((row) => row.node);
    if (nodes.length === 0) nodes.push(element("p", { className: "hint" }, ...words(hint)));
    [...this.parent.children].forEach((child) => nodes.includes(/** @type {HTMLElement} */ (child)) || child.remove());
    nodes.forEach((node, at) => this.parent.children[at] === node || this.parent.insertBefore(node, this.parent.children[at]));
  }

  /**
   * @param {Param} param
   * @param {Scale} scale
   * @returns {{node: HTMLElement, show: Take}}
   */
  make({ name, value }, scale) {
    const made = control(name, value, scale, (to) => [made.show(to), this.send(name, to)]);
    const undo = element("button", { className: "quiet undo", title: "Back to the value in the file" }, "reset");
    undo.onclick = () => this.send(name, null);
    return { node: labelled(name, { ...made, beside: [undo, ...made.beside] }, "param"), show: made.show };
  }
}
