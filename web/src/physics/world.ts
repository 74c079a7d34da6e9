/** One world in MuJoCo's WebAssembly build: physics/worlds.py and physics/single.py. */

import type { MainModule, MjData, MjModel } from "@mujoco/mujoco";
import { add, length, scale, span, type Vector } from "../geometry";
import type { Constants, HangingProp, Span } from "../manifest";

/** Called after every physics step, when derived fields describe the moment that step began. */
export type Watcher = () => void;

/** The actuators' controls for a whole tick, or what gives them before every step. */
export type Control = Vector | (() => Float64Array);

const OBJECT_TYPES = { body: "mjOBJ_BODY", site: "mjOBJ_SITE", sensor: "mjOBJ_SENSOR" } as const;

/**
 * The arrays are views of WebAssembly memory, which go dead when it grows: use them, and do not keep them.
 * Only numbers and such views cross the boundary after construction, so play leaves nothing to free.
 */
export class World {
  readonly model: MjModel;
  readonly data: MjData;
  readonly timestep: number;
  readonly gravity: Vector;
  /** The floor's upward push on each foot during the tick's last physics step. */
  footLoadN: Vector = [0, 0];
  /** Whether the state has blown up since the reset. MuJoCo restarts such a world without an error. */
  diverged = false;
  /** mj_setConst overwrites the state it is given, so it gets one of its own. */
  private readonly scratch: MjData;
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
    this.gravity = Array.from(opt.gravity);
    this.footLoadColumns = constants.sides.map((side) => this.sensorColumns(`${side}_foot_force`)[1] - 1);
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

  get hingeTorqueNm(): Vector {
    return span(this.field("qfrc_actuator"), this.constants.hingeSpeeds);
  }

  /** Read from the model every time, so that a change of strength is felt at once. */
  peakForceN(muscle: number): number {
    if (!this.gains.length) this.gains = this.model.actuator_gainprm;
    return this.gains[muscle * this.gainsAnActuator + this.constants.muscles.forceParameter];
  }

  setPeakForce(muscle: number, newtons: number): void {
    const { actuator_gainprm, actuator_biasprm, nu } = this.model;
    for (const table of [actuator_gainprm, actuator_biasprm]) {
      table[(muscle * table.length) / nu + this.constants.muscles.forceParameter] = newtons;
    }
  }

  id(kind: keyof typeof OBJECT_TYPES, name: string): number {
    const id = this.mujoco.mj_name2id(this.model, this.mujoco.mjtObj[OBJECT_TYPES[kind]].value, name);
    if (id < 0) throw new Error(`The scene has no ${kind} named ${name}.`);
    return id;
  }

  /** Advance one tick. */
  step(control: Control, watcher?: Watcher): void {
    const { tickSeconds } = this.constants;
    const dueSeconds = this.data.time + tickSeconds;
    for (let left = Math.round(tickSeconds / this.timestep); left > 0; left--) {
      this.field("ctrl").set(typeof control === "function" ? control() : control);
      this.mujoco.mj_step(this.model, this.data);
      watcher?.();
    }
    // A restart puts the clock back. Reading the warnings instead would make objects to free every tick.
    this.diverged ||= this.data.time < dueSeconds - this.timestep / 2;
    this.footLoadN = this.footLoadColumns.map((column) => Math.abs(this.sensordata[column]));
    this.forward();
  }

  /** Return to the model's defaults. Write the wanted state, then call `forward`. */
  reset(): void {
    this.model.dof_damping.fill(this.constants.cube.parkedDamping, ...this.bodyState("cube")[1]);
    this.mujoco.mj_resetData(this.model, this.data);
    this.diverged = false;
  }

  forward(): void {
    this.mujoco.mj_forward(this.model, this.data);
  }

  /** Give the cube a mass, and let go of it. A reset parks it again. */
  releaseCube(kg: number): void {
    const cube = this.id("body", "cube");
    this.model.dof_damping.fill(0, ...this.bodyState("cube")[1]);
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

  /** Hang a prop at rest around `centre`, or with null put it away. Call `forward` afterwards. */
  hang(prop: HangingProp, centre: Vector | null): void {
    const [position, velocity] = this.bodyState(prop.name);
    const mocap = this.model.body_mocapid[this.id("body", `${prop.name}_rest`)];
    this.data.mocap_pos.set(centre ?? prop.parkedAt, 3 * mocap);
    this.qpos.set(span(this.model.qpos0, position), position[0]);
    this.qvel.fill(0, ...velocity);
  }
}

/** Where to hang a prop so that a limb travelling along `approach` meets its surface at `target`. */
export function hangingCentre(prop: HangingProp, target: Vector, approach: Vector): Vector {
  const direction = prop.halfLength ? [approach[0], approach[1], 0] : approach;
  const [x, y, z] = add(target, scale(direction, prop.radius / length(direction)));
  return [x, y, Math.max(z, prop.lowestCentre)];
}
