/** The fighter on his own, as in fighter.py. It runs in a browser or in Node. */

import { Arena } from "./arena/arena";
import { throwCube } from "./arena/disturb";
import type { Hanging } from "./arena/hanging";
import { length, subtract } from "./geometry";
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

  throwCube(
    kg: number,
    speed: number,
    heading: number,
    flightSeconds = this.world.constants.cube.flightSeconds,
  ): void {
    throwCube(this.world, kg, speed, this.bearing(heading), flightSeconds);
  }

  /** Hang the bag at rest over this point of the floor. It stays until `removeBag` or a reset. */
  hangBag(x: number, y: number): void {
    const { roomForTheBagM } = this.world.constants;
    if (!(length(subtract([x, y], this.position)) >= roomForTheBagM)) {
      throw new Error(`He is standing there. Hang the bag ${roomForTheBagM} m or more from him.`);
    }
    this.hanging.hangBag([x, y]);
  }

  removeBag(): void {
    this.hanging.removeBag();
  }

  get hanging(): Hanging {
    return this.arena.hanging as Hanging;
  }
}
