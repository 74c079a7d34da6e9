/** The footwork planner: the stick becomes a velocity, and the velocity a blend of stepping cycles. */

import { add, clamp, dot, length, level, scale, subtract, type Vector, yawed, zeros } from "../geometry";
import type { ControlSettings } from "../policy/settings";
import type { Blend, Library } from "./library";
import type { ControlState } from "./state";

/** Weaken the part of his steering that takes him from `place` towards a rope, in time to stop. */
export function keepOffTheRopes(
  state: ControlState,
  place: Vector,
  library: Library,
  settings: ControlSettings,
): void {
  const { halfWidthM, marginM, brakingM } = library.constants.ropes;
  const stick = yawed(level(state.steering), state.heading);
  const kept = stick.map((push, axis) => {
    const most = (halfWidthM - Math.sign(push) * place[axis] - marginM) / brakingM;
    return most >= settings.shortStepStick ? clamp(push, -most, most) : 0;
  });
  if (kept.some((push, axis) => push !== stick[axis])) {
    state.steering = [...yawed(kept, -state.heading), state.steering[2]];
  }
}

/** The forward, left and turning speeds that his steering asks for. */
export function askedVelocity(state: ControlState, library: Library, settings: ControlSettings): Vector {
  const stick = level(state.steering);
  let turn = state.steering[2];
  const speed = library.gaitSpeed;
  const push = length(stick);
  const direction = scale(stick, 1 / Math.max(push, 1e-9));
  let dash = clamp((push - settings.dashStick) / (settings.fullDashStick - settings.dashStick), 0, 1);
  if (settings.flow) {
    const { gentleTurn, tooFastToTurn } = library.constants.flow;
    dash *= Number(Math.abs(turn) <= gentleTurn && settings.flow.dashes !== false);
    const most = clamp(1 - (state.velocity[0] - speed.forward) / tooFastToTurn, gentleTurn, 1);
    turn = clamp(turn, -most, most);
  }
  const hurry = 1 + dash * (settings.dashGain - 1);
  const forward = speed.forward + dash * (speed.dash - speed.forward);
  const along = direction[0] > 0 ? forward : hurry * speed.backward;
  // The top speed in each direction lies on an ellipse.
  const top = 1 / Math.max(Math.hypot(direction[0] / along, direction[1] / (hurry * speed.left)), 1e-9);
  const share = push > settings.deadZone ? Math.min(push / settings.dashStick, 1) : 0;
  const turning = Math.abs(turn) > settings.deadZone ? turn * speed.turn_left : 0;
  return [...scale(direction, top * share), turning];
}

/** Move the plan one tick towards what is asked, turning back towards the heading on the way. */
export function planVelocity(
  state: ControlState,
  asked: Vector,
  headingError: number,
  settings: ControlSettings,
  tickSeconds: number,
): void {
  if (!state.stepping) {
    state.velocity = zeros(3);
    return;
  }
  const shortSteps = length(level(state.steering)) < settings.shortStepStick && asked[2] === 0;
  const goal = shortSteps && state.beats >= 2 ? zeros(3) : [...asked];
  state.heading += goal[2] * tickSeconds;
  goal[2] = clamp(goal[2] - settings.settlingTurnGain * headingError, -1.2, 1.2);

  const change = subtract(goal, state.velocity);
  // At a steady speed the change is zero but for rounding, which must not choose the limit on turning.
  const slowing = dot(level(change), state.velocity) < -1e-12;
  const most = (slowing ? (settings.flow ?? settings).slowingDown : settings.speedingUp) * tickSeconds;
  const travel = scale(level(change), Math.min(1, most / Math.max(length(level(change)), 1e-9)));
  state.velocity = add(state.velocity, [...travel, clamp(change[2], -most, most)]);
}

/** The gaits and weights that add up to a velocity; stepping in place makes up the rest. */
export function gaitBlend([forward, left, turning]: Vector, library: Library): Blend {
  const speed = library.gaitSpeed;
  const gait = (name: string) => library.constants.gaits.indexOf(name);
  const dash = Math.max(forward - speed.forward, 0) / (speed.dash - speed.forward);
  const moving: Blend = [
    forward > 0
      ? [gait("forward"), Math.min(forward / speed.forward, 1) - dash]
      : [gait("backward"), -forward / speed.backward],
    [gait(left > 0 ? "left" : "right"), Math.abs(left) / speed.left],
    [gait(turning > 0 ? "turn_left" : "turn_right"), Math.abs(turning) / speed.turn_left],
    [gait("dash"), dash],
  ];
  return [[gait("in_place"), 1 - moving.reduce((sum, [, weight]) => sum + weight, 0)], ...moving];
}

export function cycleSeconds(velocity: Vector, library: Library): number {
  const blend = gaitBlend(velocity, library);
  return blend.reduce((sum, [gait, weight]) => sum + library.gaitSeconds[gait] * weight, 0);
}
