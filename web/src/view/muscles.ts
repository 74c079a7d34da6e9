/** Every muscle as a tube along its path, all in one mesh: a belly, coloured by activation, then a tendon. */

import {
  BufferAttribute,
  BufferGeometry,
  Color,
  DynamicDrawUsage,
  Mesh,
  MeshStandardMaterial,
  Vector3,
} from "three";
import { clamp, smoothstep } from "../geometry";
import type { MuscleLook } from "../manifest";
import type { Muscles } from "./cast";

export const POINTS_A_PATH = 20;
const SIDES = 8;
const COS = Array.from({ length: SIDES }, (_, side) => Math.cos((2 * Math.PI * side) / SIDES));
const SIN = Array.from({ length: SIDES }, (_, side) => Math.sin((2 * Math.PI * side) / SIDES));
/** A belly fades into its tendon's colour where it is thinner than this share of its widest. */
const FADE_BELOW = 0.3;

// Half of a muscle's colour is its own light, so that its activation can be read in shadow too.
const flesh = new MeshStandardMaterial({
  vertexColors: true,
  color: "#9a9a9a",
  roughness: 0.42,
  toneMapped: false,
});
flesh.onBeforeCompile = (shader) => {
  shader.fragmentShader = shader.fragmentShader.replace(
    "#include <emissivemap_fragment>",
    "totalEmissiveRadiance = 0.5 * vColor.rgb * (0.3 + 0.7 * abs(normal.z));",
  );
};

const points = Array.from({ length: POINTS_A_PATH }, () => new Vector3());
const along = new Vector3();
const across = new Vector3();
const beside = new Vector3();
const outwards = new Vector3();
const active = new Color();
const shade = new Color();

export class MuscleMesh {
  readonly mesh: Mesh;
  private readonly look: MuscleLook;
  private readonly colours: Color[];
  private readonly tendonColour: Color;
  /** For each muscle and ring, from 0 on the tendon to 1 at the belly's widest. */
  private readonly swells: number[][];
  private readonly attributes: Record<"position" | "normal" | "color", BufferAttribute>;

  constructor(private readonly muscles: Muscles) {
    const { look } = muscles;
    const { bellies } = look;
    this.look = look;
    this.colours = look.colours.map((colour) => new Color(colour));
    this.tendonColour = new Color(look.tendonColour);
    this.swells = bellies.map(({ share }) =>
      points.map((_, ring) => Math.sin(Math.PI * Math.min(ring / (POINTS_A_PATH - 1) / share, 1)) ** 0.8),
    );
    const attribute = () =>
      new BufferAttribute(new Float32Array(3 * SIDES * POINTS_A_PATH * bellies.length), 3).setUsage(
        DynamicDrawUsage,
      );
    this.attributes = { position: attribute(), normal: attribute(), color: attribute() };
    const geometry = new BufferGeometry().setIndex(tubeIndices(bellies.length));
    for (const [name, values] of Object.entries(this.attributes)) geometry.setAttribute(name, values);
    this.mesh = new Mesh(geometry, flesh);
    Object.assign(this.mesh, { castShadow: true, frustumCulled: false, visible: bellies.length > 0 });
  }

  update(): void {
    for (let muscle = 0; muscle < this.look.bellies.length; muscle++) {
      this.muscles.trace(muscle, points);
      this.colourOf(this.muscles.activation(muscle), active);
      this.buildTube(muscle);
    }
    for (const attribute of Object.values(this.attributes)) attribute.needsUpdate = true;
  }

  dispose(): void {
    this.mesh.removeFromParent();
    this.mesh.geometry.dispose();
  }

  private colourOf(activation: number, into: Color): void {
    const { colours } = this;
    const place = clamp(activation || 0, 0, 1) ** this.look.colourPower * (colours.length - 1);
    const stop = Math.min(Math.floor(place), colours.length - 2);
    into.lerpColors(colours[stop], colours[stop + 1], place - stop);
  }

  private buildTube(muscle: number): void {
    const { position, normal, color } = this.attributes;
    const { bellies, tendonRadiusM, newtonsPerSquareM } = this.look;
    const swells = this.swells[muscle];
    const strengthM = Math.sqrt(this.muscles.peakForceN(muscle) / newtonsPerSquareM / Math.PI);
    const bulgeM = Math.max(Math.min(strengthM, bellies[muscle].widestM) - tendonRadiusM, 0);
    for (let ring = 0; ring < POINTS_A_PATH; ring++) {
      // Looking two rings each way rounds a corner, where a thick belly's rings would otherwise cross.
      const before = Math.max(ring - 2, 0);
      const after = Math.min(ring + 2, POINTS_A_PATH - 1);
      const spanM = along.subVectors(points[after], points[before]).length() || 1;
      along.divideScalar(spanM);
      if (ring === 0) across.set(0.6, 0.8, 0).cross(along);
      // Each ring takes its bearings from the last, so that the tube does not twist.
      across.addScaledVector(along, -across.dot(along)).normalize();
      beside.crossVectors(along, across);

      const { x, y, z } = points[ring];
      const radiusM = tendonRadiusM + bulgeM * swells[ring];
      const slope = (bulgeM * (swells[after] - swells[before])) / spanM;
      shade.lerpColors(this.tendonColour, active, smoothstep(swells[ring] / FADE_BELOW));
      for (let side = 0, vertex = (muscle * POINTS_A_PATH + ring) * SIDES; side < SIDES; side++, vertex++) {
        outwards.copy(across).multiplyScalar(COS[side]).addScaledVector(beside, SIN[side]);
        position.setXYZ(vertex, x + radiusM * outwards.x, y + radiusM * outwards.y, z + radiusM * outwards.z);
        outwards.addScaledVector(along, -slope);
        normal.setXYZ(vertex, outwards.x, outwards.y, outwards.z);
        color.setXYZ(vertex, shade.r, shade.g, shade.b);
      }
    }
  }
}

function tubeIndices(tubes: number): number[] {
  const indices = [];
  for (let ring = 0; ring < tubes * POINTS_A_PATH; ring++) {
    if ((ring + 1) % POINTS_A_PATH === 0) continue;
    for (let side = 0; side < SIDES; side++) {
      const [a, b] = [ring * SIDES + side, ring * SIDES + ((side + 1) % SIDES)];
      indices.push(a, b, b + SIDES, a, b + SIDES, a + SIDES);
    }
  }
  return indices;
}
