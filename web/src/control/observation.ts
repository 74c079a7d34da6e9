/** The network's inputs, block by block. Nothing here depends on where in the world he is. */

import { add, clamp, level, span, subtract, upInFrame, type Vector, yawed, zeros } from "../geometry";
import type { View } from "../physics/view";
import { FIRST_BUTTON } from "../policy/policy";
import type { Library } from "./library";
import { aim } from "./reference";
import type { Senses } from "./senses";
import { inSpinsFrame } from "./spin";
import { type ControlState, STANCE_CLIP } from "./state";

const onlyIf = (condition: boolean, values: Vector): Vector => (condition ? values : zeros(values.length));
const ramp = (distance: number): number => Math.max(1 - Math.abs(distance), 0);
/** A clock: a row of overlapping ramps, each peaking at its own moment of the clip. */
const ramps = (progress: number, marks: number): Vector =>
  zeros(marks).map((_, mark) => ramp(progress * (marks - 1) - mark));

/** How far the striker and the centre of mass are from where the technique puts them, in his own frame. */
function techniqueErrors(state: ControlState, senses: Senses, view: View, library: Library): Vector[] {
  const { strike } = library.info(state.clip);
  const com = add(state.anchor, yawed(library.column(state.reference, "com"), state.heading));
  const drift = onlyIf(state.inTechnique, yawed(subtract(level(senses.comWorld), com), -senses.facing));
  if (!strike) return [zeros(3), drift];
  const wanted = add(yawed(library.column(state.reference, "striker"), state.heading), [...com, 0]);
  const striker = view.site(strike.striker);
  return [yawed(subtract(striker, wanted), -senses.facing), drift];
}

/** Every block, by the name that the policy file uses. */
export function observe(
  state: ControlState,
  senses: Senses,
  view: View,
  library: Library,
): Record<string, Vector> {
  const { reference } = state;
  const { firstSole, weightN, risingMarks } = view.constants;
  const { hold } = library.info(state.clip);
  const angle = 2 * Math.PI * state.progress;
  const cycle = [Math.sin(angle), Math.cos(angle), Math.sin(2 * angle), Math.cos(2 * angle)];
  const inRhythm = state.clip === STANCE_CLIP && !state.surviving;
  const solesAndFists = (row: Vector): Vector => library.pointsOf(row).slice(0, 4).flat();
  const blocks = {
    up: upInFrame(span(view.qpos, [3, 7])),
    tilt: senses.tilt,
    height_error: [senses.comWorld[2] - library.column(reference, "com")[2]],
    heading_error: [clamp(senses.headingError, -1, 1)],
    com_velocity: senses.unplannedVelocity,
    com_velocity_error: subtract(senses.comVelocity, library.column(reference, "comVelocity")),
    spin_error: subtract(span(view.qvel, [3, 6]), library.column(reference, "pelvisSpin")),
    capture_point: [...senses.captureFromMiddle, ...senses.captureOutside],
    angle_errors: senses.angleErrors,
    speed_errors: senses.speedErrors,
    point_errors: senses.pointErrors.flat(),
    sole_heights: senses.points.slice(firstSole, firstSole + 2).map((sole) => Math.min(sole[2], 0.3)),
    foot_load: Array.from(view.footLoadN, (load) => Math.min(load / weightN, 1.5) - 0.5),
    correction: state.correction,
    rhythm: onlyIf(inRhythm, cycle.slice(0, 2)),
    mode: [state.surviving, state.stepping, state.inTechnique].map(Number),
    step_phase: onlyIf(state.stepping, cycle),
    planned_velocity: state.velocity,
    reference_points: solesAndFists(reference),
    reference_spin: library.column(reference, "pelvisSpin"),
    reference_grounded: library.column(reference, "grounded").map((grounded) => grounded - 1),
    reference_soon: library.column(reference, "soon"),
    activations: Array.from(view.activation),
    held: [Number(state.held && library.secondsInto(state) > (hold || Infinity) - 0.2)],
    rising: onlyIf(state.rising, [1, ...ramps(state.progress, risingMarks)]),
    ...techniqueBlocks(state, senses, view, library),
  };
  const turned = inSpinsFrame(blocks, state, library);
  return { ...turned, reference_points: subtract(turned.reference_points, solesAndFists(library.guard)) };
}

function techniqueBlocks(
  state: ControlState,
  senses: Senses,
  view: View,
  library: Library,
): Record<string, Vector> {
  const { clockMarks, strikeMarksSeconds, strikeMarkWidthSeconds, aimLeftM } = view.constants;
  const { strike } = library.info(state.clip);
  const striking = strike !== undefined;
  const marks = ramps(state.progress, clockMarks);
  const [height, [ahead, left]] = aim(state, library);
  const sinceStrike = library.secondsInto(state) - (strike?.time ?? 0);
  const strikeMarks = strikeMarksSeconds.map((mark) => ramp((sinceStrike - mark) / strikeMarkWidthSeconds));
  const [strikerError, drift] = techniqueErrors(state, senses, view, library);
  return {
    technique_clock: [...onlyIf(state.inTechnique, marks), ...onlyIf(striking, strikeMarks)],
    target: onlyIf(striking, yawed(subtract(state.target, senses.comWorld), -senses.facing)),
    aim: [height, left / aimLeftM, Number(state.onProp && striking)],
    aim_ahead: [ahead],
    striker_error: strikerError,
    drift,
    buttons: library.infos.map((_, clip) => Number(clip === state.clip)).slice(FIRST_BUTTON),
  };
}
