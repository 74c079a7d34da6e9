/** What the judges make of blows and knockdowns. docs/bout.md has the rules in words. */

import type { Blow } from "../arena/blows";
import type { Rules } from "./constants";

export const CORNERS = ["red", "blue"] as const;
export type Corner = (typeof CORNERS)[number];
export type ByCorner = Record<Corner, number>;

export const otherThan = (corner: Corner): Corner => (corner === "red" ? "blue" : "red");
export const byCorner = (of: (corner: Corner) => number): ByCorner => ({ red: of("red"), blue: of("blue") });

export function points({ clean, limb, where, impulse }: Blow, rules: Rules): number {
  if (!clean) return 0;
  return (
    (rules.pointsWith[limb] * rules.pointsOn[where] * (1 + Math.min(impulse / rules.solidImpulse, 2))) / 2
  );
}

/** The share that this blow takes of all that a fighter can stand. */
export function wear({ clean, where, impulse }: Blow, rules: Rules): number {
  return clean ? (rules.wearOn[where] * Math.max(impulse - rules.hardImpulse, 0)) / rules.stoppingWear : 0;
}

/** Each field counts what that corner did to the other. */
export interface RoundScore {
  /** On the ten-point system. */
  marks: ByCorner;
  points: ByCorner;
  clean: ByCorner;
  knockdowns: ByCorner;
}

/** sparring/rules.py describes the fields. */
export interface Scorecard {
  rounds: RoundScore[];
  marks: ByCorner;
  wear: ByCorner;
  winner: Corner | null;
  ending: "decision" | "count" | "stoppage" | null;
}

export function judgeRound(blows: Blow[], knockdowns: ByCorner, rules: Rules): RoundScore {
  const landed = (corner: Corner) => blows.filter(({ who, clean }) => who === corner && clean);
  const earned = byCorner((corner) => landed(corner).reduce((sum, blow) => sum + points(blow, rules), 0));
  const marks = byCorner((corner) => {
    const { winningMark, lowestMark, levelPoints } = rules;
    const behind = knockdowns[otherThan(corner)] - knockdowns[corner];
    if (behind) return behind < 0 ? winningMark : Math.max(winningMark - 1 - behind, lowestMark);
    return winningMark - Number(earned[otherThan(corner)] - earned[corner] >= levelPoints);
  });
  const clean = byCorner((corner) => landed(corner).length);
  return { marks, points: earned, clean, knockdowns: { ...knockdowns } };
}
