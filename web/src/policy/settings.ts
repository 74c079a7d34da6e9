/** The controller's constants, from the policy file. policy/settings.py says what each one means. */

export interface FlowSettings {
  blendTicks: number;
  sameArmSeconds: number;
  strikingSpeed: number;
  kickingSpeed: number;
  slowingDown: number;
  stoppingSeconds: number;
  landingShares: number[];
  stepInM: number;
  stepBackM: number;
  widestTurnRad: number;
  slackM: number[];
  patienceTicks: number;
  lyingTicks: number;
  sparesLimits?: boolean;
  /** Older files have none, and dash. */
  dashes?: boolean;
}

export interface ControlSettings {
  actionRad: number[];
  surviveActionRad: number[];
  actionLimit: number;
  actionFilter: number;
  blendTicks: number;

  captureSeconds: number;
  stanceMarginM: number;
  movingMarginM: number;
  calmSpeed: number;
  calmTicks: number;
  fallenHeightM: number;

  settledSpacingM: number;
  settledHeadingRad: number;
  settlingBeats: number;
  settlingTurnGain: number;
  pauseTicks: number;

  deadZone: number;
  shortStepStick: number;
  dashStick: number;
  fullDashStick: number;
  dashGain: number;
  speedingUp: number;
  slowingDown: number;

  widestAimM: number;
  strikeWindowSeconds: number;
  passingDistanceM: number;

  flow?: FlowSettings;
}
