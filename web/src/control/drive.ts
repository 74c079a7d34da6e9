/** The plug between the policy's filtered action and the body's actuators. */

import { add, clamp, type Vector } from "../geometry";
import type { View } from "../physics/view";
import type { Control } from "../physics/world";
import type { DriveSettings } from "../policy/drive";
import type { Policy } from "../policy/policy";
import { Allocator } from "./allocation";
import type { Library } from "./library";
import { Muscles } from "./muscles";
import type { ControlState } from "./state";

export abstract class Drive {
  /** What one unit of each action is worth: ordinarily, and in survive mode. */
  actionScale: [Vector, Vector];
  private readonly sparesLimits: boolean;

  constructor(
    policy: Policy,
    protected readonly settings: DriveSettings,
    protected readonly view: View,
    protected readonly library: Library,
  ) {
    this.actionScale = [policy.settings.actionRad, policy.settings.surviveActionRad];
    this.sparesLimits = Boolean(policy.settings.flow?.sparesLimits);
  }

  /** Make the actuators ready, in a world that has just been posed as the reference. */
  abstract begin(state: ControlState): void;

  /** The actuators' controls for the coming tick. */
  abstract control(state: ControlState): Control;

  protected targets(state: ControlState): Vector {
    const targets = add(this.library.column(state.reference, "servoTargets"), state.correction);
    if (!(this.sparesLimits && state.inTechnique)) return targets;
    const [least, most] = this.view.constants.sparedRangesRad;
    return targets.map((target, hinge) => clamp(target, least[hinge], most[hinge]));
  }
}

class ServoDrive extends Drive {
  begin(state: ControlState): void {
    this.view.ctrl.set(this.targets(state));
  }

  control(state: ControlState): Control {
    return this.targets(state);
  }
}

abstract class MuscleDrive extends Drive {
  protected readonly muscles = new Muscles(this.view);

  protected activate(activation: ArrayLike<number>): void {
    this.view.ctrl.set(activation);
    this.view.activation.set(activation);
  }
}

/** At every physics step, the muscles are asked for the torques that the servos would give. */
class AllocatedDrive extends MuscleDrive {
  private readonly allocator = new Allocator(this.muscles, this.view.constants.legHinges, this.settings);
  private readonly torqueNm = new Float64Array(this.view.constants.hinges.length);

  begin(state: ControlState): void {
    // Muscles are tensed for the lengths that the pose gives them.
    this.view.world.forward();
    state.glideTargets = this.targets(state);
    const torqueNm = this.servoTorque(state.glideTargets);
    this.activate(this.allocator.settled(torqueNm, this.settings.tone, state.legDuals.fill(0)));
  }

  control(state: ControlState): Control {
    const { allocator, view, settings } = this;
    const targets = this.targets(state);
    const excite = () => allocator.excitations(this.servoTorque(targets), view.activation, state.legDuals);
    if (!settings.glides) return excite;
    // A clip's targets are for the middle of the tick.
    const first = state.glideTargets;
    const last = targets.map(
      (target, i) => target + (view.constants.tickSeconds / 2) * state.referenceSpeeds[i],
    );
    state.glideTargets = last;
    let step = 0;
    return () => {
      const share = (step++ + 0.5) / view.world.substeps;
      for (let i = 0; i < targets.length; i++) targets[i] = first[i] + share * (last[i] - first[i]);
      return excite();
    };
  }

  /** What the servos would give, were they there. */
  private servoTorque(targets: Vector): Float64Array {
    const { qpos, qvel, constants } = this.view;
    const { hingeAngles, hingeSpeeds, maxTorqueNm, stiffnessNmPerRad, dampingSeconds } = constants;
    for (let i = 0; i < targets.length; i++) {
      const error = targets[i] - qpos[hingeAngles[0] + i] - dampingSeconds * qvel[hingeSpeeds[0] + i];
      this.torqueNm[i] = clamp(stiffnessNmPerRad[i] * error, -maxTorqueNm[i], maxTorqueNm[i]);
    }
    return this.torqueNm;
  }
}

/** The policy excites each muscle. A stretch reflex, if there is one, adds to that at every step. */
class DirectDrive extends MuscleDrive {
  private readonly scale = this.settings.resting.map(() => this.muscles.constants.excitationAnAction);
  override actionScale: [Vector, Vector] = [this.scale, this.scale];
  private readonly awayRad = new Float64Array(this.view.constants.hinges.length);
  private readonly excitations = new Float64Array(this.muscles.count);

  begin(): void {
    this.activate(this.settings.resting);
  }

  control(state: ControlState): Control {
    const { excitations } = this;
    const { resting, reflexGain } = this.settings;
    const asked = add(resting, state.correction);
    if (!reflexGain) return asked.map((excitation) => clamp(excitation, 0, 1));
    return () => {
      const stretch = this.stretchBeyondReference(state);
      for (let i = 0; i < asked.length; i++) excitations[i] = clamp(asked[i] + reflexGain * stretch[i], 0, 1);
      return excitations;
    };
  }

  private stretchBeyondReference({ reference, referenceSpeeds }: ControlState): Float64Array {
    const { qpos, qvel, constants } = this.view;
    const { hingeAngles, hingeSpeeds, columns } = constants;
    for (let i = 0; i < this.awayRad.length; i++) {
      const ahead = this.settings.reflexSeconds * (qvel[hingeSpeeds[0] + i] - referenceSpeeds[i]);
      this.awayRad[i] = qpos[hingeAngles[0] + i] - reference[columns.angles[0] + i] + ahead;
    }
    return this.muscles.stretch(this.awayRad);
  }
}

export function makeDrive(policy: Policy, view: View, library: Library): Drive {
  const { driveDefaults, muscles } = view.constants;
  const settings = { ...driveDefaults, ...policy.drive };
  const Kind = !muscles.names.length ? ServoDrive : settings.kind === "direct" ? DirectDrive : AllocatedDrive;
  return new Kind(policy, settings, view, library);
}
