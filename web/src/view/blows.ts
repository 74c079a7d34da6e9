/** A mark where each blow has just landed: a star for a clean one, and a ring for one that was blocked. */

import { Group, Sprite, SpriteMaterial, type Texture } from "three";
import type { BlowMark } from "./cast";
import { painted } from "./paint";

const FADE_SECONDS = 0.7;
const SMALLEST_M = 0.22;
const LARGEST_M = 0.46;
const METRES_AN_IMPULSE = 0.005;
const STAR_POINTS = 9;

function star(): Texture {
  return painted(128, 128, (pen) => {
    const fire = pen.createRadialGradient(64, 64, 6, 64, 64, 60);
    for (const [index, colour] of ["#ffffff", "#ffd23c", "#ff6a1f"].entries())
      fire.addColorStop(index / 2, colour);
    for (let corner = 0; corner < 2 * STAR_POINTS; corner++) {
      const [angle, radius] = [(corner * Math.PI) / STAR_POINTS, corner % 2 ? 24 : 62];
      pen.lineTo(64 + radius * Math.cos(angle), 64 + radius * Math.sin(angle));
    }
    pen.fillStyle = fire;
    pen.fill();
  });
}

function ring(): Texture {
  return painted(128, 128, (pen) => {
    pen.arc(64, 64, 44, 0, 2 * Math.PI);
    Object.assign(pen, { strokeStyle: "#6fdcff", lineWidth: 13 });
    pen.stroke();
  });
}

export class BlowMarks {
  readonly group = new Group();
  private readonly sprites: Sprite[] = [];
  private readonly textures = { clean: star(), blocked: ring() };

  show(blows: BlowMark[]): void {
    const fresh = blows.filter(({ ageSeconds }) => ageSeconds < FADE_SECONDS);
    while (this.sprites.length < fresh.length) this.makeOne();
    for (const [index, sprite] of this.sprites.entries()) {
      sprite.visible = index < fresh.length;
      if (!sprite.visible) continue;
      const { position, clean, impulse, ageSeconds } = fresh[index];
      sprite.position.fromArray(position);
      sprite.scale.setScalar(Math.min(SMALLEST_M + (clean ? METRES_AN_IMPULSE * impulse : 0), LARGEST_M));
      sprite.material.map = this.textures[clean ? "clean" : "blocked"];
      sprite.material.opacity = 1 - (ageSeconds / FADE_SECONDS) ** 2;
    }
  }

  /** It is drawn over the fighters, since the point that it marks lies between them. */
  private makeOne(): void {
    const sprite = new Sprite(
      new SpriteMaterial({ map: this.textures.clean, depthTest: false, toneMapped: false }),
    );
    this.sprites.push(sprite);
    this.group.add(sprite);
  }
}
