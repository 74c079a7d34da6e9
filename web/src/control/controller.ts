/** One tick: command -> reference -> observation -> (the network) -> drive -> physics. */

import { add, clamp, dot, length, level, midpoint, scale, subtract, type Vector, yawed } from "../geometry";
import { hangingCentre, type Watcher, type World } from "../physics/world";
import type { Policy, Strike } from "../policy/policy";
import type { ControlSettings } from "../policy/settings";
import { type Drive, makeDrive } from "./drive";
import * as footwork from "./footwork";
import { Library } from "./library";
import { observe } from "./observation";
import { advanceReference, clipRow, easeIntoClip } from "./reference";
import { type Senses, Sensing } from "./senses";
import {
  ControlState,
  FOOTWORK_CLIP,
  STANCE_CLIP,
  STANCE_MODE,
  SURVIVE_MODE,
  TECHNIQUE_MODE,
  WALK_MODE,
} from "./state";
import { StrikeScorer } from "./strike";

const ALMOST_ONE = 1 - 1e-9;

/** Drives one world with one policy's clips and settings. It has no randomness. */
export class Controller {
  readonly settings: ControlSettings;
  readonly library: Library;
  readonly drive: Drive;
  readonly scorer: StrikeScorer;
  state!: ControlState;
  senses!: Senses;
  private readonly sensing: Sensing;

  constructor(
    private readonly policy: Policy,
    private readonly world: World,
  ) {
    this.settings = policy.settings;
    this.library = new Library(policy.clips, world.constants);
    this.drive = makeDrive(policy, world, this.library);
    this.scorer = new StrikeScorer(world, this.library, this.settings);
    this.sensing = new Sensing(world, this.library, this.settings);
    this.reset(0);
  }

  /** Stand him at the origin, facing +x, at `phase` (0 to 1) of the rhythm. */
  reset(phase: number): void {
    this.world.reset();
    this.state = new ControlState(this.world.constants, this.drive.actionScale[0].length);
    this.scorer.clear();
    this.state.progress = phase;
    this.poseAsReference();
  }

  /** Read the world again, after something other than a tick has changed it. */
  sense(): void {
    this.senses = this.sensing.read(this.state);
  }

  /** Start a technique now if he is in the stance; otherwise queue it, in place of any waiting. */
  press(clip: number, heightM: number, onProp: boolean): void {
    const { state } = this;
    state.queuedClip = state.down ? 0 : clip;
    state.queuedHeight = heightM;
    state.queuedOnProp = onProp;
    if (state.mode === STANCE_MODE) this.startTechnique();
  }

  observation(): Vector {
    const blocks = observe(this.state, this.senses, this.world, this.library, this.settings);
    return this.policy.blocks.flatMap(({ name, size }) => {
      if (blocks[name]?.length !== size) throw new Error(`The page cannot provide the input "${name}".`);
      return blocks[name];
    });
  }

  /** Apply `action`, step the physics, and work out the next reference. */
  tick(action: ArrayLike<number>, watcher?: Watcher): void {
    const { state, settings, library } = this;
    const { tickSeconds } = this.world.constants;
    const actionScale = this.drive.actionScale[Number(state.surviving)];
    state.correction = state.correction.map((correction, i) => {
      const asked = state.down ? 0 : clamp(action[i], -settings.actionLimit, settings.actionLimit);
      return correction + settings.actionFilter * (asked * actionScale[i] - correction);
    });
    this.world.step(this.drive.control(state), this.watching(watcher));

    const askedVelocity = footwork.askedVelocity(state, library, settings);
    footwork.planVelocity(state, askedVelocity, this.senses.headingError, settings, tickSeconds);
    const halfBefore = state.progress >= 0.5;
    state.progress += this.progressRate() * tickSeconds;
    const ended = state.progress >= ALMOST_ONE;
    if (ended && !state.inTechnique) state.progress = Math.max(state.progress - 1, 0);
    advanceReference(state, library, settings);
    this.sense();
    this.scorer.afterTick(state);
    this.chooseClip(ended, state.progress >= 0.5 !== halfBefore, askedVelocity);
  }

  /** Where a technique that started now would put its frame on the floor. */
  nextAnchor(): Vector {
    const [left, right] = this.senses.solesWorld;
    return subtract(level(midpoint(left, right)), yawed(this.library.betweenSoles, this.state.heading));
  }

  /** Where a technique that started now would put its target. */
  nextTarget(clip: number, heightM: number): Vector {
    const offset = this.library.infos[clip].strike?.target ?? [0, 0];
    return [...add(this.nextAnchor(), yawed(offset, this.state.heading)), heightM];
  }

  /** Hang a strike's prop behind `target`, and put the others away. With no strike, all go. */
  hangProps(strike: Strike | undefined, target: Vector): void {
    for (const prop of this.world.constants.hangingProps) {
      const approach = strike?.prop === prop.name ? yawed(strike.approach, this.state.heading) : null;
      this.world.hang(prop, approach && hangingCentre(prop, target, approach));
    }
    this.world.forward();
  }

  private poseAsReference(): void {
    const { state, world, library, settings } = this;
    const { pelvisPoint, weightN } = world.constants;
    const { progress } = state;
    const nudge = 1e-3;
    const row = clipRow(state, library, settings);
    state.progress += nudge;
    const rate = scale(subtract(clipRow(state, library, settings), row), this.progressRate() / nudge);
    state.progress = progress;

    state.reference = row;
    state.referenceSpeeds = library.column(rate, "angles");
    const pelvis = (of: Vector, com: Vector) => add(library.pointsOf(of)[pelvisPoint], [...level(com), 0]);
    const quat = library.column(row, "pelvisQuat");
    world.qpos.set([
      ...pelvis(row, library.column(row, "com")),
      ...scale(quat, 1 / length(quat)),
      ...library.column(row, "angles"),
    ]);
    world.qvel.set([
      ...pelvis(rate, library.column(row, "comVelocity")),
      ...library.column(row, "pelvisSpin"),
      ...state.referenceSpeeds,
    ]);
    const grounded = library.column(row, "grounded");
    world.footLoadN = scale(grounded, weightN / Math.max(grounded[0] + grounded[1], 1));
    world.forward();
    // Muscles are tensed for the lengths that the pose gives them, which in turn changes the forces.
    this.drive.begin(state);
    world.forward();
    this.sense();
  }

  private watching(watcher?: Watcher): Watcher | undefined {
    if (!(this.state.onProp && this.state.inTechnique)) return watcher;
    return () => {
      this.scorer.afterSubstep(this.state);
      watcher?.();
    };
  }

  private progressRate(): number {
    const { state, library } = this;
    if (state.stepping) return 1 / footwork.cycleSeconds(state.velocity, library);
    return state.clip === STANCE_CLIP && state.surviving ? 0 : 1 / library.seconds(state.clip);
  }

  /** Says whether survive mode has just come on, and whether it has just gone off. */
  private updateSurvival(): [boolean, boolean] {
    const { state, senses, settings } = this;
    const wasSurviving = state.surviving;
    const standing = state.clip === STANCE_CLIP;
    state.down ||= this.world.qpos[2] < settings.fallenHeightM;
    if (state.down) state.queuedClip = 0;
    const toppling = senses.imbalance > (standing ? settings.stanceMarginM : settings.movingMarginM);
    const restless = wasSurviving && standing && length(senses.comVelocity) > settings.calmSpeed;
    const alarmed = toppling || restless || state.down;
    state.surviveTicks = alarmed ? settings.calmTicks : Math.max(state.surviveTicks - 1, 0);
    return [state.surviving && !wasSurviving, wasSurviving && !state.surviving];
  }

  private chooseClip(ended: boolean, crossedHalf: boolean, askedVelocity: Vector): void {
    const { state, senses, settings } = this;
    const [alarmed, calmed] = this.updateSurvival();
    const settled =
      senses.spacingError < settings.settledSpacingM &&
      Math.abs(senses.headingError) < settings.settledHeadingRad;
    const onBeat = crossedHalf && state.stepping;
    const idle = length(level(state.velocity)) < 1e-9 && askedVelocity[2] === 0;
    state.beats += Number(onBeat);
    state.idleBeats = idle ? state.idleBeats + Number(onBeat) : 0;
    const stopped = onBeat && idle && (settled || state.idleBeats >= settings.settlingBeats);
    const finished = state.inTechnique && (ended || state.down);
    state.pauseTicks = stopped ? settings.pauseTicks : Math.max(state.pauseTicks - 1, 0);
    if (finished || stopped || (alarmed && !state.inTechnique)) this.switchTo(STANCE_CLIP, 0);

    const free = state.clip === STANCE_CLIP && !state.surviving;
    const unsettled = free && !settled && !stopped && (ended || calmed);
    if (free && !unsettled && state.queuedClip > 0) this.startTechnique();
    const askedToMove = askedVelocity.some(Boolean);
    const walking = free && !state.inTechnique && askedToMove && state.pauseTicks === 0;
    if (walking || unsettled) {
      this.startSteps(askedVelocity);
      state.steppingMode = finished && !calmed ? TECHNIQUE_MODE : SURVIVE_MODE;
    }
    if (askedToMove) state.steppingMode = WALK_MODE;
  }

  /** The foot on the side he is going to moves first or, going nowhere, the less loaded one. */
  private startSteps(askedVelocity: Vector): void {
    const leadSide = dot(level(askedVelocity), this.library.spacing);
    const [leftN, rightN] = this.world.footLoadN;
    const leadFirst = leadSide !== 0 ? leadSide > 0 : leftN <= rightN;
    this.switchTo(FOOTWORK_CLIP, leadFirst ? 0 : 0.5);
  }

  private startTechnique(): void {
    const { state } = this;
    const clip = state.queuedClip;
    const { strike } = this.library.infos[clip];
    state.anchor = this.nextAnchor();
    state.target = this.nextTarget(clip, state.queuedHeight);
    state.onProp = state.queuedOnProp && strike !== undefined;
    state.queuedClip = 0;
    this.switchTo(clip, 0);
    this.scorer.begin(state);
    this.hangProps(state.onProp ? strike : undefined, state.target);
  }

  private switchTo(clip: number, progress: number): void {
    const { state } = this;
    state.clip = clip;
    state.progress = progress;
    state.velocity = [0, 0, 0];
    state.beats = state.idleBeats = 0;
    easeIntoClip(state, this.library, this.settings);
  }
}
