/** What a corner knows when it decides, and what it may choose. */

import type { Library } from "../control/library";
import type { Vector } from "../geometry";

/** Indices into `SparringConstants.steps`. */
export const [STAY, IN, BACK, LEFT, RIGHT] = [0, 1, 2, 3, 4];

/** sparring/sight.py describes the fields. Those that count in clips leave out getting up. */
export interface Sight {
  place: Vector;
  distance: number;
  velocity: Vector;
  turned: number;
  limbs: Vector;
  clip: number;
  seconds: number;
  /** NaN without a strike. */
  dueSeconds: number;
  staggering: boolean;

  ownVelocity: Vector;
  ownClip: number;
  ownSeconds: number;
  room: Vector;
  habits: Vector;
  workRate: number;
  step: number;
  mayPress: boolean[];
  mayStep: boolean;

  library: Library;
  opponentsLibrary: Library;
}

export interface Choice {
  /** One of his own clips, or `NO_BUTTON`. */
  button: number;
  /** 0 for low, 1 for middle and 2 for high. */
  zone: number;
  step: number;
}

/** Draws evenly from 0 up to 1. */
export type Random = () => number;

/** A script or a tactician. */
export interface Decider {
  choose(sight: Sight, random: Random): Choice;
}

/** An index, in proportion to its weight. It is 0 where they are all zero. */
export function draw(weights: Vector, random: Random): number {
  let total = 0;
  const totals = weights.map((weight) => {
    total += weight;
    return total;
  });
  const drawn = random() * total;
  return Math.max(
    totals.findIndex((reached) => reached > drawn),
    0,
  );
}
