/** One world in MuJoCo's WebAssembly build: physics/worlds.py and physics/single.py. */

import type { MainModule, MjData, MjModel } from "@mujoco/mujoco";
import type { Vector } from "../geometry";
import type { Constants, Span } from "../manifest";

/** The actuators' controls for a whole tick, or what gives them before every step. */
export type Control = Vector | (() => Float64Array);

const OBJECT_TYPES = {
  body: "mjOBJ_BODY",
  site: "mjOBJ_SITE",
  geom: "mjOBJ_GEOM",
  actuator: "mjOBJ_ACTUATOR",
  sensor: "mjOBJ_SENSOR",
} as const;
type Kind = keyof typeof OBJECT_TYPES;

/**
 * The arrays are views of WebAssembly memory, which go dead when it grows: use them, and do not keep them.
 * Only numbers and such views cross the boundary after construction, so play leaves nothing to free.
 */
export class World {
  readonly model: MjModel;
  readonly data: MjData;
  readonly timestep: number;
  readonly substeps: number;
  readonly gravity: Vector;
  readonly hasRopes: boolean;
  readonly footSensors: string[];
  /** The floor's upward push on each foot during the tick's last physics step. */
  readonly footLoadN: Float64Array;
  /** Whether the state has blown up since the reset. MuJoCo restarts such a world without an error. */
  diverged = false;
  /** mj_setConst overwrites the state it is given, so it gets one of its own. */
  private readonly scratch: MjData;
  /** Empty in a scene with no cube. */
  private readonly cubeDofs: Span;
  private cubeParked = true;
  private readonly footLoadColumns: number[];
  private readonly ownsModel: boolean;
  private readonly views = new Map<keyof MjData, Float64Array>();
  private gains: Float64Array;
  private readonly gainsAnActuator: number;

  constructor(
    readonly mujoco: MainModule,
    scene: string | MjModel,
    readonly constants: Constants,
  ) {
    this.model = typeof scene === "string" ? mujoco.MjModel.from_xml_string(scene) : scene;
    this.ownsModel = typeof scene === "string";
    this.gains = this.model.actuator_gainprm;
    this.gainsAnActuator = this.gains.length / this.model.nu;
    this.data = new mujoco.MjData(this.model);
    this.scratch = new mujoco.MjData(this.model);
    const { opt } = this.model;
    this.timestep = opt.timestep;
    this.substeps = Math.round(constants.tickSeconds / this.timestep);
    this.gravity = Array.from(opt.gravity);
    this.hasRopes = this.names("geom", this.model.ngeom).includes("rope_0_0");
    this.footSensors = this.names("sensor", this.model.nsensor).filter((name) =>
      name.endsWith("_foot_force"),
    );
    this.footLoadColumns = this.footSensors.map((name) => this.sensorColumns(name)[1] - 1);
    this.footLoadN = new Float64Array(this.footSensors.length);
    this.cubeDofs = this.names("body", this.model.nbody).includes("cube")
      ? this.bodyState("cube")[1]
      : [0, 0];
  }

  /** Another world on the same model, so the cube's mass and the muscles' strengths are shared. Free it first. */
  twin(): World {
    return new World(this.mujoco, this.model, this.constants);
  }

  /** Give back its WebAssembly memory. It cannot be used afterwards. */
  free(): void {
    this.views.clear();
    this.data.delete();
    this.scratch.delete();
    if (this.ownsModel) this.model.delete();
  }

  /** An array of `data`. MuJoCo makes a new view at every access, so each is kept until it goes dead. */
  field(name: keyof MjData): Float64Array {
    const kept = this.views.get(name);
    if (kept?.length) return kept;
    this.views.set(name, this.data[name]);
    return this.data[name];
  }

  get qpos(): Float64Array {
    return this.field("qpos");
  }

  get qvel(): Float64Array {
    return this.field("qvel");
  }

  get xpos(): Float64Array {
    return this.field("xpos");
  }

  get siteXpos(): Float64Array {
    return this.field("site_xpos");
  }

  get sensordata(): Float64Array {
    return this.field("sensordata");
  }

  /** Of each muscle. Empty on the servo body. */
  get activation(): Float64Array {
    return this.field("act");
  }

  /** Read from the model every time, so that a change of strength is felt at once. */
  peakForceN(actuator: number): number {
    if (!this.gains.length) this.gains = this.model.actuator_gainprm;
    return this.gains[actuator * this.gainsAnActuator + this.constants.muscles.forceParameter];
  }

  setPeakForce(actuator: number, newtons: number): void {
    const { actuator_gainprm, actuator_biasprm, nu } = this.model;
    for (const table of [actuator_gainprm, actuator_biasprm]) {
      table[(actuator * table.length) / nu + this.constants.muscles.forceParameter] = newtons;
    }
  }

  id(kind: Kind, name: string): number {
    const id = this.mujoco.mj_name2id(this.model, this.mujoco.mjtObj[OBJECT_TYPES[kind]].value, name);
    if (id < 0) throw new Error(`The scene has no ${kind} named ${name}.`);
    return id;
  }

  /** Of the first `count` objects of a kind. */
  names(kind: Kind, count: number): string[] {
    const type = this.mujoco.mjtObj[OBJECT_TYPES[kind]].value;
    return Array.from({ length: count }, (_, id) => this.mujoco.mj_id2name(this.model, type, id));
  }

  /** Advance one tick. In `afterSubstep`, derived fields describe the moment that physics step began. */
  step(beforeSubstep: () => void, afterSubstep: (substep: number) => void): void {
    const { tickSeconds } = this.constants;
    const dueSeconds = this.data.time + tickSeconds;
    this.holdCube();
    for (let substep = 0; substep < this.substeps; substep++) {
      beforeSubstep();
      this.mujoco.mj_step(this.model, this.data);
      afterSubstep(substep);
    }
    // A restart puts the clock back. Reading the warnings instead would make objects to free every tick.
    this.diverged ||= this.data.time < dueSeconds - this.timestep / 2;
    this.footLoadN.set(this.footLoadColumns.map((column) => Math.abs(this.sensordata[column])));
    this.forward();
  }

  /** Return to the model's defaults. Write the wanted state, then call `forward`. */
  reset(): void {
    this.cubeParked = true;
    this.mujoco.mj_resetData(this.model, this.data);
    this.diverged = false;
  }

  forward(): void {
    this.holdCube();
    this.mujoco.mj_forward(this.model, this.data);
  }

  /** Give the cube a mass, and let go of it. A reset parks it again. */
  releaseCube(kg: number): void {
    const cube = this.id("body", "cube");
    this.cubeParked = false;
    this.model.body_mass[cube] = kg;
    this.model.body_inertia.fill((kg * (2 * this.constants.cube.halfSize) ** 2) / 6, 3 * cube, 3 * cube + 3);
    this.mujoco.mj_setConst(this.model, this.scratch);
  }

  sensorColumns(name: string): Span {
    const id = this.id("sensor", name);
    return [this.model.sensor_adr[id], this.model.sensor_adr[id] + this.model.sensor_dim[id]];
  }

  /** Where a prop's joints lie in `qpos` and in `qvel`. */
  bodyState(name: string): [Span, Span] {
    const { model } = this;
    const body = this.id("body", name);
    const [firstDof, dofs] = [model.body_dofadr[body], model.body_dofnum[body]];
    const first = model.jnt_qposadr[model.body_jntadr[body]];
    // Every prop has one quaternion, which takes one more position than it has speeds.
    return [
      [first, first + dofs + 1],
      [firstDof, firstDof + dofs],
    ];
  }

  /** Damping parks the cube. It is set before every use, since a twin shares the model and has its own cube. */
  private holdCube(): void {
    this.model.dof_damping.fill(this.cubeParked ? this.constants.cube.parkedDamping : 0, ...this.cubeDofs);
  }
}
