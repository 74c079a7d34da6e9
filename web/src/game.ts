/** What the player has chosen, and the rules of the page that are not the controller's. */

import { aimAlong, type Ray, whyOutOfReach } from "./air-aim";
import type { Body } from "./body";
import { Clock } from "./clock";
import type { Fighter } from "./fighter";
import { type Vector, yawed } from "./geometry";
import { type FighterHandle, type Height, heightInMetres, type Surface } from "./handle";
import type { Manifest } from "./manifest";
import { type Contender, type Lineup, Match } from "./match";
import { PadRound } from "./pad-round";
import type { ClipInfo } from "./policy/policy";
import { Presses } from "./presses";

/** How long he stays on the floor before he is reset: if he cannot try to get up, and if he tries in vain. */
const [SECONDS_DOWN, SECONDS_TRYING] = [2, 15];
const SLOW_MOTION_RATE = 0.25;
const CUBE_KG = [4, 6];
const CUBE_SPEED = [6.5, 8];
/** With less than this between him and the ropes, a cube comes from the other side. */
const ROOM_FOR_A_CUBE_M = 1.5;

export interface Choice {
  /** The last that was thrown or picked. Undefined for a policy with no buttons. */
  technique: ClipInfo | undefined;
  height: Height;
  surface: Surface | "pads";
  /** A point in the air, in the world. While there is one, it takes the place of `height`. */
  at: Vector | null;
}

interface Events {
  tick: [];
  reset: [];
  /** `fighter` is a new one. The old one's world is freed once the listeners have run. */
  body: [manifest: Manifest];
  /** Who is in the ring has changed: `match` is new or gone, or the body is. */
  cast: [];
  /** Something that is drawn has changed between ticks. */
  change: [];
  press: [technique: string];
  /** A line of news for the player. */
  news: [text: string];
  shove: [newtons: number, bearing: number];
  cube: [kg: number, speed: number];
}

const between = ([low, high]: number[]): number => low + (high - low) * Math.random();

export class Game {
  readonly clock: Clock;
  choice: Readonly<Choice>;
  paused = false;
  ticks = 0;
  presses = new Presses();
  /** While the pads are chosen. */
  round: PadRound | null = null;
  /** While there is one, it runs in place of `fighter`. */
  match: Match | null = null;
  /** Of the match, or of the next one. */
  lineup: Readonly<Lineup>;
  private ticksDown = 0;
  private ticksOffBalance = 0;
  private propsStale = false;
  private bagUnwanted = false;
  private nextShove: { newtons: number; bearing: number } | null = null;
  private readonly listeners: { [E in keyof Events]: ((...args: Events[E]) => void)[] } = {
    tick: [],
    reset: [],
    body: [],
    cast: [],
    change: [],
    press: [],
    news: [],
    shove: [],
    cube: [],
  };

  constructor(
    public body: Body,
    readonly contenders: Contender[],
  ) {
    const { fighter } = body;
    this.lineup = { red: null, blue: contenders[0], rounds: 1 };
    this.clock = new Clock(fighter.world.constants.tickSeconds);
    this.choice = { technique: fighter.techniques[0], height: "middle", surface: "air", at: null };
  }

  get fighter(): Fighter {
    return this.body.fighter;
  }

  /** Those who are in the ring. */
  get fighters(): FighterHandle[] {
    return this.match?.bout.fighters ?? [this.fighter];
  }

  /** The fighter whom the controls reach. Null while two others are watched. */
  get player(): FighterHandle | null {
    return this.match ? this.match.player : this.fighter;
  }

  /** The name under which the console first knew `match`. */
  get exchange(): Match | null {
    return this.match;
  }

  get offersPads(): boolean {
    return PadRound.suits(this.fighter);
  }

  /** Listen, for good or until `signal` is aborted. */
  on<E extends keyof Events>(event: E, listener: (...args: Events[E]) => void, signal?: AbortSignal): void {
    const listeners = this.listeners[event];
    listeners.push(listener);
    signal?.addEventListener("abort", () => listeners.splice(listeners.indexOf(listener), 1));
  }

  /** Start afresh in another body. The choices stay, as far as its policy has them. */
  changeBody(body: Body): void {
    const [old, { techniques }] = [this.fighter, body.fighter];
    const technique = techniques.find(({ name }) => name === this.choice.technique?.name);
    this.body = body;
    const surface = this.choice.surface === "pads" && !this.offersPads ? "air" : this.choice.surface;
    this.choice = { ...this.choice, surface, technique: technique ?? techniques[0] };
    this.emit("body", body.manifest);
    this.spar(this.match !== null);
    old.world.free();
  }

  /** Start afresh, with a match or with the fighter on his own. `change` is to the lineup. */
  spar(on: boolean, change: Partial<Lineup> = {}): void {
    const old = this.match;
    this.lineup = { ...this.lineup, ...change };
    this.match = on && this.choice.technique ? new Match(this.body, this.lineup) : null;
    this.emit("cast");
    old?.bout.world.free();
    this.reset();
  }

  advance(frameSeconds: number): void {
    if (!this.paused) this.clock.advance(frameSeconds, () => this.tick());
  }

  tick(): void {
    const { fighter, match } = this;
    if (match) match.step();
    else this.stepFighter();
    this.ticks++;
    this.emit("tick");
    const floored = !match && (fighter.mode === "down" || fighter.mode === "rising");
    // Nobody gets up in a world that has blown up.
    const { diverged } = (match?.bout ?? fighter).arena;
    this.ticksDown = floored || diverged ? this.ticksDown + 1 : 0;
    const seconds = fighter.policy.rising && !diverged ? SECONDS_TRYING : SECONDS_DOWN;
    // The ropes can hold him up for good.
    const offBalance = !match && !floored && fighter.controller.state.surviving;
    this.ticksOffBalance = offBalance ? this.ticksOffBalance + 1 : 0;
    const { tickSeconds } = fighter.world.constants;
    if (this.ticksDown > seconds / tickSeconds || this.ticksOffBalance > SECONDS_TRYING / tickSeconds)
      this.standUp();
  }

  reset(): void {
    this.fighter.held.clear();
    this.presses = new Presses();
    this.standUp();
    this.startRound();
  }

  togglePause(): void {
    this.paused = !this.paused;
    this.emit("change");
  }

  get slow(): boolean {
    return this.clock.rate < 1;
  }

  toggleSlowMotion(): void {
    this.clock.rate = this.slow ? 1 : SLOW_MOTION_RATE;
    this.emit("change");
  }

  /** A height or a surface takes the place of a point in the air. */
  choose(change: Partial<Choice>): void {
    if (change.surface === "pads" && !this.offersPads) return;
    this.choice = { ...this.choice, ...(change.height || change.surface ? { at: null } : {}), ...change };
    this.propsStale = true;
    this.bagUnwanted = this.choice.surface !== "bag";
    this.showChosenProp();
    if (change.surface) this.startRound();
    else this.emit("change");
  }

  /** Begin the pad round afresh, if the pads are chosen. */
  startRound(): void {
    const on = this.choice.surface === "pads" && !this.match;
    this.round = on ? new PadRound(this.fighter) : null;
    this.emit("change");
  }

  /** Aim the strikes that follow at the point in the air that the player sees along `ray`. */
  aim(ray: Ray): void {
    const { chosenStrike, choice } = this;
    if (!chosenStrike || this.match || this.round) return;
    if (choice.surface !== "air") return void this.emit("news", "Choose Air to aim at a point");
    const { at, news } = aimAlong(this.fighter, chosenStrike, ray);
    this.choose({ at });
    this.emit("news", news);
  }

  /** With `held`, a defence that can be held stays up until `player.release`. */
  throwTechnique(technique = this.choice.technique, held = false): void {
    if (!technique) return;
    this.choice = { ...this.choice, technique };
    if (this.match) this.match.press(technique, this.choice.height, held);
    else this.throwAlone(technique, held);
    this.emit("change");
  }

  /** Hold the stick, relative to his facing, and the turn. In a match he turns by himself. */
  steer([forward, left]: Vector, turn: number): void {
    if (this.match) this.match.walk(forward, left);
    else {
      this.fighter.walk(forward, left);
      this.fighter.turn(turn);
    }
  }

  cancelPresses(): void {
    this.player?.cancel();
    this.presses.follow(this.fighter);
    this.emit("change");
  }

  /** Bearings are in the world, in radians, and say where the blow comes from. */
  throwCube(bearing: number): void {
    if (this.match) return;
    const { controller, world } = this.fighter;
    const { flightSeconds, standoffM, halfSize } = world.constants.cube;
    const [kg, speed] = [between(CUBE_KG), between(CUBE_SPEED)];
    // It starts inside the ropes, or they would stop it. In a corner, only the way to the middle has room.
    const [x, y] = this.fighter.position;
    const roomy = [bearing, bearing + Math.PI].find(
      (way) => controller.roomTowards(way, 2 * halfSize) > ROOM_FOR_A_CUBE_M,
    );
    const from = roomy ?? Math.atan2(-y, -x);
    const seconds = Math.min(flightSeconds, (controller.roomTowards(from, 2 * halfSize) - standoffM) / speed);
    this.fighter.throwCube(kg, speed, this.headingOf(from), seconds);
    this.emit("cube", kg, speed);
    this.emit("change");
  }

  /** It replaces one that has not begun, or those made during a pause would add up without limit. */
  shove(newtons: number, bearing: number): void {
    if (this.match) return;
    this.nextShove = { newtons, bearing };
    this.emit("shove", newtons, bearing);
  }

  /** A direction along the floor, as the stick (forward, left) that asks for it. */
  stickFor(direction: Vector): Vector {
    return yawed(direction, -this.fighters[0].controller.state.heading);
  }

  /** The target in the air: of the technique under way or, in the stance, of the chosen one. */
  get airTarget(): { position: Vector; radius: number; live: boolean } | null {
    const { state, library } = this.fighter.controller;
    if (this.match) return null;
    if (state.inTechnique) {
      const { strike } = library.info(state.clip);
      return strike && !state.onProp ? { position: state.target, radius: strike.radius, live: true } : null;
    }
    const { technique, surface, at } = this.choice;
    if (at) return { position: at, radius: this.chosenStrike?.strike?.radius ?? 0, live: false };
    if (!technique?.strike || surface !== "air" || this.fighter.mode !== "stance") return null;
    return { position: this.chosenTarget(technique), radius: technique.strike.radius, live: false };
  }

  /** The chosen technique or, if that is a defence, the first strike. */
  private get chosenStrike(): ClipInfo | undefined {
    return [this.choice.technique, ...this.fighter.techniques].find((info) => info?.strike);
  }

  private throwAlone({ name, strike, hold }: ClipInfo, held: boolean): void {
    const { fighter, round } = this;
    const { height, surface } = this.choice;
    const at = (strike && (round?.padFor(name)?.at ?? this.choice.at)) ?? undefined;
    const refusal = at && whyOutOfReach(fighter, name, at);
    if (refusal) {
      this.presses.refuse(name, "Out of reach", `It lands ${refusal}.`);
      return;
    }
    if (held && hold) fighter.hold(name);
    else fighter.press(name, height, surface === "bag" ? "bag" : "air", at);
    const card = this.presses.afterPress(fighter, name);
    if (strike) round?.afterStrikePressed(card);
    this.propsStale = false;
    this.emit("press", name);
  }

  private stepFighter(): void {
    const { fighter, nextShove } = this;
    if (nextShove) fighter.shove(nextShove.newtons, this.headingOf(nextShove.bearing));
    this.nextShove = null;
    fighter.step();
    if (fighter.mode === "down" && fighter.policy.rising) fighter.getUp();
    this.presses.afterTick(fighter);
    this.round?.afterTick();
    this.showChosenProp();
  }

  private standUp(): void {
    this.match?.restart();
    // Neurons stay held through a fall, or whatever caused it would be undone unasked.
    const held = [...this.fighter.held];
    this.fighter.reset(Math.random());
    for (const [layer, levels] of held) this.fighter.held.set(layer, levels);
    this.choice = { ...this.choice, at: null };
    this.ticksDown = this.ticksOffBalance = 0;
    this.nextShove = null;
    this.propsStale = true;
    this.showChosenProp();
    this.emit("reset");
    this.emit("change");
  }

  /** Hang the bag where a press would, so that choosing it shows it. This waits for the stance. */
  private showChosenProp(): void {
    const { fighter } = this;
    const { state } = fighter.controller;
    const aboutToBeHit = (state.inTechnique && state.onProp) || (fighter.queue.length && state.queuedOnProp);
    if (this.bagUnwanted && fighter.hanging.bagStays && !aboutToBeHit) fighter.removeBag();
    // A press that is still waiting may yet hang one.
    this.bagUnwanted &&= fighter.hanging.bagStays || fighter.queue.length > 0;
    const chosen = this.propsStale && fighter.mode === "stance" && this.chosenStrike;
    if (!chosen) return;
    this.propsStale = false;
    const strike = this.choice.surface === "bag" ? chosen.strike : undefined;
    fighter.hanging.hangForStrike(strike, this.chosenTarget(chosen));
  }

  private chosenTarget(technique: ClipInfo): Vector {
    const heightM = heightInMetres(technique, this.choice.height);
    return this.fighter.controller.nextTarget(this.fighter.clipOf(technique.name), heightM);
  }

  private headingOf(bearing: number): number {
    return ((bearing - this.fighter.controller.senses.facing) * 180) / Math.PI;
  }

  private emit<E extends keyof Events>(event: E, ...args: Events[E]): void {
    for (const listener of this.listeners[event]) listener(...args);
  }
}
