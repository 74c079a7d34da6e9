/** The stick on the screen. It also shows what the keys or a gamepad are asking for. */

import { length, scale, type Vector, yawed } from "../geometry";

export class Stick {
  /** Right and up, in the unit disc. */
  push: Vector = [0, 0];
  private pointerId: number | null = null;
  private dashPush = 1;

  constructor(private readonly pad: HTMLElement) {
    pad.addEventListener("pointerdown", (event) => {
      this.pointerId = event.pointerId;
      pad.setPointerCapture(event.pointerId);
      this.move(event);
    });
    pad.addEventListener("pointermove", (event) => this.move(event));
    pad.addEventListener("lostpointercapture", (event) => {
      if (event.pointerId === this.pointerId) this.letGo();
    });
    window.addEventListener("blur", () => this.letGo());
  }

  /** Draw the dotted circle at the push beyond which he dashes, or none if he has no dash. */
  markDash(push: number | null): void {
    this.dashPush = push ?? Infinity;
    this.pad.style.setProperty("--dash", String(push ?? 1));
    this.pad.classList.toggle("no-dash", push === null);
  }

  get held(): boolean {
    return this.pointerId !== null;
  }

  /** `stick` is (forward, left), and `facingAngle` is where forward points on the screen. */
  show(stick: Vector, facingAngle: number): void {
    const [right, up] = yawed(stick, facingAngle);
    this.pad.style.setProperty("--right", right.toFixed(3));
    this.pad.style.setProperty("--up", up.toFixed(3));
    this.pad.style.setProperty("--facing", `${(-facingAngle).toFixed(3)}rad`);
    this.pad.classList.toggle("dashing", length(stick) > this.dashPush);
  }

  private move({ pointerId, clientX, clientY }: PointerEvent): void {
    if (pointerId !== this.pointerId) return;
    const { left, top, width } = this.pad.getBoundingClientRect();
    const push = [(2 * (clientX - left)) / width - 1, 1 - (2 * (clientY - top)) / width];
    this.push = scale(push, 1 / Math.max(length(push), 1));
  }

  private letGo(): void {
    this.pointerId = null;
    this.push = [0, 0];
  }
}
