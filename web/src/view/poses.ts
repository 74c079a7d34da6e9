/** Every body's pose between two ticks. */

import type { MainModule, MjData, MjModel } from "@mujoco/mujoco";
import { type Object3D, Quaternion, Vector3 } from "three";

/** As much of a world as the picture needs. */
export interface Simulation {
  mujoco: MainModule;
  model: MjModel;
  field(name: keyof MjData): Float64Array;
}

/** Nothing travels this far in a tick, so a body that has was put there, and must not be seen on its way. */
const JUMP_M = 0.45;

/** Of every body, as MuJoCo lays them out. */
export interface Snapshot {
  xpos: ArrayLike<number>;
  xquat: ArrayLike<number>;
}

const later = new Vector3();
const laterTurn = new Quaternion();

export class Poses {
  /** From the earlier tick (0) to the latest (1). */
  blend = 1;
  private earlier: { xpos: Float64Array; xquat: Float64Array };
  private latest: { xpos: Float64Array; xquat: Float64Array };
  private readonly ids = new Map<string, number>();

  constructor(private readonly world: Simulation) {
    const snapshot = () => ({ xpos: world.field("xpos").slice(), xquat: world.field("xquat").slice() });
    this.earlier = snapshot();
    this.latest = snapshot();
  }

  /** Make the latest tick the earlier one. */
  keep(): void {
    [this.earlier, this.latest] = [this.latest, this.earlier];
  }

  read(): void {
    this.latest.xpos.set(this.world.field("xpos"));
    this.latest.xquat.set(this.world.field("xquat"));
  }

  place(object: Object3D, name: string): void {
    const body = this.ids.get(name) ?? idOf(this.world, "BODY", name);
    this.ids.set(name, body);
    placeBetween(object, this.earlier, this.latest, body, this.blend);
  }
}

export function placeBetween(
  object: Object3D,
  from: Snapshot,
  to: Snapshot,
  body: number,
  share: number,
): void {
  object.position.fromArray(from.xpos, 3 * body);
  later.fromArray(to.xpos, 3 * body);
  const blend = object.position.distanceTo(later) > JUMP_M ? 1 : share;
  object.position.lerp(later, blend);
  readQuat(object.quaternion, from.xquat, body).slerp(readQuat(laterTurn, to.xquat, body), blend);
}

export function idOf(
  { mujoco, model }: Simulation,
  kind: "BODY" | "TENDON" | "ACTUATOR",
  name: string,
): number {
  const id = mujoco.mj_name2id(model, mujoco.mjtObj[`mjOBJ_${kind}`].value, name);
  if (id < 0) throw new Error(`The scene has no ${kind.toLowerCase()} named ${name}.`);
  return id;
}

export function readQuat(into: Quaternion, xquat: ArrayLike<number>, body: number): Quaternion {
  return into.set(xquat[4 * body + 1], xquat[4 * body + 2], xquat[4 * body + 3], xquat[4 * body]);
}
