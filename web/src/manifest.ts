/** The data that Python hands the page (export/page.py), with its keys turned into camel case. */

import type { DriveSettings } from "./policy/drive";
import type { SparringConstants } from "./sparring/constants";

export type Span = [start: number, stop: number];
export type Triple = [number, number, number];

type Column =
  | "angles"
  | "servoTargets"
  | "pelvisQuat"
  | "pelvisSpin"
  | "com"
  | "comVelocity"
  | "points"
  | "striker"
  | "grounded"
  | "soon";

export interface HangingProp {
  name: string;
  radius: number;
  halfLength: number;
  chainLength: number;
  lowestCentre: number;
  parkedAt: Triple;
}

/** body/muscles.py, control/allocation.py and control/drive.py define these. Servos have empty lists. */
export interface MuscleConstants {
  names: string[];
  /** Each name that people know, and the muscles that it means. */
  commonNames: [string, string[]][];
  healthyForceN: number[];
  /** The hinges that have a pair. */
  paired: number[];
  maxStrength: number;
  forceParameter: number;
  horizonSeconds: number;
  legErrorNm: number[];
  stepIterations: number;
  settlingIterations: number;
  feebleNm: number;
  tiny: number;
  excitationAnAction: number;
}

export type Mode = "stance" | "technique" | "walk" | "survive" | "down" | "rising";
export type Kind = "stance" | "footwork" | "technique" | "rising";

/** A row of the table in control/modes.py. Only those to the footwork have a mode. */
export interface Transition {
  source: Kind;
  to: Kind;
  when: string[];
  unless: string[];
  mode: Mode;
}

export interface Start {
  prefix: string;
  place: [number, number];
  heading: number;
}

/** arena/ defines these. */
interface ArenaConstants {
  /** By the number of fighters. */
  starts: Record<number, Start[]>;
  blownUpSpeed: number;
  aim: {
    aimedAt: string[];
    bodyRadiusM: number;
    committedSeconds: Record<"bag" | "opponent", number>;
    foresightSeconds: number;
  };
  nearBagM: number;
  squarenessOfAKick: Span;
  stayingBagHeightM: number;
  roomForTheBagM: number;
  blows: {
    segments: string[];
    parts: string[];
    scoringParts: string[];
    cleanSpeed: number;
    cleanTeepSpeed: number;
  };
  sparring: SparringConstants;
}

/** control/ and body/ropes.py define these. */
interface FlowConstants {
  flow: {
    stalledSpinRad: number;
    familiarTurnRad: number;
    levelVectors: [block: string, firsts: number[]][];
    stickAMetre: number;
    stickRange: Span;
    turnARadian: number;
    justLandedShare: number;
    squareEnoughRad: number;
    wellInRangeM: Span;
    oneLeggedTicks: number;
    poise: Triple[];
    easyTwistRad: number;
    slowingARadian: number;
    twists: number[];
    anchorGain: number;
    foresightSeconds: number;
    gentleTurn: number;
    tooFastToTurn: number;
  };
  rising: {
    rollingSeconds: number;
    risenPelvisM: number;
    retryTicks: number;
    strayedTiltRad: number;
    strayedSinkM: number[];
  };
  liftedM: number;
  stretchM: number;
  ropes: { halfWidthM: number; heightsM: number[]; radiusM: number; marginM: number; brakingM: number };
}

export interface Constants extends ArenaConstants, FlowConstants {
  tickSeconds: number;
  modes: Mode[];
  transitions: Transition[];
  hinges: string[];
  sites: string[];
  maxTorqueNm: number[];
  sparedRangesRad: number[][];
  stiffnessNmPerRad: number[];
  dampingSeconds: number;
  /** For each side, its leg's hinges. */
  legHinges: number[][];
  muscles: MuscleConstants;
  driveDefaults: DriveSettings;
  hingeAngles: Span;
  hingeSpeeds: Span;
  inputLimit: number;
  columns: Record<Column, Span>;
  rowWidth: number;
  pointSites: string[];
  pointBodies: string[];
  firstSole: number;
  firstAnkle: number;
  headPoint: number;
  pelvisPoint: number;
  aims: string[];
  aimLeftM: number;
  gaits: string[];
  weightN: number;
  clockMarks: number;
  risingMarks: number;
  strikeMarksSeconds: number[];
  strikeMarkWidthSeconds: number;
  unreachedM: number;
  touchRadiusM: number;
  comingBackSeconds: number;
  lastWindingSeconds: number;
  hangingProps: HangingProp[];
  shoveSeconds: number;
  cube: {
    halfSize: number;
    parkedDamping: number;
    flightSeconds: number;
    descentRad: number;
    standoffM: number;
    lowestLaunchM: number;
  };
}

/** body/look.py defines these four. */
export interface Loft {
  rings: number[][];
  squareness: number;
  arcDeg: [number, number];
}

export interface Part {
  segment: string;
  material: string;
  shape: Loft;
  position: Triple;
  rotationDeg: Triple;
}

export interface Material {
  name: string;
  colour: string;
  metalness: number;
  roughness: number;
  clearcoat: number;
  emission: number;
}

export interface Glow {
  segment: string;
  position: Triple;
  radius: number;
  hinges: string[];
}

/** export/muscle_look.py defines these two. */
export interface Belly {
  name: string;
  /** With none, it follows its tendon. */
  anchors: { segment: string; position: Triple }[];
  share: number;
  widestM: number;
}

export interface MuscleLook {
  bellies: Belly[];
  colours: string[];
  colourPower: number;
  tendonColour: string;
  tendonRadiusM: number;
  newtonsPerSquareM: number;
}

export interface Look {
  materials: Material[];
  parts: Part[];
  /** Drawn see-through. */
  shell: Part[];
  muscles: MuscleLook;
  glows: Glow[];
  glowColour: string;
  /** By material, what the blue corner wears in place of red. */
  blueColours: Record<string, string>;
}

export interface BodyRow {
  name: string;
  limb: string;
}

/** brain/legend.py defines these. */
export interface ChartSettings {
  joints: (BodyRow & { hinges: string[] })[];
  /** Limb by limb. `index` is the place in the model. */
  muscles: (BodyRow & { index: number })[];
  colours: Record<"effort" | "activation" | "response", string[]>;
  activationPower: number;
  litAbove: number;
  tickSeconds: number;
}

/** The definitions that `nakmuay brain` uses. */
export interface BrainSettings extends ChartSettings {
  spreadFloor: number;
  counts: number[];
  settlingTicks: number;
  quietTicks: number;
  responseTicks: number;
  shoveN: number;
}

export interface BodyEntry {
  name: string;
  label: string;
  description: string;
  /** Where its manifest, scene and policy lie, relative to the page. */
  folder: string;
}

/** Someone who can decide for a fighter. Without a tactics file, he is the script of that name. */
export interface CornerEntry {
  name: string;
  label: string;
  description: string;
  url?: string;
  bytes?: number;
}

export interface Manifest {
  body: string;
  /** These two are what the page offers. Only the first manifest's lists are read. */
  bodies: BodyEntry[];
  /** The name of the entry that these files are for. */
  picked: string;
  corners: CornerEntry[];
  bytes: { scene: number; ring: number; policy: number };
  constants: Constants;
  look: Look;
  brain: BrainSettings;
}

export function camelCase(name: string): string {
  return name.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
}

/** Parse JSON that Python wrote. Only keys are renamed; values stay as they are. */
export function parsePythonJson<T>(text: string): T {
  return JSON.parse(text, (_, value) =>
    value && typeof value === "object" && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).map(([key, item]) => [camelCase(key), item]))
      : value,
  );
}
