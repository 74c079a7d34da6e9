/** A bout as the page plays it: who is in each corner, and what the player's controls do. It uses no DOM. */

import type { Body } from "./body";
import { Bout, type BoutFighter } from "./bout";
import type { Height } from "./handle";
import type { Constants, CornerEntry } from "./manifest";
import { World } from "./physics/world";
import type { ClipInfo } from "./policy/policy";
import { Script } from "./sparring/scripts";
import type { Decider } from "./sparring/sight";

/** A player who hammers the buttons must not have to watch his fighter work through them all. */
const MOST_WAITING = 3;

export interface Contender extends CornerEntry {
  decider: Decider;
}

export function contenderOf(
  entry: CornerEntry,
  tactics: Decider | undefined,
  { sparring }: Constants,
): Contender {
  return { ...entry, decider: tactics ?? new Script(sparring.scripts.styles[entry.name]) };
}

export interface Lineup {
  /** Null is the player. */
  red: Contender | null;
  blue: Contender;
  rounds: number;
}

export class Match {
  /** Its world must in the end be freed. */
  readonly bout: Bout;
  /** The opponent and the clock wait for the player's first move. */
  started: boolean;

  /** Both have this body, and its policy. */
  constructor(
    { fighter: { policy, world }, ring }: Body,
    readonly lineup: Lineup,
  ) {
    const entrant = { policy, constants: world.constants };
    const terms = { deciders: [lineup.red?.decider ?? null, lineup.blue.decider], rounds: lineup.rounds };
    this.bout = new Bout(new World(world.mujoco, ring, world.constants), entrant, entrant, terms);
    this.started = !this.player;
  }

  /** Null while two others are watched. */
  get player(): BoutFighter | null {
    return this.lineup.red ? null : this.bout.red;
  }

  restart(): void {
    this.bout.reset();
    this.started = !this.player;
  }

  step(): void {
    const { bout, player } = this;
    const { contest } = bout;
    if (this.started && contest.fighting && contest.deciding) player?.faceOpponent();
    if (this.started) bout.step();
    else contest.pair.tick(...bout.fighters.map(({ action }) => action));
  }

  walk(forward: number, left: number): void {
    const player = this.commanded;
    if (!player) return;
    player.walk(forward, left);
    this.started ||= Math.hypot(forward, left) > player.policy.settings.deadZone;
  }

  /** A defence takes the place of the presses that wait, or it would come too late. */
  press({ name, strike, hold }: ClipInfo, height: Height, held: boolean): void {
    const player = this.commanded;
    if (!player || (strike && player.queue.length >= MOST_WAITING)) return;
    this.started = true;
    if (!strike) player.cancel();
    if (held && hold) player.hold(name);
    else player.press(name, height);
  }

  /** In a count, in a break and after the end, he stands off whatever the player asks. */
  private get commanded(): BoutFighter | null {
    return this.bout.contest.fighting ? this.player : null;
  }
}
