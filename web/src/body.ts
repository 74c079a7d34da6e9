/** A body, ready to run: its fighter, and the manifest that he was built from. */

import type { MainModule } from "@mujoco/mujoco";
import { Fighter } from "./fighter";
import type { Manifest } from "./manifest";
import { World } from "./physics/world";
import type { Policy } from "./policy/policy";

export interface Body {
  fighter: Fighter;
  manifest: Manifest;
  /** The scene of two such bodies, as MJCF. */
  ring: string;
}

/** The caller must in the end free `fighter.world`. If this throws, there is nothing to free. */
export function buildBody(
  mujoco: MainModule,
  manifest: Manifest,
  scene: string,
  ring: string,
  policy: Policy,
): Body {
  if (policy.body !== manifest.body) {
    throw new Error(`The policy is for the ${policy.body} body, not for ${manifest.body}.`);
  }
  const world = new World(mujoco, scene, manifest.constants);
  try {
    return { fighter: new Fighter(policy, world), manifest, ring };
  } catch (error) {
    world.free();
    throw error;
  }
}
