/** Hangs the bag or the ball where a strike asks for it. */

import type { Controller } from "../control/controller";
import { add, length, scale, span, type Vector, yawed } from "../geometry";
import type { HangingProp } from "../manifest";
import type { Strike } from "../policy/policy";

/** Hang a strike's prop at rest behind `target`, and put the others away. With no strike, all go. */
export function hangProps({ view, state }: Controller, strike: Strike | undefined, target: Vector): void {
  const { world } = view;
  const { model } = world;
  if (!model.nmocap) return;
  for (const prop of view.constants.hangingProps) {
    const [position, velocity] = world.bodyState(prop.name);
    const mocap = model.body_mocapid[world.id("body", `${prop.name}_rest`)];
    const approach = strike?.prop === prop.name && yawed(strike.approach, state.heading);
    world.field("mocap_pos").set(approach ? hangingCentre(prop, target, approach) : prop.parkedAt, 3 * mocap);
    world.qpos.set(span(model.qpos0, position), position[0]);
    world.qvel.fill(0, ...velocity);
  }
  world.forward();
}

/** Where to hang a prop so that a limb travelling along `approach` meets its surface at `target`. */
function hangingCentre(prop: HangingProp, target: Vector, approach: Vector): Vector {
  const direction = prop.halfLength ? [approach[0], approach[1], 0] : approach;
  const [x, y, z] = add(target, scale(direction, prop.radius / length(direction)));
  return [x, y, Math.max(z, prop.lowestCentre)];
}
