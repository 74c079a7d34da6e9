/** A refereed bout between two corners. */

import type { Pair } from "./pair";
import { Referee } from "./referee";
import type { Decider, Random } from "./sight";

export class Contest {
  /** A new one after each reset. */
  referee!: Referee;
  private ticks = 0;

  /** A fighter without a decider is commanded by the caller. Reset it before the first tick. */
  constructor(
    readonly pair: Pair,
    readonly deciders: (Decider | null)[],
    private readonly rounds: number | null,
    private readonly roundSeconds: number,
    private readonly random: Random,
  ) {}

  reset(phases: number[]): void {
    const { blows, world } = this.pair.arena;
    this.ticks = 0;
    this.pair.reset(phases);
    this.referee = new Referee(blows, this.rounds, this.roundSeconds, world.constants);
  }

  /** Whether the corners are asked before the coming tick. */
  get deciding(): boolean {
    return this.ticks % this.pair.arena.world.constants.sparring.side.decisionTicks === 0;
  }

  get fighting(): boolean {
    return this.referee.phase === "fight";
  }

  /** Call before a tick, when `deciding`. */
  decide(): void {
    for (const [fighter, side] of this.pair.sides.entries()) {
      const decider = this.deciders[fighter];
      if (!this.fighting) side.standOff();
      else if (decider) side.carryOut(decider.choose(side.sight(), this.random));
    }
  }

  tick(...actions: ArrayLike<number>[]): void {
    const { pair, fighting: wasFighting } = this;
    pair.tick(...actions);
    this.ticks++;
    if (this.deciding) pair.glance();
    const { arena, floored } = pair;
    this.referee.watch(arena.seconds, floored, pair.staggering);
    for (const [fighter, down] of floored.entries()) {
      if (down) arena.command({ getUp: true }, fighter);
      if (this.fighting && !wasFighting) arena.command({ stick: [0, 0], turn: 0 }, fighter);
    }
  }
}
