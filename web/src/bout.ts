/** Two fighters in one scene, as in bout.py, with the basic script in each corner. */

import { Arena, type Entrant } from "./arena/arena";
import type { Blow } from "./arena/blows";
import { FighterHandle } from "./handle";
import type { World } from "./physics/world";
import { basic, type Corner, type Draw } from "./sparring/scripts";

export class Bout {
  readonly arena: Arena;
  readonly red: FighterHandle;
  readonly blue: FighterHandle;
  private corners: Corner[] = [];
  private ticks = 0;

  /** `draw` makes the scripts' choices. */
  constructor(
    readonly world: World,
    red: Entrant,
    blue: Entrant,
    private readonly draw: Draw = (low, high) => low + Math.floor((high - low) * Math.random()),
  ) {
    this.arena = new Arena(world, red, blue);
    [this.red, this.blue] = [new FighterHandle(this.arena, 0), new FighterHandle(this.arena, 1)];
    this.reset();
  }

  get fighters(): FighterHandle[] {
    return [this.red, this.blue];
  }

  /** Every blow since the reset, clean or blocked, in the order that they landed. */
  get blows(): readonly Blow[] {
    return this.arena.blows;
  }

  /** Whether one of them is down and cannot get up. */
  get over(): boolean {
    return this.fighters.some(({ mode, policy }) => mode === "down" && !policy.rising);
  }

  /** Stand both up afresh, each at his phase (0 to 1) of the rhythm. */
  reset(redPhase = Math.random(), bluePhase = Math.random()): void {
    this.arena.stand([redPhase, bluePhase]);
    for (const fighter of this.fighters) fighter.afterReset();
    this.corners = this.fighters.map(() => basic(this.draw));
    this.ticks = 0;
  }

  /** Advance by one tick. `actions` replace the policies'. */
  step(...actions: ArrayLike<number>[]): void {
    const { fighters } = this;
    if (this.ticks++ % this.world.constants.decisionTicks === 0) {
      for (const [index, corner] of this.corners.entries()) corner(fighters[index], fighters[1 - index]);
    }
    this.arena.step(...fighters.map((fighter, index) => actions[index] ?? fighter.action));
    for (const fighter of fighters) {
      fighter.afterTick();
      if (fighter.mode === "down" && fighter.policy.rising) fighter.getUp();
    }
  }
}
