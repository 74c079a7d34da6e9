/** Scores each strike: how near and how fast it passed the target, and what it did to the bag. */

import { add, length, nearestOnSegment, scale, span, subtract, type Vector, zeros } from "../geometry";
import type { View } from "../physics/view";
import type { ControlSettings } from "../policy/settings";
import type { Library } from "./library";
import type { ControlState } from "./state";

export interface StrikeResult {
  technique: string;
  hit: boolean;
  /** Metres from the target: of the striking site as it passed, or of the first touch on a prop. */
  miss: number;
  /** Of the striking site at that moment, in m/s. */
  speed: number;
  peakSpeed: number;
  /** Given to the prop by the striking limb, in N·s. */
  impulse: number;
}

/** The latest strike. */
export class StrikeState {
  clip = 0;
  onProp = false;
  /** Whether it is still on its first way out. */
  outward = false;
  position = zeros(3);
  /** From the target to its nearest pass so far. */
  offTarget = zeros(3);
  miss = 0;
  speed = 0;
  peakSpeed = 0;
  substepPosition = zeros(3);
  touched = false;
  touchMiss = 0;
  touchSpeed = 0;
  impulse = zeros(3);
}

export class StrikeScorer {
  state = new StrikeState();
  /** Whether the strike's first way out ended in the last tick. */
  justEnded = false;
  /** A ring has no props, and so no sensors of their touch. There, every strike is scored as if in the air. */
  readonly feelsTouch: boolean;
  private readonly touchColumns: number[];

  constructor(
    private readonly view: View,
    private readonly library: Library,
    private readonly settings: ControlSettings,
  ) {
    const { world } = view;
    this.feelsTouch = world.model.nmocap > 0;
    this.touchColumns = library.infos.map(({ strike }) =>
      strike && this.feelsTouch ? world.sensorColumns(`${strike.prop}_${strike.striker}_touch`)[0] : 0,
    );
  }

  clear(): void {
    this.state = new StrikeState();
  }

  begin(control: ControlState): void {
    this.clear();
    const score = this.state;
    score.clip = control.clip;
    score.onProp = control.onProp;
    score.outward = this.library.infos[control.clip].strike !== undefined;
    score.miss = this.view.constants.unreachedM;
    score.position = score.substepPosition = this.strikerPosition();
  }

  afterTick(control: ControlState): void {
    const { state: score, library, settings } = this;
    const { strike } = library.infos[score.clip];
    this.justEnded = false;
    if (!score.outward || !strike) return;
    const position = this.strikerPosition();
    const speed = length(subtract(position, score.position)) / this.view.constants.tickSeconds;
    const offTarget = subtract(nearestOnSegment(control.target, score.position, position), control.target);
    const miss = length(offTarget);
    const elapsed = control.progress * library.seconds(score.clip);
    const overdue = elapsed - strike.time;
    // A limb that starts near its target and draws back has not passed it. Nor has one that is still coming
    // back from the last strike, or dipping for an uppercut.
    const { comingBackSeconds, lastWindingSeconds } = this.view.constants;
    const comingBack =
      Boolean(settings.flow) && (elapsed < comingBackSeconds || overdue < -lastWindingSeconds - 1e-6);
    const windingUp =
      (overdue < -settings.strikeWindowSeconds - 1e-6 || comingBack) && control.clip === score.clip;
    const nearer = windingUp || miss < score.miss - 1e-9;
    if (nearer) [score.offTarget, score.miss, score.speed] = [offTarget, miss, speed];
    score.peakSpeed = Math.max(score.peakSpeed, speed);
    score.position = position;

    const passed = !nearer && score.miss < settings.passingDistanceM;
    const late = overdue > settings.strikeWindowSeconds + 1e-6;
    this.justEnded = passed || late || control.clip !== score.clip;
    score.outward = !this.justEnded;
  }

  /** Watch for the striking limb's touch on its prop. */
  afterSubstep(control: ControlState): void {
    const score = this.state;
    const { world } = this.view;
    const start = this.touchColumns[score.clip];
    const sensed = span(world.sensordata, [start, start + 6]);
    const force = sensed.slice(0, 3);
    const position = this.strikerPosition();
    if (score.outward && !score.touched && force.some(Boolean)) {
      score.touched = true;
      score.touchMiss = length(subtract(sensed.slice(3), control.target));
      score.touchSpeed = length(subtract(position, score.substepPosition)) / world.timestep;
    }
    score.impulse = add(score.impulse, scale(force, world.timestep));
    score.substepPosition = position;
  }

  /** How near the target the latest strike has to come. */
  get radiusM(): number {
    const { touched, clip } = this.state;
    return touched ? this.view.constants.touchRadiusM : (this.library.infos[clip].strike?.radius ?? 0);
  }

  /** The latest strike so far, or null if the latest technique was not one. */
  result(): StrikeResult | null {
    const score = this.state;
    const { name, strike } = this.library.infos[score.clip];
    if (!strike) return null;
    const [miss, speed] = score.touched ? [score.touchMiss, score.touchSpeed] : [score.miss, score.speed];
    const reached = score.touched || !(score.onProp && this.feelsTouch);
    return {
      technique: name,
      hit: reached && miss <= this.radiusM && speed >= strike.speed,
      miss,
      speed,
      peakSpeed: Math.max(score.peakSpeed, speed),
      impulse: length(score.impulse),
    };
  }

  strikerPosition(): Vector {
    const { view } = this;
    return view.site(this.library.infos[this.state.clip].strike?.striker ?? view.constants.sites[0]);
  }
}
