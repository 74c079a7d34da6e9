/** The pads of a pad round. They are drawn but not simulated, so a strike goes through them. */

import { CircleGeometry, Group, Mesh, MeshStandardMaterial, SphereGeometry, Vector3 } from "three";
import type { Pad } from "./cast";

const RADIUS_M = 0.115;
const HALF_THICKNESS_M = 0.05;
const SPOT_M = 0.04;
const COLOURS = { next: "#ffc533", later: "#ffc533", hit: "#2fe07e", miss: "#7d8496" };
const LATER_OPACITY = 0.22;
const INWARDS = new Vector3(0, 0, 1);

const cushion = new SphereGeometry(RADIUS_M, 32, 16)
  .scale(1, 1, HALF_THICKNESS_M / RADIUS_M)
  .translate(0, 0, HALF_THICKNESS_M);
const spot = new CircleGeometry(SPOT_M, 24).rotateX(Math.PI).translate(0, 0, -0.001);

export class Pads {
  readonly group = new Group();
  private readonly made: { mesh: Mesh; leather: MeshStandardMaterial; paint: MeshStandardMaterial }[] = [];

  show(pads: Pad[]): void {
    while (this.made.length < pads.length) this.makeOne();
    for (const [index, { mesh, leather, paint }] of this.made.entries()) {
      mesh.visible = index < pads.length;
      if (!mesh.visible) continue;
      const { position, approach, state } = pads[index];
      mesh.position.fromArray(position);
      mesh.quaternion.setFromUnitVectors(INWARDS, new Vector3().fromArray(approach).normalize());
      // Its shadow on the floor is what shows how far away it is.
      mesh.castShadow = state !== "later";
      leather.color.set(COLOURS[state]);
      leather.emissive.set(COLOURS[state]);
      leather.opacity = paint.opacity = state === "later" ? LATER_OPACITY : 1;
    }
  }

  private makeOne(): void {
    const leather = new MeshStandardMaterial({ roughness: 0.5, emissiveIntensity: 0.25, transparent: true });
    const paint = new MeshStandardMaterial({ color: "#17181d", transparent: true });
    const mesh = new Mesh(cushion, leather).add(new Mesh(spot, paint));
    this.made.push({ mesh, leather, paint });
    this.group.add(mesh);
  }
}
