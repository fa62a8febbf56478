// @ts-check
// Asks for each frame when it is ready for one, shows the state, and sends what the user does.

import { brief, byId, element, slide, words } from "./dom.js";
import { Params } from "./params.js";
import { Plots } from "./plot.js";

/**
 * @typedef {{error: boolean, message: string, hint?: string, line?: number, quote?: string[]}} Fault
 * @typedef {{params: import("./params.js").Param[], warnings: Fault[], seed: string, device: string, ended: boolean,
 *   orbit: number[] | null}} Live
 * @typedef {{file: string, playing: boolean, speed: number | null, stopped: boolean, stale: boolean, faults: Fault[],
 *   notice: [number, string], renders: [string, number][], live?: Live}} State
 * @typedef {import("./plot.js").Sample & {width: number, height: number, rate: number}} Frame
 * @typedef {{do: string, name?: string, [more: string]: unknown}} Action
 */

const headers = { "X-Token": document.querySelector("meta[name=token]")?.getAttribute("content") ?? "" };
const params = new Params(byId("params"), (name, value) => send({ do: "set", name, value }));
const plots = new Plots(byId("plots"));
/** The last notch of the speed slider, which is as fast as it goes. */
const FASTEST = 7;
const DEGREES_PER_PIXEL = 0.4;

/** @type {State | undefined} */
let state;
/** @type {Action[]} The first is on its way. */
const outbox = [];

/**
 * Actions go one at a time, and each is answered once it has been carried out. So a slider that outruns the
 * simulation skips values, and never falls behind.
 * @param {Action} action
 */
async function send(action) {
  const last = outbox.length > 1 ? outbox[outbox.length - 1] : undefined;
  if (["set", "speed", "orbit"].includes(action.do) && last?.do === action.do && last.name === action.name) outbox.pop();
  if (outbox.push(action) > 1) return;
  for (; outbox.length > 0; outbox.shift()) {
    // New rules are tried with a step, so a slider that moved more often would hurry the run.
    const rest = new Promise((later) => setTimeout(later, outbox[0].do === "set" ? 40 : 0));
    await fetch("act", { method: "POST", headers, body: JSON.stringify(outbox[0]) }).catch(() => {});
    await rest;
  }
  // The state that shows the last of them may have come while they were pending.
  setTimeout(() => state && showState(state), 150);
}

/**
 * @param {Frame} frame
 * @param {Uint8ClampedArray<ArrayBuffer>} pixels
 */
function showFrame(frame, pixels) {
  const [picture, { width, height }] = [byId("picture"), frame];
  if (picture.width !== width || picture.height !== height) {
    Object.assign(picture, { width, height }).style.setProperty("--aspect", width / height);
  }
  picture.getContext("2d").putImageData(new ImageData(pixels, width, height), 0, 0);
  byId("steps").textContent = brief(frame.step);
  byId("rate").textContent = state?.playing && frame.rate ? `${brief(+frame.rate.toPrecision(3))} steps/s` : "";
  plots.add(frame);
}

/** Lights the room with the picture's own colours. It follows slowly, so that it never flickers. */
function showAmbience() {
  const pen = Object.assign(byId("ambience").getContext("2d"), { filter: "blur(3px)", globalAlpha: 0.3 });
  if (byId("picture").width > 0) pen.drawImage(byId("picture"), 0, 0, pen.canvas.width, pen.canvas.height);
}

/**
 * @param {Fault} fault
 * @returns {HTMLElement}
 */
function faultCard({ error, message, hint, line, quote }) {
  const card = element("div", { className: error ? "fault error" : "fault" }, element("h3", {}, ...words(message)));
  if (quote) card.append(element("pre", {}, element("span", {}, `${line}`), quote[0], element("mark", {}, quote[1]), quote[2]));
  if (hint) card.append(element("p", {}, ...words(hint)));
  return card;
}

/** @param {State} next */
function showState(next) {
  const [before, { file, playing, speed, stopped, stale, faults, notice, renders, live }] = [state, next];
  state = next;
  const isRunning = playing && !stopped && live?.ended === false;
  const doing = stopped ? "stopped" : live?.ended ? "ended" : playing ? "running" : "paused";
  document.title = `${file} · Morphogen`;
  document.body.className = `${isRunning ? "playing" : ""} ${stale || stopped ? "faulty" : ""}`;
  byId("file").textContent = file;
  byId("status").textContent = live ? `${doing} on ${live.device}` : "waiting for a sound scenario";
  if (!isRunning) byId("rate").textContent = "";
  if (outbox.length === 0) showSpeed(speed ? Math.log2(speed) : FASTEST);

  const shown = stale ? faults : [...faults, ...(live?.warnings ?? [])];
  const footnote = stale && live ? [element("p", {}, "The last good version is still running.")] : [];
  byId("faults").hidden = shown.length === 0;
  if (byId("faults").dataset.shown !== JSON.stringify(shown)) byId("faults").replaceChildren(...shown.map(faultCard), ...footnote);
  byId("faults").dataset.shown = JSON.stringify(shown);
  if (before && notice[0] !== before.notice[0]) {
    byId("notice").replaceChildren(...words(notice[1]));
    byId("notice").animate({ opacity: [1, 1, 0], offset: [0, 0.85, 1] }, 1200 + 50 * notice[1].length);
  }

  const bar = (/** @type {[string, number]} */ [path, percent]) => [
    element("div", { className: "row" }, element("span", {}, path), `${percent}%`),
    element("progress", { max: 100, value: percent }),
  ];
  byId("renders").replaceChildren(...renders.flatMap(bar));
  byId("gif").textContent = renders.length > 0 ? "Cancel render" : "Render GIF";
  byId("write").disabled = !live?.params.some((param) => param.moved);
  byId("picture").classList.toggle("orbits", Boolean(live?.orbit));
  if (!live) return;
  params.show(live.params, outbox.length === 0);
  if (document.activeElement !== byId("seed")) byId("seed").value = live.seed;
}

/** @param {number} notch */
function showSpeed(notch) {
  slide(byId("speed"), notch);
  byId("times").textContent = notch >= FASTEST ? "max" : `${["⅛", "¼", "½"][notch + 3] ?? 2 ** notch}×`;
}

async function follow() {
  for (let seen = [0, 0]; ; ) {
    try {
      const response = await fetch(`next?frame=${seen[0]}&state=${seen[1]}`, { headers });
      // Another `watch` has this port now, and its page has another token.
      if (response.status === 403) return location.reload();
      const bytes = new Uint8ClampedArray(await response.arrayBuffer());
      const end = bytes.indexOf(10);
      const news = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
      seen = news.seen;
      if (news.state) showState(news.state);
      if (news.frame) showFrame(news.frame, bytes.subarray(end + 1));
      // A hidden page asks for nothing, so nothing is painted for it.
      while (document.hidden) await new Promise((shown) => addEventListener("visibilitychange", shown, { once: true }));
    } catch {
      [seen, document.body.className, byId("status").textContent] = [[0, 0], "offline", "disconnected"];
      await new Promise((later) => setTimeout(later, 500));
    }
  }
}

byId("play").onclick = () => send({ do: "play", on: !state?.playing });
byId("reseed").onclick = () => send({ do: "seed" });
byId("seed").onchange = () => [send({ do: "seed", seed: byId("seed").value }), byId("seed").blur()];
byId("gif").onclick = () => send({ do: state?.renders.length ? "cancel" : "gif" });
for (const id of ["step", "restart", "still", "write"]) byId(id).onclick = () => send({ do: id });
byId("speed").oninput = () => {
  const notch = +byId("speed").value;
  showSpeed(notch);
  send({ do: "speed", times: notch >= FASTEST ? null : 2 ** notch });
};
byId("picture").onpointerdown = (/** @type {PointerEvent} */ down) => {
  const [picture, from] = [byId("picture"), state?.live?.orbit];
  if (!from) return;
  picture.setPointerCapture(down.pointerId);
  picture.onlostpointercapture = () => (picture.onpointermove = null);
  picture.onpointermove = (/** @type {PointerEvent} */ { clientX, clientY }) => {
    const moved = [down.clientX - clientX, clientY - down.clientY];
    send({ do: "orbit", by: from.map((degrees, axis) => Math.round(10 * (degrees + moved[axis] * DEGREES_PER_PIXEL)) / 10) });
  };
};
byId("picture").ondblclick = () => state?.live?.orbit && send({ do: "orbit", by: [0, 0] });
addEventListener("keydown", (event) => {
  const id = { " ": "play", ".": "step", r: "restart", n: "reseed", s: "still" }[event.key];
  const isTaken = /** @type {Element} */ (event.target).matches(event.key === " " ? "button, input:not([type=range])" : ".number");
  if (!id || isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  byId(id).click();
});
setInterval(showAmbience, 200);
follow();
