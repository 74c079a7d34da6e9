/** From wanted joint torques to muscle excitations. Here coordination is solved, not learnt. */

import { clamp, type Vector } from "../geometry";
import type { DriveSettings } from "../policy/drive";
import { BoundedLeastSquares } from "./least-squares";
import type { Muscles } from "./muscles";

/** This runs at every physics step, so it makes no arrays: each result lasts until the next call. */
export class Allocator {
  private readonly leg: BoundedLeastSquares;
  /** (side, the leg's hinges). */
  private readonly weights: number[][];
  private readonly low: Float64Array;
  private readonly high: Float64Array;
  private readonly rising: Float64Array;
  private readonly falling: Float64Array;
  private readonly result: Float64Array;
  private readonly dear: Float64Array;

  constructor(
    private readonly muscles: Muscles,
    private readonly legHinges: number[][],
    private readonly settings: DriveSettings,
  ) {
    const { count, perLeg, paired } = muscles;
    const { legErrorNm, tiny, stepIterations } = muscles.constants;
    this.leg = new BoundedLeastSquares(legErrorNm.length, perLeg, settings.effortCost, tiny, stepIterations);
    // The real muscles answer for the hinges that have no pair. Pairs then make up their own hinges.
    this.weights = legHinges.map((hinges) =>
      hinges.map((hinge, row) => Number(!paired.includes(hinge)) / legErrorNm[row]),
    );
    this.low = new Float64Array(count);
    this.high = new Float64Array(count);
    this.rising = new Float64Array(count);
    this.falling = new Float64Array(count);
    this.result = new Float64Array(count);
    this.dear = new Float64Array(perLeg);
  }

  /** The activations that would give `torqueNm`, with all the time to reach them. It uses up `torqueNm`. */
  settled(torqueNm: Float64Array, rest: number, duals: Vector): Float64Array {
    this.low.fill(0);
    this.high.fill(1);
    this.activations(
      torqueNm,
      rest,
      this.result.fill(rest),
      duals,
      this.muscles.constants.settlingIterations,
    );
    return this.result;
  }

  /**
   * The excitations that take the activations `now` nearest to `torqueNm` within the horizon. It uses up
   * `torqueNm`. A muscle lets go slowly, so a quick reversal comes from its opponent pulling harder meanwhile.
   */
  excitations(torqueNm: Float64Array, now: Float64Array, duals: Vector): Float64Array {
    const { muscles, rising, falling, result } = this;
    const { tone } = this.settings;
    const { horizonSeconds, stepIterations } = muscles.constants;
    for (let i = 0; i < muscles.count; i++) {
      const sluggishness = 0.5 + 1.5 * clamp(now[i], 0, 1);
      rising[i] = horizonSeconds / (muscles.onSeconds[i] * sluggishness);
      falling[i] = (horizonSeconds * sluggishness) / muscles.offSeconds[i];
      this.low[i] = now[i] * (1 - falling[i]);
      this.high[i] = now[i] + rising[i] * (1 - now[i]);
    }
    this.activations(torqueNm, tone, now, duals, stepIterations);
    for (let i = 0; i < muscles.count; i++) {
      const change = result[i] - now[i];
      result[i] = clamp(now[i] + change / (change > 0 ? rising[i] : falling[i]), 0, 1);
    }
    return result;
  }

  /** Fill `result` with activations, within the bounds and near `rest`, that give `wantedNm`. */
  private activations(
    wantedNm: Float64Array,
    rest: number,
    start: Float64Array,
    duals: Vector,
    iterations: number,
  ): void {
    const { muscles, leg, low, high, result, dear } = this;
    const { perLeg, legLeversM, activeN, passiveN } = muscles;
    muscles.pull();
    for (let side = 0; perLeg && side < this.legHinges.length; side++) {
      const hinges = this.legHinges[side];
      const first = muscles.firstLegMuscle + side * perLeg;
      const firstRow = side * hinges.length;
      for (let i = 0; i < perLeg; i++) {
        // The solver charges the same for every unknown, so a strained muscle's is given a smaller unit.
        const began = start[first + i];
        dear[i] = Math.sqrt(1 + this.settings.strainCost * began * began * Math.max(began, 0));
        leg.rest[i] = dear[i] * rest;
        leg.low[i] = dear[i] * low[first + i];
        leg.high[i] = dear[i] * high[first + i];
        leg.start[i] = dear[i] * began;
      }
      for (let row = 0; row < hinges.length; row++) {
        const weight = this.weights[side][row];
        for (let i = 0, at = (firstRow + row) * perLeg; i < perLeg; i++, at++) {
          leg.matrix[row * perLeg + i] = (legLeversM[at] * activeN[first + i] * weight) / dear[i];
          wantedNm[hinges[row]] -= legLeversM[at] * passiveN[first + i];
        }
        leg.wanted[row] = wantedNm[hinges[row]] * weight;
        leg.duals[row] = duals[firstRow + row];
      }

      const levels = leg.solve(iterations);
      for (let i = 0; i < perLeg; i++) levels[i] /= dear[i];
      result.set(levels, first);
      for (let row = 0; row < hinges.length; row++) {
        duals[firstRow + row] = leg.duals[row];
        for (let i = 0, at = (firstRow + row) * perLeg; i < perLeg; i++, at++) {
          wantedNm[hinges[row]] -= legLeversM[at] * activeN[first + i] * levels[i];
        }
      }
    }
    this.shareInPairs(wantedNm, rest);
  }

  /** For each pair, the least activations, within bounds, that come nearest to its hinge's torque. */
  private shareInPairs(wantedNm: Float64Array, rest: number): void {
    const { low, high, result } = this;
    const { paired, pairLeversM, activeN, passiveN, constants } = this.muscles;
    for (let pair = 0; pair < paired.length; pair++) {
      const plus = 2 * pair;
      const minus = plus + 1;
      let shortNm = wantedNm[paired[pair]];
      for (let i = plus; i <= minus; i++) {
        result[i] = clamp(rest, low[i], high[i]);
        shortNm -= pairLeversM[i] * (passiveN[i] + activeN[i] * result[i]);
      }
      const puller = shortNm > 0 ? plus : minus;
      const gainNm = Math.max(activeN[puller] * Math.abs(pairLeversM[puller]), constants.feebleNm);
      result[puller] = Math.min(result[puller] + Math.abs(shortNm) / gainNm, high[puller]);
    }
  }
}
