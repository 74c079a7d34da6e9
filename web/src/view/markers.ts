/** Things that are drawn but not simulated: the target in the air, the shade under his feet, and the arrow of a shove. */

import {
  ConeGeometry,
  CylinderGeometry,
  Group,
  Mesh,
  MeshBasicMaterial,
  type Object3D,
  PlaneGeometry,
  SphereGeometry,
  type Vector3,
} from "three";
import type { Overlay, Target } from "./cast";
import { softDot } from "./paint";
import { shellMaterial } from "./shell";

const TARGET_COLOURS = { chosen: "#6fdcff", waiting: "#6fdcff", hit: "#5dffa0", miss: "#ffb347" };
const ARROW_M_PER_NEWTON = 0.0009;
const ARROW_GAP_M = 0.2;
const ARROW_HEAD_M = 0.16;
const ARROW_FADE_SECONDS = 0.6;
const FOOT_SHADOW_REACH_M = 0.2;

/** A bubble: clear in the middle and bright at the rim, so that the glove shows through it. */
export class TargetMarker {
  readonly mesh = new Mesh(
    new SphereGeometry(1, 32, 20),
    shellMaterial(TARGET_COLOURS.chosen, 0.2, 0.8, 1.6),
  );

  show(target: Target | undefined): void {
    this.mesh.visible = Boolean(target);
    if (!target) return;
    const { colour, strength } = this.mesh.material.uniforms;
    this.mesh.position.fromArray(target.position);
    this.mesh.scale.setScalar(target.radius);
    colour.value.set(TARGET_COLOURS[target.state]);
    strength.value = target.state === "chosen" ? 0.6 : 1;
  }
}

/** The dark patch where a foot shuts out the light from all round. It is what sets him on the floor. */
export class FootShadow {
  readonly mesh = new Mesh(
    new PlaneGeometry(0.44, 0.26),
    new MeshBasicMaterial({
      map: softDot([1, 0.85, 0.4, 0.1, 0]),
      color: "#000",
      transparent: true,
      depthWrite: false,
    }),
  );

  constructor(
    private readonly foot: Object3D,
    private readonly toes: Object3D,
  ) {}

  update(): void {
    const [ankle, ball] = [this.foot.position, this.toes.position];
    this.mesh.position.lerpVectors(ankle, ball, 0.5).setZ(0.002);
    this.mesh.rotation.z = Math.atan2(ball.y - ankle.y, ball.x - ankle.x);
    this.mesh.material.opacity = 0.8 * Math.max(1 - Math.min(ankle.z, ball.z) / FOOT_SHADOW_REACH_M, 0);
  }
}

/** Points at his chest from where the shove comes, and is as long as the shove is strong. */
export class ShoveArrow {
  readonly group = new Group();
  private readonly material = new MeshBasicMaterial({
    color: "#ffd23c",
    transparent: true,
    depthTest: false,
    toneMapped: false,
  });
  private readonly shaft = new Mesh(
    new CylinderGeometry(0.022, 0.022, 1, 16).translate(0, 0.5, 0).rotateZ(-Math.PI / 2),
    this.material,
  );

  constructor() {
    const head = new Mesh(new ConeGeometry(0.062, ARROW_HEAD_M, 24).rotateZ(Math.PI / 2), this.material);
    head.position.x = ARROW_GAP_M + ARROW_HEAD_M / 2;
    this.shaft.position.x = ARROW_GAP_M + ARROW_HEAD_M;
    this.group.add(head, this.shaft);
  }

  show(shove: Overlay["shove"], chest: Vector3): void {
    this.material.opacity = shove ? 1 - (shove.ageSeconds / ARROW_FADE_SECONDS) ** 2 : 0;
    this.group.visible = this.material.opacity > 0;
    if (!shove) return;
    this.group.position.copy(chest);
    this.group.rotation.z = shove.bearing;
    this.shaft.scale.x = Math.max(shove.newtons * ARROW_M_PER_NEWTON, 0.01);
  }
}
