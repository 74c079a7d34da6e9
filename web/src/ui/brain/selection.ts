/** Choosing neurons on the raster: a drag up or down, or Enter on the row that is named. */

import { rowsBetween } from "../../brain/signals";
import type { Heatmap } from "./heatmap";

/** A shorter drag is a tap, which only names a row. */
const SHORTEST_DRAG_PX = 5;

export class Selection {
  /** Its ends are shares of the raster's height. */
  private drag: { pointer: number; from: number; to?: number } | null = null;

  constructor(
    raster: Heatmap,
    private readonly count: () => number,
    choose: (rows: number[]) => void,
  ) {
    const { canvas } = raster;
    const shareOf = ({ offsetY }: PointerEvent) => offsetY / canvas.clientHeight;
    canvas.addEventListener("pointerdown", (event) => {
      if (this.drag || event.button !== 0) return;
      canvas.setPointerCapture(event.pointerId);
      this.drag = { pointer: event.pointerId, from: shareOf(event) };
    });
    canvas.addEventListener("pointermove", (event) => {
      const { drag } = this;
      if (drag?.pointer !== event.pointerId) return;
      const dragPx = Math.abs(shareOf(event) - drag.from) * canvas.clientHeight;
      if (drag.to !== undefined || dragPx >= SHORTEST_DRAG_PX) drag.to = shareOf(event);
    });
    canvas.addEventListener("pointerup", ({ pointerId }) => {
      if (this.drag?.pointer === pointerId && this.rows.length) choose(this.rows);
    });
    canvas.addEventListener("lostpointercapture", ({ pointerId }) => {
      if (this.drag?.pointer === pointerId) this.drop();
    });
    canvas.addEventListener("keydown", ({ key }) => {
      if (key === "Enter" && raster.named !== null) choose([raster.named]);
    });
  }

  /** Those under a drag that has not been let go. */
  get rows(): number[] {
    if (this.drag?.to === undefined || !this.count()) return [];
    const [start, stop] = rowsBetween(this.drag.from, this.drag.to, this.count());
    return Array.from({ length: stop - start }, (_, index) => start + index);
  }

  drop(): void {
    this.drag = null;
  }
}
