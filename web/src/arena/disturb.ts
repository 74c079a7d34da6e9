/** Shoves and thrown cubes. Bearings are in the world, in radians, and say where the blow comes from. */

import { midpoint, scale, subtract, type Vector, vectorAt } from "../geometry";
import type { World } from "../physics/world";

/** The level unit vector along which a blow from `bearing` travels. */
export const towardsHim = (bearing: number): Vector => [-Math.cos(bearing), -Math.sin(bearing), 0];

/** Launch the cube on the arc that reaches the chest, as it is now, at `speed`. */
export function throwCube(
  world: World,
  kg: number,
  speed: number,
  bearing: number,
  flightSeconds: number,
): void {
  const { standoffM, descentRad, lowestLaunchM } = world.constants.cube;
  const inwards = towardsHim(bearing);
  const arrival = subtract(vectorAt(world.xpos, world.id("body", "chest")), scale(inwards, standoffM));
  const descending = subtract(scale(inwards, Math.cos(descentRad)), [0, 0, Math.sin(descentRad)]);
  const arrivalVelocity = scale(descending, speed);
  const launchVelocity = subtract(arrivalVelocity, scale(world.gravity, flightSeconds));
  const launch = subtract(arrival, scale(midpoint(launchVelocity, arrivalVelocity), flightSeconds));
  launch[2] = Math.max(launch[2], lowestLaunchM);

  const [position, velocity] = world.bodyState("cube");
  world.releaseCube(kg);
  world.qpos.set([...launch, Math.cos(bearing / 2), 0, 0, Math.sin(bearing / 2)], position[0]);
  world.qvel.set([...launchVelocity, 0, 0, 0], velocity[0]);
  world.forward();
}
