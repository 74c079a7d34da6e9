/** What the player has chosen, and the rules of the page that are not the controller's. */

import { hangProps } from "./arena/hanging";
import type { Body } from "./body";
import { Clock } from "./clock";
import { Exchange } from "./exchange";
import type { Fighter } from "./fighter";
import { type Vector, yawed } from "./geometry";
import { type Height, heightInMetres, type Surface } from "./handle";
import { LatestPress } from "./latest-press";
import type { Manifest } from "./manifest";
import type { ClipInfo } from "./policy/policy";

const SECONDS_DOWN = 2;
const SLOW_MOTION_RATE = 0.25;
const CUBE_KG = [4, 6];
const CUBE_SPEED = [6.5, 8];

interface Choice {
  /** Undefined for a policy with no buttons. */
  technique: ClipInfo | undefined;
  height: Height;
  surface: Surface;
}

interface Events {
  tick: [];
  reset: [];
  /** `fighter` is a new one. The old one's world is freed once the listeners have run. */
  body: [manifest: Manifest];
  /** Who is in the ring has changed: `exchange` is new or gone, or the body is. */
  cast: [];
  /** Something that is drawn has changed between ticks. */
  change: [];
  press: [technique: string];
  shove: [newtons: number, bearing: number];
  cube: [kg: number, speed: number];
}

const between = ([low, high]: number[]): number => low + (high - low) * Math.random();

export class Game {
  readonly clock: Clock;
  choice: Readonly<Choice>;
  paused = false;
  ticks = 0;
  latest = new LatestPress();
  /** While there is one, it runs in place of `fighter`. */
  exchange: Exchange | null = null;
  private ticksDown = 0;
  private propsStale = false;
  private nextShove: { newtons: number; bearing: number } | null = null;
  private readonly listeners: { [E in keyof Events]: ((...args: Events[E]) => void)[] } = {
    tick: [],
    reset: [],
    body: [],
    cast: [],
    change: [],
    press: [],
    shove: [],
    cube: [],
  };

  constructor(public body: Body) {
    const { fighter } = body;
    this.clock = new Clock(fighter.world.constants.tickSeconds);
    this.choice = { technique: fighter.techniques[0], height: "middle", surface: "air" };
  }

  get fighter(): Fighter {
    return this.body.fighter;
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
    this.choice = { ...this.choice, technique: technique ?? techniques[0] };
    this.emit("body", body.manifest);
    this.watchExchange(this.exchange !== null);
    old.world.free();
  }

  /** Start afresh, with two scripted fighters or with the player's one. */
  watchExchange(on: boolean): void {
    const old = this.exchange;
    this.exchange = on && this.choice.technique ? new Exchange(this.body) : null;
    this.emit("cast");
    old?.bout.world.free();
    this.reset();
  }

  advance(frameSeconds: number): void {
    if (!this.paused) this.clock.advance(frameSeconds, () => this.tick());
  }

  tick(): void {
    const { fighter, exchange } = this;
    if (exchange) exchange.bout.step();
    else this.stepFighter();
    this.ticks++;
    this.emit("tick");
    this.ticksDown = (exchange?.bout.over ?? fighter.mode === "down") ? this.ticksDown + 1 : 0;
    if (this.ticksDown > SECONDS_DOWN / fighter.world.constants.tickSeconds) this.standUp();
  }

  reset(): void {
    this.fighter.held.clear();
    this.latest = new LatestPress();
    this.exchange?.forget();
    this.standUp();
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

  choose(change: Partial<Choice>): void {
    this.choice = { ...this.choice, ...change };
    this.propsStale = true;
    this.showChosenProp();
    this.emit("change");
  }

  throwTechnique(): void {
    const { technique, height, surface } = this.choice;
    if (!technique || this.exchange) return;
    this.fighter.press(technique.name, height, surface);
    this.latest.afterPress(this.fighter, technique.name);
    this.propsStale = false;
    this.emit("press", technique.name);
    this.emit("change");
  }

  cancelPresses(): void {
    this.fighter.cancel();
    this.latest.follow(this.fighter);
    this.emit("change");
  }

  /** Bearings are in the world, in radians, and say where the blow comes from. */
  throwCube(bearing: number): void {
    if (this.exchange) return;
    const [kg, speed] = [between(CUBE_KG), between(CUBE_SPEED)];
    this.fighter.throwCube(kg, speed, this.headingOf(bearing));
    this.emit("cube", kg, speed);
    this.emit("change");
  }

  /** It replaces one that has not begun, or those made during a pause would add up without limit. */
  shove(newtons: number, bearing: number): void {
    if (this.exchange) return;
    this.nextShove = { newtons, bearing };
    this.emit("shove", newtons, bearing);
  }

  /** A direction along the floor, as the stick (forward, left) that asks for it. */
  stickFor(direction: Vector): Vector {
    return yawed(direction, -this.fighter.controller.state.heading);
  }

  /** The target in the air: of the technique under way or, in the stance, of the chosen one. */
  get airTarget(): { position: Vector; radius: number; live: boolean } | null {
    const { state, library } = this.fighter.controller;
    if (this.exchange) return null;
    if (state.inTechnique) {
      const { strike } = library.infos[state.clip];
      return strike && !state.onProp ? { position: state.target, radius: strike.radius, live: true } : null;
    }
    const { technique, surface } = this.choice;
    if (!technique?.strike || surface !== "air" || this.fighter.mode !== "stance") return null;
    return { position: this.chosenTarget(technique), radius: technique.strike.radius, live: false };
  }

  private stepFighter(): void {
    const { fighter, nextShove } = this;
    if (nextShove) fighter.shove(nextShove.newtons, this.headingOf(nextShove.bearing));
    this.nextShove = null;
    fighter.step();
    this.latest.afterTick(fighter);
    this.showChosenProp();
  }

  private standUp(): void {
    this.exchange?.startAgain();
    // Neurons stay held through a fall, or whatever caused it would be undone unasked.
    const held = [...this.fighter.held];
    this.fighter.reset(Math.random());
    for (const [layer, levels] of held) this.fighter.held.set(layer, levels);
    this.ticksDown = 0;
    this.nextShove = null;
    this.propsStale = true;
    this.showChosenProp();
    this.emit("reset");
    this.emit("change");
  }

  /** Hang the bag where a press would, so that choosing it shows it. This waits for the stance. */
  private showChosenProp(): void {
    const { technique, surface } = this.choice;
    if (!this.propsStale || !technique || this.fighter.mode !== "stance") return;
    this.propsStale = false;
    const strike = surface === "bag" ? technique.strike : undefined;
    hangProps(this.fighter.controller, strike, this.chosenTarget(technique));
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
