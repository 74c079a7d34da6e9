/** The fighter, as in fighter.py, with the same names and units. It runs in a browser or in Node. */

import { Controller } from "./control/controller";
import { MODES, type Mode } from "./control/state";
import type { StrikeResult } from "./control/strike";
import { add, clamp, scale, type Vector, zeros } from "./geometry";
import { throwCube, towardsHim } from "./physics/disturb";
import type { Watcher, World } from "./physics/world";
import type { Held } from "./policy/network";
import { type ClipInfo, FIRST_BUTTON, normalise, type Policy } from "./policy/policy";

export const HEIGHTS = ["low", "middle", "high"] as const;
export type Height = (typeof HEIGHTS)[number];
export type Surface = "air" | "bag";

export function heightInMetres({ strike }: ClipInfo, height: Height | number): number {
  if (!strike) return 0;
  const { heights } = strike;
  return typeof height === "number"
    ? clamp(height, heights[0], heights[2])
    : heights[HEIGHTS.indexOf(height)];
}

export class Fighter {
  readonly controller: Controller;
  /** Neurons that are held, until `reset`. */
  readonly held: Held = new Map();
  private shoves: { force: Vector; secondsLeft: number }[] = [];
  /** The presses that wait behind the one in the controller's slot. */
  private waiting: [clip: number, heightM: number, onProp: boolean][] = [];
  private readonly chest: number;

  constructor(
    readonly policy: Policy,
    readonly world: World,
  ) {
    this.controller = new Controller(policy, world);
    this.chest = world.id("body", "chest");
  }

  /** Stand him up afresh, at `phase` (0 to 1) of the rhythm. */
  reset(phase = 0): void {
    this.controller.reset(phase);
    this.shoves = [];
    this.waiting = [];
    this.held.clear();
  }

  /** Advance by one tick. `action` replaces the policy's; `watcher` is called at every physics step. */
  step(action: ArrayLike<number> = this.action, watcher?: Watcher): void {
    const { controller, world } = this;
    world.data.xfrc_applied.set(this.nextShoveForce(), 6 * this.chest);
    controller.tick(action, watcher);
    world.data.xfrc_applied.set(zeros(3), 6 * this.chest);
    controller.state.down ||= world.diverged;
    this.refillSlot();
  }

  get body(): string {
    return this.policy.body;
  }

  get techniques(): ClipInfo[] {
    return this.controller.library.infos.slice(FIRST_BUTTON);
  }

  clipOf(technique: string): number {
    const index = this.techniques.findIndex((info) => info.name === technique);
    if (index < 0) throw new Error(`This policy has no technique named ${technique}.`);
    return FIRST_BUTTON + index;
  }

  press(technique: string, height: Height | number = "middle", on: Surface = "air"): void {
    const clip = this.clipOf(technique);
    this.waiting.push([clip, heightInMetres(this.policy.clips[clip].info, height), on === "bag"]);
    this.refillSlot();
  }

  /** The presses that are waiting, the next one first. */
  get queue(): string[] {
    const clips = [this.controller.state.queuedClip, ...this.waiting.map(([clip]) => clip)];
    return clips.filter(Boolean).map((clip) => this.policy.clips[clip].info.name);
  }

  /** Forget the presses that are waiting. */
  cancel(): void {
    this.waiting = [];
    this.controller.state.queuedClip = 0;
  }

  get lastStrike(): StrikeResult | null {
    return this.controller.scorer.result();
  }

  /** Hold the stick, relative to his facing. (0, 0) lets go. */
  walk(forward: number, left: number): void {
    const push = Math.max(1, Math.hypot(forward, left));
    this.controller.state.stick = [forward / push, left / push];
  }

  /** Turn by pivoting steps, from -1 (to his right) to 1; 0 lets go. */
  turn(left: number): void {
    this.controller.state.turn = clamp(left, -1, 1);
  }

  /** Push the chest. `heading`, in degrees, is where the push comes from: 0 front, 90 his left. */
  shove(newtons: number, heading: number, seconds = this.world.constants.shoveSeconds): void {
    this.shoves.push({ force: scale(towardsHim(this.bearing(heading)), newtons), secondsLeft: seconds });
  }

  throwCube(kg: number, speed: number, heading: number): void {
    throwCube(this.world, kg, speed, this.bearing(heading));
  }

  get mode(): Mode {
    return MODES[this.controller.state.mode];
  }

  /** What the policy would see now, before normalising. */
  get observation(): Vector {
    return this.controller.observation();
  }

  /** What the policy would do now. */
  get action(): Float32Array {
    return this.policy.actor.outputs(this.inputs(), this.held);
  }

  /** `neurons` and then `action`, for the price of one. */
  get layerOutputs(): Float32Array[] {
    return this.policy.actor.activations(this.inputs(), this.held);
  }

  /** The outputs of the actor's hidden layers, for the current observation. */
  get neurons(): Float32Array[] {
    return this.layerOutputs.slice(0, -1);
  }

  /** The critic's value of the current observation. */
  get forecast(): number {
    return this.policy.critic.outputs(this.inputs())[0];
  }

  /** The size of each hinge's net torque, as a fraction of its servo's maximum, in the order of `constants.hinges`. */
  get effort(): Vector {
    const { hingeTorqueNm, constants } = this.world;
    return constants.maxTorqueNm.map((most, hinge) => Math.abs(hingeTorqueNm[hinge]) / most);
  }

  /** Muscle name -> its activation, from 0 to 1. Empty on the servo body. */
  get activations(): Record<string, number> {
    const { activation, constants } = this.world;
    return Object.fromEntries(constants.muscles.names.map((name, muscle) => [name, activation[muscle]]));
  }

  /** Make a muscle `strength` times as strong as a healthy one: 0 cuts it. It outlasts `reset`. */
  setStrength(muscle: string, strength: number): void {
    const { names, healthyForceN, maxStrength } = this.world.constants.muscles;
    const index = names.indexOf(muscle);
    if (index < 0) {
      throw new Error(
        `The ${this.body} body has no muscle named ${muscle}. It has: ${names.join(", ") || "none"}.`,
      );
    }
    if (!(strength >= 0 && strength <= maxStrength)) {
      throw new Error(`The strength of ${muscle} must be from 0 to ${maxStrength}, not ${strength}.`);
    }
    this.world.setPeakForce(index, strength * healthyForceN[index]);
  }

  /** Hold neurons of hidden layer 1 or 2, each at its own level. */
  silence(layer: number, neurons: number[], levels: ArrayLike<number>): void {
    const width = this.policy.actor.hiddenSizes[layer - 1];
    const held = this.held.get(layer) ?? new Float32Array(width).fill(Number.NaN);
    for (const [index, neuron] of neurons.entries()) held[neuron] = levels[index];
    this.held.set(layer, held);
  }

  private refillSlot(): void {
    const { controller, waiting } = this;
    if (controller.state.down) this.cancel();
    else if (!controller.state.queuedClip && waiting.length) {
      controller.press(...waiting[0]);
      waiting.shift();
    }
  }

  private inputs(): Float32Array {
    return normalise(this.policy, this.observation, this.world.constants.inputLimit);
  }

  private bearing(headingDeg: number): number {
    return this.controller.senses.facing + (headingDeg * Math.PI) / 180;
  }

  /** A shove that ends within the tick is spread over it, so that its impulse is exact. */
  private nextShoveForce(): Vector {
    const { tickSeconds } = this.world.constants;
    let total = zeros(3);
    for (const shove of this.shoves) {
      total = add(total, scale(shove.force, Math.min(1, shove.secondsLeft / tickSeconds)));
      shove.secondsLeft -= tickSeconds;
    }
    this.shoves = this.shoves.filter((shove) => shove.secondsLeft > 1e-9);
    return total;
  }
}
