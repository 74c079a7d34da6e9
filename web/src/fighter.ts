/** The fighter on his own, as in fighter.py. It runs in a browser or in Node. */

import { Arena } from "./arena/arena";
import { throwCube } from "./arena/disturb";
import { FighterHandle } from "./handle";
import type { World } from "./physics/world";
import type { Policy } from "./policy/policy";

/** He starts at the origin, facing +x. */
export class Fighter extends FighterHandle {
  constructor(
    policy: Policy,
    readonly world: World,
  ) {
    super(new Arena(world, { policy, constants: world.constants }), 0);
  }

  /** Stand him up afresh, at `phase` (0 to 1) of the rhythm. */
  reset(phase = 0): void {
    this.arena.stand([phase]);
    this.afterReset();
  }

  /** Advance by one tick. `action` replaces the policy's. */
  step(action: ArrayLike<number> = this.action): void {
    this.arena.step(action);
    this.afterTick();
  }

  throwCube(kg: number, speed: number, heading: number): void {
    throwCube(this.world, kg, speed, this.bearing(heading));
  }
}
