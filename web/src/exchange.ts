/** Two scripted fighters for the page to watch. If they cannot get up, both start again after a fall. */

import type { Blow } from "./arena/blows";
import type { Body } from "./body";
import { Bout } from "./bout";
import { World } from "./physics/world";

export class Exchange {
  /** Its world must in the end be freed. */
  readonly bout: Bout;
  private earlierBlows: Blow[] = [];
  private earlierFalls = [0, 0];

  /** Both have this body, and its policy. */
  constructor({ fighter: { policy, world }, ring }: Body) {
    const entrant = { policy, constants: world.constants };
    this.bout = new Bout(new World(world.mujoco, ring, world.constants), entrant, entrant);
  }

  /** This and `falls` count across fresh starts, until `forget`. */
  get blows(): Blow[] {
    return [...this.earlierBlows, ...this.bout.blows];
  }

  /** Of red, and of blue. */
  get falls(): number[] {
    return this.bout.fighters.map(({ falls }, index) => this.earlierFalls[index] + falls);
  }

  startAgain(): void {
    [this.earlierBlows, this.earlierFalls] = [this.blows, this.falls];
    this.bout.reset();
  }

  forget(): void {
    this.bout.reset();
    [this.earlierBlows, this.earlierFalls] = [[], [0, 0]];
  }
}
