/** A tap on the picture aims. A drag that starts on him is a shove, and any other moves the camera. */

import type { Game } from "../game";
import type { GameView } from "../game-view";
import type { Readouts } from "./readouts";

/** It floors every shipped body from every side: benchmarks/page_knockdown.py counts the falls. */
const STRONGEST_SHOVE_N = 1500;
/** Force grows faster than the drag, so that the shoves which he can survive take up most of its length. */
const DRAG_POWER = 1.5;
/** The drag that gives the strongest shove, as a share of the screen's shorter side. */
const LONGEST_DRAG = 0.45;
const SHORTEST_DRAG_PX = 8;
const ORBIT_RAD_PER_PX = 0.006;

export function listenToPointers(
  canvas: HTMLCanvasElement,
  game: Game,
  view: GameView,
  readouts: Readouts,
): void {
  const pointers = new Map<number, { x: number; y: number }>();
  let shoveStart: { x: number; y: number } | null = null;

  /** Where the only pointer went down, for as long as it has stayed there. */
  let tap: { x: number; y: number } | null = null;

  const canShove = (x: number, y: number) => !game.match && view.isOnHim(x, y);

  function lineUpShove(x: number, y: number): void {
    if (!shoveStart) return;
    const drag = [x - shoveStart.x, shoveStart.y - y];
    const dragPx = Math.hypot(...drag);
    const share = dragPx / (LONGEST_DRAG * Math.min(canvas.clientWidth, canvas.clientHeight));
    const newtons = STRONGEST_SHOVE_N * Math.min(share, 1) ** DRAG_POWER;
    const [towardsX, towardsY] = view.orbit.alongFloor(drag);
    view.aiming = dragPx < SHORTEST_DRAG_PX ? null : { newtons, bearing: Math.atan2(-towardsY, -towardsX) };
    if (view.aiming) readouts.note(`Let go to shove: ${newtons.toFixed(0)} N`);
    view.redraw();
  }

  function dropShove(): void {
    shoveStart = view.aiming = null;
    view.redraw();
  }

  canvas.addEventListener("pointerdown", ({ pointerId, offsetX: x, offsetY: y, button }) => {
    canvas.setPointerCapture(pointerId);
    pointers.set(pointerId, { x, y });
    dropShove();
    tap = pointers.size === 1 && button === 0 ? { x, y } : null;
    if (tap && canShove(x, y)) shoveStart = tap;
  });

  canvas.addEventListener("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
    const last = pointers.get(pointerId);
    if (!last) return void canvas.classList.toggle("on-him", canShove(x, y));
    if (tap && Math.hypot(x - tap.x, y - tap.y) >= SHORTEST_DRAG_PX) tap = null;
    const other = [...pointers.values()].find((pointer) => pointer !== last);
    if (other) {
      const apart = (from: typeof last) => Math.max(Math.hypot(from.x - other.x, from.y - other.y), 1);
      view.orbit.zoomBy(apart(last) / apart({ x, y }));
    } else if (shoveStart) lineUpShove(x, y);
    else view.orbit.rotate(ORBIT_RAD_PER_PX * (x - last.x), ORBIT_RAD_PER_PX * (y - last.y));
    pointers.set(pointerId, { x, y });
  });

  canvas.addEventListener("pointerup", () => {
    if (view.aiming) game.shove(view.aiming.newtons, view.aiming.bearing);
    if (tap) game.aim(view.rayThrough(tap.x, tap.y));
  });
  canvas.addEventListener("lostpointercapture", ({ pointerId }) => {
    pointers.delete(pointerId);
    tap = null;
    dropShove();
  });
  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      view.orbit.zoomBy(Math.exp(0.0012 * event.deltaY * (event.deltaMode ? 30 : 1)));
    },
    { passive: false },
  );
}
