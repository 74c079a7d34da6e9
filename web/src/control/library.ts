/** A policy's clips, and what the controller derives from them. */

import {
  add,
  clamp,
  dot,
  level,
  midpoint,
  span,
  subtract,
  type Vector,
  vectorAt,
  yawed,
  zeros,
} from "../geometry";
import type { Constants, Span } from "../manifest";
import type { Clip, ClipInfo, Policy, Strike } from "../policy/policy";
import { type ControlState, FOOTWORK_CLIP, RISING_CLIP, STANCE_CLIP } from "./state";

export const NO_FOOT = -1;

/** A clip's variants, each with its weight. */
export type Blend = [variant: number, weight: number][];

/** Each field is (ahead and left, less and more), measured from the usual target. */
interface Aims {
  /** How far a strike can be aimed. */
  leeway: Span[];
  /** Where the variants that take it there lie, and which those are. */
  span: Span[];
  variant: Span[];
}

export class Library {
  /** This and the next three are of the stance, the footwork and the buttons, and leave out getting up. */
  readonly infos: ClipInfo[];
  /** 0 for the left, 1 for the right, or `NO_FOOT`. */
  readonly liftedFoot: number[];
  /** Techniques that turn right round. A policy that does not flow treats them as any other. */
  readonly spins: boolean[];
  readonly aims: Aims[];
  readonly guard: Vector;
  readonly betweenSoles: Vector;
  readonly spacing: Vector;
  readonly gaitSeconds: Vector;
  readonly gaitSpeed: Record<string, number>;

  constructor(
    private readonly policy: Policy,
    readonly constants: Constants,
  ) {
    const { clips } = policy;
    this.infos = clips.map((clip) => clip.info);
    this.liftedFoot = clips.map((clip) => this.footLiftedIn(clip));
    this.spins = clips.map((clip) => Boolean(policy.settings.flow) && this.turnsRoundIn(clip));
    this.aims = this.infos.map((info) => this.aimsOf(info));
    this.guard = span(clips[STANCE_CLIP].rows, [0, constants.rowWidth]);
    const [left, right] = this.pointsOf(this.guard).slice(constants.firstSole).map(level);
    this.betweenSoles = add(midpoint(left, right), this.column(this.guard, "com"));
    this.spacing = subtract(left, right);

    const { seconds, speeds } = this.infos[FOOTWORK_CLIP];
    this.gaitSeconds = seconds;
    this.gaitSpeed = Object.fromEntries(constants.gaits.map((name, index) => [name, speeds[index]]));
  }

  column(row: Vector, name: keyof Constants["columns"]): Vector {
    return span(row, this.constants.columns[name]);
  }

  setColumn(row: Vector, name: keyof Constants["columns"], values: Vector): void {
    row.splice(this.constants.columns[name][0], values.length, ...values);
  }

  /** The key points in a clip's row. */
  pointsOf(row: Vector): Vector[] {
    const values = this.column(row, "points");
    return Array.from({ length: values.length / 3 }, (_, index) => vectorAt(values, index));
  }

  info(clip: number): ClipInfo {
    return this.clip(clip).info;
  }

  requireStrike(clip: number): Strike {
    const { name, strike } = this.info(clip);
    if (!strike) throw new Error(`${name} is a defence, and has no target.`);
    return strike;
  }

  seconds(clip: number): number {
    return this.info(clip).seconds[0];
  }

  /** How far he is through his current clip. */
  secondsInto({ clip, progress }: ControlState): number {
    return progress * this.seconds(clip);
  }

  /** What it lands with: fist, elbow, knee, shin, instep or sole. It is empty for a clip that is no strike. */
  limb(clip: number): string {
    return this.info(clip).strike?.striker.split("_")[1] ?? "";
  }

  /** That strikes: 1 for the left, 2 for the right, 0 for neither. */
  arm(clip: number): number {
    const { strike } = this.info(clip);
    return strike && this.liftedFoot[clip] === NO_FOOT ? 1 + Number(strike.striker.startsWith("right")) : 0;
  }

  /** How far ahead and to the left of the current strike's usual target a point in the world is. */
  aside({ clip, anchor, heading }: ControlState, point: Vector): Vector {
    return subtract(yawed(subtract(level(point), anchor), -heading), this.requireStrike(clip).target);
  }

  /** As much of `aside` as a strike that is under way can be aimed. A punch at a prop may lean further. */
  withinStretch(aside: Vector, { clip, onProp }: ControlState): Vector {
    const stretches = onProp && this.policy.settings.flow && this.limb(clip) === "fist";
    const further = [stretches ? this.constants.stretchM : 0, 0];
    return this.aims[clip].leeway.map(([least, most], axis) =>
      clamp(aside[axis], least, most + further[axis]),
    );
  }

  /** As much of `aside` as the clip can be aimed. */
  withinLeeway(aside: Vector, clip: number, margins: Vector = [0, 0]): Vector {
    return this.aims[clip].leeway.map(([least, most], axis) => {
      // A taught strike may have very little leeway, and he cannot stop on a pin.
      const [middle, margin] = [(least + most) / 2, margins[axis]];
      return clamp(
        aside[axis],
        Math.min(least + margin, middle - margin),
        Math.max(most - margin, middle + margin),
      );
    });
  }

  /** One row, blended over variants and between frames. */
  sample(clip: number, progress: number, blend: Blend = [[0, 1]]): Vector {
    const { frames, rows } = this.clip(clip);
    const width = this.constants.rowWidth;
    const position = Math.min(progress, 1) * (frames - 1);
    const frame = Math.min(Math.trunc(position), frames - 2);
    const later = position - frame;
    const row = zeros(width);
    for (const [variant, weight] of blend) {
      const start = (variant * frames + frame) * width;
      for (let i = 0; i < width; i++) {
        row[i] += weight * ((1 - later) * rows[start + i] + later * rows[start + width + i]);
      }
    }
    return row;
  }

  private clip(index: number): Clip {
    const { clips, rising } = this.policy;
    return index === RISING_CLIP && rising ? rising : clips[index];
  }

  private footLiftedIn({ frames, rows }: Clip): number {
    const { rowWidth, columns, firstSole, liftedM } = this.constants;
    const highest = [0, 1].map((side) => {
      const column = columns.points[0] + 3 * (firstSole + side) + 2;
      return Math.max(...zeros(frames).map((_, frame) => rows[frame * rowWidth + column]));
    });
    return Math.max(...highest) > liftedM ? highest.indexOf(Math.max(...highest)) : NO_FOOT;
  }

  private turnsRoundIn({ frames, rows }: Clip): boolean {
    const { rowWidth, columns } = this.constants;
    const [from, to] = columns.pelvisQuat;
    const quatAt = (frame: number) => span(rows, [frame * rowWidth + from, frame * rowWidth + to]);
    return zeros(frames).some((_, frame) => dot(quatAt(frame), quatAt(0)) < 0);
  }

  private aimsOf({ strike, seconds }: ClipInfo): Aims {
    const { aims, aimLeftM } = this.constants;
    const variants = (less: string, more = less): Span => [aims.indexOf(less), aims.indexOf(more)];
    if (!strike || seconds.length < aims.length) {
      const { widestAimM } = this.policy.settings;
      return {
        leeway: [
          [0, 0],
          [-widestAimM, widestAimM],
        ],
        span: [
          [1, 1],
          [aimLeftM, aimLeftM],
        ],
        variant: [variants("middle"), variants("left")],
      };
    }
    const { depth, sideways } = strike;
    const spans: Span[] = [
      [-depth[0], depth[1]],
      [-sideways, sideways],
    ];
    return { leeway: spans, span: spans, variant: [variants("near", "far"), variants("right", "left")] };
  }
}
