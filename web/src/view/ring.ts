/** The canvas of the ring, and its ropes where the physics has them. */

import {
  BoxGeometry,
  CylinderGeometry,
  Group,
  MathUtils,
  Mesh,
  MeshBasicMaterial,
  MeshLambertMaterial,
  MeshStandardMaterial,
  PlaneGeometry,
  RepeatWrapping,
  type Texture,
  Vector3,
} from "three";
import { RoundedBoxGeometry } from "three/addons/geometries/RoundedBoxGeometry.js";
import type { RopeSizes } from "./cast";
import { painted, writeName } from "./paint";

/** From the middle to the edge of the canvas, and to the square that is painted on it. */
const APRON_M = 3.75;
const SQUARE_M = 2.85;
const WEAVE_M = 0.5;
/** From the lowest. */
const ROPE_COLOURS = ["#62666f", "#14327c", "#62666f", "#7c0b16"];
/** Ropes that would hide him still show faintly when he is near enough to be stopped by them. */
const FAINTEST_ROPES = 0.35;
const CORNER_COLOURS = ["#1b4fc0", "#5a5e68", "#b3121f", "#5a5e68"];

interface Fading {
  group: Group;
  outward: Vector3;
  distanceM: number;
  faintest: number;
}

export class Ring {
  readonly group = new Group();
  private readonly fading: Fading[] = [];

  constructor(ropes?: RopeSizes) {
    const cloth = new MeshLambertMaterial({ map: canvasTexture(), aoMap: weaveTexture(), dithering: true });
    const canvas = new Mesh(new PlaneGeometry(2 * APRON_M, 2 * APRON_M), cloth);
    canvas.receiveShadow = true;
    this.group.add(canvas);
    for (const [quarter, colour] of CORNER_COLOURS.entries()) {
      if (ropes) {
        this.addFading(side(ropes), (quarter * Math.PI) / 2, ropes.halfWidthM, FAINTEST_ROPES);
        const postM = ropes.halfWidthM * Math.SQRT2 - 1.2;
        this.addFading(corner(ropes, colour), ((quarter + 0.5) * Math.PI) / 2, postM, 0);
      }
      const edge = new Mesh(
        new BoxGeometry(0.03, 2 * APRON_M, 0.02).translate(APRON_M, 0, 0),
        new MeshBasicMaterial({ color: "#2552c4" }),
      );
      this.group.add(edge.rotateZ((quarter * Math.PI) / 2));
    }
  }

  /** Ropes and posts fade before they can come between him and the camera. */
  fade(focus: Vector3, camera: Vector3): void {
    for (const { group, outward, distanceM, faintest } of this.fading) {
      const inTheWay = MathUtils.smoothstep(camera.dot(outward), distanceM - 0.7, distanceM);
      const near = MathUtils.smoothstep(focus.dot(outward), distanceM - 2, distanceM - 1);
      const opacity = Math.max(1 - inTheWay, faintest * near);
      group.visible = opacity > 0;
      for (const mesh of group.children as Mesh<BoxGeometry, MeshStandardMaterial>[]) {
        mesh.material.opacity = opacity;
      }
    }
  }

  private addFading(group: Group, yaw: number, distanceM: number, faintest: number): void {
    this.group.add(group.rotateZ(yaw));
    this.fading.push({ group, outward: new Vector3(Math.cos(yaw), Math.sin(yaw), 0), distanceM, faintest });
  }
}

const vinyl = (color: string) => new MeshStandardMaterial({ color, roughness: 0.5, transparent: true });

/** The ropes across +x. */
function side({ halfWidthM, heightsM, radiusM }: RopeSizes): Group {
  const [group, outM] = [new Group(), halfWidthM + radiusM];
  for (const [level, z] of heightsM.entries()) {
    const rope = new CylinderGeometry(radiusM, radiusM, 2 * outM, 10).translate(outM, 0, z);
    group.add(new Mesh(rope, vinyl(ROPE_COLOURS[level % ROPE_COLOURS.length])));
  }
  const [low, high] = [Math.min(...heightsM), Math.max(...heightsM)];
  for (const y of [-outM / 3, outM / 3]) {
    const strap = new BoxGeometry(2.2 * radiusM, 0.04, high - low + 2.2 * radiusM);
    group.add(new Mesh(strap.translate(outM, y, (low + high) / 2), vinyl("#14161c")));
  }
  return group;
}

/** A post and its pad, on +x. */
function corner({ halfWidthM, heightsM, radiusM }: RopeSizes, colour: string): Group {
  const distanceM = (halfWidthM + radiusM) * Math.SQRT2;
  const post = new CylinderGeometry(0.055, 0.055, 1.5, 16).rotateX(Math.PI / 2);
  const pad = new RoundedBoxGeometry(0.2, 0.3, 1.2, 3, 0.06);
  const group = new Group().add(
    new Mesh(post.translate(distanceM + 0.35, 0, 0.75), vinyl("#1a1c22")),
    new Mesh(pad.translate(distanceM - 0.06, 0, 0.87), vinyl(colour)),
  );
  for (const z of heightsM) {
    group.add(
      new Mesh(new BoxGeometry(0.35, 0.03, 0.03).translate(distanceM + 0.17, 0, z), vinyl("#555a66")),
    );
  }
  return group;
}

/** The pool of light is painted on: it costs nothing, and is softer than a spotlight's. */
function canvasTexture(): Texture {
  const size = 2048;
  const pixelsPerM = size / (2 * APRON_M);
  return painted(size, size, (pen) => {
    pen.fillStyle = "#2f4a7c";
    pen.fillRect(0, 0, size, size);
    pen.translate(size / 2, size / 2);
    pen.strokeStyle = "rgba(225, 232, 245, 0.42)";
    for (const [radiusM, widthM] of [
      [1.3, 0.05],
      [1.2, 0.012],
    ]) {
      pen.lineWidth = widthM * pixelsPerM;
      pen.beginPath();
      pen.arc(0, 0, radiusM * pixelsPerM, 0, 2 * Math.PI);
      pen.stroke();
    }
    const inset = SQUARE_M * pixelsPerM;
    pen.lineWidth = 0.025 * pixelsPerM;
    pen.strokeRect(-inset, -inset, 2 * inset, 2 * inset);
    for (let quarter = 0; quarter < 4; quarter++) {
      pen.save();
      pen.rotate((quarter * Math.PI) / 2);
      pen.translate(0, -2.1 * pixelsPerM);
      writeName(pen, 0.56 * pixelsPerM, 3 * pixelsPerM, "rgba(225, 232, 245, 0.4)");
      pen.restore();
    }
    const pool = pen.createRadialGradient(0, 0, 0.8 * pixelsPerM, 0, 0, 5.2 * pixelsPerM);
    pool.addColorStop(0, "rgba(4, 6, 14, 0)");
    pool.addColorStop(0.55, "rgba(4, 6, 14, 0.62)");
    pool.addColorStop(1, "rgba(4, 6, 14, 0.92)");
    pen.fillStyle = pool;
    pen.fillRect(-size / 2, -size / 2, size, size);
  });
}

function weaveTexture(): Texture {
  const size = 128;
  const texture = painted(size, size, (pen) => {
    for (let i = 0; i < size * size; i++) {
      const grey = 135 + 60 * Math.random();
      pen.fillStyle = `rgb(${grey}, ${grey}, ${grey})`;
      pen.fillRect(i % size, Math.floor(i / size), 1, 1);
    }
  });
  texture.wrapS = texture.wrapT = RepeatWrapping;
  texture.repeat.setScalar((2 * APRON_M) / WEAVE_M);
  return texture;
}
