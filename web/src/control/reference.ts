/** The pose that he should be in now: the current clip, aimed, and eased in from the last one. */

import { add, clamp, dot, scale, smoothstep, subtract, type Vector, zeros } from "../geometry";
import type { ControlSettings } from "../policy/settings";
import { gaitBlend } from "./footwork";
import type { Blend, Library } from "./library";
import type { ControlState } from "./state";

/** Where he aims, from the usual target: -1 low to 1 high, and ahead and left in metres. */
export function aim(state: ControlState, library: Library): [height: number, aside: Vector] {
  const { strike } = library.info(state.clip);
  if (!strike) return [0, zeros(2)];
  const [low, middle, high] = strike.heights;
  const above = state.target[2] - middle;
  return [
    clamp(above / (above > 0 ? high - middle : middle - low), -1, 1),
    library.withinStretch(library.aside(state, state.target), state),
  ];
}

/** The variants and weights that add up to that aim. */
function aimBlend(state: ControlState, library: Library): Blend {
  const [height, aside] = aim(state, library);
  const { span, variant } = library.aims[state.clip];
  const [ahead, left]: Blend = aside.map((metres, axis) => {
    const side = Number(metres > 0);
    return [variant[axis][side], metres / span[axis][side]];
  });
  const middle = 1 - Math.abs(height) - left[1] - ahead[1];
  return [...[Math.max(-height, 0), middle, Math.max(height, 0)].entries(), left, ahead];
}

/** The current clip's row, before any easing. */
export function clipRow(state: ControlState, library: Library): Vector {
  const { clip, progress } = state;
  if (state.stepping) return library.sample(clip, progress, gaitBlend(state.velocity, library));
  return library.sample(clip, progress, library.info(clip).strike && aimBlend(state, library));
}

export function advanceReference(state: ControlState, library: Library, settings: ControlSettings): void {
  state.blendAge = Math.min(state.blendAge + 1, settings.blendTicks);
  let row = clipRow(state, library);
  if (state.blendAge < settings.blendTicks) {
    const flow = state.inTechnique ? settings.flow : undefined;
    const fadeAt = (age: number) => 1 - smoothstep(age / (flow ?? settings).blendTicks);
    const fade = fadeAt(state.blendAge);
    row = add(row, scale(state.blendOffset, fade));
    if (flow) {
      // Out of another technique the easing is itself a fast motion, which the servos' damping would resist.
      const { dampingSeconds, tickSeconds } = library.constants;
      const fading = (fadeAt(state.blendAge + 1) - fade) * (0.5 + dampingSeconds / tickSeconds);
      const lead = scale(library.column(state.blendOffset, "angles"), fading);
      library.setColumn(row, "servoTargets", add(library.column(row, "servoTargets"), lead));
    }
  }
  const change = subtract(library.column(row, "angles"), library.column(state.reference, "angles"));
  state.referenceSpeeds = scale(change, 1 / library.constants.tickSeconds);
  state.reference = row;
}

/** Call after changing `clip` or `progress`, so that the reference's pose does not jump. */
export function easeIntoClip(state: ControlState, library: Library, settings: ControlSettings): void {
  const row = clipRow(state, library);
  // A full turn ends on the guard's quaternion with the other sign, which would ease through zero.
  const quat = library.column(state.reference, "pelvisQuat");
  if (dot(quat, library.column(row, "pelvisQuat")) < 0) {
    library.setColumn(state.reference, "pelvisQuat", scale(quat, -1));
  }
  if (settings.flow && state.inTechnique) {
    // The old clip's feed-forward is for a motion that he is no longer making.
    const apart = library.column(subtract(state.reference, row), "angles");
    library.setColumn(state.reference, "servoTargets", add(apart, library.column(row, "servoTargets")));
  }
  // The columns from the striker's on describe the new clip alone, and switch at once. Lying down he is
  // nowhere near the guard's place, so only his joints ease out of it.
  const { striker, servoTargets } = library.constants.columns;
  const firstUnblended = state.rising ? servoTargets[1] : striker[0];
  state.reference = [...state.reference.slice(0, firstUnblended), ...row.slice(firstUnblended)];
  state.blendOffset = subtract(state.reference, row);
  state.blendAge = 0;
}
