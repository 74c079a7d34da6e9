/** One fighter's part of a tick: command -> reference -> observation -> (the network) -> drive. */

import { add, clamp, dot, length, level, midpoint, subtract, type Vector, yawed } from "../geometry";
import type { View } from "../physics/view";
import type { Control } from "../physics/world";
import type { Policy } from "../policy/policy";
import type { ControlSettings } from "../policy/settings";
import { type Command, NO_BUTTON } from "./command";
import { type Drive, makeDrive } from "./drive";
import * as footwork from "./footwork";
import { Library } from "./library";
import { observe } from "./observation";
import { advanceReference, easeIntoClip } from "./reference";
import { type Senses, Sensing } from "./senses";
import { ControlState, FOOTWORK_CLIP, STANCE_CLIP } from "./state";
import { StrikeScorer } from "./strike";

const ALMOST_ONE = 1 - 1e-9;

/** Each of `FACTS` in control/modes.py, and whether it holds. */
type Facts = Record<string, boolean>;

/** Drives one fighter. It has no randomness, and the arena steps the physics for it. */
export class Controller {
  readonly settings: ControlSettings;
  readonly library: Library;
  readonly drive: Drive;
  readonly scorer: StrikeScorer;
  state: ControlState;
  senses!: Senses;
  private readonly sensing: Sensing;

  constructor(
    readonly policy: Policy,
    readonly view: View,
  ) {
    this.settings = policy.settings;
    this.library = new Library(policy.clips, view.constants);
    this.drive = makeDrive(policy, view, this.library);
    this.state = new ControlState(view.constants, this.drive.actionScale[0].length);
    this.scorer = new StrikeScorer(view, this.library, this.settings);
    this.sensing = new Sensing(view, this.library, this.settings);
  }

  /** Read the body again, after something other than a tick has changed it. */
  sense(): void {
    this.senses = this.sensing.read(this.state);
  }

  /** A press starts at once in the stance. Returns whether one has. */
  command({ button, height = 0, onProp = false, target, stick, turn }: Command): boolean {
    const { state } = this;
    state.stick = stick ?? state.stick;
    state.turn = turn ?? state.turn;
    if (button !== undefined) {
      state.queuedClip = state.down ? NO_BUTTON : button;
      state.queuedHeight = height;
      state.queuedOnProp = onProp;
    }
    const starts = Boolean(button) && state.mode === "stance";
    if (starts) this.startTechnique();
    state.target = target ?? state.target;
    return starts;
  }

  observation(): Vector {
    const blocks = observe(this.state, this.senses, this.view, this.library, this.settings);
    return this.policy.blocks.flatMap(({ name, size }) => {
      if (blocks[name]?.length !== size) throw new Error(`The page cannot provide the input "${name}".`);
      return blocks[name];
    });
  }

  /** Filter `action`, and return the actuators' controls for the tick. */
  beforePhysics(action: ArrayLike<number>): Control {
    const { state, settings } = this;
    const actionScale = this.drive.actionScale[Number(state.surviving)];
    state.correction = state.correction.map((correction, i) => {
      const asked = state.down ? 0 : clamp(action[i], -settings.actionLimit, settings.actionLimit);
      return correction + settings.actionFilter * (asked * actionScale[i] - correction);
    });
    return this.drive.control(state);
  }

  /** Move the reference on, sense the body and choose the next clip. Returns whether a technique began. */
  afterPhysics(): boolean {
    const { state, settings, library } = this;
    const { tickSeconds } = library.constants;
    const askedVelocity = footwork.askedVelocity(state, library, settings);
    footwork.planVelocity(state, askedVelocity, this.senses.headingError, settings, tickSeconds);
    const halfBefore = state.progress >= 0.5;
    state.progress += this.progressRate() * tickSeconds;
    const ended = state.progress >= ALMOST_ONE;
    if (ended && !state.inTechnique) state.progress = Math.max(state.progress - 1, 0);
    advanceReference(state, library, settings);
    this.sense();
    this.scorer.afterTick(state);
    const facts = this.facts(ended, state.progress >= 0.5 !== halfBefore, askedVelocity);
    return this.followTransitions(facts, askedVelocity);
  }

  /** The share of its clip that he covers in a second. */
  progressRate(): number {
    const { state, library } = this;
    if (state.stepping) return 1 / footwork.cycleSeconds(state.velocity, library);
    return state.clip === STANCE_CLIP && state.surviving ? 0 : 1 / library.seconds(state.clip);
  }

  /** Where a technique that began now would put its target. */
  nextTarget(clip: number, heightM: number): Vector {
    const offset = this.library.infos[clip].strike?.target ?? [0, 0];
    return [...add(this.standingPlace(), yawed(offset, this.state.heading)), heightM];
  }

  /** Where on the floor a technique that began now would have its origin. */
  private standingPlace(): Vector {
    const [left, right] = this.senses.solesWorld;
    return subtract(level(midpoint(left, right)), yawed(this.library.betweenSoles, this.state.heading));
  }

  private updateSurvival(): void {
    const { state, senses, settings } = this;
    const standing = state.clip === STANCE_CLIP;
    state.down ||= this.view.qpos[2] < settings.fallenHeightM;
    if (state.down) state.queuedClip = NO_BUTTON;
    const toppling = senses.imbalance > (standing ? settings.stanceMarginM : settings.movingMarginM);
    const restless = state.surviving && standing && length(senses.comVelocity) > settings.calmSpeed;
    const alarmed = toppling || restless || state.down;
    state.surviveTicks = alarmed ? settings.calmTicks : Math.max(state.surviveTicks - 1, 0);
  }

  /** Count the tick, and say which facts now hold. */
  private facts(ended: boolean, crossedHalf: boolean, askedVelocity: Vector): Facts {
    const { state, senses, settings } = this;
    const wasSurviving = state.surviving;
    this.updateSurvival();
    const settled =
      senses.spacingError < settings.settledSpacingM &&
      Math.abs(senses.headingError) < settings.settledHeadingRad;
    const onBeat = crossedHalf && state.stepping;
    const idle = length(level(state.velocity)) < 1e-9 && askedVelocity[2] === 0;
    state.beats += Number(onBeat);
    state.idleBeats = idle ? state.idleBeats + Number(onBeat) : 0;
    const stopped = onBeat && idle && (settled || state.idleBeats >= settings.settlingBeats);
    state.pauseTicks = stopped ? settings.pauseTicks : Math.max(state.pauseTicks - 1, 0);
    const calmed = wasSurviving && !state.surviving;
    return {
      ended,
      down: state.down,
      surviving: state.surviving,
      alarmed: state.surviving && !wasSurviving,
      calmed,
      finished: state.inTechnique && ended,
      stopped,
      pausing: state.pauseTicks > 0,
      pressed: state.queuedClip !== NO_BUTTON,
      steered: askedVelocity.some(Boolean),
      unsettled: !settled && !stopped && (ended || calmed),
    };
  }

  private followTransitions(facts: Facts, askedVelocity: Vector): boolean {
    const { state } = this;
    const { transitions, modes } = this.view.constants;
    const holds = (fact: string) => facts[fact];
    let began = false;
    for (const { source, to, when, unless, mode } of transitions) {
      if (state.kind !== source || !when.every(holds) || unless.some(holds)) continue;
      if (to === "technique") {
        this.startTechnique();
        began = true;
      } else if (to === "footwork") {
        this.startSteps(askedVelocity);
        state.steppingMode = modes.indexOf(mode);
      } else this.switchTo(STANCE_CLIP, 0);
    }
    if (facts.steered) state.steppingMode = modes.indexOf("walk");
    return began;
  }

  /** The foot on the side he is going to moves first or, going nowhere, the less loaded one. */
  private startSteps(askedVelocity: Vector): void {
    const leadSide = dot(level(askedVelocity), this.library.spacing);
    const [leftN, rightN] = this.view.footLoadN;
    const leadFirst = leadSide !== 0 ? leadSide > 0 : leftN <= rightN;
    this.switchTo(FOOTWORK_CLIP, leadFirst ? 0 : 0.5);
  }

  private startTechnique(): void {
    const { state } = this;
    const clip = state.queuedClip;
    state.anchor = this.standingPlace();
    state.target = this.nextTarget(clip, state.queuedHeight);
    state.onProp = state.queuedOnProp && Boolean(this.library.infos[clip].strike);
    state.queuedClip = NO_BUTTON;
    this.switchTo(clip, 0);
    this.scorer.begin(state);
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
