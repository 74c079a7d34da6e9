/** What the view draws from. A simulation or a recording can supply it: the view knows neither. */

import type { Object3D, Vector3 } from "three";
import type { Constants, Look, MuscleLook } from "../manifest";

/** Move an object to where the named body is now. */
export type Place = (object: Object3D, body: string) => void;

export type PropSizes = Pick<Constants, "hangingProps" | "cube">;

export type RopeSizes = Pick<Constants["ropes"], "halfWidthM" | "heightsM" | "radiusM">;

export interface Muscles {
  look: MuscleLook;
  /** Fill `points` with the muscle's path, evenly spaced, in the world. */
  trace(muscle: number, points: Vector3[]): void;
  activation(muscle: number): number;
  peakForceN(muscle: number): number;
}

export interface Performer {
  look: Omit<Look, "muscles">;
  /** Takes a segment's own name, such as "pelvis", whichever corner he is from. */
  place: Place;
  muscles?: Muscles;
}

/** Who and what is in the ring. The first fighter is dressed in red, and the second in blue. */
export interface Cast {
  fighters: Performer[];
  props?: { sizes: PropSizes; place: Place };
}

export interface Target {
  position: ArrayLike<number>;
  radius: number;
  state: "chosen" | "waiting" | "hit" | "miss";
}

export interface Pad {
  /** The middle of its face. */
  position: ArrayLike<number>;
  /** The way that the strike goes into it. */
  approach: ArrayLike<number>;
  state: "next" | "later" | "hit" | "miss";
}

export interface Shove {
  newtons: number;
  /** Where it comes from, in the world, in radians. */
  bearing: number;
}

/** Where a blow landed. */
export interface BlowMark {
  position: ArrayLike<number>;
  clean: boolean;
  /** In N·s. */
  impulse: number;
  ageSeconds: number;
}

/** What one frame shows besides the bodies. */
export interface Overlay {
  /** For each fighter, each hinge's torque as a share of its maximum. It makes his joints glow. */
  effort?: (ArrayLike<number> | undefined)[];
  target?: Target;
  pads?: Pad[];
  /** They fade with age. */
  blows?: BlowMark[];
  /** An arrow at the chest of `fighter`, who is otherwise the first. It fades with age. */
  shove?: Shove & { ageSeconds: number; fighter?: number };
}
