/** Turns a tap on the picture, which is a line of sight, into a point that he can strike. It uses no DOM. */

import { add, dot, level, scale, subtract, type Vector, zeros } from "./geometry";
import { describeReach, type FighterHandle } from "./handle";
import type { ClipInfo } from "./policy/policy";

export interface Ray {
  origin: Vector;
  direction: Vector;
}

/** A picture has no depth, so a point may slide this far along its line of sight to come within reach. */
const SLIDE_M = 0.4;
const SLIDE_STEP_M = 0.02;

/** Such as "1.15 to 1.65 m high", or undefined for a point that the strike can reach. */
export function whyOutOfReach(fighter: FighterHandle, technique: string, at: Vector): string | undefined {
  const part = fighter.outOfReach(technique, at);
  return part && describeReach(fighter.reach(technique), part);
}

/** The point for the `chosen` strike or, failing that, for another. It is null if none can reach. */
export function aimAlong(
  fighter: FighterHandle,
  chosen: ClipInfo,
  ray: Ray,
): { at: Vector | null; news: string } {
  const spoken = ({ name }: ClipInfo) => name.replaceAll("_", " ");
  for (const info of [chosen, ...fighter.techniques.filter(({ strike }) => strike)]) {
    const at = pointsAlong(fighter, info, ray).find((point) => !fighter.outOfReach(info.name, point));
    if (at && info === chosen) return { at, news: "Aimed: now throw a strike" };
    if (at) return { at, news: `Out of reach for the ${spoken(chosen)}: try the ${spoken(info)}` };
  }
  const why = whyOutOfReach(fighter, chosen.name, pointsAlong(fighter, chosen, ray)[0]);
  return { at: null, news: `Out of reach: the ${spoken(chosen)} lands ${why}` };
}

/** From where the ray passes nearest, seen from above, to the strike's usual target, and outwards both ways. */
function pointsAlong(fighter: FighterHandle, { name }: ClipInfo, { origin, direction }: Ray): Vector[] {
  const usual = fighter.controller.nextTarget(fighter.clipOf(name), 0);
  const flat = level(direction);
  const nearestM = dot(flat, subtract(usual, origin)) / dot(flat, flat);
  return zeros(Math.round(SLIDE_M / SLIDE_STEP_M) + 1)
    .flatMap((_, steps) => [steps, -steps])
    .map((steps) => add(origin, scale(direction, nearestM + steps * SLIDE_STEP_M)));
}
