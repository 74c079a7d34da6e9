/** Everything the controller remembers from one tick to the next. control/state.py describes the fields. */

import { type Vector, zeros } from "../geometry";
import type { Constants, Kind, Mode } from "../manifest";
import { FIRST_BUTTON } from "../policy/policy";

export const [STANCE_CLIP, FOOTWORK_CLIP] = [0, 1];
/** It comes last in the library, after any number of buttons. */
export const RISING_CLIP = -1;

export class ControlState {
  heading = 0;
  stick = zeros(2);
  turn = 0;
  queuedClip = 0;
  queuedHeight = 0;
  queuedOnProp = false;
  queuedAimed = false;
  queuedPlace = zeros(2);
  queuedHeld = false;
  closingTicks = 0;
  heldTicks = 0;
  steering = zeros(3);
  getsUp = false;

  clip = STANCE_CLIP;
  progress = 0;
  reference: Vector;
  referenceSpeeds: Vector;
  blendOffset: Vector;
  blendAge = 0;

  velocity = zeros(3);
  beats = 0;
  idleBeats = 0;
  steppingMode = 0;
  pauseTicks = 0;

  anchor = zeros(2);
  target = zeros(3);
  onProp = false;
  held = false;

  surviveTicks = 0;
  down = false;
  downTicks = 0;
  correction: Vector;
  glideTargets: Vector;
  /** (side, the leg's hinges), flat. */
  legDuals: Vector;

  private readonly modes: Mode[];

  constructor({ rowWidth, hinges, legHinges, modes }: Constants, actions: number) {
    this.modes = modes;
    this.reference = zeros(rowWidth);
    this.blendOffset = zeros(rowWidth);
    this.referenceSpeeds = zeros(hinges.length);
    this.correction = zeros(actions);
    this.glideTargets = zeros(hinges.length);
    this.legDuals = zeros(legHinges.flat().length);
  }

  get inTechnique(): boolean {
    return this.clip >= FIRST_BUTTON;
  }

  get stepping(): boolean {
    return this.clip === FOOTWORK_CLIP;
  }

  get rising(): boolean {
    return this.clip === RISING_CLIP;
  }

  get surviving(): boolean {
    return this.surviveTicks > 0;
  }

  get kind(): Kind {
    if (this.rising) return "rising";
    return this.inTechnique ? "technique" : this.stepping ? "footwork" : "stance";
  }

  get mode(): Mode {
    if (this.rising) return "rising";
    if (this.down) return "down";
    if (this.surviving) return "survive";
    if (this.stepping) return this.modes[this.steppingMode];
    return this.inTechnique ? "technique" : "stance";
  }
}
