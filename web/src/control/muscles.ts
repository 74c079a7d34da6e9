/** What each muscle can do at this instant, by MuJoCo's own force curves. */

import type { MuscleConstants } from "../manifest";
import type { View } from "../physics/view";

/** The share of its peak force that a muscle has at `length`, in optimal lengths. */
export function forceLength(length: number, shortest: number, longest: number): number {
  const away = Math.min(Math.max((1 - length) / (1 - shortest), (length - 1) / (longest - 1)), 1);
  return away < 0.5 ? 1 - 2 * away * away : 2 * (1 - away) * (1 - away);
}

/** The same at `speed`, as a share of the top speed; negative when shortening. */
export function forceVelocity(speed: number, lengtheningGain: number): number {
  const extra = lengtheningGain - 1;
  const left = Math.max(speed <= 0 ? speed + 1 : extra - speed, 0);
  return speed <= 0 ? left * left : lengtheningGain - (left * left) / extra;
}

export function passiveForce(length: number, longest: number, atLongest: number): number {
  const stretch = Math.max((2 * (length - 1)) / (longest - 1), 0);
  return atLongest * (stretch < 1 ? (stretch * stretch) / 2 : stretch - 0.5);
}

/**
 * One fighter's muscles: the pairs, then the left leg's, then the right's. Within a tick, lengths and
 * levers are one physics step old. This runs at every step, so results go into arrays that are reused.
 */
export class Muscles {
  readonly constants: MuscleConstants;
  readonly count: number;
  /** The hinges that have a pair. */
  readonly paired: number[];
  readonly firstLegMuscle: number;
  readonly perLeg: number;
  readonly pairLeversM: Float64Array;
  readonly optimalLengthM: Float64Array;
  readonly onSeconds: Float64Array;
  readonly offSeconds: Float64Array;
  /** After `pull`, a muscle pulls with `activeN * activation + passiveN`. */
  readonly activeN: Float64Array;
  readonly passiveN: Float64Array;
  /** After `pull` or `stretch`, torque for each newton: (side, the leg's hinges, the leg's muscles). */
  readonly legLeversM: Float64Array;

  private readonly slackM: Float64Array;
  private readonly curves: Record<"shortest" | "longest" | "topSpeed" | "passive" | "gain", Float64Array>;
  /** Where each of `legLeversM` lies in the tendons' Jacobian, or -1. */
  private readonly entries: Int32Array;
  private readonly stretches: Float64Array;

  constructor(private readonly view: View) {
    const { model } = view.world;
    const { legHinges, hingeSpeeds, muscles: constants } = view.constants;
    const [first, count] = [view.actuators[0], constants.names.length];
    const column = (table: ArrayLike<number>, index: number) =>
      Float64Array.from({ length: count }, (_, i) => table[((first + i) * table.length) / model.nu + index]);
    const [low, high, , , shortest, longest, topSpeed, passive, gain] = Array.from(
      { length: 9 },
      (_, index) => column(model.actuator_gainprm, index),
    );
    const [shortestM, longestM] = [0, 1].map((end) => column(model.actuator_lengthrange, end));
    this.constants = constants;
    this.count = count;
    this.curves = { shortest, longest, topSpeed, passive, gain };
    this.onSeconds = column(model.actuator_dynprm, 0);
    this.offSeconds = column(model.actuator_dynprm, 1);
    this.optimalLengthM = low.map((_, i) => (longestM[i] - shortestM[i]) / (high[i] - low[i]));
    this.slackM = low.map((_, i) => shortestM[i] - low[i] * this.optimalLengthM[i]);

    this.paired = constants.paired;
    this.firstLegMuscle = 2 * this.paired.length;
    this.perLeg = (count - this.firstLegMuscle) / legHinges.length;
    this.pairLeversM = column(model.actuator_gear, 0)
      .slice(0, this.firstLegMuscle)
      .map((gear) => -gear);
    const tendons = column(model.actuator_trnid, 0).slice(this.firstLegMuscle);
    const entry = (tendon: number, hinge: number) => {
      const row = model.ten_J_rowadr[tendon];
      const at = model.ten_J_colind.indexOf(view.firstDof + hingeSpeeds[0] + hinge, row);
      return at < row + model.ten_J_rownnz[tendon] ? at : -1;
    };
    this.entries = Int32Array.from(
      legHinges.flatMap((hinges, side) => {
        const own = [...tendons.subarray(side * this.perLeg, (side + 1) * this.perLeg)];
        return hinges.flatMap((hinge) => own.map((tendon) => entry(tendon, hinge)));
      }),
    );
    this.legLeversM = new Float64Array(this.entries.length);
    this.activeN = new Float64Array(count);
    this.passiveN = new Float64Array(count);
    this.stretches = new Float64Array(count);
  }

  /** Bring `activeN`, `passiveN` and `legLeversM` up to date. */
  pull(): void {
    const { optimalLengthM } = this;
    const { world, actuators } = this.view;
    const { shortest, longest, topSpeed, passive, gain } = this.curves;
    const lengthM = world.field("actuator_length");
    const speedMS = world.field("actuator_velocity");
    for (let i = 0; i < this.count; i++) {
      const actuator = actuators[0] + i;
      const length = (lengthM[actuator] - this.slackM[i]) / optimalLengthM[i];
      const speed = speedMS[actuator] / (optimalLengthM[i] * topSpeed[i]);
      const peakN = world.peakForceN(actuator);
      this.activeN[i] =
        peakN * (forceLength(length, shortest[i], longest[i]) * forceVelocity(speed, gain[i]));
      this.passiveN[i] = peakN * passiveForce(length, longest[i], passive[i]);
    }
    this.readLegLevers();
  }

  /** How much a small turn of the hinges lengthens each muscle, in optimal lengths. */
  stretch(turnRad: Float64Array): Float64Array {
    const { stretches, perLeg, firstLegMuscle, legLeversM } = this;
    const { legHinges } = this.view.constants;
    for (let i = 0; i < firstLegMuscle; i++)
      stretches[i] = -this.pairLeversM[i] * turnRad[this.paired[i >> 1]];
    stretches.fill(0, firstLegMuscle);
    this.readLegLevers();
    for (let side = 0, at = 0; side < legHinges.length; side++) {
      const first = firstLegMuscle + side * perLeg;
      for (let row = 0; row < legHinges[side].length; row++) {
        const turn = turnRad[legHinges[side][row]];
        for (let i = 0; i < perLeg; i++) stretches[first + i] -= turn * legLeversM[at++];
      }
    }
    for (let i = 0; i < this.count; i++) stretches[i] /= this.optimalLengthM[i];
    return stretches;
  }

  private readLegLevers(): void {
    const { entries, legLeversM } = this;
    if (!this.perLeg) return;
    const jacobian = this.view.world.field("ten_J");
    for (let at = 0; at < entries.length; at++) legLeversM[at] = entries[at] < 0 ? 0 : -jacobian[entries[at]];
  }
}
