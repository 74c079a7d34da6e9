/** The cast of a running MuJoCo scene. It keeps the last two ticks, so that frames between them move smoothly. */

import type { Object3D } from "three";
import type { Look } from "../manifest";
import type { Cast, Performer, PropSizes } from "./cast";
import { Paths } from "./paths";
import { Poses, type Simulation } from "./poses";

export interface Entrant {
  look: Look;
  /** What his names in the scene begin with, such as "red/". */
  prefix?: string;
}

export class Simulated implements Cast {
  readonly fighters: Performer[];
  readonly props: Cast["props"];
  private readonly tracks: (Poses | Paths)[];

  /** Give `sizes` only if the scene has the bag, the ball and the cube. */
  constructor(world: Simulation, entrants: Entrant[], sizes?: PropSizes) {
    const poses = new Poses(world);
    const placer = (prefix: string) => (object: Object3D, body: string) => poses.place(object, prefix + body);
    const fighters = entrants.map(({ look, prefix = "" }) => ({
      look,
      place: placer(prefix),
      muscles: new Paths(world, look.muscles, prefix),
    }));
    this.fighters = fighters;
    this.props = sizes && { sizes, place: placer("") };
    this.tracks = [poses, ...fighters.map(({ muscles }) => muscles)];
  }

  /** Show the moment from the earlier tick (0) to the latest (1). */
  blendTo(share: number): void {
    for (const track of this.tracks) track.blend = share;
  }

  afterTick(): void {
    for (const track of this.tracks) track.keep();
    this.afterEdit();
  }

  /** Something was moved between ticks. */
  afterEdit(): void {
    for (const track of this.tracks) track.read();
  }

  afterReset(): void {
    this.afterTick();
    this.afterTick();
  }
}
