/** The report's replay: choose a segment and a layer, play, scrub, and turn the fighter. */

import { clamp } from "../geometry";
import { parsePythonJson } from "../manifest";
import { Charts } from "../ui/brain/charts";
import { element, setText } from "../ui/dom";
import { View } from "../view/view";
import { type Recording, Take } from "./recording";

const ORBIT_RAD_PER_PX = 0.008;

const recording = parsePythonJson<Recording>(element("recording").textContent);
const [segment, layer, speed] = ["segment", "layer", "speed"].map(element<HTMLSelectElement>);
const slider = element<HTMLInputElement>("time");
const canvas = element<HTMLCanvasElement>("view");
const context = canvas.getContext("webgl2", { antialias: true, alpha: false });
// Without WebGL there is no fighter, but the charts still play.
const view = context && new View(canvas, context);
// One scale serves every segment, so that a shove's dip can be compared with the knockdown's.
const forecasts = recording.segments.flatMap(({ forecast }) => [
  Math.min(...forecast),
  Math.max(...forecast),
]);
const charts = new Charts(element("charts"), recording.charts, { forecasts });

let take = new Take(recording, recording.segments[recording.opening.segment]);
let neurons = take.neurons(recording.opening.layer);
let tick = recording.opening.tick;
let playing = false;
let lastMs: number | undefined;
let requested = false;

function frame(nowMs: number): void {
  const seconds = playing ? (nowMs - (lastMs ?? nowMs)) / 1000 : 0;
  lastMs = playing ? nowMs : undefined;
  requested = false;
  if (playing) show();
  if (playing) tick = (tick + (seconds * Number(speed.value)) / recording.charts.tickSeconds) % take.lastTick;
  const cursor = Math.floor(tick);
  view?.follow(playing ? seconds : Infinity);
  view?.render(take.overlay(tick));
  charts.draw({ history: take.history, neurons, replay: { event: recording.eventTick, cursor } });
  Object.assign(slider, { max: take.lastTick, value: cursor });
  const since = take.seconds(cursor);
  setText(element("clock"), `${since < 0 ? "−" : "+"}${Math.abs(since).toFixed(2)} s`);
  setText(element("mode"), view ? `Mode: ${take.segment.modes[cursor]}` : "Drawing him needs WebGL 2.");
  setText(element("play"), playing ? "Pause" : "Play");
}

/** Pointer events can outrun the screen, so drawing waits for its next frame. */
function show(at = tick, play = playing): void {
  [tick, playing] = [clamp(at, 0, take.lastTick), play];
  if (!requested) requestAnimationFrame(frame);
  requested = true;
}

function load(): void {
  take = new Take(recording, recording.segments[segment.selectedIndex]);
  neurons = take.neurons(layer.selectedIndex);
  show();
}

function onDrag(target: HTMLElement, handle: (event: PointerEvent, movedPx: number) => void): void {
  let lastX = 0;
  target.addEventListener("pointerdown", (event) => {
    target.setPointerCapture(event.pointerId);
    lastX = event.clientX;
    // A finger that lands here may only mean to scroll the report, or to name a row.
    if (event.pointerType !== "touch") handle(event, 0);
  });
  target.addEventListener("pointermove", (event) => {
    if (!target.hasPointerCapture(event.pointerId)) return;
    handle(event, event.clientX - lastX);
    lastX = event.clientX;
  });
}

segment.append(...recording.segments.map(({ title }) => new Option(title)));
layer.append(...recording.layers.map(({ label }) => new Option(label)));
segment.selectedIndex = recording.opening.segment;
layer.selectedIndex = recording.opening.layer;
for (const menu of [segment, layer]) menu.addEventListener("change", load);
element("play").addEventListener("click", () => show(tick, !playing));
slider.addEventListener("input", () => show(slider.valueAsNumber, false));
element("watch-knockdown").addEventListener("click", () => {
  segment.selectedIndex = recording.segments.findIndex(({ event }) => event.kind === "knockdown");
  load();
  show(0, true);
});
for (const chart of element("charts").querySelectorAll("canvas")) {
  onDrag(chart, ({ offsetX }) =>
    show(Math.floor(((take.lastTick + 1) * offsetX) / chart.clientWidth), false),
  );
}
onDrag(canvas, (_, movedPx) => {
  view?.orbit.rotate(ORBIT_RAD_PER_PX * movedPx, 0);
  show();
});
view?.show({ fighters: [{ look: recording.look, place: (object, body) => take.place(object, body, tick) }] });
canvas.addEventListener("webglcontextrestored", () => show());
new ResizeObserver(() => show()).observe(canvas);
// A slow frame can deliver the scroll to a link and the jump back together, so only the last sighting counts.
new IntersectionObserver((seen) => playing && show(tick, seen.at(-1)?.isIntersecting)).observe(
  element("replay"),
);
