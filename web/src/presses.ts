/** What became of each press, in the words of the card. It uses no DOM. */

import type { StrikeResult, StrikeState } from "./control/strike";
import type { Fighter } from "./fighter";

/** A fall counts against a technique until he has been steady for this long after it. */
const STEADY_SECONDS = 1;
const MOST_EARLIER = 3;

/** One for each press. It is kept up to date until the next technique begins, or he is steady again. */
export interface Card {
  technique: string;
  verdict: string;
  reason: string;
  tone: "plain" | "good" | "bad";
  /** From when the strike has passed its target. */
  strike?: StrikeResult;
}

export class Presses {
  /** Of the latest press. */
  card: Card | null = null;
  private waiting: Card[] = [];
  /** Those that have begun since he was last steady with nothing waiting. */
  private combination: Card[] = [];
  private thrown: Card | undefined;
  /** The scorer makes a new one for each technique. */
  private score: StrikeState | undefined;
  private steadySeconds = 0;

  /** The last few techniques that led up to the latest press, the oldest first. */
  get earlier(): Card[] {
    return this.combination.filter((card) => card !== this.card).slice(-MOST_EARLIER);
  }

  afterPress(fighter: Fighter, technique: string): Card {
    const card = this.open(technique);
    if (fighter.controller.state.down) fail(card, "Not thrown", "He was down.");
    else this.waiting.push(card);
    this.follow(fighter);
    return card;
  }

  /** For a press that never reached the fighter. */
  refuse(technique: string, verdict: string, reason: string): void {
    fail(this.open(technique), verdict, reason);
  }

  afterTick(fighter: Fighter): void {
    const steady = fighter.mode === "stance" || fighter.mode === "walk";
    this.steadySeconds = steady ? this.steadySeconds + fighter.world.constants.tickSeconds : 0;
    this.follow(fighter);
  }

  /** Bring the cards up to date with the fighter. */
  follow(fighter: Fighter): void {
    const { scorer, library, state } = fighter.controller;
    if (scorer.state !== this.score)
      this.begin(scorer.state.clip ? library.info(scorer.state.clip).name : null);
    this.score = scorer.state;
    for (const card of this.waiting.splice(fighter.queue.length)) {
      fail(card, "Not thrown", state.down ? "He fell first." : "You cancelled it.");
    }
    const { thrown } = this;
    if (!thrown) return;
    Object.assign(thrown, judge(fighter));
    if (state.down)
      fail(thrown, "Fell", thrown.strike?.hit ? "It hit, and then he fell." : "He lost his balance.");
    if (state.down || this.steadySeconds > STEADY_SECONDS) this.thrown = undefined;
  }

  private open(technique: string): Card {
    if (!this.thrown && !this.waiting.length) this.combination = [];
    this.card = { technique, verdict: "Waiting", reason: "", tone: "plain" };
    return this.card;
  }

  /** With no technique, he has been reset. */
  private begin(technique: string | null): void {
    if (this.thrown?.tone === "plain") this.thrown.verdict = "Done";
    [this.thrown, this.steadySeconds] = [undefined, 0];
    if (!technique) return;
    // A press from the console has no card yet.
    const card = (this.waiting[0]?.technique === technique && this.waiting.shift()) || this.open(technique);
    this.combination = [...this.combination.slice(-MOST_EARLIER), card];
    this.thrown = card;
  }
}

function fail(card: Card, verdict: string, reason: string): void {
  Object.assign(card, { verdict, reason, tone: "bad" });
}

function judge({ controller, lastStrike: strike }: Fighter): Card {
  const { scorer, library, state } = controller;
  const { name: technique, strike: asked } = library.infos[scorer.state.clip];
  if (!strike || !asked || scorer.state.outward) {
    return {
      technique,
      verdict: state.held && !controller.progressRate() ? "Held" : state.inTechnique ? "Under way" : "Done",
      reason: "",
      tone: "plain",
    };
  }
  if (strike.hit) return { technique, verdict: "Hit", reason: "", tone: "good", strike };
  const failed = (verdict: string, reason: string): Card => ({
    technique,
    verdict,
    reason,
    tone: "bad",
    strike,
  });
  const [near, fast] = [`${(100 * scorer.radiusM).toFixed(0)} cm`, `${asked.speed.toFixed(1)} m/s`];
  const [wide, slow] = [strike.miss > scorer.radiusM, strike.speed < asked.speed];
  if (scorer.state.onProp && !scorer.state.touched) return failed("Wide", `It missed the ${asked.prop}.`);
  if (wide && slow) return failed("Wide, slow", `Needs ≤${near}, ≥${fast}.`);
  return wide ? failed("Wide", `A hit is within ${near}.`) : failed("Too slow", `A hit needs ${fast}.`);
}
