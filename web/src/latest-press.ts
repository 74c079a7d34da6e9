/** What became of the latest press, in the words of the card. It uses no DOM. */

import type { StrikeResult, StrikeState } from "./control/strike";
import type { Fighter } from "./fighter";

/** A fall counts against a technique until he has been steady for this long after it. */
const STEADY_SECONDS = 1;

export interface Card {
  technique: string;
  verdict: string;
  reason: string;
  tone: "plain" | "good" | "bad";
  /** From when the strike has passed its target. */
  strike?: StrikeResult;
}

export class LatestPress {
  card: Card | null = null;
  private stage: "waiting" | "thrown" | "over" = "over";
  /** The scorer makes a new one for each technique. */
  private score: StrikeState | undefined;
  private steadySeconds = 0;

  afterPress(fighter: Fighter, technique: string): void {
    this.follow(fighter);
    if (fighter.mode === "down") this.end(technique, "Not thrown", "He was down.");
  }

  afterTick(fighter: Fighter): void {
    const steady = fighter.mode === "stance" || fighter.mode === "walk";
    this.steadySeconds = steady ? this.steadySeconds + fighter.world.constants.tickSeconds : 0;
    this.follow(fighter);
  }

  /** Bring the card up to date with the fighter. */
  follow(fighter: Fighter): void {
    const { state: score } = fighter.controller.scorer;
    const began = score !== this.score;
    const [last, fell] = [fighter.queue.at(-1), fighter.mode === "down"];
    this.score = score;
    if (last) {
      this.stage = "waiting";
      this.card = { technique: last, verdict: "Waiting", reason: "", tone: "plain" };
    } else if (score.clip && (began || this.stage === "thrown")) {
      if (began) this.steadySeconds = 0;
      const card = judge(fighter);
      const reason = card.strike?.hit ? "It hit, and then he fell." : "He lost his balance.";
      this.card = fell ? { ...card, verdict: "Fell", reason, tone: "bad" } : card;
      this.stage = fell || this.steadySeconds > STEADY_SECONDS ? "over" : "thrown";
    } else if (this.stage === "waiting" && this.card) {
      this.end(this.card.technique, "Not thrown", fell ? "He fell first." : "You cancelled it.");
    }
  }

  private end(technique: string, verdict: string, reason: string): void {
    this.stage = "over";
    this.card = { technique, verdict, reason, tone: "bad" };
  }
}

function judge({ controller, lastStrike: strike }: Fighter): Card {
  const { scorer, library, state } = controller;
  const { name: technique, strike: asked } = library.infos[scorer.state.clip];
  if (!strike || !asked || scorer.state.outward) {
    return { technique, verdict: state.inTechnique ? "Under way" : "Done", reason: "", tone: "plain" };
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
