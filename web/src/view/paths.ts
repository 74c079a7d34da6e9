/** One fighter's muscles in a simulation: where each runs at the last two ticks, and how hard it works. */

import { Quaternion, Vector3 } from "three";
import type { MuscleLook } from "../manifest";
import type { Muscles } from "./cast";
import { POINTS_A_PATH } from "./muscles";
import { idOf, readQuat, type Simulation } from "./poses";

/** Where a muscle's peak force lies among its gain parameters. */
const FORCE_PARAMETER = 2;
/** MuJoCo gives only the two ends of a wrap. This many points between them keep the path on its surface. */
const POINTS_A_WRAP = 3;

const point = new Vector3();
const centre = new Vector3();
const axis = new Vector3();
const scratch = new Vector3();
const turn = new Quaternion();

export class Paths implements Muscles {
  /** From the earlier tick (0) to the latest (1). */
  blend = 1;
  /** (muscle, point, 3), in the world. */
  private earlier: Float32Array;
  private latest: Float32Array;
  /** For each muscle, the bodies of its anchors or else its tendon, and its places in `act` and the gains. */
  private readonly ids: { bodies: number[]; tendon: number | null; act: number; force: number }[];
  private gains: Float64Array;
  /** The path in hand, of which the first `cornerCount` are in use. */
  private readonly corners: Vector3[] = [];
  private cornerCount = 0;
  private readonly wraps: { radiusM: number; cylinder: boolean }[];

  constructor(
    private readonly world: Simulation,
    readonly look: MuscleLook,
    prefix: string,
  ) {
    const { model, mujoco } = world;
    this.gains = model.actuator_gainprm;
    this.ids = look.bellies.map(({ name, anchors }) => {
      const actuator = idOf(world, "ACTUATOR", prefix + name);
      return {
        bodies: anchors.map(({ segment }) => idOf(world, "BODY", prefix + segment)),
        tendon: anchors.length ? null : idOf(world, "TENDON", prefix + name),
        act: model.actuator_actadr[actuator],
        force: (actuator * model.actuator_gainprm.length) / model.nu + FORCE_PARAMETER,
      };
    });
    this.wraps = Array.from({ length: model.ngeom }, (_, geom) => ({
      radiusM: model.geom_size[3 * geom],
      cylinder: model.geom_type[geom] === mujoco.mjtGeom.mjGEOM_CYLINDER.value,
    }));
    this.latest = new Float32Array(3 * POINTS_A_PATH * this.ids.length);
    this.read();
    this.earlier = this.latest.slice();
  }

  trace(muscle: number, points: Vector3[]): void {
    for (let i = 0, at = 3 * POINTS_A_PATH * muscle; i < POINTS_A_PATH; i++, at += 3) {
      points[i].fromArray(this.earlier, at).lerp(point.fromArray(this.latest, at), this.blend);
    }
  }

  activation(muscle: number): number {
    return this.world.field("act")[this.ids[muscle].act];
  }

  peakForceN(muscle: number): number {
    // A view of WebAssembly memory goes dead, and empty, when that grows.
    if (!this.gains.length) this.gains = this.world.model.actuator_gainprm;
    return this.gains[this.ids[muscle].force];
  }

  /** Make the latest tick the earlier one. */
  keep(): void {
    [this.earlier, this.latest] = [this.latest, this.earlier];
  }

  read(): void {
    for (let muscle = 0; muscle < this.ids.length; muscle++) {
      const { tendon } = this.ids[muscle];
      this.cornerCount = 0;
      if (tendon === null) this.followAnchors(muscle);
      else this.followTendon(tendon);
      this.spaceEvenly(3 * POINTS_A_PATH * muscle);
    }
  }

  private nextCorner(): Vector3 {
    this.corners[this.cornerCount] ??= new Vector3();
    return this.corners[this.cornerCount++];
  }

  private followAnchors(muscle: number): void {
    const { world } = this;
    const { anchors } = this.look.bellies[muscle];
    for (let i = 0; i < anchors.length; i++) {
      const body = this.ids[muscle].bodies[i];
      this.nextCorner()
        .fromArray(anchors[i].position)
        .applyQuaternion(readQuat(turn, world.field("xquat"), body))
        .add(point.fromArray(world.field("xpos"), 3 * body));
    }
  }

  private followTendon(tendon: number): void {
    const { world } = this;
    const first = world.field("ten_wrapadr")[tendon];
    const stop = first + world.field("ten_wrapnum")[tendon];
    const geoms = world.field("wrap_obj");
    for (let at = first; at < stop; at++) {
      point.fromArray(world.field("wrap_xpos"), 3 * at);
      if (at > first && geoms[at] >= 0 && geoms[at] === geoms[at - 1]) this.curveRound(geoms[at], point);
      this.nextCorner().copy(point);
    }
  }

  /** Add corners on a wrap's surface, from the last corner towards `to`. */
  private curveRound(geom: number, to: Vector3): void {
    const { radiusM, cylinder } = this.wraps[geom];
    const from = this.corners[this.cornerCount - 1];
    const frames = this.world.field("geom_xmat");
    axis.set(frames[9 * geom + 2], frames[9 * geom + 5], frames[9 * geom + 8]);
    centre.fromArray(this.world.field("geom_xpos"), 3 * geom);
    for (let i = 1; i <= POINTS_A_WRAP; i++) {
      const corner = this.nextCorner()
        .lerpVectors(from, to, i / (POINTS_A_WRAP + 1))
        .sub(centre);
      const alongAxis = cylinder ? corner.dot(axis) : 0;
      corner
        .addScaledVector(axis, -alongAxis)
        .setLength(radiusM)
        .addScaledVector(axis, alongAxis)
        .add(centre);
    }
  }

  private spaceEvenly(offset: number): void {
    const { corners, cornerCount } = this;
    let lengthM = 0;
    for (let i = 1; i < cornerCount; i++) lengthM += corners[i].distanceTo(corners[i - 1]);
    let corner = 1;
    let passedM = 0;
    let stretchM = corners[1].distanceTo(corners[0]);
    for (let i = 0; i < POINTS_A_PATH; i++) {
      const wantedM = (lengthM * i) / (POINTS_A_PATH - 1);
      while (passedM + stretchM < wantedM && corner < cornerCount - 1) {
        passedM += stretchM;
        corner++;
        stretchM = corners[corner].distanceTo(corners[corner - 1]);
      }
      scratch
        .lerpVectors(corners[corner - 1], corners[corner], (wantedM - passedM) / (stretchM || 1))
        .toArray(this.latest, offset + 3 * i);
    }
  }
}
