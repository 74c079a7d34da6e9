/** The pose that he should be in now: the current clip, aimed, and eased in from the last one. */

import { add, clamp, dot, level, scale, smoothstep, subtract, type Vector, yawed } from "../geometry";
import type { ControlSettings } from "../policy/settings";
import { gaitBlend } from "./footwork";
import type { Blend, Library } from "./library";
import type { ControlState } from "./state";

/** How far the target is from the middle one: -1 low to 1 high, and left in units of `aimLeftM`. */
export function aim(state: ControlState, library: Library, settings: ControlSettings): Vector {
  const { strike } = library.infos[state.clip];
  if (!strike) return [0, 0];
  const [low, middle, high] = strike.heights;
  const above = state.target[2] - middle;
  const left = yawed(subtract(level(state.target), state.anchor), -state.heading)[1] - strike.target[1];
  return [
    clamp(above / (above > 0 ? high - middle : middle - low), -1, 1),
    clamp(left, -settings.widestAimM, settings.widestAimM) / library.constants.aimLeftM,
  ];
}

/** The current clip's row, before any easing. */
export function clipRow(state: ControlState, library: Library, settings: ControlSettings): Vector {
  let blend: Blend = [[0, 1]];
  if (state.stepping) blend = gaitBlend(state.velocity, library);
  if (library.infos[state.clip].strike) {
    const [height, left] = aim(state, library, settings);
    blend = [...[Math.max(-height, 0), 1 - Math.abs(height) - left, Math.max(height, 0), left].entries()];
  }
  return library.sample(state.clip, state.progress, blend);
}

export function advanceReference(state: ControlState, library: Library, settings: ControlSettings): void {
  state.blendAge = Math.min(state.blendAge + 1, settings.blendTicks);
  const fade = 1 - smoothstep(state.blendAge / settings.blendTicks);
  const row = add(clipRow(state, library, settings), scale(state.blendOffset, fade));
  const change = subtract(library.column(row, "angles"), library.column(state.reference, "angles"));
  state.referenceSpeeds = scale(change, 1 / library.constants.tickSeconds);
  state.reference = row;
}

/** Call after changing `clip` or `progress`, so that the reference's pose does not jump. */
export function easeIntoClip(state: ControlState, library: Library, settings: ControlSettings): void {
  const row = clipRow(state, library, settings);
  // A full turn ends on the guard's quaternion with the other sign, which would ease through zero.
  const quat = library.column(state.reference, "pelvisQuat");
  if (dot(quat, library.column(row, "pelvisQuat")) < 0) {
    state.reference.splice(library.constants.columns.pelvisQuat[0], 4, ...scale(quat, -1));
  }
  // The columns from here on describe the new clip alone, and switch at once.
  const [firstUnblended] = library.constants.columns.striker;
  state.reference = [...state.reference.slice(0, firstUnblended), ...row.slice(firstUnblended)];
  state.blendOffset = subtract(state.reference, row);
  state.blendAge = 0;
}
