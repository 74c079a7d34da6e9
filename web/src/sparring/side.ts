/** One fighter, as his corner has him: it looks through his eyes, and he does as it chooses. */

import type { Arena } from "../arena/arena";
import { type Command, NO_BUTTON } from "../control/command";
import type { Controller } from "../control/controller";
import { clamp, length, level, scale, subtract, type Vector, wrap, yawed, zeros } from "../geometry";
import { FIRST_BUTTON } from "../policy/policy";
import type { SparringConstants } from "./constants";
import { type Choice, IN, type Sight, STAY } from "./sight";

/** Of the opponent, in the world. */
interface Glimpse extends Pick<Sight, "place" | "velocity" | "limbs" | "clip" | "seconds" | "staggering"> {
  heading: number;
}

export class Side {
  private readonly own: Controller;
  private readonly other: Controller;
  private readonly constants: SparringConstants;
  /** The oldest first. */
  private glimpses: Glimpse[] = [];
  private habits: Vector = [];
  private workRate = 0;
  private step = STAY;
  private waited = 0;

  constructor(
    private readonly arena: Arena,
    private readonly fighter: number,
  ) {
    [this.own, this.other] = [arena.controllers[fighter], arena.controllers[1 - fighter]];
    this.constants = arena.world.constants.sparring;
  }

  reset(): void {
    this.habits = zeros(this.own.library.infos.length);
    [this.workRate, this.step, this.waited] = [0, STAY, 0];
    this.glimpses = new Array(this.constants.side.lateDecisions + 1).fill(this.glimpse());
  }

  afterTick(): void {
    const { state, library } = this.own;
    const { workSeconds, newestHabit } = this.constants.side;
    this.workRate *= 1 - library.constants.tickSeconds / workSeconds;
    if (!state.inTechnique || state.blendAge !== 1) return;
    this.habits = scale(this.habits, 1 - newestHabit);
    this.habits[state.clip] += newestHabit;
    if (library.info(state.clip).strike) this.workRate += 60 / workSeconds;
  }

  /** Call once before each decision. */
  glance(): void {
    this.glimpses = [...this.glimpses.slice(1), this.glimpse()];
  }

  sight(): Sight {
    const { state, senses, library } = this.own;
    const [{ velocity, heading, limbs, clip, seconds, staggering }] = this.glimpses;
    const place = this.place();
    const able = !(state.surviving || state.down || state.rising);
    return {
      place,
      distance: length(place),
      velocity: yawed(velocity, -state.heading),
      turned: wrap(heading - state.heading - Math.PI),
      limbs,
      clip,
      seconds,
      dueSeconds: (this.other.library.info(clip).strike?.time ?? Number.NaN) - seconds,
      staggering,
      ownVelocity: level(senses.comVelocity),
      ownClip: state.clip,
      ownSeconds: library.secondsInto(state),
      room: [0, 1, 2, 3].map((quarter) => this.own.roomTowards(state.heading + (quarter * Math.PI) / 2)),
      habits: this.habits,
      workRate: this.workRate,
      step: this.step,
      mayPress: this.mayPress(place).map((may) => may && able),
      mayStep: able && state.queuedClip === NO_BUTTON && !state.inTechnique,
      library,
      opponentsLibrary: this.other.library,
    };
  }

  carryOut({ button, zone, step }: Choice): void {
    const { state, library } = this.own;
    const { patienceDecisions, heightsWithoutAStrike } = this.constants.side;
    const pressing = button !== NO_BUTTON;
    const closing = state.queuedClip !== NO_BUTTON && !state.inTechnique;
    this.waited = closing && !pressing ? this.waited + 1 : 0;
    this.step = step;
    this.command({ stick: this.constants.steps[step].stick });
    this.face();
    // An opponent who keeps his distance must not hold him to one press for ever.
    if (pressing || this.waited > patienceDecisions) {
      this.command({ button, height: (library.info(button).strike?.heights ?? heightsWithoutAStrike)[zone] });
    }
  }

  /** Turn to where he sees the opponent. */
  face(): void {
    const { turnARadian, squareEnoughRad } = this.constants.side;
    const [ahead, left] = this.place();
    const bearing = Math.atan2(left, ahead);
    this.command({ turn: Math.abs(bearing) > squareEnoughRad ? clamp(turnARadian * bearing, -1, 1) : 0 });
  }

  /** Forget any press, and back away towards the open ring. */
  standOff(): void {
    const { state, senses } = this.own;
    const { pullToTheMiddle, standingOffM } = this.constants.side;
    const place = this.place();
    const middle = yawed(scale(level(senses.comWorld), -pullToTheMiddle), -state.heading);
    const away = subtract(middle, scale(place, 1 / Math.max(length(place), 1e-9)));
    const push = length(place) < standingOffM ? length(this.constants.steps[IN].stick) : 0;
    this.step = STAY;
    this.command({ button: NO_BUTTON, hold: false, stick: scale(away, push / Math.max(length(away), 1e-9)) });
    this.face();
  }

  private command(command: Command): void {
    this.arena.command(command, this.fighter);
  }

  /** Only what shows. A press that is still waiting does not. */
  private glimpse(): Glimpse {
    const { state, senses, library } = this.other;
    const guard = library.pointsOf(library.guard);
    return {
      place: level(senses.comWorld),
      velocity: yawed(level(senses.comVelocity), senses.facing),
      heading: senses.facing,
      clip: state.clip,
      seconds: library.secondsInto(state),
      staggering: state.surviving,
      limbs: this.constants.side.limbs.flatMap((point) => subtract(senses.points[point], guard[point])),
    };
  }

  private place(): Vector {
    const { senses, state } = this.own;
    return yawed(subtract(this.glimpses[0].place, senses.comWorld), -state.heading);
  }

  /** A strike needs the opponent within a step. One that waits gives way to a defence only in need. */
  private mayPress(place: Vector): boolean[] {
    const { state, library, settings, policy } = this.own;
    const { stepsToAStrikeM, withoutStepsM, widestBearingRad, aheadOfReadySeconds } = this.constants.side;
    const [least, most] = settings.flow ? stepsToAStrikeM : withoutStepsM;
    const waiting = state.queuedClip !== NO_BUTTON;
    const square = Math.abs(Math.atan2(place[1], place[0])) < widestBearingRad;
    const ready = Math.min(library.info(state.clip).ready || Infinity, library.seconds(state.clip));
    const threatened = Boolean(this.other.library.info(this.glimpses[0].clip).strike);
    const free = state.inTechnique
      ? library.secondsInto(state) >= ready - aheadOfReadySeconds && !waiting
      : !waiting || threatened;
    return library.infos.map(({ name, strike }, clip) => {
      if (!free || clip < FIRST_BUTTON || !policy.skills.includes(name)) return false;
      if (!strike) return true;
      const beyondM = length(place) - library.constants.aim.bodyRadiusM - length(strike.target);
      return beyondM > least && beyondM < most && square && !waiting;
    });
  }
}
