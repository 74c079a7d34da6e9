/** The view, showing the game. */

import type { Game } from "./game";
import type { BlowMark, Overlay, Shove, Target } from "./view/cast";
import { Simulated } from "./view/simulated";
import { View } from "./view/view";

const MOST_MARKS = 6;

export class GameView extends View {
  /** Whether each joint glows with its effort. */
  glowing = false;
  /** The shove that a drag is lining up. */
  aiming: Shove | null = null;
  private simulated: Simulated;
  private cameraHeading = 0;
  private lastShove: (Shove & { tick: number }) | null = null;

  constructor(
    canvas: HTMLCanvasElement,
    context: WebGL2RenderingContext,
    private readonly game: Game,
  ) {
    super(canvas, context, game.fighter.world.constants.ropes);
    this.simulated = this.showCast();
    game.on("cast", () => {
      this.simulated = this.showCast();
    });
    game.on("tick", () => this.simulated.afterTick());
    game.on("reset", () => {
      this.simulated.afterReset();
      this.lastShove = null;
      this.catchUp();
    });
    game.on("change", () => {
      this.simulated.afterEdit();
      this.redraw();
    });
    game.on("shove", (newtons, bearing) => {
      this.lastShove = { newtons, bearing, tick: game.ticks };
      this.redraw();
    });
    this.catchUp();
  }

  /** Put the camera where it would settle, after he has moved without being watched. */
  catchUp(): void {
    this.followGame(Infinity);
  }

  draw(frameSeconds: number): void {
    const { paused, fighters, round } = this.game;
    this.followGame(paused ? 0 : frameSeconds);
    const effort = this.glowing ? fighters.map((each) => each.effort) : [];
    this.render({
      effort,
      target: this.airTarget(),
      pads: round?.shown,
      blows: this.blowMarks(),
      shove: this.shove(),
    });
  }

  private showCast(): Simulated {
    const { fighter, match, body } = this.game;
    const { look } = body.manifest;
    const { world, controllers } = (match?.bout ?? fighter).arena;
    const entrants = controllers.map(({ view: { prefix } }) => ({ look, prefix }));
    const cast = new Simulated(world, entrants, match ? undefined : world.constants);
    this.show(cast);
    return cast;
  }

  private followGame(seconds: number): void {
    const { paused, clock, fighter } = this.game;
    this.simulated.blendTo(paused ? 1 : clock.blend);
    // His heading swings right round as he rolls over, and the camera should not.
    if (!fighter.floored) this.cameraHeading = fighter.controller.state.heading;
    this.follow(seconds, this.cameraHeading);
  }

  private airTarget(): Target | undefined {
    const { airTarget, fighter } = this.game;
    if (!airTarget) return undefined;
    if (!airTarget.live) return { ...airTarget, state: "chosen" };
    const outcome = fighter.lastStrike?.hit ? "hit" : "miss";
    return { ...airTarget, state: fighter.controller.scorer.state.outward ? "waiting" : outcome };
  }

  private blowMarks(): BlowMark[] {
    const { blows, seconds } = this.game.fighters[0].arena;
    return blows.slice(-MOST_MARKS).map((blow) => ({ ...blow, ageSeconds: seconds - blow.time }));
  }

  private shove(): Overlay["shove"] {
    const { aiming, lastShove, game } = this;
    if (aiming) return { ...aiming, ageSeconds: 0 };
    const { tickSeconds } = game.fighter.world.constants;
    return lastShove ? { ...lastShove, ageSeconds: (game.ticks - lastShove.tick) * tickSeconds } : undefined;
  }
}
