/** The robot, drawn from the parts in body/look.py. */

import {
  AdditiveBlending,
  type BufferGeometry,
  DoubleSide,
  Euler,
  Group,
  MathUtils,
  Matrix4,
  Mesh,
  MeshPhysicalMaterial,
  type Object3D,
  Sprite,
  SpriteMaterial,
  type Material as Surface,
} from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import type { Material, Part } from "../manifest";
import type { Performer, Place } from "./cast";
import { loftGeometry } from "./loft";
import { softDot } from "./paint";
import { shellMaterial } from "./shell";

export class Robot {
  readonly group = new Group();
  private readonly segments = new Map<string, Group>();
  /** Kept from one body to the next, since a new one costs a shader's compilation. */
  private readonly surfaces: { name: string; solid: Surface; clear: Surface }[];
  private meshes: Mesh[] = [];
  private readonly glows: { sprite: Sprite; hinges: number[] }[];

  /** He has no parts until `wear`. `colours` replace those of the look's materials, by name. */
  constructor(look: Performer["look"], colours: Record<string, string>) {
    this.surfaces = look.materials.map((material) => {
      const colour = colours[material.name] ?? material.colour;
      return {
        name: material.name,
        solid: physicalMaterial({ ...material, colour }),
        clear: shellMaterial(colour),
      };
    });
    for (const name of new Set([...look.parts, ...look.shell].map((part) => part.segment))) {
      this.segments.set(name, new Group());
      this.group.add(this.segment(name));
    }

    const hingeNames = look.glows.flatMap(({ hinges }) => hinges);
    const glow = { map: softDot(), color: look.glowColour, blending: AdditiveBlending, depthTest: false };
    this.glows = look.glows.map(({ segment, position, radius, hinges }) => {
      const sprite = new Sprite(new SpriteMaterial({ ...glow, toneMapped: false }));
      sprite.position.set(...position);
      // The dot has faded to nearly nothing by two thirds of its own radius.
      sprite.scale.setScalar(3 * radius);
      this.segment(segment).add(sprite);
      return { sprite, hinges: hinges.map((hinge) => hingeNames.indexOf(hinge)) };
    });
  }

  /** Put on a body's parts, in place of any others. */
  wear({ parts, shell }: Performer["look"]): void {
    for (const mesh of this.meshes) mesh.removeFromParent().geometry.dispose();
    this.meshes = [];
    // One mesh for each material on a segment, since draw calls are what a phone is short of.
    for (const [segment, group] of this.segments) {
      for (const { name, solid, clear } of this.surfaces) {
        for (const [from, surface] of [
          [parts, solid],
          [shell, clear],
        ] as const) {
          const own = from.filter((part) => part.segment === segment && part.material === name);
          if (!own.length) continue;
          const mesh = new Mesh(mergeGeometries(own.map(partGeometry)), surface);
          mesh.castShadow = mesh.receiveShadow = surface === solid;
          this.meshes.push(mesh);
          group.add(mesh);
        }
      }
    }
  }

  segment(name: string): Object3D {
    const segment = this.segments.get(name);
    if (!segment) throw new Error(`The look has no part on ${name}.`);
    return segment;
  }

  pose(place: Place): void {
    for (const [name, group] of this.segments) place(group, name);
  }

  /** Light each joint by its hardest-working hinge, given `Fighter.effort`. Without it, the glow is out. */
  showEffort(effort: ArrayLike<number> | undefined): void {
    for (const { sprite, hinges } of this.glows) {
      sprite.material.opacity = effort ? Math.max(...hinges.map((hinge) => effort[hinge])) : 0;
      sprite.visible = sprite.material.opacity > 0;
    }
  }
}

function partGeometry({ shape, position, rotationDeg }: Part): BufferGeometry {
  const [x, y, z] = rotationDeg.map(MathUtils.degToRad);
  const placement = new Matrix4().makeRotationFromEuler(new Euler(x, y, z, "ZYX")).setPosition(...position);
  return loftGeometry(shape).applyMatrix4(placement);
}

function physicalMaterial({ colour, emission, ...surface }: Material): MeshPhysicalMaterial {
  return new MeshPhysicalMaterial({
    ...surface,
    color: colour,
    emissive: colour,
    emissiveIntensity: emission,
    clearcoatRoughness: 0.15,
    side: DoubleSide,
  });
}
