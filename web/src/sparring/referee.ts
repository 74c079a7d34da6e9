/** The clock, the bell and the count of one bout. The referee only watches, and never touches the physics. */

import type { Blow } from "../arena/blows";
import type { Constants } from "../manifest";
import {
  type ByCorner,
  byCorner,
  CORNERS,
  type Corner,
  judgeRound,
  otherThan,
  type Scorecard,
  wear,
} from "./rules";

const LATEST_BLOWS = 8;

export class Referee {
  phase: "fight" | "count" | "break" | "over" = "fight";
  private seen = 0;
  /** For each round, the blows that landed while they were to fight. */
  private readonly judged: Blow[][] = [[]];
  private readonly knockdowns = [byCorner(() => 0)];
  private roundTicks = 0;
  private breakTicks = 0;
  private readonly flooredTicks = byCorner(() => 0);
  private readonly staggeringTicks = byCorner(() => 0);
  private beaten: Corner[] = [];
  private ending: Scorecard["ending"] = null;

  /** `blows` is the arena's live list. Without `rounds` there is no bell. */
  constructor(
    private readonly blows: Blow[],
    readonly rounds: number | null,
    readonly roundSeconds: number,
    private readonly constants: Pick<Constants, "tickSeconds" | "sparring">,
  ) {}

  /** Counted from 1. */
  get round(): number {
    return this.judged.length;
  }

  /** Seconds since the round began. */
  get clock(): number {
    return this.roundTicks * this.constants.tickSeconds;
  }

  /** For how many seconds a fighter has been off his feet. */
  get count(): number {
    return Math.max(...Object.values(this.flooredTicks)) * this.constants.tickSeconds;
  }

  /** Whom the count is for. */
  get counted(): Corner[] {
    return CORNERS.filter((corner) => this.flooredTicks[corner] > 0);
  }

  get score(): Scorecard {
    const { ending } = this;
    const { rules } = this.constants.sparring;
    const rounds = this.judged.map((blows, round) => judgeRound(blows, this.knockdowns[round], rules));
    const marks = byCorner((corner) => rounds.reduce((sum, round) => sum + round.marks[corner], 0));
    const behind = CORNERS.filter((corner) => marks[corner] < marks[otherThan(corner)]);
    const losers = ending === "decision" ? behind : this.beaten;
    const winner = losers.length === 1 ? otherThan(losers[0]) : null;
    return { rounds, marks, wear: this.wear(), winner, ending };
  }

  /** Call after every tick, with the arena's time, who is down or rising, and who is off balance. */
  watch(seconds: number, floored: boolean[], staggering: boolean[]): void {
    if (this.ending) return;
    const { flooredTicks, staggeringTicks, round } = this;
    const { fellingSeconds, countSeconds, helplessSeconds } = this.constants.sparring.referee;
    if (this.phase === "fight") this.judged[round - 1].push(...this.blows.slice(this.seen));
    this.seen = this.blows.length;
    const lately = this.judged[round - 1]
      .slice(-LATEST_BLOWS)
      .filter(({ clean, time }) => clean && seconds - time <= fellingSeconds);
    for (const [index, corner] of CORNERS.entries()) {
      const other = otherThan(corner);
      staggeringTicks[corner] = staggering[index] && !floored[index] ? staggeringTicks[corner] + 1 : 0;
      const helpless = staggeringTicks[corner] > Math.round(helplessSeconds / this.constants.tickSeconds);
      flooredTicks[corner] = floored[index] || helpless ? flooredTicks[corner] + 1 : 0;
      const felled = flooredTicks[corner] === 1 && lately.some(({ who }) => who === other);
      this.knockdowns[round - 1][other] += Number(felled);
    }

    const counting = this.count > 0;
    const worn = this.rounds && lately.length ? CORNERS.filter((corner) => this.wear()[corner] >= 1) : [];
    if (this.count >= countSeconds - 1e-9) {
      this.ending = "count";
      this.beaten = CORNERS.filter((corner) => flooredTicks[corner] >= flooredTicks[otherThan(corner)]);
    } else if (worn.length) [this.ending, this.beaten] = ["stoppage", worn];
    else this.keepTime(counting);
    this.phase = this.ending ? "over" : counting ? "count" : this.breakTicks ? "break" : "fight";
  }

  /** The bell saves nobody: it waits until the count is over. */
  private keepTime(counting: boolean): void {
    const { tickSeconds, sparring } = this.constants;
    if (this.breakTicks) {
      this.breakTicks = Math.max(this.breakTicks - 1, Number(counting));
      if (this.breakTicks) return;
      this.roundTicks = 0;
      this.judged.push([]);
      this.knockdowns.push(byCorner(() => 0));
      return;
    }
    const lastTick = this.rounds ? Math.round(this.roundSeconds / tickSeconds) : Infinity;
    this.roundTicks = Math.min(this.roundTicks + 1, lastTick);
    if (this.roundTicks < lastTick || counting) return;
    if (this.round === this.rounds) this.ending = "decision";
    else this.breakTicks = Math.round(sparring.referee.breakSeconds / tickSeconds);
  }

  private wear(): ByCorner {
    const { rules } = this.constants.sparring;
    const taken = (corner: Corner) => this.judged.flat().filter(({ who }) => who !== corner);
    return byCorner((corner) => taken(corner).reduce((sum, blow) => sum + wear(blow, rules), 0));
  }
}
