/** What he feels: the body, measured in the frame of his own facing and against the reference. */

import {
  length,
  level,
  midpoint,
  nearestOnSegment,
  quatDifference,
  quatYaw,
  scale,
  span,
  subtract,
  type Vector,
  vectorAt,
  wrap,
  yawed,
  yawedQuat,
} from "../geometry";
import type { Span } from "../manifest";
import type { View } from "../physics/view";
import type { ControlSettings } from "../policy/settings";
import type { Library } from "./library";
import type { ControlState } from "./state";

/** control/senses.py describes the fields. */
export interface Senses {
  facing: number;
  headingError: number;
  tilt: Vector;
  comWorld: Vector;
  comVelocity: Vector;
  unplannedVelocity: Vector;
  solesWorld: Vector[];
  points: Vector[];
  pointErrors: Vector[];
  angleErrors: Vector;
  speedErrors: Vector;
  captureFromMiddle: Vector;
  captureOutside: Vector;
  imbalance: number;
  spacingError: number;
}

export class Sensing {
  private readonly bodyIds: number[];
  private readonly comColumns: Span;
  private readonly comVelocityColumns: Span;

  constructor(
    private readonly view: View,
    private readonly library: Library,
    private readonly settings: ControlSettings,
  ) {
    this.bodyIds = view.constants.pointBodies.map((name) => view.bodyId(name));
    this.comColumns = view.sensorColumns("com");
    this.comVelocityColumns = view.sensorColumns("com_velocity");
  }

  read(state: ControlState): Senses {
    const { view, library } = this;
    const { reference } = state;
    const { hingeAngles, hingeSpeeds, firstSole } = view.constants;
    const away = quatDifference(span(view.qpos, [3, 7]), library.column(reference, "pelvisQuat"));
    const facing = quatYaw(away);
    const leaning = yawedQuat(away, -facing);

    const com = span(view.world.sensordata, this.comColumns);
    const comVelocity = yawed(span(view.world.sensordata, this.comVelocityColumns), -facing);
    const inWorld = [
      ...view.constants.pointSites.map((name) => view.site(name)),
      ...this.bodyIds.map((id) => vectorAt(view.world.xpos, id)),
    ];
    const points = inWorld.map((point) => yawed(subtract(point, [com[0], com[1], 0]), -facing));
    const wanted = library.pointsOf(reference);
    const unplannedVelocity = subtract(comVelocity, [state.velocity[0], state.velocity[1], 0]);
    const [fromMiddle, outside] = this.capture(points, unplannedVelocity);
    const [, trulyOutside] = this.capture(points, comVelocity);
    const [, wantedOutside] = this.capture(wanted, library.column(reference, "comVelocity"));
    const spacingOf = (of: Vector[]) => level(subtract(of[firstSole], of[firstSole + 1]));
    return {
      facing,
      headingError: wrap(facing - state.heading),
      tilt: scale(leaning.slice(1, 3), leaning[0] < 0 ? -2 : 2),
      comWorld: com,
      comVelocity,
      unplannedVelocity,
      solesWorld: inWorld.slice(firstSole, firstSole + 2),
      points,
      pointErrors: points.map((point, index) => subtract(point, wanted[index])),
      angleErrors: subtract(span(view.qpos, hingeAngles), library.column(reference, "angles")),
      speedErrors: subtract(span(view.qvel, hingeSpeeds), state.referenceSpeeds),
      captureFromMiddle: fromMiddle,
      captureOutside: outside,
      imbalance: length(trulyOutside) - length(wantedOutside),
      spacingError: length(subtract(yawed(spacingOf(inWorld), -state.heading), spacingOf(wanted))),
    };
  }

  private capture(points: Vector[], comVelocity: Vector): [Vector, Vector] {
    const { firstSole, firstAnkle } = this.view.constants;
    const foot = (side: number) => level(midpoint(points[firstSole + side], points[firstAnkle + side]));
    const capture = scale(level(comVelocity), this.settings.captureSeconds);
    return [
      subtract(capture, midpoint(foot(0), foot(1))),
      subtract(capture, nearestOnSegment(capture, foot(0), foot(1))),
    ];
  }
}
