/** A policy: two networks, and everything else that is needed to run them. */

import { clamp, type Vector } from "../geometry";
import type { Triple } from "../manifest";
import type { DriveSettings } from "./drive";
import type { Network } from "./network";
import type { ControlSettings } from "./settings";

/** A policy's clips are the stance, the footwork, then one for each button. */
export const FIRST_BUTTON = 2;

export interface Strike {
  striker: string;
  time: number;
  target: [number, number];
  heights: Triple;
  radius: number;
  speed: number;
  prop: string;
  approach: Triple;
  sideways: number;
  depth: [number, number];
}

export interface ClipInfo {
  name: string;
  family: string;
  description: string;
  seconds: number[];
  speeds: number[];
  strike?: Strike;
  /** From this many seconds on, the next technique may cut it short. */
  ready?: number;
  /** When a defence that is held pauses. */
  hold?: number;
}

export interface Clip {
  info: ClipInfo;
  frames: number;
  /** (variants, frames, row width). */
  rows: Float32Array;
}

export interface Policy {
  body: string;
  blocks: { name: string; size: number }[];
  clips: Clip[];
  /** The clip of getting up, if he can. */
  rising?: Clip;
  mean: Float32Array;
  spread: Float32Array;
  actor: Network;
  critic: Network;
  settings: ControlSettings;
  /** What it was trained on: stance, footwork, buttons, rising. */
  skills: string[];
  /** Older files have none, which means `Constants.driveDefaults`. */
  drive?: DriveSettings;
}

export function normalise({ mean, spread }: Policy, observation: Vector, limit: number): Float32Array {
  return mean.map((centre, i) => clamp((observation[i] - centre) / spread[i], -limit, limit));
}
