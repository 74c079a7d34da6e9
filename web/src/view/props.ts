/** The bag, the ball and the cube, at the sizes that the physics gives them. */

import {
  type BufferGeometry,
  CapsuleGeometry,
  CylinderGeometry,
  Group,
  type Material,
  Mesh,
  MeshPhysicalMaterial,
  MeshStandardMaterial,
  type Object3D,
  Quaternion,
  TorusGeometry,
  Vector3,
} from "three";
import { RoundedBoxGeometry } from "three/addons/geometries/RoundedBoxGeometry.js";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import type { HangingProp } from "../manifest";
import type { Place, PropSizes } from "./cast";
import { painted, writeName } from "./paint";

const LETTERED_HALF_LENGTH_M = 0.45;
const LINK_M = 0.036;
/** The chain goes on above the hook, up out of the picture. */
const ABOVE_HOOK_M = 3;
/** Props that are not in use wait about 100 m away. */
const IN_SIGHT_M = 30;

const steel = new MeshStandardMaterial({ color: "#a9aeb8", metalness: 1, roughness: 0.35 });
const gold = new MeshStandardMaterial({ color: "#d9a441", metalness: 0.7, roughness: 0.4 });

export class Props {
  readonly group = new Group();
  private readonly bodies: { object: Object3D; body: string }[] = [];

  constructor(sizes: PropSizes) {
    const add = (name: string, object: Object3D) => {
      this.group.add(object);
      this.bodies.push({ object, body: name });
    };
    for (const prop of sizes.hangingProps) {
      add(prop.name, hanging(prop));
      const hook = new Vector3(0, 0, prop.chainLength);
      add(`${prop.name}_rest`, new Mesh(chain(hook, hook.clone().setZ(hook.z + ABOVE_HOOK_M)), steel));
    }
    const side = 2 * sizes.cube.halfSize;
    const paint = new MeshPhysicalMaterial({ color: "#ff8a14", roughness: 0.4, clearcoat: 0.6 });
    add("cube", solid(new RoundedBoxGeometry(side, side, side, 3, 0.012), paint));
  }

  pose(place: Place, fighter: Vector3): void {
    for (const { object, body } of this.bodies) {
      place(object, body);
      object.visible = object.position.distanceTo(fighter) < IN_SIGHT_M && object.position.z > -1;
    }
  }
}

function solid(geometry: BufferGeometry, material: Material): Mesh {
  return Object.assign(new Mesh(geometry, material), { castShadow: true, receiveShadow: true });
}

function hanging({ radius, halfLength, chainLength }: HangingProp): Group {
  const leather = { roughness: 0.48, clearcoat: 0.25, clearcoatRoughness: 0.35 };
  const upright = (geometry: BufferGeometry) => geometry.rotateX(Math.PI / 2);
  const group = new Group().add(
    solid(
      upright(new CapsuleGeometry(radius, 2 * halfLength, 12, 40)),
      new MeshPhysicalMaterial({ ...leather, color: "#17181d" }),
    ),
  );
  for (const z of new Set([-halfLength, halfLength])) {
    group.add(solid(new TorusGeometry(radius, 0.005, 8, 40).translate(0, 0, z), gold));
  }
  if (halfLength) {
    const map = painted(512, 512, (pen) => {
      pen.fillStyle = "#17181d";
      pen.fillRect(0, 0, 512, 512);
      pen.fillStyle = "#a80f1d";
      pen.fillRect(0, 0, 512, 48);
      pen.fillRect(0, 464, 512, 48);
      for (const x of [85, 256, 427]) {
        // The picture is stretched over the bag's length, and the letters should not be.
        pen.setTransform(0, LETTERED_HALF_LENGTH_M / halfLength, -1, 0, x, 256);
        writeName(pen, 58, 340, "#d9a441");
      }
    });
    const sleeve = new CylinderGeometry(radius + 0.001, radius + 0.001, 2 * halfLength, 40, 1, true);
    group.add(solid(upright(sleeve), new MeshPhysicalMaterial({ ...leather, map })));
  }

  const swivel = new Vector3(0, 0, halfLength + radius + 0.22);
  const legs = [0, 1, 2].map((leg) => {
    const shoulder = new Vector3(0.8 * radius, 0, halfLength + 0.6 * radius);
    return chain(shoulder.applyAxisAngle(new Vector3(0, 0, 1), (2 * Math.PI * leg) / 3), swivel);
  });
  return group.add(solid(mergeGeometries([...legs, chain(swivel, new Vector3(0, 0, chainLength))]), steel));
}

function chain(from: Vector3, to: Vector3): BufferGeometry {
  const along = to.clone().sub(from);
  const count = Math.round(along.length() / LINK_M);
  const links = Array.from({ length: count }, (_, index) =>
    new TorusGeometry(0.01, 0.0032, 5, 10)
      .scale(1, 1.85, 1)
      .rotateY((index * Math.PI) / 2)
      .translate(0, ((index + 0.5) * along.length()) / count, 0),
  );
  const turn = new Quaternion().setFromUnitVectors(new Vector3(0, 1, 0), along.normalize());
  return mergeGeometries(links).applyQuaternion(turn).translate(from.x, from.y, from.z);
}
