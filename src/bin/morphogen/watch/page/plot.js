// @ts-check
// The counts and measures so far: the counts in one chart, and a small one for each measure.

import { brief, element } from "./dom.js";

/**
 * @typedef {[string, number | null][]} Columns
 * @typedef {{step: number, run: number, counts: Columns, measures: Columns}} Sample
 * @typedef {{canvas: HTMLCanvasElement, columns: number[], fromZero: boolean}} Chart
 */

const COLOURS = ["#fc8961", "#6cb8ff", "#7be0a8", "#e060a8", "#f5d76e", "#a98bff", "#5fd6d6", "#c9c3d8"];
/** When there are this many samples, every other one is dropped. */
const MOST_SAMPLES = 600;
/** Of counts, and of measures. */
const MOST_LINES = 16;

export class Plots {
  /** @param {HTMLElement} parent */
  constructor(parent) {
    this.parent = parent;
    this.key = "";
    this.drawn = 0;
    /** The steps between the samples that are kept. */
    this.gap = 0;
    /** @type {{step: number, values: (number | null)[]}[]} */
    this.samples = [];
    /** @type {Chart[]} */
    this.charts = [];
    /** @type {HTMLElement[]} */
    this.figures = [];
  }

  /** @param {Sample} sample */
  add({ step, run, counts, measures }) {
    [counts, measures] = [counts.slice(0, MOST_LINES), measures.slice(0, MOST_LINES)];
    const columns = [...counts, ...measures];
    const key = JSON.stringify([run, columns.map(([name]) => name)]);
    if (key !== this.key) this.layOut(key, counts, measures);
    // The last sample is always the latest, however near the one before.
    const [before, last] = this.samples.slice(-2);
    if (last && last.step - before.step < this.gap) this.samples.pop();
    this.samples.push({ step, values: columns.map(([, value]) => value) });
    if (this.samples.length >= MOST_SAMPLES) {
      this.samples = this.samples.filter((_, at) => at % 2 === 0 || at === MOST_SAMPLES - 1);
      this.gap = (step - this.samples[0].step) / this.samples.length;
    }
    this.drawn ||= setTimeout(() => this.draw(), 100);
  }

  /**
   * @param {string} key
   * @param {Columns} counts
   * @param {Columns} measures
   */
  layOut(key, counts, measures) {
    [this.key, this.gap, this.samples, this.charts, this.figures] = [key, 0, [], [], []];
    const chart = (/** @type {Columns} */ columns, /** @type {boolean} */ fromZero) => {
      const canvas = element("canvas", { className: fromZero ? "tall" : "" });
      this.charts.push({ canvas, fromZero, columns: columns.map((_, at) => this.figures.length + at) });
      const rows = columns.map(([name]) => {
        const [dot, figure] = [element("i"), element("span")];
        dot.style.background = COLOURS[(this.figures.push(figure) - 1) % COLOURS.length];
        return element("div", { className: "row" }, element("span", { title: name }, dot, name), figure);
      });
      return [element("div", { className: "legend" }, ...rows), canvas];
    };
    this.parent.replaceChildren(
      ...(counts.length ? [element("h2", {}, "Counts"), ...chart(counts, true)] : []),
      ...(measures.length ? [element("h2", {}, "Measures"), ...measures.flatMap((it) => chart([it], false))] : []),
    );
  }

  draw() {
    this.drawn = 0;
    const [first, last] = [this.samples[0], this.samples[this.samples.length - 1]];
    this.figures.forEach((figure, at) => (figure.textContent = brief(last.values[at])));
    for (const { canvas, columns, fromZero } of this.charts) {
      const values = this.samples.flatMap((it) => columns.flatMap((column) => it.values[column] ?? []));
      const [lo, hi] = [Math.min(...values, fromZero ? 0 : Infinity), Math.max(...values)];
      // Counts that never change make no chart.
      const isFlat = (/** @type {number} */ column) => this.samples.every((it) => it.values[column] === last.values[column]);
      canvas.hidden = fromZero && columns.every(isFlat);
      const width = (canvas.width = canvas.clientWidth * devicePixelRatio);
      const height = (canvas.height = canvas.clientHeight * devicePixelRatio);
      const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
      const x = (/** @type {number} */ step) => (width * (step - first.step)) / (last.step - first.step || 1);
      const y = (/** @type {number} */ value) => height * (0.94 - 0.84 * (hi > lo ? (value - lo) / (hi - lo) : 0.5));
      [pen.lineWidth, pen.lineJoin] = [1.5 * devicePixelRatio, "round"];
      for (const column of columns) {
        const colour = COLOURS[column % COLOURS.length];
        pen.beginPath();
        this.samples.forEach(({ step, values }) => values[column] === null || pen.lineTo(x(step), y(values[column])));
        [pen.strokeStyle, pen.fillStyle] = [colour, `${colour}14`];
        pen.stroke();
        pen.lineTo(width, height);
        pen.lineTo(0, height);
        pen.fill();
      }
    }
  }
}
