/** Measures the neurons at rest and in each move, as `nakmuay brain` does, on a fighter that nobody sees. */

import type { Fighter } from "../fighter";
import type { BrainSettings, ChartSettings } from "../manifest";
import { columnMeans, peakOrder, type Rest, response, restOf, strongest } from "./signals";

/** A technique's name or, with null, a shove from the front, which stands in where there are no buttons. */
export type Move = string | null;

/** How one layer answers a move. Both lists hold every neuron. */
export interface Answer {
  /** By mean response, greatest first. */
  ranked: number[];
  byPeak: number[];
}

/** Work that can be put down at each `yield`. */
type Sliced<Result> = Generator<void, Result>;

type Subject = Pick<Fighter, "reset" | "step" | "press" | "shove" | "layerOutputs">;

export class Survey {
  /** By layer, from 0. Undefined until it has been measured. */
  rest: Rest[] | undefined;
  readonly answers = new Map<Move, Answer[]>();

  /** The survey resets `twin` at will. */
  constructor(
    private readonly twin: Subject,
    private readonly settings: Omit<BrainSettings, keyof ChartSettings | "counts">,
  ) {}

  /** Fills in `rest` and the move's `answers`, a tick at a time. Only one of these may be under way. */
  *measure(move: Move): Sliced<void> {
    const { twin, settings } = this;
    this.rest ??= yield* this.measureRest();
    yield* this.settle();
    if (move === null) twin.shove(settings.shoveN, 0);
    else twin.press(move, "middle", "air");
    const layers = yield* this.record(settings.responseTicks);
    const answers: Answer[] = [];
    for (const [layer, rest] of this.rest.entries()) {
      const responses = layers[layer].map((outputs) => response(outputs, rest));
      answers.push({ ranked: strongest(columnMeans(responses)), byPeak: peakOrder(responses) });
      yield;
    }
    this.answers.set(move, answers);
  }

  private *measureRest(): Sliced<Rest[]> {
    yield* this.settle();
    const rest: Rest[] = [];
    for (const outputs of yield* this.record(this.settings.quietTicks)) {
      rest.push(restOf(outputs, this.settings.spreadFloor));
      yield;
    }
    return rest;
  }

  private *settle(): Sliced<void> {
    this.twin.reset();
    yield* this.record(this.settings.settlingTicks);
  }

  /** Each layer's outputs at each tick. The first is from before any physics has run. */
  private *record(ticks: number): Sliced<Float32Array[][]> {
    const layers: Float32Array[][] = [];
    for (let tick = 0; tick < ticks; tick++) {
      const hidden = this.twin.layerOutputs;
      this.twin.step(hidden.pop());
      for (const [layer, outputs] of hidden.entries()) {
        layers[layer] ??= [];
        layers[layer].push(outputs);
      }
      yield;
    }
    return layers;
  }
}
