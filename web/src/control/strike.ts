/** Scores each strike: how near and how fast it passed the target, and what it did to the bag. */

import {
  add,
  length,
  nearestOnSegment,
  scale,
  span,
  subtract,
  type Vector,
  vectorAt,
  zeros,
} from "../geometry";
import type { World } from "../physics/world";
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
  private readonly strikerIds: number[];
  private readonly touchColumns: number[];

  constructor(
    private readonly world: World,
    private readonly library: Library,
    private readonly settings: ControlSettings,
  ) {
    const strikes = library.infos.map((info) => info.strike);
    this.strikerIds = strikes.map((strike) => world.id("site", strike?.striker ?? world.constants.sites[0]));
    this.touchColumns = strikes.map((strike) =>
      strike ? world.sensorColumns(`${strike.prop}_${strike.striker}_touch`)[0] : 0,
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
    score.miss = this.world.constants.unreachedM;
    score.position = score.substepPosition = this.strikerPosition();
  }

  afterTick(control: ControlState): void {
    const { state: score, library, settings } = this;
    const { strike } = library.infos[score.clip];
    if (!score.outward || !strike) return;
    const position = this.strikerPosition();
    const speed = length(subtract(position, score.position)) / this.world.constants.tickSeconds;
    const miss = length(subtract(nearestOnSegment(control.target, score.position, position), control.target));
    const overdue = control.progress * library.seconds(score.clip) - strike.time;
    // A limb that starts near its target and draws back has not passed it.
    const windingUp = overdue < -settings.strikeWindowSeconds - 1e-6 && control.clip === score.clip;
    const nearer = windingUp || miss < score.miss - 1e-9;
    if (nearer) [score.miss, score.speed] = [miss, speed];
    score.peakSpeed = Math.max(score.peakSpeed, speed);
    score.position = position;

    const passed = !nearer && score.miss < settings.passingDistanceM;
    const late = overdue > settings.strikeWindowSeconds + 1e-6;
    if (passed || late || control.clip !== score.clip) score.outward = false;
  }

  /** Watch for the striking limb's touch on its prop. */
  afterSubstep(control: ControlState): void {
    const { state: score, world } = this;
    const start = this.touchColumns[score.clip];
    const sensed = span(world.sensordata, [start, start + 6]);
    const force = score.onProp && control.inTechnique ? sensed.slice(0, 3) : zeros(3);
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
    return touched ? this.world.constants.touchRadiusM : (this.library.infos[clip].strike?.radius ?? 0);
  }

  /** The latest strike so far, or null if the latest technique was not one. */
  result(): StrikeResult | null {
    const score = this.state;
    const { name, strike } = this.library.infos[score.clip];
    if (!strike) return null;
    const [miss, speed] = score.touched ? [score.touchMiss, score.touchSpeed] : [score.miss, score.speed];
    const reached = score.touched || !score.onProp;
    return {
      technique: name,
      hit: reached && miss <= this.radiusM && speed >= strike.speed,
      miss,
      speed,
      peakSpeed: Math.max(score.peakSpeed, speed),
      impulse: length(score.impulse),
    };
  }

  private strikerPosition(): Vector {
    return vectorAt(this.world.siteXpos, this.strikerIds[this.state.clip]);
  }
}
