/** Keeps a strike that was given no point of its own aimed at the swinging bag, or at the opponent. */

import { type Command, NO_BUTTON } from "../control/command";
import { Controller } from "../control/controller";
import { add, length, level, scale, subtract, type Vector, vectorAt, yawed } from "../geometry";
import type { Strike } from "../policy/policy";
import type { Hanging } from "./hanging";

export class Sights {
  /** Whether the waiting press, and the technique under way, leave their aim to this. */
  waiting = false;
  current = false;

  /** `mark` is the opponent, or what hangs the bag. */
  constructor(
    private readonly own: Controller,
    private readonly mark: Controller | Hanging,
  ) {}

  note({ button, at, target }: Command): void {
    if (button !== undefined) this.waiting = !at;
    if (target) this.current = false;
  }

  /** Call as a technique starts. One that finds no bag near has a prop hung at its target instead. */
  begin(): void {
    const { own, mark } = this;
    this.current = this.waiting && (mark instanceof Controller || mark.bagNear);
    // Most strikes at the opponent meet something, so the policy is told to expect that, as on the bag.
    if (mark instanceof Controller)
      own.state.onProp = this.current && !!own.library.info(own.state.clip).strike;
  }

  follow(): void {
    const { own, mark } = this;
    const { state, library, settings } = own;
    const sparring = mark instanceof Controller;
    if (!sparring && !mark.bagNear) return;

    const next = library.info(state.queuedClip).strike;
    if (this.waiting && state.queuedClip !== NO_BUTTON && next && (sparring || state.queuedOnProp)) {
      const place = own.standingPlace();
      const at = this.point(state.queuedClip, place, state.queuedHeight, next.time);
      // He does not chase an opponent who is further off than he could step.
      const beyondM = length(subtract(level(at), place)) - length(next.target);
      const inReach = !sparring || beyondM <= (settings.flow?.stepInM ?? -Infinity);
      own.command({ at: inReach ? at : null, onProp: inReach });
    }
    const { strike } = library.info(state.clip);
    if (!this.current || !strike || !(sparring || state.onProp)) return;
    const toGo = strike.time - library.secondsInto(state);
    if (toGo <= library.constants.aim.committedSeconds[sparring ? "opponent" : "bag"]) return;
    const point = this.point(state.clip, state.anchor, state.target[2], toGo);
    own.command({ target: sparring ? this.withinLeeway(strike, point) : point });
  }

  private point(clip: number, origin: Vector, height: number, seconds: number): Vector {
    const { own, mark } = this;
    const { aimedAt, bodyRadiusM, foresightSeconds } = own.view.constants.aim;
    const foreseenSeconds = Math.min(seconds, foresightSeconds);
    if (!(mark instanceof Controller)) return mark.pointOnBag(clip, origin, height, foreseenSeconds);
    const part = aimedAt
      .map((name) => vectorAt(own.view.world.xpos, mark.view.bodyId(name)))
      .reduce((best, next) => (Math.abs(next[2] - height) < Math.abs(best[2] - height) ? next : best));
    const ahead = scale(yawed(mark.senses.comVelocity, mark.senses.facing), foreseenSeconds);
    return [...subtract(add(level(part), ahead), yawed([bodyRadiusM, 0], own.state.heading)), height];
  }

  /** An opponent can get away in mid-strike, and he must not be drawn off his feet after him. */
  private withinLeeway(strike: Strike, point: Vector): Vector {
    const { state, library } = this.own;
    const nearest = add(strike.target, library.withinLeeway(library.aside(state, point), state.clip));
    return [...add(state.anchor, yawed(nearest, state.heading)), point[2]];
  }
}
