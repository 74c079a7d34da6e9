/** Two fighters in one ring, as in bout.py. It runs in a browser or in Node. */

import type { Arena, Entrant } from "./arena/arena";
import type { Blow } from "./arena/blows";
import { FighterHandle } from "./handle";
import type { World } from "./physics/world";
import { Contest } from "./sparring/contest";
import { Pair } from "./sparring/pair";
import type { Referee } from "./sparring/referee";
import type { Scorecard } from "./sparring/rules";
import type { Side } from "./sparring/side";
import type { Decider, Random } from "./sparring/sight";

export class BoutFighter extends FighterHandle {
  readonly side: Side;

  constructor(pair: Pair, fighter: number) {
    super(pair.arena, fighter);
    this.side = pair.sides[fighter];
  }

  /** Set the turn, as `turn` does, towards the opponent. Call it again as they move. */
  faceOpponent(): void {
    this.side.face();
  }
}

export interface Terms {
  /** Who decides for red and for blue. With null, the caller does. */
  deciders: (Decider | null)[];
  /** With null there is no bell. */
  rounds: number | null;
  roundSeconds?: number;
  /** Makes the corners' draws. */
  random?: Random;
}

export class Bout {
  readonly contest: Contest;
  readonly arena: Arena;
  readonly red: BoutFighter;
  readonly blue: BoutFighter;

  constructor(
    readonly world: World,
    red: Entrant,
    blue: Entrant,
    {
      deciders,
      rounds,
      roundSeconds = world.constants.sparring.referee.roundSeconds,
      random = () => Math.random(),
    }: Terms,
  ) {
    const pair = new Pair(world, red, blue);
    this.contest = new Contest(pair, deciders, rounds, roundSeconds, random);
    this.arena = pair.arena;
    [this.red, this.blue] = [new BoutFighter(pair, 0), new BoutFighter(pair, 1)];
    this.reset();
  }

  get fighters(): BoutFighter[] {
    return [this.red, this.blue];
  }

  /** Every blow since the reset, clean or blocked, in the order that they landed. */
  get blows(): readonly Blow[] {
    return this.arena.blows;
  }

  get referee(): Referee {
    return this.contest.referee;
  }

  get score(): Scorecard {
    return this.referee.score;
  }

  /** Whether the last bell has gone, or one of them has been counted out or stopped. */
  get over(): boolean {
    return this.referee.phase === "over";
  }

  /** Stand both up afresh, each at his phase (0 to 1) of the rhythm. */
  reset(redPhase = Math.random(), bluePhase = Math.random()): void {
    this.contest.reset([redPhase, bluePhase]);
    for (const fighter of this.fighters) fighter.afterReset();
  }

  /** Advance by one tick. `actions` replace the policies'. */
  step(...actions: ArrayLike<number>[]): void {
    const { fighters, contest } = this;
    if (!contest.fighting) for (const fighter of fighters) fighter.cancel();
    if (contest.deciding) contest.decide();
    contest.tick(...fighters.map((fighter, index) => actions[index] ?? fighter.action));
    for (const fighter of fighters) fighter.afterTick();
  }
}
