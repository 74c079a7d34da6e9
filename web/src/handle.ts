/** What can be asked of one fighter and read from him, alone or in a bout: handle.py, with its names and units. */

import type { Arena } from "./arena/arena";
import { towardsHim } from "./arena/disturb";
import { type Command, NO_BUTTON } from "./control/command";
import type { Controller } from "./control/controller";
import { type Reach, reach } from "./control/flow";
import type { StrikeResult } from "./control/strike";
import { clamp, level, scale, subtract, type Vector, yawed } from "./geometry";
import type { Constants, Mode } from "./manifest";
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

/** Such as "1.15 to 1.65 m high". */
export function describeReach(spans: Reach, part: keyof Reach): string {
  const [least, most] = spans[part];
  const side = (degrees: number) => `${Math.abs(degrees).toFixed(0)}° ${degrees < 0 ? "right" : "left"}`;
  if (part === "bearing") return `from ${side(least)} to ${side(most)}`;
  return `${least.toFixed(2)} to ${most.toFixed(2)} m ${part === "height" ? "high" : "away"}`;
}

export class FighterHandle {
  readonly controller: Controller;
  readonly policy: Policy;
  /** Neurons that are held, until a reset. */
  readonly held: Held = new Map();
  private readonly constants: Constants;
  private presses: { name: string; command: Command }[] = [];
  /** Whether the controller, which holds one waiting press, has been given the first of `presses`. */
  private handedOver = false;

  constructor(
    readonly arena: Arena,
    private readonly fighter: number,
  ) {
    this.controller = arena.controllers[fighter];
    this.policy = this.controller.policy;
    this.constants = this.controller.view.constants;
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

  /** Presses are thrown in order. `at` is a point in the world, which takes the place of `height`. */
  press(name: string, height: Height | number = "middle", on: Surface = "air", at?: Vector): void {
    const button = this.clipOf(name);
    const metres = heightInMetres(this.policy.clips[button].info, height);
    if (at) this.requireInReach(name, at);
    this.presses.push({ name, command: { button, height: metres, onProp: on === "bag", at } });
    this.afterTick();
  }

  /** Press a check, a block or the cover, and keep it up until `release` or the next press. */
  hold(name: string): void {
    const button = this.clipOf(name);
    if (!this.policy.clips[button].info.hold) throw new Error(`This policy cannot hold ${name}.`);
    this.presses.push({ name, command: { button, hold: true } });
    this.afterTick();
  }

  /** Let go of any defence that is held, or is waiting to be. */
  release(): void {
    for (const { command } of this.presses) command.hold = undefined;
    this.command({ hold: false });
  }

  /** Rise from `down`, through the mode `rising`, to the stance. It does nothing if he is not down. */
  getUp(): void {
    if (!this.policy.rising) throw new Error("This policy has not learnt to get up. Reset him instead.");
    const { down, getsUp } = this.controller.state;
    this.command({ getUp: down || getsUp });
  }

  /** How far away, how far round and how high a strike's target can be. */
  reach(name: string): Reach {
    return reach(this.controller.library, this.policy.settings, this.clipOf(name));
  }

  /** The first part of a strike's reach that a point in the world lies outside, if there is one. */
  outOfReach(name: string, at: Vector): keyof Reach | undefined {
    const { state } = this.controller;
    // In a kick his feet are no guide to where he will stand.
    const place = state.inTechnique ? state.anchor : this.controller.standingPlace();
    const [ahead, left] = yawed(subtract(level(at), place), -state.heading);
    const bearing = (Math.atan2(left, ahead) * 180) / Math.PI;
    const [given, spans] = [{ distance: Math.hypot(ahead, left), bearing, height: at[2] }, this.reach(name)];
    return (["bearing", "distance", "height"] as const).find(
      (part) => !(given[part] >= spans[part][0] - 1e-9 && given[part] <= spans[part][1] + 1e-9),
    );
  }

  /** The names of the presses that are waiting, the next one first. */
  get queue(): string[] {
    return this.presses.map(({ name }) => name);
  }

  /** Forget the presses that are waiting. A technique under way goes on. */
  cancel(): void {
    this.presses = [];
    this.command({ button: NO_BUTTON });
    this.handedOver = false;
  }

  get lastStrike(): StrikeResult | null {
    return this.controller.scorer.result();
  }

  /** Hold the stick, relative to his facing. (0, 0) lets go. */
  walk(forward: number, left: number): void {
    const push = Math.max(1, Math.hypot(forward, left));
    this.command({ stick: [forward / push, left / push] });
  }

  /** Turn by pivoting steps, from -1 (to his right) to 1; 0 lets go. */
  turn(left: number): void {
    this.command({ turn: clamp(left, -1, 1) });
  }

  /** Push the chest. `heading`, in degrees, is where the push comes from: 0 front, 90 his left. */
  shove(newtons: number, heading: number, seconds = this.constants.shoveSeconds): void {
    this.arena.shove(scale(towardsHim(this.bearing(heading)), newtons), seconds, this.fighter);
  }

  get mode(): Mode {
    return this.controller.state.mode;
  }

  /** The name of the technique under way, or null. */
  get technique(): string | null {
    const { state, library } = this.controller;
    return state.inTechnique ? library.info(state.clip).name : null;
  }

  /** Whether he is down, or is still getting up. */
  get floored(): boolean {
    return this.mode === "down" || this.mode === "rising";
  }

  /** How often he has fallen since the reset. */
  get falls(): number {
    return this.arena.falls[this.fighter];
  }

  /** Of his centre of mass, in the world. */
  get position(): Vector {
    return this.controller.senses.comWorld;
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
    const { hingeTorqueNm, constants } = this.controller.view;
    return constants.maxTorqueNm.map((most, hinge) => Math.abs(hingeTorqueNm[hinge]) / most);
  }

  /** Muscle name -> its activation, from 0 to 1. Empty on the servo body. */
  get activations(): Record<string, number> {
    const { activation, constants } = this.controller.view;
    return Object.fromEntries(constants.muscles.names.map((name, muscle) => [name, activation[muscle]]));
  }

  /** Make a muscle `strength` times as strong as a healthy one: 0 cuts it. It outlasts `reset`. */
  setStrength(muscle: string, strength: number): void {
    const { names, commonNames, healthyForceN, maxStrength } = this.constants.muscles;
    const meant = names.includes(muscle) ? [muscle] : new Map(commonNames).get(muscle);
    if (!meant) {
      throw new Error(
        `The ${this.body} body has no muscle named ${muscle}. It has: ${names.join(", ") || "none"}.`,
      );
    }
    if (!(strength >= 0 && strength <= maxStrength)) {
      throw new Error(`The strength of ${muscle} must be from 0 to ${maxStrength}, not ${strength}.`);
    }
    const { world, actuators } = this.controller.view;
    for (const index of meant.map((name) => names.indexOf(name))) {
      world.setPeakForce(actuators[0] + index, strength * healthyForceN[index]);
    }
  }

  /** Hold neurons of hidden layer 1 or 2, each at its own level. */
  silence(layer: number, neurons: number[], levels: ArrayLike<number>): void {
    const width = this.policy.actor.hiddenSizes[layer - 1];
    const held = this.held.get(layer) ?? new Float32Array(width).fill(Number.NaN);
    for (const [index, neuron] of neurons.entries()) held[neuron] = levels[index];
    this.held.set(layer, held);
  }

  // The next two are for whoever steps the arena.

  afterReset(): void {
    [this.presses, this.handedOver] = [[], false];
    this.held.clear();
  }

  /** Hand the controller the next press as soon as the last has begun. A fall forgets them all. */
  afterTick(): void {
    const { state } = this.controller;
    if (state.down) this.cancel();
    else if (!state.rising && state.getsUp) this.command({ getUp: false });
    while (this.presses.length) {
      if (!this.handedOver) this.command(this.presses[0].command);
      this.handedOver = state.queuedClip !== NO_BUTTON;
      if (this.handedOver) break;
      this.presses.shift();
    }
  }

  protected bearing(headingDeg: number): number {
    return this.controller.senses.facing + (headingDeg * Math.PI) / 180;
  }

  private command(command: Command): void {
    this.arena.command(command, this.fighter);
  }

  private requireInReach(name: string, at: Vector): void {
    const part = this.outOfReach(name, at);
    if (part)
      throw new Error(`That point is out of reach: ${name} lands ${describeReach(this.reach(name), part)}.`);
  }

  private inputs(): Float32Array {
    return normalise(this.policy, this.observation, this.constants.inputLimit);
  }
}
