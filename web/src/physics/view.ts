/** One fighter's part of a world. */

import { span, type Vector, vectorAt } from "../geometry";
import type { Constants, Span } from "../manifest";
import type { World } from "./world";

type Field = "qpos" | "qvel" | "ctrl" | "act";

/** Its arrays are laid out as if he were alone in the scene. Like the world's, use them and do not keep them. */
export class View {
  readonly firstDof: number;
  readonly actuators: Span;
  private readonly spans: Record<Field, Span>;
  private readonly slices: Partial<Record<Field, Float64Array>> = {};
  private readonly firstFoot: number;
  private readonly siteIds: Map<string, number>;

  /** `constants` are those of his own body. */
  constructor(
    readonly world: World,
    readonly constants: Constants,
    readonly prefix: string,
  ) {
    const { model } = world;
    const pelvis = this.bodyId("pelvis");
    const firstPosition = model.jnt_qposadr[model.body_jntadr[pelvis]];
    const own = world.names("actuator", model.nu).map((name) => name.startsWith(prefix));
    this.firstDof = model.body_dofadr[pelvis];
    this.actuators = [own.indexOf(true), own.lastIndexOf(true) + 1];
    const firstMuscle = Math.max(model.actuator_actadr[this.actuators[0]], 0);
    this.spans = {
      qpos: [firstPosition, firstPosition + constants.hingeAngles[1]],
      qvel: [this.firstDof, this.firstDof + constants.hingeSpeeds[1]],
      ctrl: this.actuators,
      act: [firstMuscle, firstMuscle + constants.muscles.names.length],
    };
    this.firstFoot = world.footSensors.indexOf(`${prefix}left_foot_force`);
    this.siteIds = new Map(constants.sites.map((name) => [name, world.id("site", prefix + name)]));
  }

  get qpos(): Float64Array {
    return this.slice("qpos");
  }

  get qvel(): Float64Array {
    return this.slice("qvel");
  }

  get ctrl(): Float64Array {
    return this.slice("ctrl");
  }

  /** Of each muscle. Empty on the servo body. */
  get activation(): Float64Array {
    return this.slice("act");
  }

  get footLoadN(): Float64Array {
    return this.world.footLoadN.subarray(this.firstFoot, this.firstFoot + 2);
  }

  get hingeTorqueNm(): Vector {
    const [first, stop] = this.constants.hingeSpeeds;
    return span(this.world.field("qfrc_actuator"), [this.firstDof + first, this.firstDof + stop]);
  }

  bodyId(name: string): number {
    return this.world.id("body", this.prefix + name);
  }

  /** Where one of `constants.sites` is, in the world. */
  site(name: string): Vector {
    return vectorAt(this.world.siteXpos, this.siteIds.get(name) ?? Number.NaN);
  }

  sensorColumns(name: string): Span {
    return this.world.sensorColumns(this.prefix + name);
  }

  private slice(name: Field): Float64Array {
    const kept = this.slices[name];
    if (kept?.length) return kept;
    this.slices[name] = this.world.field(name).subarray(...this.spans[name]);
    return this.slices[name];
  }
}
