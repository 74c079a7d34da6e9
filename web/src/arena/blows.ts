/** Turns the contacts between two fighters into blows. docs/bout.md has the definitions. */

import type { Controller } from "../control/controller";
import {
  add,
  length,
  nearestOnSegment,
  scale,
  span,
  subtract,
  type Vector,
  vectorAt,
  zeros,
} from "../geometry";

/** arena/blows.py describes the fields. */
export interface Blow {
  time: number;
  who: string;
  technique: string;
  limb: string;
  where: string;
  clean: boolean;
  speed: number;
  impulse: number;
  position: Vector;
}

/** Watches one fighter's strikes against the other, and adds them to `blows`. */
export class BlowCounter {
  /** Whether the limb touched him at the last physics step. */
  private touching = false;
  /** Whether its first touch is past. */
  private spent = false;
  private position = zeros(3);
  private impulse = zeros(3);
  /** Where this strike's blow is in `blows`, if it has made one. */
  private entry = -1;
  private readonly columns: Record<string, [number, number]>;
  private readonly geoms: number[];

  constructor(
    private readonly own: Controller,
    other: Controller,
    private readonly blows: Blow[],
  ) {
    const { constants, world } = own.view;
    this.columns = Object.fromEntries(
      constants.sites.map((site) => [site, own.view.sensorColumns(`${site}_blow`)]),
    );
    this.geoms = constants.blows.segments.map((name) => world.id("geom", other.view.prefix + name));
  }

  begin(): void {
    // A limb that already rests on him is leaning, and has to come away before it can land.
    [this.touching, this.spent, this.impulse, this.entry] = [true, false, zeros(3), -1];
    this.position = this.own.scorer.strikerPosition();
  }

  afterSubstep(seconds: number): void {
    const { state, library, settings, scorer, view } = this.own;
    const { strike } = library.info(state.clip);
    if (!strike) return;
    const overdue = library.secondsInto(state) - strike.time;
    if (overdue > settings.strikeWindowSeconds + 1e-6) return;
    const { sensordata, timestep } = view.world;
    const sensed = span(sensordata, this.columns[strike.striker]);
    const [force, position] = [sensed.slice(0, 3), scorer.strikerPosition()];
    const touching = force.some(Boolean);
    if (touching && !this.touching && !this.spent) {
      this.firstTouch(seconds, sensed.slice(3), length(subtract(position, this.position)) / timestep);
    }
    if (touching && this.entry >= 0) {
      this.impulse = add(this.impulse, scale(force, timestep));
      this.blows[this.entry].impulse = length(this.impulse);
    }
    [this.touching, this.position] = [touching, position];
  }

  private firstTouch(time: number, position: Vector, speed: number): void {
    this.spent = true;
    const { state, library, view } = this.own;
    const { scoringParts, cleanSpeed, cleanTeepSpeed } = view.constants.blows;
    const [technique, limb] = [library.info(state.clip).name, library.limb(state.clip)];
    const where = this.partAt(position);
    const clean = scoringParts.includes(where);
    if (clean && speed < (limb === "sole" ? cleanTeepSpeed : cleanSpeed)) return;
    this.entry = this.blows.length;
    this.blows.push({
      time,
      who: view.prefix.slice(0, -1),
      technique,
      limb,
      where,
      clean,
      speed,
      impulse: 0,
      position,
    });
  }

  /** Of the segment whose surface is nearest. */
  private partAt(point: Vector): string {
    const { world, constants } = this.own.view;
    const [sizes, frames] = [world.model.geom_size, world.field("geom_xmat")];
    const away = this.geoms.map((geom) => {
      const [radius, halfLength] = vectorAt(sizes, geom);
      const centre = vectorAt(world.field("geom_xpos"), geom);
      const half = [2, 5, 8].map((entry) => halfLength * frames[9 * geom + entry]);
      return (
        length(subtract(nearestOnSegment(point, subtract(centre, half), add(centre, half)), point)) - radius
      );
    });
    return constants.blows.parts[away.indexOf(Math.min(...away))];
  }
}
