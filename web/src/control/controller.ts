/** One fighter's part of a tick: command -> reference -> observation -> (the network) -> drive. */

import { add, clamp, dot, length, level, span, upInFrame, type Vector, yawed, zeros } from "../geometry";
import type { View } from "../physics/view";
import type { Control } from "../physics/world";
import type { Policy } from "../policy/policy";
import type { ControlSettings } from "../policy/settings";
import { type Command, NO_BUTTON } from "./command";
import { type Drive, makeDrive } from "./drive";
import * as flow from "./flow";
import * as footwork from "./footwork";
import { Library } from "./library";
import { observe } from "./observation";
import { advanceReference, easeIntoClip } from "./reference";
import { type Senses, Sensing } from "./senses";
import { ControlState, FOOTWORK_CLIP, RISING_CLIP, STANCE_CLIP } from "./state";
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
    this.library = new Library(policy, view.constants);
    this.drive = makeDrive(policy, view, this.library);
    this.state = new ControlState(view.constants, this.drive.actionScale[0].length);
    this.scorer = new StrikeScorer(view, this.library, this.settings);
    this.sensing = new Sensing(view, this.library, this.settings);
  }

  /** Read the body again, after something other than a tick has changed it. */
  sense(): void {
    this.senses = this.sensing.read(this.state);
  }

  /** Call `startPress` next, so that a press does not lose a tick. */
  command({ button, height = 0, onProp, at, hold, target, getUp, stick, turn }: Command): void {
    const { state } = this;
    state.stick = stick ?? state.stick;
    state.turn = turn ?? state.turn;
    state.getsUp = getUp ?? state.getsUp;
    if (button !== undefined) {
      state.queuedClip = state.down ? NO_BUTTON : button;
      [state.queuedHeight, state.queuedOnProp] = [height, onProp ?? false];
      [state.queuedAimed, state.queuedHeld, state.closingTicks] = [false, false, 0];
    } else state.queuedOnProp = onProp ?? state.queuedOnProp;
    if (hold !== undefined) {
      state.queuedHeld = hold;
      state.held &&= hold;
    }
    if (at !== undefined) state.queuedAimed = Boolean(at && this.library.info(state.queuedClip).strike);
    if (at && state.queuedAimed) [state.queuedPlace, state.queuedHeight] = [level(at), at[2]];
    state.target = target ?? state.target;
  }

  /** Start the waiting press if he is in the stance and in range, and return whether he was. */
  startPress(): boolean {
    const { state } = this;
    if (state.mode !== "stance" || state.queuedClip === NO_BUTTON) return false;
    if (state.queuedAimed && flow.steer(state, this.senses, this.library, this.settings)) return false;
    this.startTechnique();
    return true;
  }

  observation(): Vector {
    const blocks = observe(this.state, this.senses, this.view, this.library);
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
      const asked =
        state.down && !state.rising ? 0 : clamp(action[i], -settings.actionLimit, settings.actionLimit);
      return correction + settings.actionFilter * (asked * actionScale[i] - correction);
    });
    return this.drive.control(state);
  }

  /** Move the reference on, sense the body and choose the next clip. Returns whether a technique began. */
  afterPhysics(): boolean {
    const { state, settings, library } = this;
    const { tickSeconds } = library.constants;
    const closing = flow.steer(state, this.senses, library, settings);
    if (this.view.world.hasRopes)
      footwork.keepOffTheRopes(state, level(this.senses.comWorld), library, settings);
    const askedVelocity = footwork.askedVelocity(state, library, settings);
    footwork.planVelocity(state, askedVelocity, this.senses.headingError, settings, tickSeconds);
    const halfBefore = state.progress >= 0.5;
    state.progress += this.progressRate() * tickSeconds;
    const ended = state.progress >= ALMOST_ONE;
    if (ended && !state.inTechnique && !state.rising) state.progress = Math.max(state.progress - 1, 0);
    if (settings.flow) flow.followWithAnchor(state, this.senses, library);
    advanceReference(state, library, settings);
    this.sense();
    // Which way he faces means little on the floor, so he keeps whichever he gets up with.
    if (state.rising) [state.heading, this.senses.headingError] = [this.senses.facing, 0];
    this.scorer.afterTick(state);
    const facts = this.facts(ended, state.progress >= 0.5 !== halfBefore, askedVelocity);
    facts.steered &&= !closing;
    return this.followTransitions({ ...facts, ...this.flowFacts(closing) }, askedVelocity);
  }

  /** The share of its clip that he covers in a second. */
  progressRate(): number {
    const { state, library, settings } = this;
    if (state.stepping) return 1 / footwork.cycleSeconds(state.velocity, library);
    const seconds = library.seconds(state.clip);
    const holding =
      state.held && state.progress >= (library.info(state.clip).hold || Infinity) / seconds - 1e-6;
    if (holding || (state.clip === STANCE_CLIP && state.surviving)) return 0;
    return (settings.flow ? flow.pace(state, library, settings.flow) : 1) / seconds;
  }

  /** Where a technique that began now would have its usual target. */
  nextTarget(clip: number, heightM: number): Vector {
    const offset = this.library.infos[clip].strike?.target ?? [0, 0];
    return [...add(this.standingPlace(), yawed(offset, this.state.heading)), heightM];
  }

  /** Where on the floor a technique that began now would have its origin. */
  standingPlace(): Vector {
    return flow.standingPlace(this.state, this.senses, this.library, this.settings);
  }

  /** Metres from his centre of mass to `marginM` inside the ropes, along a bearing in the world. */
  roomTowards(bearing: number, marginM = 0): number {
    const halfWidthM = this.view.constants.ropes.halfWidthM - marginM;
    const alongEach = [Math.cos(bearing), Math.sin(bearing)].map(
      (way, axis) =>
        (halfWidthM - Math.sign(way) * this.senses.comWorld[axis]) / Math.max(Math.abs(way), 1e-6),
    );
    return Math.min(...alongEach);
  }

  private updateSurvival(): void {
    const { state, senses, settings } = this;
    const standing = state.clip === STANCE_CLIP;
    const heightM = this.view.qpos[2];
    const risen = state.rising && heightM > this.view.constants.rising.risenPelvisM;
    state.down = (state.down || heightM < settings.fallenHeightM) && !risen;
    const most = settings.flow ? settings.flow.lyingTicks - this.view.constants.rising.retryTicks : 0;
    state.downTicks = Number(state.down) * (state.rising ? most : state.downTicks + 1);
    if (state.down) state.queuedClip = NO_BUTTON;
    const toppling = senses.imbalance > (standing ? settings.stanceMarginM : settings.movingMarginM);
    const restless = state.surviving && standing && length(senses.comVelocity) > settings.calmSpeed;
    const spinning = this.library.spins[state.clip] && !this.scorer.state.outward;
    const stalled = spinning && Math.abs(senses.headingError) > this.view.constants.flow.stalledSpinRad;
    const alarmed = toppling || stalled || restless || state.down;
    state.surviveTicks = alarmed ? settings.calmTicks : Math.max(state.surviveTicks - 1, 0);
    if (state.rising) state.surviveTicks = 0;
  }

  /** Count the tick, and say which of the facts about his balance and steps now hold. */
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
      staggered: state.surviving && Boolean(settings.flow),
      calmed,
      finished: state.inTechnique && ended,
      stopped,
      pausing: state.pauseTicks > 0,
      steered: askedVelocity.some(Boolean),
      unsettled: !settled && !stopped && (ended || calmed),
    };
  }

  /** The same for the rest, which are about the waiting press and getting up. */
  private flowFacts(closing: boolean): Facts {
    const { state, senses, library, scorer } = this;
    const settings = this.settings.flow;
    const waiting = state.queuedClip !== NO_BUTTON;
    state.closingTicks += Number(closing && state.stepping);
    state.heldTicks = state.held ? state.heldTicks + 1 : 0;
    state.held &&= !waiting && !flow.heldLongEnough(state, this.library);
    const facts: Facts = { pressed: waiting && !closing, closing: waiting && closing };
    if (settings && waiting) {
      // A strike's result stands for a tick before the next one clears it.
      facts.ready =
        flow.ready(state, senses, library, settings) && !scorer.state.outward && !scorer.justEnded;
      facts.footed = flow.footed(state, senses, library, settings);
    }
    if (settings && this.policy.rising) {
      const { rising, headPoint, pelvisPoint } = library.constants;
      const rolled = library.secondsInto(state) > 1.5 * rising.rollingSeconds;
      const sunk = [headPoint, pelvisPoint].some(
        (point, i) => senses.pointErrors[point][2] < -rising.strayedSinkM[i],
      );
      facts.rested = state.getsUp && state.downTicks >= settings.lyingTicks;
      facts.strayed = state.rising && rolled && (sunk || length(senses.tilt) > rising.strayedTiltRad);
    }
    return facts;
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
      } else if (to === "rising") this.startRising();
      else this.switchTo(STANCE_CLIP, 0);
    }
    if (facts.steered) state.steppingMode = modes.indexOf("walk");
    if (facts.closing) state.steppingMode = modes.indexOf("technique");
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
    state.target = state.queuedAimed
      ? [...state.queuedPlace, state.queuedHeight]
      : this.nextTarget(clip, state.queuedHeight);
    state.onProp = state.queuedOnProp && Boolean(this.library.infos[clip].strike);
    state.queuedClip = NO_BUTTON;
    this.switchTo(clip, 0);
    state.held = state.queuedHeld;
    this.scorer.begin(state);
  }

  /** At the moment of the roll when the clip lies most as he does. */
  private startRising(): void {
    const { library } = this;
    const { tickSeconds, rising } = library.constants;
    const moments = zeros(Math.floor(rising.rollingSeconds / tickSeconds + 1e-6) + 1).map(
      (_, tick) => (tick * tickSeconds) / library.seconds(RISING_CLIP),
    );
    const up = upInFrame(span(this.view.qpos, [3, 7]));
    const likeness = moments.map((progress) =>
      dot(up, upInFrame(library.column(library.sample(RISING_CLIP, progress), "pelvisQuat"))),
    );
    this.state.surviveTicks = 0;
    this.switchTo(RISING_CLIP, moments[likeness.indexOf(Math.max(...likeness))]);
  }

  private switchTo(clip: number, progress: number): void {
    const { state } = this;
    state.clip = clip;
    state.progress = progress;
    state.velocity = [0, 0, 0];
    state.beats = state.idleBeats = 0;
    state.held = false;
    easeIntoClip(state, this.library, this.settings);
  }
}
