/** When a waiting press may start out of steps or a recovery, and how he gets to a target out of range. */

import type { Vector } from "../geometry";
import {
  add,
  clamp,
  length,
  level,
  midpoint,
  scale,
  smoothstep,
  subtract,
  wrap,
  yawed,
  zeros,
} from "../geometry";
import type { Span } from "../manifest";
import type { ControlSettings, FlowSettings } from "../policy/settings";
import { NO_BUTTON } from "./command";
import { type Library, NO_FOOT } from "./library";
import type { Senses } from "./senses";
import type { ControlState } from "./state";

/** Where a strike can be aimed. Each field is the least and the most. */
export interface Reach {
  /** Over the floor from where he stands, in metres. */
  distance: Span;
  /** To the left of his facing, in degrees. */
  bearing: Span;
  height: Span;
}

export function reach(library: Library, { flow }: ControlSettings, clip: number): Reach {
  const { target, heights, radius } = library.requireStrike(clip);
  const [depth, sideways] = library.aims[clip].leeway;
  const distances = flow ? [-flow.stepBackM, flow.stepInM] : [depth[0] - radius, depth[1] + radius];
  const bearings = flow
    ? [-flow.widestTurnRad, flow.widestTurnRad]
    : sideways.map((left) => Math.atan2(target[1] + left, target[0]));
  return {
    distance: distances.map((beyond) => length(target) + beyond) as Span,
    bearing: scale(bearings, 180 / Math.PI) as Span,
    height: [heights[0], heights[2]],
  };
}

/** Where on the floor a technique that began now would have its origin. */
export function standingPlace(
  state: ControlState,
  senses: Senses,
  library: Library,
  { flow }: ControlSettings,
): Vector {
  if (flow && state.stepping) {
    const toRest = subtract(
      scale(level(state.velocity), flow.stoppingSeconds),
      library.column(library.guard, "com"),
    );
    return add(level(senses.comWorld), yawed(toRest, state.heading));
  }
  const [left, right] = senses.solesWorld;
  return subtract(level(midpoint(left, right)), yawed(library.betweenSoles, state.heading));
}

/** Set `state.steering`, and return whether he has to step or turn to the waiting press's target. */
export function steer(
  state: ControlState,
  senses: Senses,
  library: Library,
  settings: ControlSettings,
): boolean {
  const { flow } = settings;
  const waiting = state.queuedClip !== NO_BUTTON;
  state.steering = waiting ? zeros(3) : [...state.stick, state.turn];
  if (!flow || !waiting || !state.queuedAimed) return false;
  const usual = library.requireStrike(state.queuedClip).target;
  const place = standingPlace(state, senses, library, settings);
  const seen = yawed(subtract(state.queuedPlace, place), -state.heading);
  // A bag or a body is broad, and moves. A point needs him to go on stepping until it is well in range.
  const exacting = state.stepping && !state.queuedOnProp;
  const slackM = exacting ? 0 : flow.slackM[Number(state.stepping) + 2 * Number(state.inTechnique)];
  const margin = exacting ? library.constants.flow.wellInRangeM : undefined;
  const beyondM = length(beyondLeeway(subtract(seen, usual), library, state.queuedClip, margin));
  if (beyondM <= slackM || state.closingTicks >= flow.patienceTicks) return false;

  const { stickAMetre, stickRange, turnARadian } = library.constants.flow;
  const tooFarM = length(seen) - length(usual);
  const worthAStep = Math.abs(tooFarM) > Math.min(...flow.slackM) / 2;
  const push = worthAStep ? clamp(stickAMetre * Math.abs(tooFarM), ...stickRange) * Math.sign(tooFarM) : 0;
  const offRad = wrap(Math.atan2(seen[1], seen[0]) - Math.atan2(usual[1], usual[0]));
  state.steering = [...scale(seen, push / Math.max(length(seen), 1e-9)), clamp(turnARadian * offRad, -1, 1)];
  return true;
}

/** Whether he has stood on one leg for as long as he can. A check is not a pose of balance. */
export function heldLongEnough(state: ControlState, library: Library): boolean {
  return (
    library.liftedFoot[state.clip] !== NO_FOOT && state.heldTicks >= library.constants.flow.oneLeggedTicks
  );
}

/** Whether the waiting technique may cut the current one short. */
export function ready(state: ControlState, senses: Senses, library: Library, flow: FlowSettings): boolean {
  const arm = library.arm(state.clip);
  const again = arm > 0 && arm === library.arm(state.queuedClip);
  const due = (library.info(state.clip).ready || Infinity) + (again ? flow.sameArmSeconds : 0);
  // Out of a kick he has less to spare than out of a punch.
  const steady = poised(state, senses, library, library.liftedFoot[state.clip] !== NO_FOOT);
  // A prop that has yet to be hung would appear round a limb that is still out.
  const needsAProp = state.queuedOnProp && !state.queuedAimed && library.info(state.queuedClip).strike;
  return library.secondsInto(state) >= due - 1e-6 && steady && !needsAProp;
}

/** Whether the waiting technique may start out of steps: as a foot lands, and for a kick, the other one. */
export function footed(state: ControlState, senses: Senses, library: Library, flow: FlowSettings): boolean {
  const { justLandedShare, squareEnoughRad } = library.constants.flow;
  const lifted = library.liftedFoot[state.queuedClip];
  const firstShare = flow.landingShares[Number(lifted !== NO_FOOT)];
  // The left foot lands at the end of the first beat, and the right at the end of the second.
  const beats = (2 * state.progress - firstShare + 2) % 2;
  const landing = beats % 1 < 1 + justLandedShare - firstShare;
  const inTime =
    lifted === NO_FOOT
      ? landing || !library.info(state.queuedClip).strike
      : landing && Math.floor(beats) !== lifted;
  const planned = length(level(state.velocity));
  const steady =
    lifted === NO_FOOT
      ? planned <= flow.strikingSpeed
      : planned <= flow.kickingSpeed && poised(state, senses, library, true);
  return inTime && steady && Math.abs(senses.headingError) < squareEnoughRad;
}

/** The share of its speed that a technique goes at. It waits for a trunk that the last one left wound up. */
export function pace(state: ControlState, library: Library, flow: FlowSettings): number {
  if (!state.inTechnique) return 1;
  const { twists, easyTwistRad, slowingARadian } = library.constants.flow;
  const pelvisRad = 2 * library.column(state.blendOffset, "pelvisQuat")[3];
  const woundRad = Math.abs(twists.reduce((sum, hinge) => sum + state.blendOffset[hinge], pelvisRad));
  const twistRad = woundRad * (1 - smoothstep(state.blendAge / flow.blendTicks));
  return 1 / (1 + slowingARadian * Math.max(twistRad - easyTwistRad, 0));
}

/** Until a strike lands, move its frame towards where he really is, so that his aim allows for that. */
export function followWithAnchor(state: ControlState, senses: Senses, library: Library): void {
  const { strike } = library.info(state.clip);
  const toGo = (strike?.time ?? 0) - library.secondsInto(state);
  if (!strike || toGo <= 0) return;
  const { anchorGain, foresightSeconds } = library.constants.flow;
  const drifting = stumble(state, senses, library);
  const ahead = subtract(
    scale(drifting, Math.min(toGo, foresightSeconds)),
    library.column(state.reference, "com"),
  );
  const really = add(level(senses.comWorld), yawed(ahead, state.heading));
  state.anchor = add(state.anchor, scale(subtract(really, state.anchor), anchorGain));
  bringIntoRange(state, library);
}

/** Move the strike's frame until its clip can aim at its target. He has to follow. */
function bringIntoRange(state: ControlState, library: Library): void {
  const aside = library.aside(state, state.target);
  const beyond = subtract(aside, library.withinStretch(aside, state));
  state.anchor = add(state.anchor, yawed(beyond, state.heading));
}

function poised(state: ControlState, senses: Senses, library: Library, roundAKick: boolean): boolean {
  const [headingRad, spacingM, speed] = library.constants.flow.poise[Number(roundAKick)];
  return (
    Math.abs(senses.headingError) < headingRad &&
    senses.spacingError < spacingM &&
    length(stumble(state, senses, library)) < speed
  );
}

/** His velocity over the floor, less the reference's. */
function stumble(state: ControlState, senses: Senses, library: Library): Vector {
  return level(subtract(senses.comVelocity, library.column(state.reference, "comVelocity")));
}

function beyondLeeway(aside: Vector, library: Library, clip: number, margin?: Vector): Vector {
  return subtract(aside, library.withinLeeway(aside, clip, margin));
}
