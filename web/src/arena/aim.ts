/** Where on the opponent a strike goes. */

import type { Controller } from "../control/controller";
import { add, clamp, level, subtract, type Vector, vectorAt, yawed } from "../geometry";
import type { Strike } from "../policy/policy";

/** For a strike that has just begun: the point in reach nearest to his body at its height. */
export function aimAtOpponent(
  { state, settings, view }: Controller,
  other: Controller,
  strike: Strike,
): Vector {
  const { aimedAt, bodyRadiusM } = view.constants.aim;
  const height = state.target[2];
  const part = aimedAt
    .map((name) => vectorAt(view.world.xpos, other.view.bodyId(name)))
    .reduce((best, next) => (Math.abs(next[2] - height) < Math.abs(best[2] - height) ? next : best));
  const wanted = subtract(yawed(subtract(level(part), state.anchor), -state.heading), [bodyRadiusM, 0]);
  const leeway = [strike.radius, settings.widestAimM];
  const nearest = strike.target.map((usual, i) => clamp(wanted[i], usual - leeway[i], usual + leeway[i]));
  return [...add(state.anchor, yawed(nearest, state.heading)), height];
}
