/** The constants of sparring/, as export/page_sparring.py hands them over. The Python files say what they mean. */

import type { Span, Triple } from "../manifest";

/** Chances are for each decision at which the thing is possible. */
export interface Style {
  rangeM: number | null;
  attacks: number;
  followsUp: number;
  counters: number;
  defends: number;
  circles: number;
  favours: Record<string, number>;
}

export interface Rules {
  pointsWith: Record<string, number>;
  pointsOn: Record<string, number>;
  solidImpulse: number;
  wearOn: Record<string, number>;
  hardImpulse: number;
  stoppingWear: number;
  levelPoints: number;
  winningMark: number;
  lowestMark: number;
}

export interface SparringConstants {
  steps: { name: string; stick: [forward: number, left: number] }[];
  zones: string[];
  side: {
    decisionTicks: number;
    lateDecisions: number;
    newestHabit: number;
    limbs: number[];
    stepsToAStrikeM: Span;
    withoutStepsM: Span;
    widestBearingRad: number;
    aheadOfReadySeconds: number;
    patienceDecisions: number;
    squareEnoughRad: number;
    turnARadian: number;
    workSeconds: number;
    standingOffM: number;
    pullToTheMiddle: number;
    heightsWithoutAStrike: Triple;
  };
  scripts: {
    styles: Record<string, Style>;
    nearEnoughM: number;
    keepsCircling: number;
    openingSeconds: Span;
    answers: Record<string, string[]>;
  };
  tactics: {
    distanceMarksM: number[];
    dueMarksSeconds: number[];
    limbs: string[];
    typical: Record<"distance" | "speed" | "limbs" | "room" | "habit" | "workRate", number>;
    inputLimit: number;
  };
  rules: Rules;
  referee: {
    roundSeconds: number;
    breakSeconds: number;
    countSeconds: number;
    fellingSeconds: number;
    helplessSeconds: number;
  };
}
