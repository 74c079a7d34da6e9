import { Vector3 } from "three";
import { expect, test } from "vitest";
import { loftGeometry } from "../src/view/loft";
import { Orbit } from "../src/view/orbit";

test("a closed loft faces outwards and holds the volume of its cylinder", () => {
  const rings = [
    [0, 0, 0, 0, 0],
    [0, 0.1, 0.1, 0, 0],
    [1, 0.1, 0.1, 0, 0],
    [1, 0, 0, 0, 0],
  ];
  const corners = loftGeometry({ rings, squareness: 2, arcDeg: [-180, 180] }).toNonIndexed().attributes
    .position;
  let volume = 0;
  for (let i = 0; i < corners.count; i += 3) {
    const [a, b, c] = [0, 1, 2].map((k) => new Vector3().fromBufferAttribute(corners, i + k));
    volume += a.dot(b.cross(c)) / 6;
  }
  expect(volume).toBeCloseTo(Math.PI * 0.1 ** 2, 3);
});

test.each([0, 2, -3])("a push to the right goes right on the screen, when he faces %d rad", (heading) => {
  const orbit = new Orbit();
  orbit.frame(800, 600, 0, 0);
  orbit.rotate(0.7, 0.2);
  orbit.follow([new Vector3(3, -2, 1)], heading, Infinity);
  const [x, y] = orbit.alongFloor([1, 0]);
  const seen = new Vector3(x, y, 0).add(orbit.focus).project(orbit.camera);
  expect(seen.x).toBeGreaterThan(0);
  expect(seen.y).toBeCloseTo(0);
  expect(Math.cos(orbit.screenAngleOf(Math.atan2(y, x)))).toBeCloseTo(1);
});

test.each([
  [320, 568, 0.6],
  [320, 568, 4],
  [1280, 720, 4],
])("a screen of %d by %d holds two fighters %d m apart, from any side", (width, height, apartM) => {
  const orbit = new Orbit();
  orbit.frame(width, height, 0, 0);
  const pelvises = [new Vector3(1, 2, 1), new Vector3(1 - 0.6 * apartM, 2 + 0.8 * apartM, 1)];
  const seen = (pelvis: Vector3, z: number) => pelvis.clone().setZ(z).project(orbit.camera);
  orbit.follow(pelvises, 0, Infinity);
  expect(seen(pelvises[0], 1).x).toBeLessThan(0);
  expect(seen(pelvises[0], 1).x).toBeCloseTo(-seen(pelvises[1], 1).x);
  for (let turns = 0; turns < 12; turns++) {
    orbit.rotate(0.5, 0.1);
    orbit.follow(pelvises, 0, 0);
    for (const { x, y } of pelvises.flatMap((pelvis) => [seen(pelvis, 0), seen(pelvis, 1.8)])) {
      expect(Math.max(Math.abs(x), Math.abs(y))).toBeLessThan(1);
    }
  }
});
