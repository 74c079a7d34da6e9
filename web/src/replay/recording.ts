/** The recording that brain/report/replay.py packs into the report, unpacked for the view and the charts. */

import { MathUtils, type Object3D } from "three";
import { History, type Moment } from "../brain/history";
import { peakOrder } from "../brain/signals";
import type { ChartSettings } from "../manifest";
import type { Rows } from "../ui/brain/heatmap";
import { neuronRows } from "../ui/brain/rows";
import type { Overlay, Performer } from "../view/cast";
import { placeBetween, type Snapshot } from "../view/poses";

/** The recording has a target's place, but not its size. */
const TARGET_RADIUS_M = 0.05;

/** The strings are base64, with a row of whole numbers for each tick. */
interface Segment {
  title: string;
  event: { kind: string; seconds: number; newtons: number; headingDeg: number };
  target: number[];
  millimetres: string;
  quaternions: string;
  effort: string;
  activation: string;
  /** For each layer, with a row for every `stride` ticks. */
  responses: string[];
  forecast: number[];
  modes: string[];
}

export interface Recording {
  look: Performer["look"];
  charts: ChartSettings;
  bodies: string[];
  eventTick: number;
  layers: { label: string; width: number; stride: number }[];
  opening: { segment: number; layer: number; tick: number };
  segments: Segment[];
}

function unpack(
  base64: string,
  Whole: typeof Uint8Array | typeof Int16Array,
  width: number,
  decode: (whole: number) => number,
): (row: number) => Float32Array {
  const { buffer } = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const values = Float32Array.from(new Whole(buffer), decode);
  return (row) => values.subarray(row * width, (row + 1) * width);
}

/** One segment. Ticks may have a fraction. */
export class Take {
  readonly history: History;
  private readonly snapshots: Snapshot[];

  constructor(
    private readonly recording: Recording,
    readonly segment: Segment,
  ) {
    const { bodies, charts, layers, eventTick } = recording;
    const { event, forecast, modes } = segment;
    const xpos = unpack(segment.millimetres, Int16Array, 3 * bodies.length, (whole) => whole / 1000);
    const xquat = unpack(segment.quaternions, Int16Array, 4 * bodies.length, (whole) => whole / 32767);
    const effort = unpack(segment.effort, Uint8Array, charts.joints.length, (byte) => byte / 255);
    const activation = unpack(segment.activation, Uint8Array, charts.muscles.length, (byte) => byte / 255);
    const response = (byte: number) => (charts.litAbove * (byte + 0.5)) / (255.5 - byte);
    const responses = layers.map(({ width }, i) => unpack(segment.responses[i], Uint8Array, width, response));
    this.snapshots = forecast.map((_, tick) => ({ xpos: xpos(tick), xquat: xquat(tick) }));
    this.history = new History(forecast.length);
    for (const [tick, mode] of modes.entries()) {
      if (tick === eventTick && event.newtons) this.history.mark("blow", "push");
      if (tick === eventTick && event.kind === "technique") this.history.mark("press", "press");
      this.history.add({
        neurons: layers.map(({ stride }, i) => responses[i](Math.floor(tick / stride))),
        joints: effort(tick),
        muscles: Float32Array.from(charts.muscles, ({ index }) => activation(tick)[index]),
        forecast: forecast[tick],
        surviving: mode === "survive",
      });
    }
  }

  get lastTick(): number {
    return this.snapshots.length - 1;
  }

  /** Since the event. */
  seconds(tick: number): number {
    return (tick - this.recording.eventTick) * this.recording.charts.tickSeconds;
  }

  neurons(layer: number): Rows {
    const responses = (moment: Moment) => moment.neurons[layer];
    return neuronRows(
      peakOrder(this.history.moments.map(responses)),
      responses,
      this.recording.charts.litAbove,
    );
  }

  place(object: Object3D, body: string, tick: number): void {
    const [earlier, later] = [Math.floor(tick), Math.ceil(tick)].map((whole) => this.snapshots[whole]);
    placeBetween(object, earlier, later, this.recording.bodies.indexOf(body), tick % 1);
  }

  overlay(tick: number): Overlay {
    const { event, target } = this.segment;
    const { joints } = this.history.moments[Math.floor(tick)];
    const seconds = this.seconds(tick);
    const effort = [
      this.recording.look.glows.flatMap(({ hinges }, joint) => hinges.map(() => joints[joint])),
    ];
    if (seconds < 0) return { effort };
    const bearing = MathUtils.degToRad(event.headingDeg);
    const aiming = target.length > 0 && seconds <= event.seconds;
    return {
      effort,
      target: aiming ? { position: target, radius: TARGET_RADIUS_M, state: "waiting" } : undefined,
      shove: event.newtons ? { newtons: event.newtons, bearing, ageSeconds: seconds } : undefined,
    };
  }
}
