/** Two fighters in a ring. There is no referee here. */

import { Arena, type Entrant } from "../arena/arena";
import type { World } from "../physics/world";
import { Side } from "./side";

export class Pair {
  readonly arena: Arena;
  readonly sides: Side[];

  /** `world` is of ring.xml. Reset it before the first tick. */
  constructor(world: World, red: Entrant, blue: Entrant) {
    this.arena = new Arena(world, red, blue);
    this.sides = [new Side(this.arena, 0), new Side(this.arena, 1)];
  }

  /** Who is down or rising. */
  get floored(): boolean[] {
    return this.arena.controllers.map(({ state }) => state.down || state.rising);
  }

  /** Who is off balance. */
  get staggering(): boolean[] {
    return this.arena.controllers.map(({ state }) => state.surviving);
  }

  /** Stand both up afresh, each at his phase (0 to 1) of the rhythm. */
  reset(phases: number[]): void {
    this.arena.stand(phases);
    for (const side of this.sides) side.reset();
  }

  tick(...actions: ArrayLike<number>[]): void {
    this.arena.step(...actions);
    for (const side of this.sides) side.afterTick();
  }

  glance(): void {
    for (const side of this.sides) side.glance();
  }
}
