/** A camera that circles the fighters. It follows where they are and the way they face, and keeps all in view. */

import { MathUtils, PerspectiveCamera, Vector3 } from "three";
import { type Vector, wrap, yawed } from "../geometry";

/** From his open side, far enough round that a bag in front of him is beside him in the picture. */
const HOME = { azimuth: MathUtils.degToRad(-70), elevation: MathUtils.degToRad(8), zoom: 1 };
const FIELD_OF_VIEW_DEG = 34;
/** What must fit, round each fighter, into the part of the screen that the controls leave free. */
const FRAMED_M = { width: 1.75, height: 2.2 };
/** The camera looks this far ahead of a lone fighter, to take in what he is hitting. */
const AHEAD_M = 0.24;
const FOCUS_HEIGHT_M = 0.9;
const FOLLOW_SECONDS = 0.3;
const TURN_SECONDS = 0.9;

export class Orbit {
  readonly camera = new PerspectiveCamera(FIELD_OF_VIEW_DEG, 1, 0.2, 90);
  readonly focus = new Vector3(AHEAD_M, 0, FOCUS_HEIGHT_M);
  private angles = { ...HOME };
  private heading = 0;
  /** How much of the scene the free part of the screen spans, for each metre from the camera. */
  private span = { width: 0.5, height: 0.5 };

  constructor() {
    this.camera.up.set(0, 0, 1);
  }

  /** The way from him to the camera, in the world. */
  get bearing(): number {
    return this.heading + this.angles.azimuth;
  }

  /** Fit them into a screen whose edges are covered by this many pixels of controls. */
  frame(width: number, height: number, top: number, bottom: number, left = 0, right = 0): void {
    const freeHeight = Math.max(height - top - bottom, height / 3);
    const freeWidth = Math.max(width - left - right, width / 3);
    const spanPerPixel = (2 * Math.tan(MathUtils.degToRad(FIELD_OF_VIEW_DEG / 2))) / height;
    this.span = { width: freeWidth * spanPerPixel, height: freeHeight * spanPerPixel };
    this.camera.aspect = width / height;
    this.camera.setViewOffset(width, height, (right - left) / 2, (bottom - top) / 2, width, height);
  }

  rotate(rightRad: number, downRad: number): void {
    this.angles.azimuth -= rightRad;
    this.angles.elevation = MathUtils.clamp(this.angles.elevation + downRad, -0.04, 1.35);
  }

  zoomBy(factor: number): void {
    this.angles.zoom = MathUtils.clamp(this.angles.zoom * factor, 0.35, 2.4);
  }

  goHome(): void {
    this.angles = { ...HOME };
  }

  /** `heading` is the way that a lone fighter faces. With more, the first is on the left of the second. */
  follow(pelvises: Vector3[], heading: number, seconds: number): void {
    const [first, second] = pelvises;
    const sideOn = second && Math.atan2(second.y - first.y, second.x - first.x) - HOME.azimuth - Math.PI / 2;
    this.heading += wrap((sideOn ?? heading) - this.heading) * (1 - Math.exp(-seconds / TURN_SECONDS));
    const goal = new Vector3(...yawed([second ? 0 : AHEAD_M, 0], this.heading));
    for (const pelvis of pelvises) goal.addScaledVector(pelvis, 1 / pelvises.length);
    this.focus.lerp(goal.setZ(FOCUS_HEIGHT_M), 1 - Math.exp(-seconds / FOLLOW_SECONDS));

    const { camera, focus, angles } = this;
    const back = new Vector3(Math.cos(this.bearing), Math.sin(this.bearing), Math.tan(angles.elevation));
    camera.position.copy(back).add(focus);
    camera.lookAt(focus);
    // A lone fighter is framed as if he stood at the focus, or the picture would shrink at every step.
    const distanceM = Math.max(...(second ? pelvises : [focus]).map((point) => this.distanceToFit(point)));
    camera.position.copy(back.setLength(distanceM * angles.zoom)).add(focus);
    camera.updateMatrixWorld();
  }

  /** The direction along the floor that looks like (right, up) on the screen. */
  alongFloor(onScreen: Vector): Vector {
    return yawed(onScreen, this.bearing + Math.PI / 2);
  }

  /** The inverse, for a yaw in the world: anticlockwise from the screen's right. */
  screenAngleOf(yaw: number): number {
    return yaw - this.bearing - Math.PI / 2;
  }

  /** How far from the focus the camera must be, to take in a fighter who stands at `point`. */
  private distanceToFit(point: Vector3): number {
    const { camera, focus, span } = this;
    const { x, y, z } = point.clone().sub(focus).setZ(0).applyQuaternion(camera.quaternion.clone().invert());
    const [width, height] = [FRAMED_M.width + 2 * Math.abs(x), FRAMED_M.height + 2 * Math.abs(y)];
    return z + Math.max(width / span.width, height / span.height);
  }
}
