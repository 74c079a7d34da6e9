/** A round on the pads: they appear at random places and call a combination. It uses no DOM. */

import { add, type Vector, yawed } from "./geometry";
import type { FighterHandle } from "./handle";
import type { Span } from "./manifest";
import type { Card } from "./presses";
import type { Pad } from "./view/cast";

const ROUND_SECONDS = 60;
/** A call that has not been answered in this time gives way to another. */
const CALL_SECONDS = 8;
/** How long a pad stays up once its strike has been judged. */
const VERDICT_SECONDS = 0.5;
/** The pads are held for a fighter who has turned and stepped in by this much. */
const TURN_RAD: Span = [-0.25, 0.25];
const STEP_M: Span = [-0.05, 0.3];
/** With less room ahead than this, they are held so as to take him back and round, away from the ropes. */
const ROOM_M = 2;
const STEP_BACK_M: Span = [-0.25, -0.1];
/** Each pad is then off its usual place by up to this share of what its strike can aim without a step. */
const LEEWAY_SHARE = 0.5;

const CALLS = [
  ["jab", "cross"],
  ["jab", "jab", "cross"],
  ["jab", "cross", "lead_hook"],
  ["cross", "lead_hook", "cross"],
  ["jab", "body_cross", "lead_hook"],
  ["body_jab", "cross"],
  ["cross", "body_hook", "rear_uppercut"],
  ["lead_uppercut", "cross"],
  ["jab", "rear_hook"],
  ["jab", "cross", "lead_hook", "low_kick"],
  ["jab", "low_kick"],
  ["lead_hook", "right_body_kick"],
  ["jab", "cross", "left_body_kick"],
  ["jab", "right_high_kick"],
  ["cross", "left_high_kick"],
  ["teep", "cross"],
  ["jab", "rear_teep"],
  ["jab", "rear_elbow"],
  ["cross", "lead_elbow"],
  ["lead_hook", "rear_knee"],
  ["cross", "switch_knee"],
];

/** One strike of a call, and its pad. */
export interface Called {
  technique: string;
  at: Vector;
  approach: Vector;
  /** Of the press that answered it. */
  card?: Card;
  /** Both are set when that press has its verdict. */
  hit?: boolean;
  judgedAtSeconds?: number;
}

export class PadRound {
  /** Empty between calls, and after the bell. */
  call: Called[] = [];
  /** A hit is a point. A call that is all hits, with no other strike among them, counts double. */
  score = 0;
  hits = 0;
  judged = 0;
  /** Whether a strike that was not the next one has been pressed during this call. */
  spoilt = false;
  /** The clock waits for the first strike. */
  started = false;
  private ticks = 0;
  private calledAtSeconds = 0;

  /** `random` draws evenly from 0 up to 1. */
  constructor(
    private readonly fighter: FighterHandle,
    private readonly random = Math.random,
  ) {
    this.callNext();
  }

  /** He has to be able to step to a pad, and to know some of the calls. */
  static suits(fighter: FighterHandle): boolean {
    return Boolean(fighter.policy.settings.flow) && callsFor(fighter).length > 0;
  }

  get secondsLeft(): number {
    return Math.max(ROUND_SECONDS - this.seconds, 0);
  }

  get over(): boolean {
    return this.secondsLeft === 0;
  }

  /** The strike that should be pressed next. */
  get next(): Called | undefined {
    return this.call.find(({ card }) => !card);
  }

  get shown(): Pad[] {
    const coming = this.call.find(({ hit }) => hit === undefined);
    return this.call
      .filter((called) => !this.lowered(called))
      .map((called) => {
        const unjudged = called === coming ? "next" : "later";
        const state = called.hit === undefined ? unjudged : called.hit ? "hit" : "miss";
        return { position: called.at, approach: called.approach, state };
      });
  }

  padFor(technique: string): Called | undefined {
    return this.next?.technique === technique ? this.next : undefined;
  }

  afterStrikePressed(card: Card): void {
    const called = this.padFor(card.technique);
    this.started = true;
    if (called) called.card = card;
    else this.spoilt ||= this.next !== undefined;
  }

  /** Call once the cards are up to date. */
  afterTick(): void {
    if (this.over) return;
    this.ticks += Number(this.started);
    for (const called of this.call) {
      if (called.hit === undefined && called.card && called.card.tone !== "plain") this.judge(called);
    }
    const inFlight = this.call.some(({ card, hit }) => card && hit === undefined);
    const abandoned = this.fighter.floored || this.seconds - this.calledAtSeconds > CALL_SECONDS;
    const answered = this.call.every((called) => this.lowered(called));
    if (this.over || answered || (abandoned && !inFlight)) this.call = [];
    if (!this.over && !this.call.length) this.callNext();
  }

  private get seconds(): number {
    return this.ticks * this.fighter.controller.view.constants.tickSeconds;
  }

  private lowered({ judgedAtSeconds = Infinity }: Called): boolean {
    return this.seconds - judgedAtSeconds > VERDICT_SECONDS;
  }

  private judge(called: Called): void {
    [called.hit, called.judgedAtSeconds] = [Boolean(called.card?.strike?.hit), this.seconds];
    const bonus = !this.spoilt && this.call.every(({ hit }) => hit) ? this.call.length : 0;
    this.judged++;
    this.hits += Number(called.hit);
    this.score += Number(called.hit) + bonus;
  }

  /** It waits until he is steady. A draw that is out of his reach is made again at the next tick. */
  private callNext(): void {
    const { fighter, random } = this;
    const { controller, mode } = fighter;
    if (mode !== "stance" && mode !== "walk") return;
    const between = ([low, high]: Span) => low + (high - low) * random();
    const calls = callsFor(fighter);
    const names = calls[Math.floor(random() * calls.length)];
    const facing = controller.state.heading;
    const cramped = controller.roomTowards(facing) < ROOM_M;
    const [right, left] = [-1, 1].map((side) => controller.roomTowards(facing + (side * Math.PI) / 2));
    const heading = facing + (cramped ? TURN_RAD[Number(left > right)] : between(TURN_RAD));
    const place = add(
      controller.standingPlace(),
      yawed([between(cramped ? STEP_BACK_M : STEP_M), 0], heading),
    );
    const call = names.map((technique) => {
      const clip = fighter.clipOf(technique);
      const { target, heights, approach } = controller.library.requireStrike(clip);
      const aside = controller.library.aims[clip].leeway.map((limits) => LEEWAY_SHARE * between(limits));
      const at = [...add(place, yawed(add(target, aside), heading)), between([heights[0], heights[2]])];
      return { technique, at, approach: yawed(approach, heading) };
    });
    if (call.some(({ technique, at }) => fighter.outOfReach(technique, at))) return;
    [this.call, this.spoilt, this.calledAtSeconds] = [call, false, this.seconds];
  }
}

function callsFor({ techniques }: FighterHandle): string[][] {
  const strikes = techniques.filter(({ strike }) => strike).map(({ name }) => name);
  return CALLS.filter((call) => call.every((name) => strikes.includes(name)));
}
