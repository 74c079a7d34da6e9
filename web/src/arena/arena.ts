/** The one loop that steps fighters. */

import type { Command } from "../control/command";
import { Controller } from "../control/controller";
import { poseAsReference, startInStance } from "../control/start";
import type { Vector } from "../geometry";
import type { Constants, Start } from "../manifest";
import { View } from "../physics/view";
import type { World } from "../physics/world";
import type { Policy } from "../policy/policy";
import { Sights } from "./aim";
import { type Blow, BlowCounter } from "./blows";
import { Hanging } from "./hanging";

/** A policy, with the constants of its body. */
export interface Entrant {
  policy: Policy;
  constants: Constants;
}

/** One fighter for a world of scene.xml, or two for one of ring.xml. `fighter` is 0 or, for blue, 1. */
export class Arena {
  readonly controllers: Controller[];
  /** This, `falls` and `blows` count from the reset. */
  seconds = 0;
  readonly falls: number[];
  readonly blows: Blow[] = [];
  /** As of the last tick. It counts as a fall. */
  diverged = false;
  /** A ring has no props. */
  readonly hanging: Hanging | undefined;
  private readonly sights: Sights[];
  private readonly starts: Start[];
  private readonly counters: BlowCounter[];
  private shoves: { body: number; force: Vector; secondsLeft: number }[] = [];

  constructor(
    readonly world: World,
    ...entrants: Entrant[]
  ) {
    this.starts = world.constants.starts[entrants.length];
    this.controllers = entrants.map(
      ({ policy, constants }, fighter) =>
        new Controller(policy, new View(world, constants, this.starts[fighter].prefix)),
    );
    const [red, blue] = this.controllers;
    this.counters = blue
      ? [new BlowCounter(red, blue, this.blows), new BlowCounter(blue, red, this.blows)]
      : [];
    this.hanging = blue ? undefined : new Hanging(red);
    this.sights = this.hanging
      ? [new Sights(red, this.hanging)]
      : [new Sights(red, blue), new Sights(blue, red)];
    this.falls = entrants.map(() => 0);
    this.stand(entrants.map(() => 0));
  }

  /** Stand the fighters up, each at his phase of the rhythm, from 0 to 1. */
  stand(phases: number[]): void {
    const { world, controllers, starts } = this;
    world.reset();
    [this.seconds, this.diverged, this.shoves, this.blows.length] = [0, false, [], 0];
    this.falls.fill(0);
    if (this.hanging) this.hanging.bagStays = false;
    for (const [fighter, controller] of controllers.entries()) {
      startInStance(controller, phases[fighter], starts[fighter].heading);
      poseAsReference(controller, starts[fighter].place);
    }
    for (const { drive, state } of controllers) drive.begin(state);
    world.forward();
    for (const controller of controllers) controller.sense();
  }

  command(command: Command, fighter: number): void {
    const [controller, sights] = [this.controllers[fighter], this.sights[fighter]];
    controller.command(command);
    sights.note(command);
    if (command.button === undefined) return;
    sights.follow();
    if (controller.startPress()) this.beganTechnique(fighter);
  }

  /** Push his chest with `force`, in newtons, from the next tick on. */
  shove(force: Vector, seconds: number, fighter: number): void {
    this.shoves.push({ body: this.controllers[fighter].view.bodyId("chest"), force, secondsLeft: seconds });
  }

  /** Advance one tick, with each fighter's action. */
  step(...actions: ArrayLike<number>[]): void {
    const { world, controllers } = this;
    const { tickSeconds, blownUpSpeed } = world.constants;
    const controls = controllers.map((controller, fighter) => controller.beforePhysics(actions[fighter]));
    const actuate = () => {
      for (const [fighter, control] of controls.entries()) {
        controllers[fighter].view.ctrl.set(typeof control === "function" ? control() : control);
      }
    };
    this.applyShoves();
    world.step(actuate, (substep) => this.afterSubstep(this.seconds + substep * world.timestep));
    world.field("xfrc_applied").fill(0);
    this.seconds += tickSeconds;

    // MuJoCo restarts a world that blows up, which must not pass for standing.
    this.diverged = world.diverged || !world.qvel.every((speed) => Math.abs(speed) < blownUpSpeed);
    for (const [fighter, controller] of controllers.entries()) {
      const { state } = controller;
      const wasDown = state.down;
      this.sights[fighter].follow();
      if (controller.afterPhysics()) this.beganTechnique(fighter);
      state.down ||= this.diverged;
      this.falls[fighter] += Number(state.down && !wasDown);
    }
  }

  private beganTechnique(fighter: number): void {
    const { state, library } = this.controllers[fighter];
    this.sights[fighter].begin();
    this.hanging?.hangForStrike(state.onProp ? library.info(state.clip).strike : undefined, state.target);
    this.counters[fighter]?.begin();
  }

  /** A shove that ends within the tick is spread over it, so that its impulse is exact. */
  private applyShoves(): void {
    const { tickSeconds } = this.world.constants;
    const applied = this.world.field("xfrc_applied");
    for (const shove of this.shoves) {
      const share = Math.min(1, shove.secondsLeft / tickSeconds);
      for (const [axis, newtons] of shove.force.entries()) applied[6 * shove.body + axis] += share * newtons;
      shove.secondsLeft -= tickSeconds;
    }
    this.shoves = this.shoves.filter((shove) => shove.secondsLeft > 1e-9);
  }

  private afterSubstep(seconds: number): void {
    const { scorer, state } = this.controllers[0];
    if (scorer.feelsTouch && state.onProp && state.inTechnique) scorer.afterSubstep(state);
    for (const counter of this.counters) counter.afterSubstep(seconds);
  }
}
