/** How he begins. This is the only code that writes a fighter's pose, and only resets call it. */

import { add, length, level, scale, subtract, type Vector, yawed, yawedQuat } from "../geometry";
import type { Controller } from "./controller";
import { clipRow } from "./reference";
import { ControlState } from "./state";

/** Forget everything, and begin at `phase` (0 to 1) of the rhythm. */
export function startInStance(controller: Controller, phase: number, heading: number): void {
  const state = new ControlState(controller.view.constants, controller.state.correction.length);
  controller.state = Object.assign(state, { progress: phase, heading });
  controller.scorer.clear();
}

/** Give him the pose and the motion of his current clip, with its origin at `place` on the floor. */
export function poseAsReference(controller: Controller, place: Vector): void {
  const { state, view, library } = controller;
  const { pelvisPoint, weightN } = view.constants;
  const { progress, heading } = state;
  const nudge = 1e-3;
  const row = clipRow(state, library);
  state.progress += nudge;
  const rate = scale(subtract(clipRow(state, library), row), controller.progressRate() / nudge);
  state.progress = progress;

  state.reference = row;
  state.referenceSpeeds = library.column(rate, "angles");
  const pelvis = (of: Vector, com: Vector) =>
    yawed(add(library.pointsOf(of)[pelvisPoint], [...level(com), 0]), heading);
  const quat = library.column(row, "pelvisQuat");
  view.qpos.set([
    ...add(pelvis(row, library.column(row, "com")), [...place, 0]),
    ...yawedQuat(scale(quat, 1 / length(quat)), heading),
    ...library.column(row, "angles"),
  ]);
  view.qvel.set([
    ...pelvis(rate, library.column(row, "comVelocity")),
    ...library.column(row, "pelvisSpin"),
    ...state.referenceSpeeds,
  ]);
  const grounded = library.column(row, "grounded");
  view.footLoadN.set(scale(grounded, weightN / Math.max(grounded[0] + grounded[1], 1)));
}
